//===- SortSteps.cpp - A sort as ops of one kernel each -------------------===//
//
// One kernel can sort only rows of a limited, static length. For any others, a
// first kernel sorts runs of that length, and the host has them merged:
//
//   %runs = tospirv.sort_runs %keys run = 2048
//   while 2 * 2048 * %scale < %length:
//     %runs = tospirv.merge_runs %runs run = 2048 times %scale
//     %scale = 2 * %scale
//   %sorted = tospirv.merge_runs last %runs run = 2048 times %scale
//
// To take k entries of a much longer row, most of it is ruled out first. The
// row is cut into *groups*, and the first entry of each in sorted order is its
// *leader*. An entry goes after the leader of its group. So if k other leaders
// go before that one, none of the group is among the first k. That leaves as
// *candidates* only k groups, and the entries after the last whole group:
//
//   %leaders = top_k 1 of each group
//   %chosen  = top_k k of %leaders, with the numbers of their groups
//   %result  = top_k k of the candidates
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/SortSteps.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Kernels/CopyProducers.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;
using Tensors = SmallVector<Value>;

/// With smaller groups, the leaders and the candidates would be over half of
/// the row.
static constexpr int64_t kSmallestGroup = 4;
/// The candidates must be at most this fraction of a row, or the whole row is
/// sorted instead.
static constexpr int64_t kLeastReduction = 2;

namespace {
/// Tensors that are sorted together, keys first.
struct Rows {
  Tensors tensors;
  unsigned dimension;
  /// Whether the last tensor has positions that decide ties, and so is a key
  /// too. That keeps a sort stable whose entries are out of their first order.
  bool breaksTies = false;
};

class StepBuilder {
public:
  StepBuilder(OpBuilder &builder, const Sorting &sorting)
      : builder(builder), loc(sorting.op->getLoc()), math(builder, loc),
        sorting(sorting), numKeys(sorting.keys.size()),
        strategy(
            sorting.op->getAttrOfType<SortingAttr>(StrategyAttr::kAttrName)) {}

  /// Here and below, a null `count` stands for all entries.
  Tensors select(const Rows &rows, Value count);

private:
  SmallVector<Value> getSizes(const Rows &rows);
  Value generate(ValueRange sizes, function_ref<Value(ValueRange)> position);
  Value buildPositions(const Rows &rows);
  Value gather(Value tensor, Value positions, unsigned dimension);
  Tensors rearrange(ValueRange tensors, ValueRange sizes,
                    ArrayRef<AffineExpr> indices);
  Tensors swapWithLast(const Rows &rows);

  Tensors finish(Operation *op, const Rows &rows);
  int64_t getCapacity(const Rows &rows);
  bool fitsOneKernel(const Rows &rows);
  Tensors sort(const Rows &rows, Value count);
  Tensors sortByMerging(const Rows &rows, Value count);
  Tensors chooseGroups(const Rows &keys, Value numGroups, int64_t groupSize,
                       Value numChosen);
  Tensors sortCandidates(const Rows &keys, Value count, int64_t groupSize);

