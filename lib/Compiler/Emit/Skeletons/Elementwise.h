//===- Elementwise.h - Skeletons without a reduction ------------*- C++ -*-===//
//
// The skeletons for `#tospirv.flat` (Flat.cpp) and `#tospirv.transpose`
// (Transpose.cpp), and what they share.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H

#include "Compiler/Emit/Skeletons/PendingStores.h"
#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// These implement `KernelRootOpInterface::emitKernel` for a generic.
void emitFlatKernel(linalg::GenericOp root, FlatAttr strategy,
                    KernelBuilder &kernel);
void emitTransposingKernel(linalg::GenericOp root, TransposeAttr strategy,
                           KernelBuilder &kernel);

/// Emits the iteration of `root` at `loops`, and adds its results to `pending`
/// under `condition`. `position` is its number in the order of the first
/// result, if that is at hand.
void computeResults(linalg::GenericOp root, KernelBuilder &kernel,
                    ArrayRef<Index> loops, PendingStores &pending,
                    Value condition = nullptr,
                    const std::optional<Index> &position = std::nullopt);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H
