//===- Reductions.h - What may be done with a reduction ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Whether `op` has a reduction loop.
bool isReduction(Operation *op);

/// Whether `op` reduces over a window or over products of inputs, so that
/// neighbouring results read the same elements.
bool reusesInputs(linalg::GenericOp op);

/// Returns the dimension of `input` that `loop` indexes, if any.
std::optional<unsigned> findDim(linalg::GenericOp op, OpOperand *input,
                                unsigned loop);

/// Whether `loop` indexes at most one dimension of each input, and alone.
bool isSplittable(linalg::GenericOp op, unsigned loop);

/// Returns the product of the sizes of the loops of one kind, if static.
std::optional<int64_t> countIterations(linalg::GenericOp op,
                                       utils::IteratorType kind);

/// Returns the reduction loops of `op` that may have several iterations.
SmallVector<unsigned> getLongLoops(linalg::GenericOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H
