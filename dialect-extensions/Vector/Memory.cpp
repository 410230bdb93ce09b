//===- Memory.cpp - Vector accesses as runs and scalars -------------------===//
//
// Upstream reads a vector from a buffer of scalars by casting the pointer,
// which logical addressing forbids. Here each op becomes *runs* of consecutive
// scalars (Common/Runs.h), which the Flatten phase makes wide if they are
// aligned, and accesses to single scalars where it has no runs.
//
// Every op is expanded in two steps. The first lists its *lanes*: for each
// element of the vector, its indices in memory and the conditions under which
// it is accessed. The second builds a load or a store for each lane, or for
// each row of lanes. One lane of a `vector.gather` becomes
//
//   %element = scf.if %maskBit -> f32 {
//     %0 = memref.load %base[%index]
//     scf.yield %0
//   } else {
//     scf.yield %passThruElement
//   }
//
// A constant tensor that is read is first put in a global. A read of the result
// of a `tensor` op becomes a `tensor.extract` for each lane, which that
// dialect's extension resolves. Only in that case is the dialect sure to be
// loaded. This extension cannot load it: `arith` leads here while `affine` is
// still loading, and upstream's extensions of `tensor` then crash.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "Common/Runs.h"
#include "IRUtils/Rewriting.h"
#include "IRUtils/Sizes.h"
#include "IRUtils/Tables.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/AlignmentAttrInterface.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Where one element of the vector lies, and whether it is accessed.
struct Lane {
  SmallVector<Value, 4> indices;
  /// The element is accessed if all of these hold.
  SmallVector<Value, 2> conditions = {};
};

/// The lanes of an op, in the row-major order of its vector.
struct Lanes : SmallVector<Lane> {
  /// A *row* is `rowLength` lanes that follow each other along the last
  /// dimension of the memory. In this list they are `rowStep` apart.
  int64_t rowLength = 1, rowStep = 1;
};

} // namespace

/// Makes `lane` require `condition`, unless that is null or true.
static void require(Lane &lane, Value condition) {
  if (condition && !matchPattern(condition, m_One()))
    lane.conditions.push_back(condition);
}

static void applyMask(ElementBuilder &b, Lanes &lanes, Value mask) {
  for (auto [lane, bit] : llvm::zip(lanes, b.split(mask)))
    require(lane, bit);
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
  Lanes lanes;
  SmallVector<SmallVector<std::pair<Value, Value>>> steps(shape.size());
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    auto source = dyn_cast<AffineDimExpr>(expr);
    if (!source)
      continue;
    if (source.getPosition() + 1 == start.size()) {
      lanes.rowLength = shape[dim];
      lanes.rowStep = ShapedType::getNumElements(shape.drop_front(dim + 1));
    }
    Value size;
    if (!inBounds.empty() && !inBounds[dim])
      size = isa<MemRefType>(memory.getType())
                 ? b.createOrFold<memref::DimOp>(memory, source.getPosition())
                 : b.createOrFold<tensor::DimOp>(memory, source.getPosition());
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

  forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    Lane lane = {start};
    for (auto [dim, step] : llvm::enumerate(position)) {
      if (steps[dim].empty())
        continue;
      auto [index, isInside] = steps[dim][step];
      lane.indices[map.getDimPosition(dim)] = index;
      require(lane, isInside);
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
      require(*lane++, bits[bit]);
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
    Lane lane = {start};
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
    require(lanes.emplace_back(Lane{indices}), bit);
    indices.back() = b.createOrFold<arith::AddIOp>(
        indices.back(),
        b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), bit));
  }
  return lanes;
}

namespace {
/// Builds the loads, or the stores, of the lanes of one op.
class Mover {
public:
  /// With `makesRuns`, rows become runs where they can.
  Mover(ElementBuilder &b, Operation *op, Value memory, bool makesRuns)
      : b(b), op(op), memory(memory),
        memoryType(dyn_cast<MemRefType>(memory.getType())),
        makesRuns(makesRuns && memoryType && canHaveRuns(memoryType)) {}

