//===- CostModel.h - How long a strategy would take -------------*- C++ -*-===//
//
// To choose among strategies without running them, the compiler estimates their
// times. A `Workload` says what a kernel does, a `Machine` what each action
// costs, and a `Candidate` how the work is divided. The estimate is what one
// subgroup does, times the number of subgroups, with penalties for leaving part
// of the device idle and for long code.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H

#include "Bundle/TargetDescription.h"
#include "Compiler/Strategy/Workload.h"

namespace mlir::tospirv {

/// What things cost on a kind of device. A `double` is the time that one
/// subgroup takes for something. Only the ratios within one machine matter.
struct Machine {
  static Machine get(const TargetDescription &target);

  /// The invocations in a subgroup.
  int64_t lanes;
  /// A load or store moves a vector of *words*. These are the bytes in the
  /// widest word, and in the widest vector.
  int64_t wordBytes, accessBytes;
  /// An access whose lanes have different addresses, and each word of it.
  double access, word;
  /// A word of a load whose lanes all have the same address, or 0 if such a
  /// load is no cheaper than another.
  double uniformWord;
  /// Each cache line that the lanes touch.
  double line;
  /// Each separate run of cache lines, in an access that no reduction loop
  /// indexes. In one that does, the next iteration goes on where the run ends.
  double stream;
  /// Each run in an array larger than the cache, if the reduction loops do not
  /// follow the array's contiguous dimension.
  double miss;
  /// Dividing an index by a dynamic size.
  double division;
  /// An arithmetic instruction, a shuffle, the overhead of a loop's iteration,
  /// and that of starting a subgroup and a workgroup.
  double op, shuffle, loopIteration, subgroupStart, workgroupStart;
  /// How many accumulators fit in registers.
  int64_t registers;
  /// Each accumulator beyond those, in each iteration.
  double spill;
  /// The most rows that the search puts in a tile, and the most instructions
  /// that a loop's body can have without slowing down.
  int64_t maxRows, maxBodySize;
  /// The instructions that the driver generates to access one word.
  int64_t instructionsPerWord;
  /// The time to compile one instruction, divided among a few thousand
  /// launches. This keeps the kernels of small problems short.
  double compilation;
  /// Fewer workgroups, or subgroups, than this leave part of the device idle.
  int64_t wantedWorkgroups, wantedSubgroups;
  /// See `TargetQuirks::maxLoopIterations`.
  int64_t loopLimit;
  /// The sizes that the search tries.
  SmallVector<int64_t, 3> workgroupSizes;
};

/// The fields of a `#tospirv.strategy` that has at most one axis and no
/// staging. Unlike an attribute, it is cheap to make and to change.
struct Candidate {
  SmallVector<int64_t, 8> tile;
  SmallVector<unsigned, 4> axis;
  int64_t invocations = 1;
  int64_t reducers = 1;
  std::optional<int64_t> sharedLoop;
};

/// Returns the expected time of a kernel, or infinity if the candidate should
/// not be used.
double estimateTime(const Workload &kernel, const Candidate &candidate,
                    const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
