//===- Broadcasts.h - A dynamic broadcast as a slice ------------*- C++ -*-===//
//
// A broadcast whose dynamic size may be 1 comes as a gather
// (Analysis/Broadcasts.h). Fusion would rather store that than repeat it, and
// so copy the keys and the values. The same can be said with ops that only move
// elements:
//
//   %stride = select (%size == 1), 0, 1
//   %slice = tensor.extract_slice %source[0] [the size of loop 1] [%stride]
//   linalg.generic ins(%slice) outs(%result) { linalg.yield %element }
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_BROADCASTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_BROADCASTS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::tospirv {

/// Replaces the generic around `gather` as above, if it is of that kind. The
/// host then checks the bounds.
void restateBroadcast(tensor::ExtractOp gather);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_BROADCASTS_H
