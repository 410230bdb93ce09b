//===- RowCosts.h - The time of a strategy with runs ------------*- C++ -*-===//
//
// Describes to the cost model the code that Emit/Skeletons/Runs.h, Relay.h and
// Emit/Merger.h would emit. Those have the terms.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWCOSTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWCOSTS_H

#include "Compiler/Strategy/Families.h"

namespace mlir::tospirv {

/// Returns the input with the most bytes, among those that a reduction loop
/// indexes, or null.
const ArrayAccess *findLargestInput(const Workload &kernel);

class RowCosts {
public:
  /// The fields of a strategy. Unlike an attribute, it is cheap to change.
  struct Candidate {
    /// The tile of each parallel loop. The other entries are 1.
    SmallVector<int64_t, 8> tile;
    /// The loops along which the `teams` of a workgroup lie.
    SmallVector<unsigned, 4> axis;
    int64_t teams = 1, reducers = 1, run = 1, slots = 1;
    /// See `reducers_last`.
    bool areLast = false;

    int64_t countRows() const { return llvm::product_of(tile); }
    /// Returns the iterations of a row in one round.
    int64_t getSpan() const { return slots * run * reducers; }
  };

  /// The kernel must have a largest input.
  explicit RowCosts(const Search &search);

  /// Returns the kernel with the loops that the reducers share as one, which is
  /// its last reduction loop.
  const Workload &getKernel() const { return kernel; }
  /// Whether any reduction of the kernel must keep its order.
  bool hasRelays() const { return numOrdered > 0; }
  /// Returns the longest run that is one access to each array along the row.
  int64_t getLongestRun(const Candidate &candidate) const;

  StrategyAttr toAttribute(const Candidate &candidate) const;
  Usage describe(const Candidate &candidate) const;
  double estimate(const Usage &usage) const;

private:
  bool flatten();
  void align();
  bool mayAlign(const Candidate &candidate) const;
  int64_t countInOneSubgroup(const Candidate &candidate) const;
  double countWorkgroups(const Candidate &candidate) const;
  void addMerges(const Candidate &candidate, double rows, Usage &usage) const;
  void addRelays(const Candidate &candidate, double rows, Usage &usage) const;

  const Search &search;
  const Machine &machine;
  Workload kernel;
  /// The loop that the reducers share.
  unsigned last;
  /// The kernel if the runs start at an aligned address, where that gains.
  std::optional<Workload> aligned;
  /// The instructions in the bodies of the reductions that keep their order,
  /// and how many of those there are.
  int64_t orderedOps = 0, numOrdered = 0;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWCOSTS_H
