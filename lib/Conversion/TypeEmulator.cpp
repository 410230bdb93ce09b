//===- TypeEmulator.cpp - Types that a target lacks -----------------------===//
//
// The type mapping of each Emulate step, and the two ready-made patterns for
// ops that move values without computing on them.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/TypeEmulator.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A *word* is an i32: the one integer that every target can compute with,
/// store and update atomically.
constexpr unsigned kWordBits = 32;

/// Returns `type`, or the type of its parts if it is a complex number.
static Type getScalarType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

/// Whether carriers can hold `type`. The Emulate phase reports wider types.
static bool canEmulate(Type type) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64;
}

unsigned TypeEmulator::getNaturalBits(Type scalar) {
  return llvm::PowerOf2Ceil(std::max(scalar.getIntOrFloatBitWidth(), 8U));
}

/// Whether only one invocation can see memory of `type`.
static bool isPrivate(MemRefType type) {
  auto space = dyn_cast_or_null<spirv::StorageClassAttr>(type.getMemorySpace());
  return space && (space.getValue() == spirv::StorageClass::Function ||
                   space.getValue() == spirv::StorageClass::Private);
}

TypeEmulator::TypeEmulator(Step step, const spirv::TargetEnv &targetEnv,
                           llvm::DenseSet<Type> atomicBuffers,
                           Operation *functionScope)
    : step(step), targetEnv(targetEnv), atomicBuffers(std::move(atomicBuffers)),
      functionScope(functionScope) {
  addConversion([this](Type type, SmallVectorImpl<Type> &results) {
    if (this->step != Step::Buffers)
      convertValue(type, results);
    else if (auto buffer = dyn_cast<MemRefType>(type))
      results.push_back(convertBuffer(buffer));
    else
      results.push_back(type);
    return success();
  });
}

unsigned TypeEmulator::getScalarStride(MemRefType type) {
  unsigned bits = getNaturalBits(getScalarType(type.getElementType()));
  return isPrivate(type) ? std::max(bits, kWordBits) : bits;
}

// SPIR-V has one capability for storing a narrow type, and another for
// computing with it. Direct access needs both here, because MLIR's SPIR-V
// dialect has no way to load a value of a type that the target cannot compute
// with.
bool TypeEmulator::needsIntegerStorage(Type scalar, spirv::StorageClass storage,
                                       const spirv::TargetEnv &targetEnv) {
  if (!canEmulate(scalar))
    return false;
  if (scalar.isInteger(1) || !isNativeScalar(scalar, targetEnv))
    return true;
  // MLIR omits the capabilities for this class, which are a storage buffer's.
  if (storage == spirv::StorageClass::PhysicalStorageBuffer)
    storage = spirv::StorageClass::StorageBuffer;
  SmallVector<ArrayRef<spirv::Capability>> capabilities;
  SmallVector<ArrayRef<spirv::Extension>> extensions;
  cast<spirv::SPIRVType>(scalar).getCapabilities(capabilities, storage);
  cast<spirv::SPIRVType>(scalar).getExtensions(extensions, storage);
  auto lacksAll = [&](auto choices) { return !targetEnv.allows(choices); };
  return llvm::any_of(capabilities, lacksAll) ||
         llvm::any_of(extensions, lacksAll);
}

/// Returns the type that holds the bytes of a buffer: `type` itself if the
/// target can access its elements, else integers of their size if it can access
/// those, else words. With Int8 but no 8-bit storage, for example:
///
///   memref<6xi8, StorageBuffer>  =>  memref<2xi32, StorageBuffer>
Type TypeEmulator::convertBuffer(MemRefType type) const {
  Type scalar = getScalarType(type.getElementType());
  auto space = dyn_cast_or_null<spirv::StorageClassAttr>(type.getMemorySpace());
  if (!space || !canEmulate(scalar) ||
      space.getValue() == spirv::StorageClass::Image)
    return type;
  // An array in a uniform buffer is made of vectors of 16 bytes, which four
  // narrow scalars do not fill.
  bool needsWords = atomicBuffers.contains(type) ||
                    (space.getValue() == spirv::StorageClass::Uniform &&
                     getNaturalBits(scalar) < kWordBits);
  if (!needsWords && !needsIntegerStorage(scalar, space.getValue(), targetEnv))
    return type;

  unsigned stride = getScalarStride(type);
  auto inUnitsOf = [&](unsigned bits) {
    int64_t size = ShapedType::kDynamic;
    if (type.hasStaticShape()) {
      int64_t scalars = type.getNumElements() *
                        (isa<ComplexType>(type.getElementType()) ? 2 : 1);
      size = llvm::divideCeilSigned(scalars * stride, bits);
    }
    return MemRefType::get(size, IntegerType::get(type.getContext(), bits),
                           MemRefLayoutAttrInterface(), space);
  };
  // The result must be a type that this step leaves alone. So if a buffer of i1
  // would become one of i8, and another buffer of that very type has atomics,
  // both become words.
  MemRefType narrow = inUnitsOf(stride);
  if (needsWords || atomicBuffers.contains(narrow) ||
      needsIntegerStorage(narrow.getElementType(), space.getValue(), targetEnv))
    return inUnitsOf(kWordBits);
  return narrow;
}

