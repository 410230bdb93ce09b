//===- AggregateEmulator.cpp - The members of a dialect's types -----------===//

#include "Conversion/AggregateEmulator.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/HeldMemory.h"
#include "IRUtils/Sizes.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most bytes that memory is loaded and stored in, unless all the scalars
/// of an aggregate have one type. Every target can access an i32.
constexpr int64_t kMaxUnitBytes = 4;

bool tospirv::isDialectType(Type type) {
  return !isa<BuiltinDialect, spirv::SPIRVDialect>(type.getDialect());
}

/// Returns `type`, or the type of its elements if it is a vector or complex.
static Type getScalarType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType();
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getElementType() : type;
}

AggregateEmulator::AggregateEmulator(const SPIRVTypeConverter &toSPIRV)
    : TypeEmulator(Step::Aggregates, toSPIRV.getTargetEnv()), toSPIRV(toSPIRV) {
  addConversion([this](Type type, SmallVectorImpl<Type> &parts)
                    -> std::optional<LogicalResult> {
    if (holdsAggregates(type)) {
      auto memref = cast<BaseMemRefType>(type);
      parts.push_back(memref.cloneWith(
          std::nullopt, getStorageType(memref.getElementType())));
      return success();
    }
    if (!isSplit(type) || isTooLarge(type))
      return std::nullopt;
    return convertTypes(getMembers(type).value_or(SmallVector<Type>()), parts);
  });
}

//===----------------------------------------------------------------------===//
// Members
//===----------------------------------------------------------------------===//

std::optional<SmallVector<Type>>
AggregateEmulator::getMembers(Type type) const {
  if (auto structType = dyn_cast<spirv::StructType>(type))
    return SmallVector<Type>(structType.getElementTypes());
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return SmallVector<Type>(array.getNumElements(), array.getElementType());
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return SmallVector<Type>(matrix.getNumColumns(), matrix.getColumnType());
  SmallVector<Type> members;
  if (!isDialectType(type) || failed(toSPIRV.convertType(type, members)) ||
      llvm::is_contained(members, type))
    return std::nullopt;
  return members;
}

AggregateEmulator::Facts AggregateEmulator::getFacts(Type type) const {
  if (auto found = facts.find(type); found != facts.end())
    return found->second;
  // A type that holds itself finds this entry, and so is too large.
  facts[type].numLeaves = std::numeric_limits<double>::infinity();

  Facts result;
  auto addMember = [&](Type member, double count) {
    Facts inner = getFacts(member);
    result.isNative &= inner.isNative;
    result.numLeaves += count * std::max(inner.numLeaves, 1.0);
  };
  if (auto array = dyn_cast<spirv::ArrayType>(type)) {
    result.numLeaves = 0;
    addMember(array.getElementType(), array.getNumElements());
    result.isSplit = !result.isNative;
  } else if (std::optional<SmallVector<Type>> members = getMembers(type)) {
    result.numLeaves = 0;
    for (Type member : *members)
      addMember(member, 1);
    result.isSplit =
        !result.isNative || (isDialectType(type) && members->size() != 1);
  } else if (auto vector = dyn_cast<VectorType>(type)) {
    result.isNative = isNativeVector(type, getTargetEnv());
    if (!canTakeApart(vector))
      result.numLeaves = std::numeric_limits<double>::infinity();
  } else if (Type scalar = getScalarType(type); scalar.isIntOrFloat()) {
    result.isNative = isNativeScalar(scalar, getTargetEnv());
  }
  return facts[type] = result;
}

bool AggregateEmulator::isTooLarge(Type type) const {
  return getFacts(type).numLeaves > kMaxVectorElements;
}

size_t AggregateEmulator::getNumParts(Type type) const {
  SmallVector<Type> parts;
  (void)convertType(type, parts);
  return parts.size();
}