  /// Loads a vector of `type`. A lane that is not accessed takes its element
  /// from `padding`, which is a vector or a scalar.
  Value read(Type type, const Lanes &lanes, Value padding = {}) {
    isReading = true;
    elements = b.split(padding);
    elements.resize(lanes.size(), padding);
    move(lanes);
    return b.join(type, elements);
  }

  /// Stores `vector`. Returns null, so that it can be used like `read`.
  Value write(Value vector, const Lanes &lanes) {
    elements = b.split(vector);
    move(lanes);
    return {};
  }

private:
  void move(const Lanes &lanes);
  void moveRow(const Lanes &lanes, ArrayRef<int64_t> row);
  void moveRun(const Lanes &lanes, ArrayRef<int64_t> row);
  void moveScalars(const Lanes &lanes, ArrayRef<int64_t> row);
  void buildIf(ArrayRef<Value> conditions, ArrayRef<int64_t> row,
               function_ref<void()> then, function_ref<void()> otherwise = {});
  int64_t getRowDivisor() const;

  ElementBuilder &b;
  Operation *op;
  Value memory;
  /// Null if `memory` is a tensor, which is only read.
  MemRefType memoryType;
  bool makesRuns, isReading = false;
  /// The value of each lane. A read replaces them as it goes.
  SmallVector<Value> elements;
  Divisibility divisibility;
};
} // namespace

/// Builds `then` for when all `conditions` hold, and else `otherwise`. Each may
/// access the lanes in `row`.
void Mover::buildIf(ArrayRef<Value> conditions, ArrayRef<int64_t> row,
                    function_ref<void()> then, function_ref<void()> otherwise) {
  if (conditions.empty())
    return then();
  Value all = conditions.front();
  for (Value condition : conditions.drop_front())
    all = b.createOrFold<arith::AndIOp>(all, condition);
  if (matchPattern(all, m_Zero()))
    return otherwise ? otherwise() : void();

  ArrayRef<int64_t> results = isReading ? row : ArrayRef<int64_t>();
  auto getElements = [&] {
    return llvm::map_to_vector(results, [&](int64_t n) { return elements[n]; });
  };
  auto setElements = [&](ValueRange values) {
    for (auto [number, value] : llvm::zip_equal(results, values))
      elements[number] = value;
  };
  SmallVector<Value> before = getElements();
  auto branch = scf::IfOp::create(b, ValueRange(before).getTypes(), all,
                                  /*withElseRegion=*/isReading || otherwise);
  for (auto [region, build] : {std::pair(&branch.getThenRegion(), then),
                               std::pair(&branch.getElseRegion(), otherwise)}) {
    if (region->empty())
      continue;
    b.setInsertionPointToStart(&region->front());
    setElements(before);
    if (build)
      build();
    if (isReading)
      scf::YieldOp::create(b, getElements());
  }
  b.setInsertionPointAfter(branch);
  setElements(branch.getResults());
}

void Mover::moveScalars(const Lanes &lanes, ArrayRef<int64_t> row) {
  for (int64_t number : row)
    buildIf(lanes[number].conditions, number, [&] {
      ValueRange indices = lanes[number].indices;
      if (!memoryType)
        elements[number] = tensor::ExtractOp::create(b, memory, indices);
      else if (isReading)
        elements[number] = memref::LoadOp::create(b, memory, indices);
      else
        memref::StoreOp::create(b, elements[number], memory, indices);
    });
}

/// Returns a number that divides the distance between any two rows, in scalars.
/// It is 0 if there is only one.
int64_t Mover::getRowDivisor() const {
  int64_t divisor = 0;
  SmallVector<int64_t> strides = memoryType.getStridesAndOffset().first;
  for (int64_t stride : ArrayRef(strides).drop_back())
    divisor = std::gcd(divisor, ShapedType::isDynamic(stride) ? 1 : stride);
  return divisor;
}

