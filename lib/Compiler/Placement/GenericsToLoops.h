//===- GenericsToLoops.h - Linalg ops as loops over memrefs -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GENERICSTOLOOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GENERICSTOLOOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Whether each element of the outputs of `op` belongs to one iteration of its
/// parallel loops, and its body has no effect but assertions. The code that is
/// generated for a generic assumes both, so any other is lowered to loops.
bool isRegular(linalg::GenericOp op);

/// Whether `map` has a quotient or a remainder.
bool divides(AffineMap map);

/// Replaces `op` with loops over memrefs.
void lowerToLoops(linalg::GenericOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GENERICSTOLOOPS_H
