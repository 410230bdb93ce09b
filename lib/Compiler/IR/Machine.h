//===- Machine.h - What things cost on a target -----------------*- C++ -*-===//
//
// The constants of the cost model (Strategy/CostModel.h). Each kind of device
// has defaults, and a target's `costs` replace them by name. A constant of 0
// turns its term off, which is how one model serves both CPUs and GPUs.
//
// To add one, give it a field here, and a default and a name in Machine.cpp.
// docs/cost-model.md lists them for users.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_MACHINE_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_MACHINE_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::tospirv {

/// A device has several *units*, each of which runs whole workgroups. A
/// `double` is the time that a unit spends on something for one subgroup. Only
/// the ratios of those times matter.
struct Machine {
  /// The costs of `target` must have passed `findCostProblem`. A
  /// `subgroupSize` of 0 stands for the target's default. Times for different
  /// sizes can be compared.
  static Machine get(const TargetDescription &target, int64_t subgroupSize = 0);

  // These follow from the target's other fields.

  /// The invocations in a subgroup, and the units. Both are guesses if the
  /// target does not say.
  int64_t lanes = 0, units = 0;
  bool knowsUnits = false;
  /// A load or store moves a vector of *words*. These are the bytes in the
  /// widest word, and in the widest vector.
  int64_t wordBytes = 0, accessBytes = 0;
  /// See `TargetQuirks::maxLoopIterations`.
  int64_t loopLimit = 0;
  /// The sizes that the search tries.
  SmallVector<int64_t, 3> workgroupSizes;

  // Buffers.

  /// An access whose lanes have different addresses, and each word of it.
  double access = 0, word = 0;
  /// A word of a load whose lanes all have the same address, or 0 if such a
  /// load is no cheaper than another.
  double uniformWord = 0;
  /// The same in a loop, if it goes through a device address and not through a
  /// binding. With 0, kernels use no addresses.
  double addressedWord = 0;
  /// A load in a loop whose lanes take consecutive words, if it is made as one
  /// *block* (Emit/BlockLoads.h). That needs addresses. With 0, none is.
  double blockWord = 0;
  int64_t lineBytes = 0;
  /// Each cache line that one instruction touches, and each that has to be
  /// fetched for a tile, however many instructions touch it.
  double request = 0, fetch = 0;
  /// Each cache line of a *run*, a tile's part of an array's last dimension.
  double line = 0;
  /// Each run in an access that no reduction loop indexes. In one that does,
  /// the next iteration goes on where the run ends.
  double stream = 0;
  /// Each run in an array larger than the cache, if the reduction loops do not
  /// follow the array's contiguous dimension.
  double miss = 0;

  // Other instructions.

  /// An arithmetic instruction, and dividing an index by a dynamic size.
  double op = 0, division = 0;
  /// How long an accumulator's next update must wait for its last, or 0 if
  /// other subgroups fill that time.
  double dependence = 0;
  /// One multiply-add for each lane, if cooperative matrices do it.
  double matrixOp = 0;
  /// A shuffle, and reading or writing a word of workgroup memory.
  double shuffle = 0, workgroupWord = 0;
  /// The overhead of a loop's iteration, and that of starting a subgroup and a
  /// workgroup.
  double loopIteration = 0, subgroupStart = 0, workgroupStart = 0;

  // Waiting. A unit runs other workgroups meanwhile, if it holds any.

  /// How long a subgroup waits for a load, and at a barrier.
  double latency = 0, barrier = 0;
  /// What the workgroups on one unit share, and how many it can hold at most.
  int64_t unitRegisters = 0, unitMemory = 0, unitInvocations = 0,
          unitWorkgroups = 0;
  /// With fewer invocations than this, a unit is partly idle.
  int64_t busyInvocations = 0;
  /// For how long a unit is idle as a kernel ends, as a share of the time that
  /// one subgroup lasts in a unit that is just busy.
  double tail = 0;

  // Registers, of 32 bits for each lane.

  /// How many an invocation can use, and how many of those any kernel needs for
  /// addresses and temporaries.
  int64_t registers = 0, baseRegisters = 0;
  /// Each register beyond those that it can use, in each iteration.
  double spill = 0;

  // Code.

  /// The most rows that the search puts in a tile, and the most instructions
  /// that a loop's body can have without slowing down.
  int64_t maxRows = 0, maxBodySize = 0;
  /// The instructions that the driver generates to access one word.
  int64_t instructionsPerWord = 0;
  /// The time to compile one instruction, divided among a few thousand
  /// launches. This keeps the kernels of small problems short.
  double compilation = 0;
};

/// The size of the elements of a block, and a number that must divide the
/// position of its first.
constexpr int64_t kBlockElementBytes = 4, kBlockAlignment = 4;

/// Returns the registers that hold `bytes` of one invocation.
constexpr int64_t countRegisters(int64_t bytes) { return (bytes + 3) / 4; }

/// Returns what is wrong with the `costs` of `target`, if anything.
std::optional<std::string> findCostProblem(const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_MACHINE_H
