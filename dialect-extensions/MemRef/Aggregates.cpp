//===- Aggregates.cpp - Memory that holds aggregates ----------------------===//
//
// The later phases know memrefs only of numbers and vectors. So in the Split
// phase, a memref of a dialect's type becomes a memref of the same shape, whose
// element is a vector with the same bytes. Its views then need no change, and
// only its loads and stores do. For a struct of an f32 and an i8,
//
//   %s = memref.load %m[%i] : memref<4x!my.sample>
//
// becomes, in effect,
//
//   %units = memref.load %m[%i] : memref<4xvector<2xi32>>
//   %first = arith.bitcast %units[0] : i32 to f32
//   %second = arith.trunci %units[1] : i32 to i8
//
// The elements of that vector are called *units* here. AggregateEmulator
// chooses their type, and says where each field of the aggregate lies.
//
//===----------------------------------------------------------------------===//

#include "MemRef/Aggregates.h"

#include "Access.h"
#include "Conversion/AggregateEmulator.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Where one scalar of an aggregate lies among the units.
struct Slot {
  Type type;
  /// Its bits in memory, of which it may use only the low ones.
  unsigned bits;
  /// Its first unit, and its lowest bit in that.
  size_t unit;
  unsigned shift;
};
} // namespace

/// Returns the slots of the scalars of the field `type` at `offset`.
static SmallVector<Slot> getSlots(const AggregateEmulator &emulator, Type type,
                                  int64_t offset, Type unit) {
  auto [scalar, count] = getScalarsOf(type);
  int64_t size = emulator.getSize(scalar).value_or(1);
  int64_t unitSize = emulator.getSize(unit).value_or(1);
  SmallVector<Slot> slots;
  for (int64_t at = offset; at < offset + count * size; at += size)
    slots.push_back({scalar, static_cast<unsigned>(size * 8),
                     static_cast<size_t>(at / unitSize),
                     static_cast<unsigned>(at % unitSize * 8)});
  return slots;
}

/// Returns the type of `slot` as one whose bits `arith` ops can get at.
static Type getSignlessType(const Slot &slot) {
  if (slot.type.isSignlessIntOrFloat())
    return slot.type;
  return IntegerType::get(
      slot.type.getContext(),
      slot.type.isIndex() ? slot.bits : slot.type.getIntOrFloatBitWidth());
}

/// Casts a scalar to or from the type of `getSignlessType`.
static Expr castTo(const Expr &scalar, Type type,
                   const spirv::TargetEnv &targetEnv) {
  if (type.isIndex() || scalar.getType().isIndex())
    return scalar.to<arith::IndexCastUIOp>(type);
  if (scalar.getType() == type || isNativeScalar(type, targetEnv))
    return scalar.to<spirv::BitcastOp>(type);
  // No phase emulates a SPIR-V op. None is needed here, since integers that
  // differ only in their signedness get the same carriers.
  return scalar.wrap(UnrealizedConversionCastOp::create(scalar.getBuilder(),
                                                        scalar.getLoc(), type,
                                                        Value(scalar))
                         .getResult(0));
}

static Expr readSlot(ArrayRef<Expr> units, const Slot &slot,
                     const spirv::TargetEnv &targetEnv) {
  const Expr &first = units[slot.unit];
  if (first.getType() == slot.type)
    return first;
  Type type = getSignlessType(slot);
  return castTo(slot.shift == 0
                    ? unpack(units.drop_front(slot.unit), type, slot.bits)
                    : unpack(first >> slot.shift, type, slot.bits),
                slot.type, targetEnv);
}

/// Adds the bits of `scalar` to `units`, in which null stands for zero.
static void writeSlot(MutableArrayRef<Value> units, Type unitType,
                      const Slot &slot, const Expr &scalar,
                      const spirv::TargetEnv &targetEnv) {
  SmallVector<Expr> pieces = {scalar};
  if (unitType != slot.type)
    pieces = pack(castTo(scalar, getSignlessType(slot), targetEnv), slot.bits,
                  unitType.getIntOrFloatBitWidth());
  if (slot.shift != 0)
    pieces.front() = pieces.front() << slot.shift;
  for (auto [piece, unit] : llvm::zip(pieces, units.drop_front(slot.unit)))
    unit = unit ? piece | piece.wrap(unit) : piece;
}