/// Accesses `row` as one run, whatever its conditions.
void Mover::moveRun(const Lanes &lanes, ArrayRef<int64_t> row) {
  // An op's alignment is that of its first row.
  llvm::MaybeAlign alignment;
  if (auto aligned = dyn_cast<AlignmentAttrOpInterface>(op))
    alignment = aligned.getMaybeAlign();
  if (alignment && row.front() != 0)
    alignment = llvm::commonAlignment(
        *alignment,
        getRowDivisor() * *getNaturalSize(memoryType.getElementType()));

  auto type = VectorType::get(std::ssize(row), memoryType.getElementType());
  ValueRange indices = lanes[row.front()].indices;
  if (!isReading) {
    Value run = b.join(
        type, llvm::map_to_vector(row, [&](int64_t n) { return elements[n]; }));
    vector::StoreOp::create(b, run, memory, indices, /*nontemporal=*/false,
                            alignment);
    return;
  }
  Value run = vector::LoadOp::create(b, type, memory, indices,
                                     /*nontemporal=*/false, alignment);
  for (auto [number, element] : llvm::zip_equal(row, b.split(run)))
    elements[number] = element;
}

void Mover::moveRow(const Lanes &lanes, ArrayRef<int64_t> row) {
  SetVector<Value> conditions;
  for (int64_t number : row)
    conditions.insert_range(lanes[number].conditions);
  const Lane &first = lanes[row.front()];
  auto asRun = [&] { moveRun(lanes, row); };
  auto asScalars = [&] { moveScalars(lanes, row); };
  if (llvm::all_of(row, [&](int64_t number) {
        return lanes[number].conditions == first.conditions;
      }))
    return buildIf(first.conditions, row, asRun);

  // The row may be cut short, as at the edge of an array. It then needs code
  // for both cases, which pays only if the whole row can be wide.
  auto aligned = dyn_cast<AlignmentAttrOpInterface>(op);
  if ((aligned && aligned.getMaybeAlign()) ||
      std::gcd(getRowDivisor(), divisibility.getDivisor(first.indices.back())) >
          1)
    return buildIf(conditions.getArrayRef(), row, asRun, asScalars);
  asScalars();
}

void Mover::move(const Lanes &lanes) {
  if (!makesRuns || lanes.rowLength == 1)
    return moveScalars(lanes, llvm::to_vector(llvm::seq(std::ssize(lanes))));
  // A broadcast repeats rows. This has the first lane of each, by its indices.
  DenseMap<ArrayRef<Value>, int64_t> done;
  for (int64_t first : llvm::seq(std::ssize(lanes))) {
    if (first / lanes.rowStep % lanes.rowLength != 0)
      continue;
    SmallVector<int64_t> row;
    for (int64_t step : llvm::seq(lanes.rowLength))
      row.push_back(first + step * lanes.rowStep);
    auto [original, isNew] = done.try_emplace(lanes[first].indices, first);
    if (isNew)
      moveRow(lanes, row);
    else
      for (int64_t number : row)
        elements[number] = elements[number - first + original->second];
  }
}

/// Whether `op` reads elements of a tensor, which is then its first operand.
static bool readsTensor(Operation *op) {
  return isa<vector::GatherOp, vector::TransferReadOp>(op) &&
         isa<RankedTensorType>(op->getOperand(0).getType());
}

void tospirv::readConstantsFromGlobals(Operation *root) {
  SmallVector<Operation *> reads;
  root->walk([&](Operation *op) {
    if (readsTensor(op) && op->getOperand(0).getDefiningOp<arith::ConstantOp>())
      reads.push_back(op);
  });
  ConstantTables tables(root);
  for (Operation *read : reads) {
    auto constant = read->getOperand(0).getDefiningOp<arith::ConstantOp>();
    if (Value table = tables.get(constant))
      read->setOperand(0, table);
    if (constant.use_empty())
      constant.erase();
  }
}

/// Returns the memref that `op` accesses, or the result of a `tensor` op that
/// it reads. Null if it has neither.
static Value findMemory(Operation *op) {
  if (readsTensor(op)) {
    Operation *source = op->getOperand(0).getDefiningOp();
    return source &&
                   isa_and_present<tensor::TensorDialect>(source->getDialect())
               ? op->getOperand(0)
               : Value();
  }
  auto found =
      llvm::find_if(op->getOperands(), llvm::IsaPred<TypedValue<MemRefType>>);
  return found == op->operand_end() ? Value() : *found;
}

