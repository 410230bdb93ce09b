//===- RowLayout.h - How reducers divide a row ------------------*- C++ -*-===//
//
// With the field `run`, the reducers of a row take short runs of its iterations
// in turns (Emit/Skeletons/Runs.h). The search, the check of a strategy and the
// code that applies it must agree on which loops those are, and on what passes
// through workgroup memory. All get it from here.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWLAYOUT_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWLAYOUT_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns how many of the innermost reduction loops of `root` the reducers
/// share, as one flattened loop. So a row of 7 x 7 counts as one of 49.
unsigned countSharedLoops(linalg::GenericOp root);

/// Returns the first input of `root` that has an element for each iteration,
/// with its rows along its last dimension, or null.
OpOperand *findRowInput(linalg::GenericOp root);

/// Returns how many of a row's `reducers` are in one subgroup of `lanes`, which
/// is 0 if that is unknown. They are every `stride`-th invocation.
inline int64_t countInSubgroup(int64_t reducers, int64_t stride,
                               int64_t lanes) {
  return lanes > 0 && lanes % stride == 0 ? std::min(reducers, lanes / stride)
                                          : 1;
}

/// How the reducers of a row merge the partial results that they have left in
/// workgroup memory (Emit/Merger.h).
enum class FinalMerge : uint8_t {
  /// Each loads all of them.
  ByEach,
  /// Each loads one, and those in a subgroup merge theirs.
  InSubgroup,
  /// A few load a share each, and pass its merge on behind a second barrier.
  InTwoSteps
};

/// Chooses that for `count` results, if `inSubgroup` reducers share a subgroup.
FinalMerge chooseFinalMerge(int64_t count, int64_t inSubgroup);

/// Returns the inputs of `op`, a reduction that must keep its order, that its
/// reducers load for each other (Emit/Skeletons/Relay.h).
SmallVector<OpOperand *, 2> getRelayedInputs(linalg::GenericOp op);

/// Returns the distance between the lines in which those are kept, in elements
/// of `type`.
int64_t getRelayStride(linalg::GenericOp root, StrategyAttr strategy,
                       Type type);

/// Returns a bound on the workgroup memory that they take in the whole kernel,
/// unless the reducers share a subgroup.
int64_t countRelayBytes(linalg::GenericOp root, StrategyAttr strategy);

/// Returns the workgroup memory that one step of merging partial results may
/// take (Emit/Merger.h). Two are in use at a time, which leaves the other half
/// to the rest of the kernel.
inline int64_t getMergeMemory(const TargetDescription &target) {
  return target.limits.workgroupMemory / 4;
}

/// Returns why `run` or `reducers_last` cannot be applied, if they cannot.
std::optional<std::string> findRunProblem(linalg::GenericOp root,
                                          StrategyAttr strategy,
                                          const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ROWLAYOUT_H
