//===- Memory.cpp - Vector accesses as scalar accesses --------------------===//
//
// Upstream reads a vector from a buffer of scalars by casting the pointer,
// which logical addressing forbids. So each element is accessed by itself here.
// A program that wants wide accesses needs a buffer whose elements are vectors.
//
// Every op is expanded in two steps. The first lists its *lanes*: for each
// element of the vector, its indices in memory and the condition under which it
// is accessed. The second builds a load or a store for each lane. One lane of a
// `vector.maskedload` becomes
//
//   %element = scf.if %maskBit -> f32 {
//     %0 = memref.load %base[%index]
//     scf.yield %0
//   } else {
//     scf.yield %passThruElement
//   }
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Where one element of the vector lies, and whether it is accessed.
struct Lane {
  SmallVector<Value, 4> indices;
  /// Null if the element is always accessed.
  Value condition;
};
using Lanes = SmallVector<Lane>;

} // namespace

/// Makes `condition` also require `more`. For both, null means true.
static void require(ElementBuilder &b, Value &condition, Value more) {
  if (!more || matchPattern(more, m_One()))
    return;
  condition = condition ? b.createOrFold<arith::AndIOp>(condition, more) : more;
}

static void applyMask(ElementBuilder &b, Lanes &lanes, Value mask) {
  for (auto [lane, bit] : llvm::zip(lanes, b.split(mask)))
    require(b, lane.condition, bit);
}

/// Returns the lanes of a tile of `shape` that begins at the indices `start`.
/// `map` gives the dimension of `memory` along which each dimension of the tile
/// runs, or a constant for a broadcast. If `inBounds` is given, the dimensions
/// that it does not mark are checked against the size of `memory`.
static Lanes getTileLanes(ElementBuilder &b, Value memory, ValueRange start,
                          ArrayRef<int64_t> shape, AffineMap map,
                          ArrayRef<bool> inBounds = {}) {
  // First build the index and the bounds check for each step along each
  // dimension. All lanes with that step then share them.
  SmallVector<SmallVector<std::pair<Value, Value>>> steps(shape.size());
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    auto source = dyn_cast<AffineDimExpr>(expr);
    if (!source)
      continue;
    Value size;
    if (!inBounds.empty() && !inBounds[dim])
      size = b.createOrFold<memref::DimOp>(memory, source.getPosition());
    for (int64_t step : llvm::seq(shape[dim])) {
      Value index = start[source.getPosition()], isInside;
      if (step != 0)
        index = b.createOrFold<arith::AddIOp>(index, b.getIndex(step));
      if (size)
        isInside = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt,
                                                 index, size);
      steps[dim].emplace_back(index, isInside);
    }
  }

  Lanes lanes;
  forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    Lane lane = {start, {}};
    for (auto [dim, step] : llvm::enumerate(position)) {
      if (steps[dim].empty())
        continue;
      auto [index, isInside] = steps[dim][step];
      lane.indices[map.getDimPosition(dim)] = index;
      require(b, lane.condition, isInside);
    }
    lanes.push_back(std::move(lane));
  });
  return lanes;
}

/// The lanes of a vector that lies along the last dimensions of `memory`.
static Lanes getMinorLanes(ElementBuilder &b, Value memory, ValueRange start,
                           VectorType type, Value mask = {}) {
  ArrayRef<int64_t> shape = type.getShape().take_back(start.size());
  Lanes lanes = getTileLanes(b, memory, start, shape,
                             AffineMap::getMinorIdentityMap(
                                 start.size(), shape.size(), b.getContext()));
  applyMask(b, lanes, mask);
  return lanes;
}

