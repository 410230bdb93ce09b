//===- Merger.h - Merge the partial results of invocations ------*- C++ -*-===//
//
// Invocations that share a reduction, a *team*, each end with a partial result,
// a *state*. All of them need the merge of those. The members that are in one
// subgroup merge theirs first, with no barrier. What is left passes through
// workgroup memory. For a team of 256, in subgroups of 64:
//
//   sum = subgroup_reduce partial
//   if lane == 0: memory[subgroup] = sum
//   barrier
//   sum = memory[0] + memory[1] + memory[2] + memory[3]
//
// Without subgroups that would be 256 loads for each member. So 16 members
// first merge 16 states each, and pass those on behind a second barrier. There
// are never more than two, and any number of states can share them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_MERGER_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_MERGER_H

#include "Compiler/Analysis/Combiner.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"
#include "ConvertToSPIRV/TargetDescription.h"

namespace mlir::tospirv {

/// Builds a select between two states, or returns the first if `condition` is
/// null.
Values emitSelect(IndexBuilder &math, Value condition, ValueRange ifTrue,
                  ValueRange ifFalse);

/// Emits merges for a workgroup that is divided into teams. All invocations
/// must reach each merge. Successive ones must be in the same block, since a
/// merge ends with no barrier, and relies on the next to take other memory.
class Merger {
public:
  struct State {
    Values values;
    /// Must be commutative, unless the state is only scanned.
    std::function<Values(OpBuilder &, ValueRange, ValueRange)> merge;
    /// The subgroup reduction that may replace `merge`, if there is one.
    std::optional<gpu::AllReduceOperation> reduction;
  };

  /// A team has `count` members, a power of two. They are every `stride`-th
  /// invocation, so that `stride` teams are interleaved.
  Merger(Workgroup &workgroup, int64_t count, int64_t stride);

  /// Returns this invocation's number within its team, and that of the team.
  Index getMember() const;
  Index getTeam() const;

  /// Whether a merge needs workgroup memory, and so a barrier.
  bool usesMemory() const { return inSubgroup < count; }

  /// Returns the `word` that `member` of this team has. The team must not use
  /// memory.
  Value broadcast(Value word, int64_t member);

  /// Returns how many times `types` are worth merging at once. That saves
  /// barriers, but takes workgroup memory.
  int64_t getBatchSize(TypeRange types) const;

  /// Returns the state `partial` of `combiner`, which must outlive it. The
  /// caller will merge the result into `init`.
  State getState(const Combiner &combiner, ValueRange partial,
                 ValueRange init) const;

  /// Replaces the values of each state with their merge over the team.
  void merge(MutableArrayRef<State> states);

  /// Does the same in the order of the members. Returns for each state its
  /// merge over the members before this one, which is arbitrary for the first.
  SmallVector<Values> scan(MutableArrayRef<State> states);

private:
  /// Memory with a slot for each of the first `members` of each team.
  struct Table {
    int64_t members;
    /// A memref for each value of each state.
    Values memories;
  };

  Value buildReduction(Value value, gpu::AllReduceOperation kind,
                       int64_t members);
  void mergeInSubgroup(State &state, int64_t members);
  Value getSlot(const Table &table, const Index &member);
  Table takeTable(ArrayRef<State> states, int64_t members);
  void write(const Table &table, const Index &member, ArrayRef<State> states);
  void read(const Table &table, const Index &first, int64_t step,
            MutableArrayRef<State> states);
  void prepend(Values &before, const State &earlier, int64_t done,
               Value isInFirstGroup);
  void scanInSubgroup(State &state, Values &before);
  void scanGroups(MutableArrayRef<State> states, MutableArrayRef<Values> before,
                  int64_t done, int64_t groups);

  Workgroup &workgroup;
  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  const TargetDescription &target;
  int64_t count, stride;
  /// How many members of a team are in one subgroup, as far as the code knows.
  int64_t inSubgroup;
  /// The number of tables that have been written so far.
  size_t numTables = 0;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_MERGER_H