  OpBuilder &builder;
  Location loc;
  IndexArithmetic math;
  const Sorting &sorting;
  size_t numKeys;
  /// The strategy that the program has given the op, which all steps get.
  SortingAttr strategy;
  ShapeResolver shapes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Generics, which are fused into the steps
//===----------------------------------------------------------------------===//

SmallVector<Value> StepBuilder::getSizes(const Rows &rows) {
  // Any of the tensors may be the one whose type states the length.
  auto sizes = llvm::to_vector(shapes.getSizes(rows.tensors.front()));
  if (int64_t length = getStaticLength(rows.tensors, rows.dimension);
      ShapedType::isStatic(length))
    sizes[rows.dimension] = math.constant(length);
  return sizes;
}

/// Builds a tensor of i32, given the `position` that it has at some indices.
Value StepBuilder::generate(ValueRange sizes,
                            function_ref<Value(ValueRange)> position) {
  Type i32 = builder.getI32Type();
  Value empty = buildEmpty(
      builder, loc, getTensorType(sizes, sizes.front()).clone(i32), sizes);
  auto element = [&](OpBuilder &body, ValueRange) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(body.getBlock());
    return buildIndexCast(
        builder, i32,
        position(buildLoopIndices(builder, loc, std::ssize(sizes))));
  };
  return buildMap(builder, loc, {}, empty, element).getResult(0);
}

/// Builds the position of each entry in its row.
Value StepBuilder::buildPositions(const Rows &rows) {
  return generate(getSizes(rows),
                  [&](ValueRange indices) { return indices[rows.dimension]; });
}

/// Builds the elements at `positions`, which are distinct, in the rows of
/// `tensor`.
Value StepBuilder::gather(Value tensor, Value positions, unsigned dimension) {
  auto type = cast<RankedTensorType>(positions.getType());
  Value empty =
      buildEmpty(builder, loc, type.clone(getElementTypeOrSelf(tensor)),
                 shapes.getSizes(positions));
  // If the comparator faults, a merge may leave positions unwritten. The call
  // then fails, but its other kernels still run, and must stay in bounds.
  Value last = math.sub(shapes.getSizes(tensor)[dimension], math.constant(1));
  auto element = [&](OpBuilder &body, ValueRange position) -> Value {
    SmallVector<Value> indices = buildLoopIndices(body, loc, type.getRank());
    indices[dimension] = arith::MinUIOp::create(
        body, loc, buildIndexCast(body, body.getIndexType(), position[0]),
        last);
    auto read = tensor::ExtractOp::create(body, loc, tensor, indices);
    read->setDiscardableAttr(kDistinctReadsAttrName, body.getUnitAttr());
    return read;
  };
  return buildMap(builder, loc, positions, empty, element).getResult(0);
}

/// Builds tensors of `sizes`, with the elements at `indices` of `tensors`.
Tensors StepBuilder::rearrange(ValueRange tensors, ValueRange sizes,
                               ArrayRef<AffineExpr> indices) {
  ArrayAttr maps = builder.getAffineMapArrayAttr(
      {AffineMap::get(sizes.size(), 0, indices, builder.getContext()),
       builder.getMultiDimIdentityMap(sizes.size())});
  return llvm::map_to_vector(tensors, [&](Value tensor) -> Value {
    linalg::GenericOp copy = buildCopy(
        builder, loc, tensor,
        buildEmpty(builder, loc, getTensorType(sizes, tensor), sizes));
    copy.setIndexingMapsAttr(maps);
    return copy.getResult(0);
  });
}

/// Transposes the sorted dimension with the last.
Tensors StepBuilder::swapWithLast(const Rows &rows) {
  SmallVector<Value> sizes = getSizes(rows);
  SmallVector<AffineExpr> indices(
      builder.getMultiDimIdentityMap(sizes.size()).getResults());
  std::swap(sizes[rows.dimension], sizes.back());
  std::swap(indices[rows.dimension], indices.back());
  return rearrange(rows.tensors, sizes, indices);
}

//===----------------------------------------------------------------------===//
// Sorting
//===----------------------------------------------------------------------===//

/// Returns the types of the first `count` entries of `rows`.
static SmallVector<Type> getTypes(const Rows &rows, Value count) {
  return llvm::map_to_vector(rows.tensors, [&](Value tensor) -> Type {
    auto type = cast<RankedTensorType>(tensor.getType());
    auto shape = llvm::to_vector(type.getShape());
    if (count)
      shape[rows.dimension] =
          getConstantIntValue(count).value_or(ShapedType::kDynamic);
    return type.clone(shape);
  });
}

/// Gives a new step its strategy and its comparator, and returns its results.
Tensors StepBuilder::finish(Operation *op, const Rows &rows) {
  if (strategy)
    op->setAttr(StrategyAttr::kAttrName, strategy);
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&op->getRegion(0));
  for (Value tensor : llvm::concat<const Value>(rows.tensors, rows.tensors))
    block->addArgument(getElementTypeOrSelf(tensor), loc);
  ValueRange lhs = block->getArguments().take_front(rows.tensors.size());
  ValueRange rhs = block->getArguments().take_back(rows.tensors.size());

  auto copy = [&](Block &comparator, IRMapping &mapping) {
    for (Operation &inner : comparator.without_terminator())
      builder.clone(inner, mapping);
    return mapping.lookupOrDefault(comparator.getTerminator()->getOperand(0));
  };
  Value precedes = sorting.buildComparison(lhs, rhs, copy);
  if (rows.breaksTies) {
    Value differ = arith::XOrIOp::create(
        builder, loc, precedes, sorting.buildComparison(rhs, lhs, copy));
    precedes = arith::SelectOp::create(
        builder, loc, differ, precedes,
        arith::CmpIOp::create(builder, loc, Predicate::ult, lhs.back(),
                              rhs.back()));
  }
  YieldOp::create(builder, loc, precedes);
  return op->getResults();
}

int64_t StepBuilder::getCapacity(const Rows &rows) {
  if (strategy)
    return strategy.getCapacity();
  // Positions that break ties take the same room as the origins of payloads.
  return getSortCapacity(ValueRange(rows.tensors).take_front(numKeys),
                         rows.tensors.size() > numKeys, getTarget(sorting.op));
}

bool StepBuilder::fitsOneKernel(const Rows &rows) {
  int64_t length = getStaticLength(rows.tensors, rows.dimension);
  return ShapedType::isStatic(length) && length <= getCapacity(rows);
}

