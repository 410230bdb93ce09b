//===- PointerRuns.h - Runs in an OpenCL kernel -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_VECTOR_POINTERRUNS_H
#define CONVERTTOSPIRV_VECTOR_POINTERRUNS_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tospirv {

/// Finds the runs in `root` that the target can access through a pointer to a
/// vector, and readies them for Convert. Adds those that are ready to `kept`.
/// Returns whether it had to split any, which calls for another round.
bool preparePointerRuns(Operation *root, const spirv::TargetEnv &targetEnv,
                        DenseSet<Operation *> &kept);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_POINTERRUNS_H