SmallVector<Value> AggregateEmulator::getFields(ImplicitLocOpBuilder &b,
                                                Type type,
                                                ValueRange parts) const {
  std::optional<SmallVector<Type>> members = getMembers(type);
  if (!members)
    return parts;
  SmallVector<Value> fields;
  for (auto [index, member] : llvm::enumerate(*members)) {
    SmallVector<Value> inner;
    if (isSplit(type)) {
      inner = parts.take_front(getNumParts(member));
      parts = parts.drop_front(inner.size());
    } else if (isDialectType(type)) {
      inner = UnrealizedConversionCastOp::create(b, member, parts).getResults();
    } else {
      inner.push_back(spirv::CompositeExtractOp::create(
          b, parts.front(), ArrayRef<int32_t>(static_cast<int32_t>(index))));
    }
    fields.append(getFields(b, member, inner));
  }
  return fields;
}

SmallVector<Value> AggregateEmulator::getParts(ImplicitLocOpBuilder &b,
                                               Type type,
                                               ValueRange &fields) const {
  SmallVector<Value> parts;
  std::optional<SmallVector<Type>> members = getMembers(type);
  if (!members) {
    parts.push_back(fields.front());
    fields = fields.drop_front();
    return parts;
  }
  for (Type member : *members)
    parts.append(getParts(b, member, fields));
  if (isSplit(type))
    return parts;
  if (isDialectType(type))
    return UnrealizedConversionCastOp::create(b, type, parts).getResults();
  return {spirv::CompositeConstructOp::create(b, type, parts)};
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

/// Whether `cast` does more than to change the type of one part.
static bool regroups(UnrealizedConversionCastOp cast,
                     const AggregateEmulator &emulator) {
  auto isSplit = [&](Type type) { return emulator.isSplit(type); };
  return llvm::any_of(cast->getOperandTypes(), isSplit) ||
         llvm::any_of(cast->getResultTypes(), isSplit) ||
         (cast->getNumOperands() > 1 &&
          cast->getNumOperands() == cast->getNumResults());
}

/// Returns the parts that `value` is made of by casts. Fails if it is split,
/// and an op that is not converted defines it.
FailureOr<SmallVector<Value>> AggregateEmulator::traceParts(Value value) const {
  auto cast = value.getDefiningOp<UnrealizedConversionCastOp>();
  if (cast && regroups(cast, *this)) {
    SmallVector<Value> parts;
    bool isTraced = llvm::all_of(cast.getInputs(), [&](Value input) {
      FailureOr<SmallVector<Value>> inner = traceParts(input);
      if (succeeded(inner))
        parts.append(*inner);
      return succeeded(inner);
    });
    size_t first = 0, total = 0;
    for (Value output : cast.getOutputs()) {
      if (output == value)
        first = total;
      total += getNumParts(output.getType());
    }
    if (isTraced && total == parts.size())
      return SmallVector<Value>(
          ArrayRef(parts).slice(first, getNumParts(value.getType())));
  }
  if (isSplit(value.getType()))
    return failure();
  return SmallVector<Value>{value};
}

void AggregateEmulator::removeRegroupings(Operation *root) const {
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) {
    if (cast != root && regroups(cast, *this))
      casts.push_back(cast);
  });
  for (UnrealizedConversionCastOp cast : casts) {
    for (Value output : cast.getOutputs()) {
      if (isSplit(output.getType()) || output.use_empty())
        continue;
      Value part = traceParts(output).value_or(SmallVector<Value>{output})[0];
      // The driver may have put a part in under another of its types, as an
      // `index` for its i32. The cast that makes up for that cancels in the
      // end.
      if (part.getType() != output.getType()) {
        ImplicitLocOpBuilder b(cast.getLoc(), cast);
        part = UnrealizedConversionCastOp::create(b, output.getType(), part)
                   .getResult(0);
      }
      if (part != output)
        output.replaceAllUsesWith(part);
    }
  }
  reconcileUnrealizedCasts(casts);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

bool AggregateEmulator::holdsAggregates(Type type) const {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref || isHeldMemory(type) || !getMembers(memref.getElementType()))
    return false;
  // Flatten has yet to choose the shape and the storage class, and a hook may
  // convert the memrefs of only some classes.
  using enum spirv::StorageClass;
  return llvm::none_of(
      std::array{StorageBuffer, Uniform, PushConstant, Workgroup,
                 CrossWorkgroup, Private, Function},
      [&](spirv::StorageClass storage) {
        return bool(toSPIRV.convertType(MemRefType::get(
            1, memref.getElementType(), MemRefLayoutAttrInterface(),
            spirv::StorageClassAttr::get(type.getContext(), storage))));
      });
}

