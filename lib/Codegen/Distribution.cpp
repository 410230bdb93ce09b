//===- Distribution.cpp - Parallel loops over invocations -----------------===//

#include "Codegen/Distribution.h"

#include <numeric>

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

Index Distribution::getIndex(unsigned position, const Index &offset) {
  const Loop &loop = loops[position];
  std::optional<int64_t> size = loop.size.getConstant();
  if (!size)
    return offset == 0
               ? loop.current * loop.tile
               : math.min(loop.current * loop.tile + offset, loop.size - 1);
  if (*size % loop.tile == 0)
    return loop.current * loop.tile + offset;
  // The last tile moves back to end with the loop, so that its indices stay
  // consecutive. The common factor keeps their alignment visible.
  int64_t common = std::gcd(*size, loop.tile);
  return math.min(loop.current * (loop.tile / common),
                  (*size - loop.tile) / common) *
             common +
         offset;
}

Value Distribution::isOwned(unsigned position, int64_t offset) {
  const Loop &loop = loops[position];
  std::optional<int64_t> size = loop.size.getConstant();
  if (!size)
    return offset == 0
               ? Value()
               : math.isBelow(loop.current * loop.tile + offset, loop.size);
  int64_t overlap = loop.numTiles.constant * loop.tile - *size;
  return offset < overlap ? math.isBelow(loop.current, loop.numTiles - 1)
                          : Value();
}

SmallVector<Row, 0> Distribution::getRows(const Index &workgroup,
                                          const Index &invocation) {
  Value hasWork;
  for (auto [group, step] :
       llvm::zip(groups, math.delinearize(workgroup, grid))) {
    Indices counts = getTileCounts(group);
    Index tile = step;
    if (group.invocations > 1) {
      Index total = math.product(counts);
      tile = step * group.invocations +
             math.rem(math.div(invocation, group.stride), group.invocations);
      hasWork = math.both(hasWork, math.isBelow(tile, total));
      tile = math.min(tile, total - 1);
    }
    for (auto [position, current] :
         llvm::zip(group.positions, math.delinearize(tile, counts)))
      loops[position].current = current;
  }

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