Tensors StepBuilder::sortByMerging(const Rows &rows, Value count) {
  Value length = getSizes(rows)[rows.dimension];
  Value defined = count ? count : length;
  int64_t run = getCapacity(rows);
  SmallVector<Type> types = getTypes(rows, /*count=*/{});
  Tensors runs = finish(SortRunsOp::create(builder, loc, types, defined,
                                           rows.tensors, rows.dimension, run),
                        rows);
  auto merge = [&](ValueRange inputs, Value scale, bool isLast) {
    return finish(MergeRunsOp::create(
                      builder, loc, isLast ? getTypes(rows, count) : types,
                      defined, scale, inputs, rows.dimension, run, isLast),
                  rows);
  };
  int64_t staticLength = getConstantIntValue(length).value_or(INT32_MAX);
  if (staticLength <= 2 * run)
    return merge(runs, math.constant(1), /*isLast=*/true);

  // The loop carries the runs, and then their scale.
  runs.push_back(math.constant(1));
  auto test = [&](OpBuilder &, Location, ValueRange carried) {
    Value merged = math.mul(carried.back(), math.constant(2 * run));
    scf::ConditionOp::create(
        builder, loc,
        arith::CmpIOp::create(builder, loc, Predicate::ult, merged, length),
        carried);
  };
  auto step = [&](OpBuilder &, Location, ValueRange carried) {
    Tensors next = merge(carried.drop_back(), carried.back(), /*isLast=*/false);
    next.push_back(math.mul(carried.back(), math.constant(2)));
    scf::YieldOp::create(builder, loc, next);
  };
  ValueRange last =
      scf::WhileOp::create(builder, loc, ValueRange(runs).getTypes(), runs,
                           test, step)
          .getResults();
  Value scale = last.back();
  if (getConstantIntValue(length))
    scale = math.constant(
        llvm::bit_ceil<uint64_t>(llvm::divideCeil(staticLength, 2 * run)));
  return merge(last.drop_back(), scale, /*isLast=*/true);
}

/// Sorts `rows` as they are, with no entry ruled out beforehand.
Tensors StepBuilder::sort(const Rows &rows, Value count) {
  if (count && isZeroInteger(count)) {
    SmallVector<Value> sizes = getSizes(rows);
    sizes[rows.dimension] = count;
    return llvm::map_to_vector(getTypes(rows, count), [&](Type type) {
      return buildEmpty(builder, loc, cast<RankedTensorType>(type), sizes);
    });
  }
  if (fitsOneKernel(rows)) {
    SmallVector<Type> types = getTypes(rows, count);
    if (count)
      return finish(TopKOp::create(builder, loc, types, count, rows.tensors,
                                   rows.dimension),
                    rows);
    return finish(
        SortOp::create(builder, loc, types, rows.tensors, rows.dimension),
        rows);
  }
  if (!isStrided(rows.tensors.front(), rows.dimension))
    return sortByMerging(rows, count);
  // The merges of neighbouring rows soon drift apart, so each would touch its
  // own cache lines, for one entry apiece.
  unsigned last = getSizes(rows).size() - 1;
  return swapWithLast(
      {sortByMerging({swapWithLast(rows), last, rows.breaksTies}, count),
       rows.dimension});
}

//===----------------------------------------------------------------------===//
// Ruling out groups
//===----------------------------------------------------------------------===//

/// Returns the size of the groups by which to find the first `count` entries of
/// a row, or 0 if that would not pay.
static int64_t chooseGroupSize(int64_t length, Value count) {
  int64_t least = getConstantIntValue(count).value_or(1);
  if (least == 0)
    return 0;
  // Leaders and candidates are fewest together if they are equally many.
  int64_t size = kLongestPrivateRun;
  if (ShapedType::isStatic(length))
    while (size * size * least > length)
      size /= 2;
  return size < kSmallestGroup ? 0 : size;
}

/// Returns the first `numChosen` leaders of each row, and then the numbers of
/// their groups.
Tensors StepBuilder::chooseGroups(const Rows &keys, Value numGroups,
                                  int64_t groupSize, Value numChosen) {
  unsigned dimension = keys.dimension;
  SmallVector<Value> sizes = getSizes(keys);
  sizes[dimension] = numGroups;
  SmallVector<Value> groupedSizes = sizes;
  groupedSizes.insert(&groupedSizes[dimension] + 1, math.constant(groupSize));
  SmallVector<AffineExpr> indices(
      builder.getMultiDimIdentityMap(groupedSizes.size()).getResults());
  indices[dimension] = indices[dimension] * groupSize + indices[dimension + 1];
  indices.erase(&indices[dimension] + 1);
  Tensors firsts =
      sort({rearrange(keys.tensors, groupedSizes, indices), dimension + 1},
           math.constant(1));

  indices.assign(builder.getMultiDimIdentityMap(sizes.size()).getResults());
  indices.insert(&indices[dimension] + 1, builder.getAffineConstantExpr(0));
  Rows leaders = {rearrange(firsts, sizes, indices), dimension};
  leaders.tensors.push_back(buildPositions(leaders));
  // Only a static length is known to end the recursion.
  return getConstantIntValue(numGroups) ? select(leaders, numChosen)
                                        : sort(leaders, numChosen);
}