std::optional<int64_t> AggregateEmulator::getSize(Type type) const {
  return getNaturalSize(type, toSPIRV.getIndexTypeBitwidth());
}

/// Whether `type` says how a matrix among its members lies in memory.
static bool statesMatrixLayout(spirv::StructType type) {
  SmallVector<spirv::StructType::MemberDecorationInfo> decorations;
  type.getMemberDecorations(decorations);
  return llvm::any_of(decorations, [](const auto &each) {
    return each.decoration == spirv::Decoration::MatrixStride ||
           each.decoration == spirv::Decoration::RowMajor;
  });
}

AggregateLayout AggregateEmulator::getLayout(Type type) const {
  auto fail = [](StringRef fault) {
    AggregateLayout layout;
    layout.fault = fault;
    return layout;
  };
  AggregateLayout layout;
  std::optional<SmallVector<Type>> members = getMembers(type);
  if (!members) {
    Type scalar = getScalarType(type);
    if (!scalar.isIntOrIndexOrFloat() || scalar.isInteger(0))
      return fail("has a member that is not a number, and so has no bytes");
    layout.fields.emplace_back(type, 0);
    layout.size = getSize(type).value_or(0);
    layout.alignment = getSize(scalar).value_or(1);
    return layout;
  }

  auto structType = dyn_cast<spirv::StructType>(type);
  if (structType && statesMatrixLayout(structType))
    return fail("states a MatrixStride or RowMajor, whereas only an array of "
                "vectors can have a stride");
  auto array = dyn_cast<spirv::ArrayType>(type);
  int64_t stride = array ? array.getArrayStride() : 0;
  // The first and the last byte of each member. A struct may state its offsets
  // in any order.
  SmallVector<std::pair<int64_t, int64_t>> spans;
  for (auto [index, member] : llvm::enumerate(*members)) {
    AggregateLayout inner = getLayout(member);
    if (!inner.fault.empty())
      return inner;
    auto offset =
        static_cast<int64_t>(llvm::alignTo(layout.size, inner.alignment));
    if (structType && structType.hasOffset())
      offset = static_cast<int64_t>(structType.getMemberOffset(index));
    else if (stride != 0)
      offset = static_cast<int64_t>(index) * stride;
    if (offset % inner.alignment != 0)
      return fail("states an offset that is no multiple of the size of the "
                  "scalars there");
    for (auto [field, within] : inner.fields)
      layout.fields.emplace_back(field, offset + within);
    spans.emplace_back(offset, offset + inner.size - 1);
    layout.size = std::max(layout.size, offset + std::max(inner.size, stride));
    layout.alignment = std::max(layout.alignment, inner.alignment);
  }
  llvm::sort(spans);
  for (auto [first, second] :
       llvm::zip(spans, ArrayRef(spans).drop_front(spans.empty() ? 0 : 1)))
    if (first.second >= second.first)
      return fail("states offsets at which two members overlap");
  layout.size =
      static_cast<int64_t>(llvm::alignTo(layout.size, layout.alignment));
  if (layout.size == 0)
    return fail("has no members, and so has no bytes");
  // It is stored as a vector, whose elements may be single bytes.
  if (layout.size > kMaxVectorElements)
    return fail("takes more than 16384 bytes");
  return layout;
}

/// Returns the scalar or vector that has the bytes of the aggregate `type`. If
/// that is a row of scalars of one type, they are stored as they are. Otherwise
/// it is stored as integers, which may not be wider than its alignment.
Type AggregateEmulator::getStorageType(Type type) const {
  AggregateLayout layout = getLayout(type);
  if (!layout.fault.empty())
    return type;
  Type unit = getScalarType(layout.fields.front().first);
  int64_t end = 0;
  bool isRow = true;
  for (auto [field, offset] : layout.fields) {
    isRow &= getScalarType(field) == unit && offset == end;
    end += getSize(field).value_or(0);
  }
  if (!isRow || end != layout.size || !unit.isSignlessIntOrIndexOrFloat())
    unit = IntegerType::get(type.getContext(),
                            8 * std::min(layout.alignment, kMaxUnitBytes));
  int64_t count = layout.size / getSize(unit).value_or(1);
  return count == 1 ? unit : VectorType::get(count, unit);
}
