//===- Distribution.h - Parallel loops over invocations ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H

#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// One iteration of the parallel loops that an invocation computes.
struct Row {
  /// The index of each parallel loop. It is always in bounds: where there is no
  /// work left, an invocation repeats that of another.
  Indices indices;
  /// The position within the invocation's tile.
  SmallVector<int64_t> offsets;
  /// Whether this invocation is the one to store the row; null if it always is.
  Value isOwned;
};

/// Deals out the parallel loops of a kernel's root as its strategy says.
class Distribution {
public:
  /// `loops` are the root's parallel loops, and `sizes` those of all its loops.
  Distribution(IndexBuilder &math, StrategyAttr strategy,
               ArrayRef<unsigned> loops, ArrayRef<Index> sizes);

  Index getWorkgroupCount() { return math.product(grid); }

  /// Returns the rows of one invocation. Reducers of a row count as one.
  SmallVector<Row, 0> getRows(const Index &workgroup, const Index &invocation);

  /// Returns the index at `offset` in this invocation's tile of the parallel
  /// loop at `position`. Only valid after `getRows`.
  Index getIndex(unsigned position, const Index &offset);

  /// Returns the indices of the row at `offsets` in the tile of any invocation
  /// of this workgroup. Only valid after `getRows`.
  Indices getIndices(const Index &invocation, ArrayRef<Index> offsets);

private:
  struct Loop {
    Index size;
    int64_t tile;
    Index numTiles;
    /// This invocation's tile.
    Index current;
  };
  /// A dimension of the grid: an axis, or a loop that is on none.
  struct Group {
    SmallVector<unsigned> positions;
    int64_t invocations = 1;
    /// The distance between the invocations that are neighbours on it.
    int64_t stride = 1;
    /// This workgroup's place along it.
    Index step = 0;
  };

  Indices getTileCounts(const Group &group) const;
  /// Returns the tile of an invocation, which may lie past the group's last.
  Index getTile(const Group &group, const Index &invocation);
  /// Returns the tile of each loop that an invocation works on.
  Indices getTiles(const Index &invocation);
  Index getIndex(const Loop &loop, const Index &tile, const Index &offset);
  Value isOwned(unsigned position, int64_t offset);

  IndexBuilder &math;
  SmallVector<Loop, 4> loops;
  SmallVector<Group, 4> groups;
  Indices grid;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H
