//===- Reductions.h - What may be done with a reduction ---------*- C++ -*-===//
//
// Questions about the loops and indexing maps of a `linalg.generic`, which
// fusion, splitting and the choice of a strategy share. Combiner.h answers
// those about its body.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Whether `op`, which may be null, is a generic with a reduction loop.
bool isReduction(Operation *op);

/// Whether several results of `op` reduce over the same elements of an input,
/// as in a matmul or a convolution, and unlike in a sum of each row.
bool reusesInputs(linalg::GenericOp op);

/// Returns the dimension of `input` whose index is exactly `loop`, if any.
std::optional<unsigned> findDim(linalg::GenericOp op, OpOperand *input,
                                unsigned loop);

/// Whether each input either ignores `loop`, or has it as the whole index of
/// one dimension and in no other. Splitting the loop in two is then a matter of
/// reshaping that dimension.
bool isSplittable(linalg::GenericOp op, unsigned loop);

/// Whether one input has a dimension for each reduction loop of `op`. Then the
/// iterations of a row are no more than the elements of an array.
bool hasRowInOneInput(linalg::GenericOp op);

/// Returns the product of the sizes of the loops of one kind, or nothing if one
/// is dynamic. The product saturates at INT64_MAX.
std::optional<int64_t> countIterations(linalg::GenericOp op,
                                       utils::IteratorType kind);

/// Returns the reduction loops of `op` that may have several iterations.
SmallVector<unsigned> getLongLoops(linalg::GenericOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_REDUCTIONS_H
