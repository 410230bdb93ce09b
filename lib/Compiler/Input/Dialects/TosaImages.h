//===- TosaImages.h - TOSA's ops on images of any size ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAIMAGES_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAIMAGES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Lowers `op` if it is an average pooling, a resize, a transposed convolution
/// or a tiling of dynamic size. If it is another op that slides a window over
/// an image, only asserts that the sizes suit it. The tensors must be ranked,
/// and the shapes and the zero points of convolutions constant.
void lowerTosaImageOp(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAIMAGES_H
