//===- Emulate.cpp - Buffers of emulated elements -------------------------===//
//
// A target may be unable to load or store a buffer's elements, such as i8
// without 8-bit storage. In the Buffers step of the Emulate phase, such a
// buffer becomes a buffer of integers with the same bytes. Those integers are
// called *units* here. An element either fills whole units, or shares one with
// its neighbors. With units of 32 bits,
//
//   %x = memref.load %bytes[%i] : memref<?xi8>
//
// becomes, in effect,
//
//   %unit = memref.load %units[%i / 4] : memref<?xi32>
//   %x = arith.trunci (%unit >> %i % 4 * 8) : i32 to i8
//
// Other invocations may be writing the neighbors, so a store to a shared unit
// must be atomic.
//
//===----------------------------------------------------------------------===//

#include "MemRef/Emulate.h"

#include "Access.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "IRUtils/Blocks.h"
#include "InitialValues.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::AtomicRMWKind;

/// Returns `type` without a sign, as the ops of `arith` need it.
static Type getSignless(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

/// Returns `value` as `type`, which differs from its own at most in the sign.
/// The Convert phase removes the cast.
static Expr castSign(const Expr &value, Type type) {
  if (value.getType() == type)
    return value;
  return value.wrap(UnrealizedConversionCastOp::create(
                        value.getBuilder(), value.getLoc(), type, Value(value))
                        .getResult(0));
}

namespace {
/// Where the element that an op accesses lies in the new buffer.
class Place {
public:
  /// Locates the element that `access` names. `operands` are its converted
  /// operands, among them the new buffer. Fails unless the old one is flat.
  static FailureOr<Place> find(OpBuilder &builder, const Access &access,
                               ArrayRef<ValueRange> operands);

  bool sharesUnit() const { return elementBits < unitBits; }
  unsigned getNumUnits() const {
    return llvm::divideCeil(elementBits, unitBits);
  }
  /// Returns the index in the buffer of one of the element's units.
  Expr getIndex(unsigned unit = 0) const { return index + unit; }

  /// Returns the element, given the units that hold it.
  Expr read(ArrayRef<Expr> units) const {
    Type type = getSignless(elementType);
    return castSign(sharesUnit() ? unpack(units.front() >> shift, type, stride)
                                 : unpack(units, type, stride),
                    elementType);
  }
  /// Returns units that hold `element`, and zeros in place of its neighbors.
  SmallVector<Expr> write(Value element) const {
    SmallVector<Expr> units =
        pack(castSign(index.wrap(element), getSignless(elementType)), stride,
             unitBits);
    if (sharesUnit())
      units.front() = units.front() << shift;
    return units;
  }
  /// Returns a mask of the bits of a shared unit that belong to the neighbors.
  Expr getNeighbors() const {
    return (shift.like(llvm::maskTrailingOnes<uint32_t>(elementBits))
            << shift) ^
           -1;
  }

  Value buffer;

private:
  Place(Value buffer, MemRefType original, const Expr &position);

  Type elementType;
  /// How many bits apart the scalars lie. A complex element has two.
  unsigned stride;
  unsigned elementBits, unitBits;
  /// The index of the element's first unit.
  Expr index;
  /// The element's lowest bit in a shared unit. Otherwise it has no meaning.
  Expr shift;
};
} // namespace

Place::Place(Value buffer, MemRefType original, const Expr &position)
    : buffer(buffer), elementType(original.getElementType()),
      stride(TypeEmulator::getScalarStride(original)),
      elementBits(isa<ComplexType>(elementType) ? 2 * stride : stride),
      unitBits(cast<MemRefType>(buffer.getType()).getElementTypeBitWidth()),
      index(position), shift(position) {
  if (!sharesUnit()) {
    index = position * getNumUnits();
    return;
  }
  unsigned perUnit = unitBits / elementBits;
  Type unit = cast<MemRefType>(buffer.getType()).getElementType();
  index = position >> llvm::Log2_32(perUnit);
  shift =
      (position.to<arith::IndexCastUIOp>(unit) & (perUnit - 1)) * elementBits;
}

FailureOr<Place> Place::find(OpBuilder &builder, const Access &access,
                             ArrayRef<ValueRange> operands) {
  auto type = cast<MemRefType>(access.memref->get().getType());
  if (type.getRank() != 1 || !type.getLayout().isIdentity())
    return failure();
  return Place(operands[access.memref->getOperandNumber()].front(), type,
               Expr(builder, access.op->getLoc(), access.indices[0].get()));
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

static LogicalResult emulateLoad(Operation *op, ArrayRef<ValueRange> operands,
                                 ConversionPatternRewriter &rewriter) {
  Access load = *Access::get(op);
  FailureOr<Place> place = Place::find(rewriter, load, operands);
  if (failed(place))
    return failure();
  SmallVector<Expr> units;
  for (unsigned unit = 0; unit < place->getNumUnits(); ++unit) {
    Expr index = place->getIndex(unit);
    units.push_back(index.wrap(load.buildLoad(rewriter, place->buffer, index)));
  }
  rewriter.replaceOp(op, Value(place->read(units)));
  return success();
}

static memref::AtomicRMWOp buildAtomic(const Place &place, AtomicRMWKind kind,
                                       const Expr &operand) {
  return memref::AtomicRMWOp::create(operand.getBuilder(), operand.getLoc(),
                                     kind, operand, place.buffer,
                                     Value(place.getIndex()));
}

static LogicalResult emulateStore(Operation *op, ArrayRef<ValueRange> operands,
                                  ConversionPatternRewriter &rewriter) {
  Access store = *Access::get(op);
  FailureOr<Place> place = Place::find(rewriter, store, operands);
  if (failed(place))
    return failure();
  SmallVector<Expr> units =
      place->write(operands[store.stored->getOperandNumber()].front());
  if (place->sharesUnit()) {
    // One atomic writes the element's zeros, and another its ones. Neither
    // touches the neighbors, so no interleaving with their stores can lose one,
    // and no compare-and-exchange loop is needed. No bit passes through a wrong
    // state either. That matters because generated code often has every
    // invocation fill a shared tile with the same values, and read it at once.
    buildAtomic(*place, AtomicRMWKind::andi,
                place->getNeighbors() | units.front());
    buildAtomic(*place, AtomicRMWKind::ori, units.front());
  } else {
    for (auto [unit, value] : llvm::enumerate(units))
      store.buildStore(rewriter, value, place->buffer, place->getIndex(unit));
  }
  rewriter.eraseOp(op);
  return success();
}

/// Builds an atomic update of the unit at `place` that applies `update` to the
/// element, and returns the element's old value.
static Value buildUpdateLoop(const Place &place, RewriterBase &rewriter,
                             function_ref<Value(Value)> update) {
  Expr index = place.getIndex();
  auto loop = memref::GenericAtomicRMWOp::create(rewriter, index.getLoc(),
                                                 place.buffer, Value(index));
  rewriter.setInsertionPointToStart(loop.getBody());
  Expr old = index.wrap(loop.getCurrentValue());
  Expr unit = place.write(update(place.read(old))).front();
  if (place.sharesUnit())
    unit = unit | (old & place.getNeighbors());
  memref::AtomicYieldOp::create(rewriter, index.getLoc(), unit);
  rewriter.setInsertionPointAfter(loop);
  return place.read(index.wrap(loop.getResult()));
}

static LogicalResult emulateAtomic(Operation *op, ArrayRef<ValueRange> operands,
                                   ConversionPatternRewriter &rewriter) {
  auto atomic = cast<memref::AtomicRMWOp>(op);
  FailureOr<Place> place = Place::find(rewriter, *Access::get(op), operands);
  if (failed(place) || place->getNumUnits() != 1)
    return failure();
  Value operand = operands[0].front();
  AtomicRMWKind kind = atomic.getKind();

  // A bitwise update has no carry that could leave the element. So it is one
  // atomic on the whole unit, with the op's identity in the neighbors' bits.
  if (llvm::is_contained(
          {AtomicRMWKind::andi, AtomicRMWKind::ori, AtomicRMWKind::xori},
          kind)) {
    Expr unit = place->write(operand).front();
    if (kind == AtomicRMWKind::andi && place->sharesUnit())
      unit = unit | place->getNeighbors();
    rewriter.replaceOp(
        op, Value(place->read(unit.wrap(buildAtomic(*place, kind, unit)))));
    return success();
  }
  auto update = [&](Value old) {
    if (kind == AtomicRMWKind::assign)
      return operand;
    return arith::getReductionOp(kind, rewriter, op->getLoc(), old, operand);
  };
  rewriter.replaceOp(op, buildUpdateLoop(*place, rewriter, update));
  return success();
}

static LogicalResult emulateGenericAtomic(Operation *op,
                                          ArrayRef<ValueRange> operands,
                                          ConversionPatternRewriter &rewriter) {
  auto atomic = cast<memref::GenericAtomicRMWOp>(op);
  FailureOr<Place> place = Place::find(rewriter, *Access::get(op), operands);
  if (failed(place) || place->getNumUnits() != 1)
    return failure();
  rewriter.replaceOp(
      op, buildUpdateLoop(*place, rewriter, [&](Value old) {
        return cloneBlock(rewriter, *atomic.getBody(), old).front();
      }));
  return success();
}

namespace {
/// Emulates the plain loads and stores of any dialect. Its benefit is the
/// least, so that a dialect's own pattern comes first.
struct EmulateIndexedAccess final
    : OpInterfaceConversionPattern<IndexedAccessOpInterface> {
  EmulateIndexedAccess(const TypeEmulator &emulator, MLIRContext *context)
      : OpInterfaceConversionPattern(emulator, context, /*benefit=*/0) {}

  LogicalResult
  matchAndRewrite(IndexedAccessOpInterface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    std::optional<Access> access = Access::get(op);
    if (!access || access->kind == Access::Kind::Opaque)
      return failure();
    return access->stored ? emulateStore(op, operands, rewriter)
                          : emulateLoad(op, operands, rewriter);
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// Globals
//===----------------------------------------------------------------------===//

/// Gives a global its type in units, and packs its initial value into them.
static LogicalResult emulateGlobal(memref::GlobalOp op,
                                   const TypeEmulator &emulator,
                                   ConversionPatternRewriter &rewriter) {
  auto type = emulator.convertType<MemRefType>(op.getType());
  Attribute initial = op.getInitialValueAttr();
  if (isa_and_present<ElementsAttr>(initial)) {
    unsigned unitBits = type.getElementTypeBitWidth();
    uint64_t stride = TypeEmulator::getScalarStride(op.getType());
    SmallVector<APInt> units(type.getNumElements(), APInt::getZero(unitBits));
    for (auto [index, scalar] : llvm::enumerate(getScalarBits(initial))) {
      for (uint64_t bit = 0; bit < stride; bit += unitBits) {
        uint64_t position = index * stride + bit;
        units[position / unitBits] |=
            APInt(64, scalar.getZExtValue() >> bit << position % unitBits)
                .trunc(unitBits);
      }
    }
    initial = DenseElementsAttr::get(
        RankedTensorType::get(type.getShape(), type.getElementType()), units);
  }
  rewriter.modifyOpInPlace(op, [&] {
    op.setType(type);
    op.setInitialValueAttr(initial);
  });
  return success();
}

void tospirv::populateMemRefEmulation(const TypeEmulator &emulator,
                                      RewritePatternSet &patterns) {
  if (emulator.getStep() != TypeEmulator::Step::Buffers)
    return;
  emulator.addForwardingPatterns<
      memref::AllocOp, memref::AllocaOp, memref::DeallocOp,
      memref::ExtractAlignedPointerAsIndexOp, memref::GetGlobalOp>(patterns);
  addConversions<memref::LoadOp>(emulator, patterns, emulateLoad);
  addConversions<memref::StoreOp>(emulator, patterns, emulateStore);
  patterns.add<EmulateIndexedAccess>(emulator, patterns.getContext());
  addConversions<memref::AtomicRMWOp>(emulator, patterns, emulateAtomic);
  addConversions<memref::GenericAtomicRMWOp>(emulator, patterns,
                                             emulateGenericAtomic);
  addConversions<memref::GlobalOp>(
      emulator, patterns,
      [&emulator](Operation *op, ArrayRef<ValueRange>,
                  ConversionPatternRewriter &rewriter) {
        return emulateGlobal(cast<memref::GlobalOp>(op), emulator, rewriter);
      });
}
