//===- Bufferize.h - Upstream's bufferization, on one region ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_BUFFERIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_BUFFERIZE_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Adds the models that `bufferize` needs for upstream's ops.
void registerBufferizationModels(DialectRegistry &registry);

/// Whether `bufferize` can take `root` and all the ops in it.
bool canBufferize(Operation *root);

/// Restates on memrefs the ops in `scope`, which must yield no tensor. The
/// tensors that it uses from outside are left unchanged.
LogicalResult bufferize(scf::ExecuteRegionOp scope);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_BUFFERIZE_H
