//===- SplitPlans.h - Whether and how to split a reduction ------*- C++ -*-===//
//
// Splitting a reduction (Splitter.h) gives the device more workgroups. It costs
// a second launch, and a trip through memory for the partial results. So it
// pays only if compute units would idle, and for longer than that takes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITPLANS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITPLANS_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// The arguments of `splitReduction`.
struct SplitPlan {
  unsigned loop;
  int64_t numParts, granule = 1;
};

/// Returns how to split `op`, if that is expected to pay. `op` is taken to have
/// combiners, or to be a search.
std::optional<SplitPlan> planSplit(linalg::GenericOp op,
                                   const TargetDescription &target);

/// Whether a later op takes the results of `op` back to each element of their
/// rows, as in a softmax or a normalization.
bool isFollowedByPass(linalg::GenericOp op);

/// Whether a GPU is expected to share each row of `op` among several
/// invocations, if the order of its iterations allows that.
bool shouldShareRows(linalg::GenericOp op, const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITPLANS_H