/// Appends the types that stand for a value of `type` after this step.
void TypeEmulator::convertValue(Type type,
                                SmallVectorImpl<Type> &carriers) const {
  Type scalar = getScalarType(type);
  if (!canEmulate(scalar) || isNativeScalar(scalar, targetEnv)) {
    carriers.push_back(type);
    return;
  }
  unsigned width = scalar.getIntOrFloatBitWidth();
  if (step == (scalar.isF64() ? Step::Double : Step::Narrow))
    carriers.append(type == scalar ? 1 : 2,
                    IntegerType::get(type.getContext(),
                                     width <= kWordBits ? kWordBits : 64));
  else if (step == Step::Wide && type.isSignlessInteger(64))
    carriers.append(2, IntegerType::get(type.getContext(), kWordBits));
  else
    carriers.push_back(type);
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Creates an op like `op`, with empty regions.
static Operation *createLike(OpBuilder &builder, Operation *op,
                             ValueRange operands, TypeRange types) {
  return builder.insert(Operation::create(
      op->getLoc(), op->getName(), types, operands, op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), op->getSuccessors(), op->getNumRegions()));
}

namespace {
/// Rebuilds an op once, with all carriers in place of each value:
///
///   scf.yield %x, %y : i64, f32  =>  scf.yield %low, %high, %y : i32, i32, f32
struct ForwardingPattern final : ConversionPattern {
  ForwardingPattern(const TypeConverter &converter, StringRef name,
                    MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> carriers;
    for (ValueRange pieces : operands)
      llvm::append_range(carriers, pieces);
    if (carriers.size() != operands.size() &&
        op->hasTrait<OpTrait::AttrSizedOperandSegments>())
      return rewriter.notifyMatchFailure(op, "would change operand segments");

    SmallVector<Type> types;
    SmallVector<size_t> ends;
    for (Type type : op->getResultTypes()) {
      if (failed(typeConverter->convertType(type, types)))
        return failure();
      ends.push_back(types.size());
    }
    Operation *newOp = createLike(rewriter, op, carriers, types);
    for (auto [from, to] : llvm::zip(op->getRegions(), newOp->getRegions())) {
      rewriter.inlineRegionBefore(from, to, to.end());
      if (failed(rewriter.convertRegionTypes(&to, *typeConverter)))
        return failure();
    }

    SmallVector<ValueRange> results;
    size_t begin = 0;
    for (size_t end : ends) {
      results.push_back(newOp->getResults().slice(begin, end - begin));
      begin = end;
    }
    rewriter.replaceOpWithMultiple(op, results);
    return success();
  }
};

/// Repeats an op for each carrier:
///
///   arith.select %c, %x, %y : i64  =>  arith.select %c, %xLow, %yLow : i32
///                                      arith.select %c, %xHigh, %yHigh : i32
struct PiecewisePattern final : ConversionPattern {
  PiecewisePattern(const TypeConverter &converter, StringRef name,
                   MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    size_t numPieces = 1;
    for (ValueRange pieces : operands)
      numPieces = std::max(numPieces, pieces.size());
    SmallVector<SmallVector<Type, 2>> types;
    for (Type type : op->getResultTypes()) {
      if (failed(typeConverter->convertType(type, types.emplace_back())))
        return failure();
      numPieces = std::max(numPieces, types.back().size());
    }

    // A dialect's type may be no values at all, and then there is nothing to
    // do.
    if (!types.empty() && types.front().empty())
      numPieces = 0;

    // A value with one carrier, such as the condition, is shared by all copies.
    SmallVector<SmallVector<Value>> results(types.size());
    for (size_t piece = 0; piece < numPieces; ++piece) {
      auto pick = [&](const auto &pieces) {
        return pieces[pieces.size() == 1 ? 0 : piece];
      };
      Operation *copy =
          createLike(rewriter, op, llvm::map_to_vector(operands, pick),
                     llvm::map_to_vector(types, pick));
      for (auto [index, result] : llvm::enumerate(copy->getResults()))
        if (piece < types[index].size())
          results[index].push_back(result);
    }
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};
} // namespace

void TypeEmulator::addForwardingPattern(StringRef name,
                                        RewritePatternSet &patterns) const {
  patterns.add<ForwardingPattern>(*this, name, patterns.getContext());
}

void TypeEmulator::addPiecewisePattern(StringRef name,
                                       RewritePatternSet &patterns) const {
  patterns.add<PiecewisePattern>(*this, name, patterns.getContext());
}