static Lanes getTransferLanes(ElementBuilder &b, VectorTransferOpInterface op,
                              Value outerMask) {
  ArrayRef<int64_t> shape = op.getVectorType().getShape();
  AffineMap map = op.getPermutationMap();
  Lanes lanes = getTileLanes(b, op.getBase(), op.getIndices(), shape, map,
                             op.getInBoundsValues());

  // A transfer's mask is not shaped like the vector. It has the dimensions in
  // the order of the memory, before the permutation, and none for a broadcast.
  SmallVector<unsigned> maskDims;
  for (unsigned source : llvm::seq(map.getNumDims()))
    if (std::optional<unsigned> dim =
            map.getResultPosition(b.getAffineDimExpr(source)))
      maskDims.push_back(*dim);
  for (Value mask : {op.getMask(), outerMask}) {
    if (!mask)
      continue;
    SmallVector<Value> bits = b.split(mask);
    Lane *lane = lanes.begin();
    forEachPosition(shape, [&](ArrayRef<int64_t> position) {
      int64_t bit = 0;
      for (unsigned dim : maskDims)
        bit = bit * shape[dim] + position[dim];
      require(b, (lane++)->condition, bits[bit]);
    });
  }
  return lanes;
}

/// The lanes of a gather or a scatter: each offset is added to the last index.
static Lanes getGatheredLanes(ElementBuilder &b, ValueRange start,
                              Value offsets, Value mask) {
  Lanes lanes;
  for (Value offset : b.split(offsets)) {
    if (!offset.getType().isIndex())
      offset = b.createOrFold<arith::IndexCastOp>(b.getIndexType(), offset);
    Lane lane = {start, {}};
    lane.indices.back() =
        b.createOrFold<arith::AddIOp>(lane.indices.back(), offset);
    lanes.push_back(std::move(lane));
  }
  applyMask(b, lanes, mask);
  return lanes;
}

/// The lanes of an `expandload` or a `compressstore`. The elements that the
/// mask enables are consecutive in memory, so the index advances by each bit.
static Lanes getPackedLanes(ElementBuilder &b, ValueRange start, Value mask) {
  Lanes lanes;
  SmallVector<Value, 4> indices = start;
  for (Value bit : b.split(mask)) {
    lanes.push_back({indices, bit});
    indices.back() = b.createOrFold<arith::AddIOp>(
        indices.back(),
        b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), bit));
  }
  return lanes;
}

/// Loads a vector of `type`. A lane whose condition is false does not touch
/// memory, and takes its element from `padding`, which is a vector or a scalar.
static Value read(ElementBuilder &b, Type type, Value memory,
                  const Lanes &lanes, Value padding = {}) {
  SmallVector<Value> elements = b.split(padding);
  elements.resize(lanes.size(), padding);
  for (auto [lane, element] : llvm::zip_equal(lanes, elements)) {
    if (!lane.condition) {
      element = memref::LoadOp::create(b, memory, lane.indices);
      continue;
    }
    if (matchPattern(lane.condition, m_Zero()))
      continue;
    auto guard = scf::IfOp::create(b, element.getType(), lane.condition,
                                   /*withElseRegion=*/true);
    b.setInsertionPointToStart(guard.thenBlock());
    scf::YieldOp::create(
        b, memref::LoadOp::create(b, memory, lane.indices).getResult());
    b.setInsertionPointToStart(guard.elseBlock());
    scf::YieldOp::create(b, element);
    b.setInsertionPointAfter(guard);
    element = guard.getResult(0);
  }
  return b.join(type, elements);
}

/// Stores `vector`. Returns null, so that it can be used like `read`.
static Value write(ElementBuilder &b, Value vector, Value memory,
                   const Lanes &lanes) {
  for (auto [lane, element] : llvm::zip_equal(lanes, b.split(vector))) {
    if (lane.condition && matchPattern(lane.condition, m_Zero()))
      continue;
    OpBuilder::InsertionGuard guard(b);
    if (lane.condition)
      b.setInsertionPointToStart(
          scf::IfOp::create(b, lane.condition, /*withElseRegion=*/false)
              .thenBlock());
    memref::StoreOp::create(b, element, memory, lane.indices);
  }
  return {};
}

