//===- CostModel.h - How long a strategy would take -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H

#include "Bundle/TargetDescription.h"
#include "Compiler/Strategy/Workload.h"

namespace mlir::tospirv {

/// What things cost on a kind of device. Times are nanoseconds for a subgroup;
/// only their ratios matter.
struct Machine {
  static Machine get(const TargetDescription &target);

  int64_t lanes;
  /// The widest component of an access, and the widest access, in bytes.
  int64_t wordBytes, accessBytes;
  /// An access in which lanes have different addresses, and each of its words.
  double access, word;
  /// A word of a load in which they have the same, or 0 if that is no cheaper.
  double uniformWord;
  /// Each cache line that the lanes touch.
  double line;
  /// Each separate run of lines, unless a loop goes on where the run ends.
  double stream;
  /// Each run that a reduction jumps to, in an array larger than the cache.
  double miss;
  /// Splitting an index by a dynamic size.
  double division;
  double op, shuffle, loopIteration, subgroupStart, workgroupStart;
  /// The accumulators that fit in registers, and each further one per
  /// iteration.
  int64_t registers;
  double spill;
  /// The most rows in a tile, and the most instructions in a loop's body.
  int64_t maxRows, maxBodySize;
  /// The instructions that the driver makes of a `word`.
  int64_t wordSize;
  /// Compiling an instruction, shared among a few thousand launches. It keeps
  /// the kernels of small problems small.
  double compilation;
  /// Fewer workgroups, or subgroups, than this leave part of the device idle.
  int64_t wantedWorkgroups, wantedSubgroups;
  /// See `TargetQuirks::maxLoopIterations`.
  int64_t loopLimit;
  SmallVector<int64_t, 3> workgroupSizes;
};

/// A strategy with at most one axis.
struct Candidate {
  SmallVector<int64_t, 8> tile;
  SmallVector<unsigned, 4> axis;
  int64_t invocations = 1;
  int64_t reducers = 1;
  std::optional<int64_t> sharedLoop;
};

/// Returns the expected time of a kernel. Code that is too large for the
/// machine looks slower, the larger it is.
double estimateTime(const Workload &kernel, const Candidate &candidate,
                    const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
