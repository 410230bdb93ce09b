//===- Distribution.cpp - Parallel loops over invocations -----------------===//

#include "Compiler/Emit/Skeletons/Distribution.h"

#include "Compiler/Emit/KnownSizes.h"

using namespace mlir;
using namespace mlir::tospirv;

Distribution::Distribution(IndexBuilder &math, StrategyAttr strategy,
                           ArrayRef<unsigned> parallel, ArrayRef<Index> sizes)
    : math(math) {
  for (unsigned loop : parallel) {
    int64_t tile = strategy.getTile()[loop];
    if (std::optional<int64_t> size = sizes[loop].getConstant())
      tile = std::clamp<int64_t>(*size, 1, tile);
    loops.push_back({sizes[loop], tile, math.ceilDiv(sizes[loop], tile), {}});
  }

  llvm::SmallBitVector isOnAxis(parallel.size());
  int64_t stride = 1;
  for (AxisAttr axis : strategy.getAxes()) {
    Group group{{}, axis.getInvocations(), stride};
    for (int64_t loop : axis.getLoops()) {
      group.positions.push_back(llvm::find(parallel, loop) - parallel.begin());
      isOnAxis.set(group.positions.back());
    }
    stride *= group.invocations;
    groups.push_back(group);
  }
  for (unsigned position : isOnAxis.flip().set_bits())
    groups.push_back({{position}});
  // Order the grid as the loops are, so that successive workgroups are
  // neighbours along the innermost one.
  llvm::sort(groups, [](const Group &lhs, const Group &rhs) {
    return lhs.positions.back() < rhs.positions.back();
  });
  for (const Group &group : groups)
    grid.push_back(
        math.ceilDiv(math.product(getTileCounts(group)), group.invocations));
}

Indices Distribution::getTileCounts(const Group &group) const {
  return llvm::map_to_vector<4>(group.positions, [&](unsigned position) {
    return loops[position].numTiles;
  });
}

bool Distribution::hasSpareInvocations(const Group &group) const {
  return math.rem(math.product(getTileCounts(group)), group.invocations) != 0;
}

Index Distribution::getTile(const Group &group, const Index &invocation) {
  return group.step * group.invocations +
         math.rem(math.div(invocation, group.stride), group.invocations);
}

Indices Distribution::getTiles(const Index &invocation) {
  Indices tiles(loops.size());
  for (const Group &group : groups) {
    Indices counts = getTileCounts(group);
    Index tile = getTile(group, invocation);
    if (hasSpareInvocations(group))
      tile = math.min(tile, math.product(counts) - 1);
    for (auto [position, current] :
         llvm::zip(group.positions, math.delinearize(tile, counts)))
      tiles[position] = current;
  }
  return tiles;
}

Index Distribution::getIndex(const Loop &loop, const Index &tile,
                             const Index &offset) {
  // Indices are worked out in runs that divide both the loop and its tile, so
  // that their alignment can be seen.
  int64_t run = getCommonDivisor(loop.size, loop.tile);
  if (run == loop.tile)
    return tile * loop.tile + offset;
  Index first = tile * (loop.tile / run), runs = math.div(loop.size, run);
  // The last tile moves back to end with the loop, so that its indices stay
  // consecutive.
  if (isAtLeast(math, loop.size, loop.tile))
    return math.min(first, runs - loop.tile / run) * run + offset;
  Index skipped = math.div(offset, run);
  return (skipped == 0 ? first : math.min(first + skipped, runs - 1)) * run +
         math.rem(offset, run);
}

Index Distribution::getIndex(unsigned position, const Index &offset) {
  return getIndex(loops[position], loops[position].current, offset);
}

Indices Distribution::getIndices(const Index &invocation,
                                 ArrayRef<Index> offsets) {
  Indices indices = getTiles(invocation);
  // A loop may be shorter than the strategy's tile.
  for (auto [index, loop, offset] : llvm::zip_equal(indices, loops, offsets))
    index = getIndex(loop, index, math.min(offset, loop.tile - 1));
  return indices;
}

Value Distribution::isOwned(unsigned position, int64_t offset) {
  const Loop &loop = loops[position];
  std::optional<int64_t> size = loop.size.getConstant();
  if (!size) {
    // The rows of a run have one condition, so that their stores can be merged.
    int64_t run = getCommonDivisor(loop.size, loop.tile);
    int64_t before = offset - offset % run;
    // If the last tile moves back, it owns as many rows, but at its other end.
    if (isAtLeast(math, loop.size, loop.tile))
      before = loop.tile - run - before;
    return before == 0 || run == loop.tile
               ? Value()
               : math.isBelow(loop.current * loop.tile + before, loop.size);
  }
  // The first rows of a last tile that has moved back belong to the one before.
  int64_t overlap = loop.numTiles.constant * loop.tile - *size;
  return offset < overlap ? math.isBelow(loop.current, loop.numTiles - 1)
                          : Value();
}

SmallVector<Row, 0> Distribution::getRows(const Index &workgroup,
                                          const Index &invocation) {
  Value hasWork;
  for (auto [group, step] :
       llvm::zip(groups, math.delinearize(workgroup, grid))) {
    group.step = step;
    if (hasSpareInvocations(group))
      hasWork =
          math.both(hasWork, math.isBelow(getTile(group, invocation),
                                          math.product(getTileCounts(group))));
  }
  for (auto [loop, tile] : llvm::zip_equal(loops, getTiles(invocation)))
    loop.current = tile;

  SmallVector<Row, 0> rows = {{{}, {}, hasWork}};
  for (auto [position, loop] : llvm::enumerate(loops)) {
    SmallVector<Row, 0> longer;
    for (const Row &row : rows) {
      for (int64_t offset : llvm::seq(loop.tile)) {
        Row &next = longer.emplace_back(row);
        next.indices.push_back(getIndex(position, offset));
        next.offsets.push_back(offset);
        next.isOwned = math.both(row.isOwned, isOwned(position, offset));
      }
    }
    rows = std::move(longer);
  }
  return rows;
}