FailureOr<SmallVector<Value>>
tospirv::expandMemoryOp(ElementBuilder &b, Operation *operation, Value mask) {
  auto found =
      llvm::find_if(operation->getOperandTypes(), llvm::IsaPred<MemRefType>);
  if (found == operation->getOperandTypes().end())
    return failure();
  auto memoryType = cast<MemRefType>(*found);

  // If the elements of the memref are vectors, a plain load or store accesses
  // just one of them. No other op is supported on such memory.
  if (isa<VectorType>(memoryType.getElementType())) {
    if (auto op = dyn_cast<vector::LoadOp>(operation))
      return SmallVector<Value>{
          memref::LoadOp::create(b, op.getBase(), op.getIndices())};
    auto op = dyn_cast<vector::StoreOp>(operation);
    if (!op)
      return failure();
    memref::StoreOp::create(b, op.getValueToStore(), op.getBase(),
                            op.getIndices());
    return SmallVector<Value>();
  }
  if (memoryType.getRank() == 0 &&
      isa<vector::GatherOp, vector::ScatterOp, vector::ExpandLoadOp,
          vector::CompressStoreOp>(operation))
    return failure();
  // The verifier accepts a masked access whose vector has more dimensions than
  // its memory. That has a meaning only if the extra ones have size 1.
  if (isa<vector::MaskedLoadOp, vector::MaskedStoreOp>(operation)) {
    Value bits = operation->getOperand(1 + memoryType.getRank());
    auto type = cast<VectorType>(bits.getType());
    if (ShapedType::getNumElements(type.getShape().take_back(
            memoryType.getRank())) != type.getNumElements())
      return failure();
  }

  Value result =
      llvm::TypeSwitch<Operation *, Value>(operation)
          .Case([&](vector::LoadOp op) {
            return read(
                b, op.getType(), op.getBase(),
                getMinorLanes(b, op.getBase(), op.getIndices(), op.getType()));
          })
          .Case([&](vector::StoreOp op) {
            return write(b, op.getValueToStore(), op.getBase(),
                         getMinorLanes(b, op.getBase(), op.getIndices(),
                                       op.getVectorType()));
          })
          .Case([&](vector::MaskedLoadOp op) {
            return read(b, op.getType(), op.getBase(),
                        getMinorLanes(b, op.getBase(), op.getIndices(),
                                      op.getType(), op.getMask()),
                        op.getPassThru());
          })
          .Case([&](vector::MaskedStoreOp op) {
            return write(b, op.getValueToStore(), op.getBase(),
                         getMinorLanes(b, op.getBase(), op.getIndices(),
                                       op.getVectorType(), op.getMask()));
          })
          .Case([&](vector::TransferReadOp op) {
            return read(b, op.getType(), op.getBase(),
                        getTransferLanes(b, op, mask), op.getPadding());
          })
          .Case([&](vector::TransferWriteOp op) {
            return write(b, op.getVector(), op.getBase(),
                         getTransferLanes(b, op, mask));
          })
          .Case([&](vector::GatherOp op) {
            Lanes lanes = getGatheredLanes(b, op.getOffsets(), op.getIndices(),
                                           op.getMask());
            applyMask(b, lanes, mask);
            return read(b, op.getType(), op.getBase(), lanes, op.getPassThru());
          })
          .Case([&](vector::ScatterOp op) {
            return write(b, op.getValueToStore(), op.getBase(),
                         getGatheredLanes(b, op.getOffsets(), op.getIndices(),
                                          op.getMask()));
          })
          .Case([&](vector::ExpandLoadOp op) {
            return read(b, op.getType(), op.getBase(),
                        getPackedLanes(b, op.getIndices(), op.getMask()),
                        op.getPassThru());
          })
          .Case([&](vector::CompressStoreOp op) {
            return write(b, op.getValueToStore(), op.getBase(),
                         getPackedLanes(b, op.getIndices(), op.getMask()));
          })
          .DefaultUnreachable("not a vector op on memory");
  if (!result)
    return SmallVector<Value>();
  return SmallVector<Value>{result};
}