namespace {
/// Rewrites a load or a store of an aggregate, which may be a dialect's own.
struct SplitAccess final : ConversionPattern {
  /// Matches the op called `name`.
  SplitAccess(const AggregateEmulator &emulator, MLIRContext *context,
              StringRef name)
      : ConversionPattern(emulator, name, /*benefit=*/1, context),
        emulator(emulator) {}
  /// Matches every indexed access.
  SplitAccess(const AggregateEmulator &emulator, MLIRContext *context)
      : ConversionPattern(emulator, MatchInterfaceOpTypeTag(),
                          IndexedAccessOpInterface::getInterfaceID(),
                          /*benefit=*/1, context),
        emulator(emulator) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    std::optional<Access> access = Access::get(op);
    if (!access || !emulator.holdsAggregates(access->memref->get().getType()) ||
        (access->kind != Access::Kind::Load && !access->stored))
      return failure();
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    Type type = access->getType();
    Value memory = operands[access->memref->getOperandNumber()].front();
    Type stored = getElementTypeOrSelf(memory);
    auto buildCopy = [&] {
      Operation *copy = b.clone(*op);
      copy->setOperand(access->memref->getOperandNumber(), memory);
      return copy;
    };
    if (access->stored) {
      unsigned number = access->stored->getOperandNumber();
      Value units = write(b, type, operands[number], stored);
      buildCopy()->setOperand(number, units);
      rewriter.eraseOp(op);
    } else {
      Value units = buildCopy()->getResult(0);
      units.setType(stored);
      rewriter.replaceOpWithMultiple(op, {read(b, type, units)});
    }
    return success();
  }

  /// Returns the parts of the aggregate `type` whose bytes `stored` has.
  SmallVector<Value> read(ImplicitLocOpBuilder &b, Type type,
                          Value stored) const {
    SmallVector<Expr> units = splitIntoScalars({b, b.getLoc(), stored});
    SmallVector<Value> fields;
    for (auto [field, offset] : emulator.getLayout(type).fields) {
      SmallVector<Expr> scalars;
      for (const Slot &slot :
           getSlots(emulator, field, offset, units.front().getType()))
        scalars.push_back(readSlot(units, slot, emulator.getTargetEnv()));
      fields.push_back(joinScalars(scalars, field));
    }
    ValueRange rest = fields;
    return emulator.getParts(b, type, rest);
  }

  /// The inverse of `read`: returns a value of the type `stored`.
  Value write(ImplicitLocOpBuilder &b, Type type, ValueRange parts,
              Type stored) const {
    auto [unitType, count] = getScalarsOf(stored);
    SmallVector<Value> units(count);
    AggregateLayout layout = emulator.getLayout(type);
    for (auto [field, value] :
         llvm::zip_equal(layout.fields, emulator.getFields(b, type, parts)))
      for (auto [slot, scalar] : llvm::zip_equal(
               getSlots(emulator, field.first, field.second, unitType),
               splitIntoScalars({b, b.getLoc(), value})))
        writeSlot(units, unitType, slot, scalar, emulator.getTargetEnv());
    SmallVector<Expr> filled;
    for (Value unit : units)
      filled.emplace_back(
          b, b.getLoc(),
          unit ? unit : arith::ConstantOp::create(b, b.getZeroAttr(unitType)));
    return joinScalars(filled, stored);
  }

  const AggregateEmulator &emulator;
};
} // namespace

void tospirv::populateAggregateMemoryPatterns(const TypeEmulator &step,
                                              RewritePatternSet &patterns) {
  const AggregateEmulator *emulator = AggregateEmulator::getIfStep(step);
  if (!emulator)
    return;
  emulator->addForwardingPatterns<
      memref::AllocOp, memref::AllocaOp, memref::CastOp,
      memref::CollapseShapeOp, memref::DimOp, memref::ExpandShapeOp,
      memref::ExtractStridedMetadataOp, memref::GetGlobalOp,
      memref::MemorySpaceCastOp, memref::RankOp, memref::ReinterpretCastOp,
      memref::SubViewOp, memref::TransposeOp, memref::ViewOp>(patterns);
  MLIRContext *context = patterns.getContext();
  for (StringRef name : {memref::LoadOp::getOperationName(),
                         memref::StoreOp::getOperationName()})
    patterns.add<SplitAccess>(*emulator, context, name);
  patterns.add<SplitAccess>(*emulator, context);
  addConversions<memref::GlobalOp>(
      step, patterns,
      [emulator](Operation *op, ArrayRef<ValueRange>,
                 ConversionPatternRewriter &rewriter) {
        // No attribute has elements of a dialect's type that we could pack.
        auto global = cast<memref::GlobalOp>(op);
        if (!global.isExternal() && !global.isUninitialized())
          return failure();
        rewriter.modifyOpInPlace(op, [&] {
          global.setType(emulator->convertType<MemRefType>(global.getType()));
        });
        return success();
      });
}
