//===- CostModel.h - How long a kernel would take ---------------*- C++ -*-===//
//
// To choose among strategies without running them, the compiler estimates their
// times. Each family of strategies knows the code that its skeleton would emit,
// and describes that as a `Usage`: what one subgroup does, how many subgroups
// there are, and what they occupy. `estimateTime` turns any such description
// into a time, so that all families can be compared. It adds up
//
//   - the instructions of all subgroups, more if part of the device is idle,
//     registers are spilled or the code is too long;
//   - the waits for loads and at barriers, less what other workgroups on the
//     same unit fill them with; and
//   - the time to compile the code.
//
// IR/Machine.h has the constants, and AccessCosts.h prices loads and stores.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H

#include "Compiler/IR/Machine.h"

#include <algorithm>

namespace mlir::tospirv {

/// What one subgroup does in a stretch of straight-line code.
struct Work {
  /// Adds `count` instructions that take `each`.
  void add(double count, double each) {
    time += count * each;
    size += count;
  }
  /// Adds `count` copies of `other`, whose loads are all issued together.
  void add(double count, const Work &other) {
    time += count * other.time;
    size += count * other.size;
    waits = std::max(waits, other.waits);
    barriers += count * other.barriers;
    loadedRegisters += count * other.loadedRegisters;
  }

  /// The time for which the instructions occupy the unit, and their number.
  double time = 0, size = 0;
  /// How many times the subgroup waits for loads from buffers. Loads that do
  /// not depend on each other are issued together, and count as one wait.
  double waits = 0;
  double barriers = 0;
  /// The registers that those loads fill.
  double loadedRegisters = 0;
};

/// What a kernel would ask of the device under some strategy.
struct Usage {
  double workgroups = 1;
  int64_t workgroupSize = 1;
  /// A subgroup repeats `step` so many times, and does `once` around that.
  double steps = 1;
  Work step, once;
  /// The registers for what an invocation carries from one step to the next.
  double carriedRegisters = 0;
  /// In bytes, for each workgroup.
  int64_t workgroupMemory = 0;
};

/// Returns the most registers that an invocation has in use at once.
double countLiveRegisters(const Usage &usage, const Machine &machine);

/// Returns how many workgroups a unit can hold at once, at least 1.
double countResidentWorkgroups(const Usage &usage, const Machine &machine);

/// Returns the expected time of a kernel, summed over all units.
double estimateTime(const Usage &usage, const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_COSTMODEL_H