static FailureOr<SmallVector<Value>>
expand(ElementBuilder &b, Operation *operation, Value mask, bool makesRuns) {
  Value memory = findMemory(operation);
  if (!memory)
    return failure();
  auto memoryType = cast<ShapedType>(memory.getType());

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

  Mover mover(b, operation, memory, makesRuns);
  Value result =
      llvm::TypeSwitch<Operation *, Value>(operation)
          .Case([&](vector::LoadOp op) {
            return mover.read(
                op.getType(),
                getMinorLanes(b, op.getBase(), op.getIndices(), op.getType()));
          })
          .Case([&](vector::StoreOp op) {
            return mover.write(op.getValueToStore(),
                               getMinorLanes(b, op.getBase(), op.getIndices(),
                                             op.getVectorType()));
          })
          .Case([&](vector::MaskedLoadOp op) {
            return mover.read(op.getType(),
                              getMinorLanes(b, op.getBase(), op.getIndices(),
                                            op.getType(), op.getMask()),
                              op.getPassThru());
          })
          .Case([&](vector::MaskedStoreOp op) {
            return mover.write(op.getValueToStore(),
                               getMinorLanes(b, op.getBase(), op.getIndices(),
                                             op.getVectorType(), op.getMask()));
          })
          .Case([&](vector::TransferReadOp op) {
            return mover.read(op.getType(), getTransferLanes(b, op, mask),
                              op.getPadding());
          })
          .Case([&](vector::TransferWriteOp op) {
            return mover.write(op.getVector(), getTransferLanes(b, op, mask));
          })
          .Case([&](vector::GatherOp op) {
            Lanes lanes = getGatheredLanes(b, op.getOffsets(), op.getIndices(),
                                           op.getMask());
            applyMask(b, lanes, mask);
            return mover.read(op.getType(), lanes, op.getPassThru());
          })
          .Case([&](vector::ScatterOp op) {
            return mover.write(op.getValueToStore(),
                               getGatheredLanes(b, op.getOffsets(),
                                                op.getIndices(), op.getMask()));
          })
          .Case([&](vector::ExpandLoadOp op) {
            return mover.read(op.getType(),
                              getPackedLanes(b, op.getIndices(), op.getMask()),
                              op.getPassThru());
          })
          .Case([&](vector::CompressStoreOp op) {
            return mover.write(
                op.getValueToStore(),
                getPackedLanes(b, op.getIndices(), op.getMask()));
          })
          .DefaultUnreachable("not a vector op on memory");
  if (!result)
    return SmallVector<Value>();
  return SmallVector<Value>{result};
}

FailureOr<SmallVector<Value>>
tospirv::expandMemoryOp(ElementBuilder &b, Operation *op, Value mask) {
  if (isRun(op))
    return failure();
  return expand(b, op, mask, /*makesRuns=*/true);
}

template <typename Op>
static LogicalResult cutRun(Op op, PatternRewriter &rewriter) {
  ElementBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(op, *expand(b, op, /*mask=*/{}, /*makesRuns=*/false));
  return success();
}

bool tospirv::cutRunsIntoScalars(Operation *root,
                                 const DenseSet<Operation *> &kept) {
  // The driver also gets the ops that take each vector apart or put it
  // together, so that they fold away.
  SetVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (!isRun(op) || kept.contains(op))
      return;
    if (auto parts = op->getOperand(0).getDefiningOp<vector::FromElementsOp>())
      ops.insert(parts);
    ops.insert(op);
    ops.insert_range(llvm::make_filter_range(
        op->getUsers(),
        llvm::IsaPred<vector::ToElementsOp, vector::ExtractOp>));
  });
  if (ops.empty())
    return false;
  RewritePatternSet patterns(root->getContext());
  patterns.add(cutRun<vector::LoadOp>).add(cutRun<vector::StoreOp>);
  (void)rewriteGreedily(ops.getArrayRef(), std::move(patterns),
                        GreedyRewriteConfig().setStrictness(
                            GreedyRewriteStrictness::ExistingAndNewOps));
  return true;
}
