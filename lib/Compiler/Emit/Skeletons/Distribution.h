//===- Distribution.h - Parallel loops over invocations ---------*- C++ -*-===//
//
// A strategy cuts each parallel loop into tiles, and gives each invocation one
// tile of each. This works out which, from the numbers of the workgroup and of
// the invocation.
//
// Tiles and workgroups seldom divide a loop evenly. But every invocation must
// reach each barrier and shuffle, and loads inside branches cannot be merged.
// So an invocation never skips work that is past the end: it repeats work that
// is in bounds, and only skips the store. With tiles of 4 and a loop of 10:
//
//                    tile 0     tile 1     tile 2
//   at least a tile  0 1 2 3    4 5 6 7    (6) (7) 8 9
//   any size         0 1 2 3    4 5 6 7    8 9 (9) (9)
//
// The rows in parentheses are computed, but are not *owned*, and so not stored.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"

namespace mlir::tospirv {

/// One iteration of the parallel loops that an invocation computes.
struct Row {
  /// The index of each parallel loop. It is always in bounds.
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

  /// Returns the rows of one invocation. Invocations that share their rows as
  /// `reducers` must pass the same number.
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
  /// Loops whose tiles are numbered together, as one dimension of the grid of
  /// workgroups: those of an axis, or a single loop that is on no axis.
  struct Group {
    /// The positions of its loops in `loops`.
    SmallVector<unsigned> positions;
    int64_t invocations = 1;
    /// The difference between the numbers of invocations that are neighbours
    /// along this group.
    int64_t stride = 1;
    /// This workgroup's place along it.
    Index step = 0;
  };

  Indices getTileCounts(const Group &group) const;
  /// Whether the last workgroup may have more invocations than tiles are left.
  bool hasSpareInvocations(const Group &group) const;
  /// Returns the tile of an invocation, which may lie past the group's last.
  Index getTile(const Group &group, const Index &invocation);
  /// Returns the tile of each loop that an invocation works on.
  Indices getTiles(const Index &invocation);
  Index getIndex(const Loop &loop, const Index &tile, const Index &offset);
  Value isOwned(unsigned position, int64_t offset);

  IndexBuilder &math;
  SmallVector<Loop, 4> loops;
  SmallVector<Group, 4> groups;
  /// The number of workgroups along each group.
  Indices grid;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_DISTRIBUTION_H