/// Returns the first `count` entries of `keys`, and then their positions.
Tensors StepBuilder::sortCandidates(const Rows &keys, Value count,
                                    int64_t groupSize) {
  Tensors copies = copyProducers(builder, sorting.op, keys.tensors);
  unsigned dimension = keys.dimension;
  SmallVector<Value> sizes = getSizes(keys);
  Value length = sizes[dimension], size = math.constant(groupSize);
  // A row that is too short gets no groups, and so all of it is candidates.
  Value pays = builder.createOrFold<arith::CmpIOp>(
      loc, Predicate::ule,
      math.mul(count, math.constant(kLeastReduction * groupSize)), length);
  auto ifPays = [&](Value value) {
    return builder.createOrFold<arith::SelectOp>(loc, pays, value,
                                                 math.constant(0));
  };
  Value numGroups = ifPays(math.div(length, size)), numChosen = ifPays(count);
  Value chosen = chooseGroups(keys, numGroups, groupSize, numChosen).back();

  Value numInGroups = math.mul(numChosen, size);
  Value numRuledOut = math.sub(math.mul(numGroups, size), numInGroups);
  sizes[dimension] = math.sub(length, numRuledOut);
  Value positions = generate(sizes, [&](ValueRange indices) {
    Value candidate = indices[dimension];
    auto inGroup = [&](OpBuilder &, Location) {
      SmallVector<Value> at = indices;
      at[dimension] = math.div(candidate, size);
      Value group =
          buildIndexCast(builder, builder.getIndexType(),
                         tensor::ExtractOp::create(builder, loc, chosen, at));
      scf::YieldOp::create(
          builder, loc, math.linearize(math.rem(candidate, size), group, size));
    };
    auto afterGroups = [&](OpBuilder &, Location) {
      scf::YieldOp::create(builder, loc, math.add(candidate, numRuledOut));
    };
    Value isInGroup = arith::CmpIOp::create(builder, loc, Predicate::ult,
                                            candidate, numInGroups);
    return scf::IfOp::create(builder, loc, isInGroup, inGroup, afterGroups)
        .getResult(0);
  });

  Rows candidates = {{}, dimension, /*breaksTies=*/true};
  for (Value key : copies)
    candidates.tensors.push_back(gather(key, positions, dimension));
  candidates.tensors.push_back(positions);
  return sort(candidates, count);
}

Tensors StepBuilder::select(const Rows &rows, Value count) {
  if (fitsOneKernel(rows))
    return sort(rows, count);
  Rows keys = {ValueRange(rows.tensors).take_front(numKeys), rows.dimension};
  ValueRange payloads = ValueRange(rows.tensors).drop_front(numKeys);
  int64_t groupSize =
      count && numKeys > 0
          ? chooseGroupSize(getStaticLength(keys.tensors, rows.dimension),
                            count)
          : 0;
  Tensors sorted;
  if (groupSize > 0) {
    sorted = sortCandidates(keys, count, groupSize);
  } else {
    // Each merge moves the payloads, so positions stand in for wider ones.
    if (payloads.empty() ||
        (payloads.size() == 1 &&
         getStorageSize(getElementTypeOrSelf(payloads[0])) <= 4))
      return sort(rows, count);
    keys.tensors.push_back(buildPositions(rows));
    sorted = sort(keys, count);
  }
  Value positions = sorted.pop_back_val();
  for (Value payload : payloads)
    sorted.push_back(gather(payload, positions, rows.dimension));
  return sorted;
}

SmallVector<Value> tospirv::buildSortSteps(OpBuilder &builder,
                                           const Sorting &sorting,
                                           Value count) {
  SmallVector<unsigned> needed = sorting.keys;
  for (unsigned payload : sorting.payloads)
    if (!sorting.op->getResult(payload).use_empty())
      needed.push_back(payload);
  Rows rows = {{}, sorting.dimension};
  for (unsigned input : needed)
    rows.tensors.push_back(sorting.inputs[input]);
  Tensors results(sorting.inputs.size());
  for (auto [number, result] : llvm::zip_equal(
           needed, StepBuilder(builder, sorting).select(rows, count)))
    results[number] = result;
  return results;
}
