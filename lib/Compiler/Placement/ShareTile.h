//===- ShareTile.h - One tile for a whole workgroup -------------*- C++ -*-===//
//
// The code of a tile is sequential, apart from the parallel loops in it, which
// come from its Linalg ops and inner `scf.forall`s. To *share* a tile, all
// invocations of a workgroup run its sequential code in step, and divide the
// iterations of each parallel loop among themselves. For 64 invocations:
//
//   memref.store %x, %t[0]           scf.if %invocation == 0
//                                      memref.store %x, %t[0]
//                                    gpu.barrier
//   scf.parallel %i = 0 to %n   =>   scf.for %round = 0 to ceil(%n / 64)
//     body(%i)                         %i = %round * 64 + %invocation
//                                      scf.if %i < %n
//                                        body(%i)
//                                    gpu.barrier
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_SHARETILE_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_SHARETILE_H

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Placement/BoundBuilder.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// A loop with this many iterations fills a subgroup on most devices, and so is
/// worth dividing in any case.
constexpr int64_t kWideLoop = 32;

/// How the invocations of a workgroup would share the body of one loop.
class SharedTile {
public:
  /// `tiles` is that loop. It holds no Linalg op and no `scf.forall`.
  SharedTile(scf::ParallelOp tiles, Ranges &ranges);

  /// Returns the most iterations that a divided loop may have: more invocations
  /// would be idle. It is 1 if the tile cannot be shared.
  int64_t getWidth() const { return width; }

  /// Builds, before the loop, the most loop iterations that an invocation of a
  /// workgroup of `size` runs, counted as LoopLimit.h does, or `limit` if that
  /// is less. A loop whose length the host cannot bound counts once.
  Value buildLoopCount(int64_t size, int32_t limit) const;

  /// Whether all invocations run `op` together, so that memory which it
  /// allocates must be visible to them all.
  bool isInStep(Operation *op) const { return inStep.contains(op); }

  /// Rewrites the body for a workgroup of `size`, a power of two.
  void share(int64_t size);

private:
  /// The most iterations that each counter of a loop may have, where that is a
  /// constant which is close to the truth.
  using Trips = SmallVector<std::optional<int64_t>>;

  int64_t getWidth(scf::ParallelOp loop) const;
  void plan(Block &block);
  SmallVector<Value> buildTrips(Operation *loop, BoundBuilder &bounds) const;
  Value buildLoopCount(Operation *op, int64_t size, Value limit,
                       BoundBuilder &bounds) const;
  void divide(scf::ParallelOp loop, Value invocation, int64_t size);

  scf::ParallelOp tiles;
  Ranges &ranges;
  DenseMap<Operation *, Trips> trips;
  DenseSet<Operation *> inStep;
  /// The loops that are divided, the ops that only one invocation runs, and the
  /// ops after which all must wait.
  SetVector<Operation *> divided, single, awaited;
  SetVector<Value> written;
  int64_t width = 1;
  bool isPossible = true;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_SHARETILE_H
