//===- Elementwise.h - Skeletons without a reduction ------------*- C++ -*-===//
//
// The skeletons for `#tospirv.flat` (Flat.cpp) and `#tospirv.transpose`
// (Transpose.cpp), and what they share.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// These implement `KernelRootOpInterface::emitKernel` for a generic.
void emitFlatKernel(linalg::GenericOp root, FlatAttr strategy,
                    KernelBuilder &kernel);
void emitTransposingKernel(linalg::GenericOp root, TransposeAttr strategy,
                           KernelBuilder &kernel);

/// Results that have been computed, but not yet stored. A driver cannot tell
/// that a store does not overwrite what a later load reads. So it issues the
/// loads of several iterations together only if they come before all stores.
class PendingResults {
public:
  PendingResults(linalg::GenericOp root, KernelBuilder &kernel)
      : root(root), kernel(kernel) {}

  /// Emits the root's iteration at `loops`. `position` is its number in the
  /// order of the first result, if that is at hand.
  void compute(ArrayRef<Index> loops,
               const std::optional<Index> &position = std::nullopt);
  /// Stores all that has been computed, if `condition` is null or holds.
  void store(Value condition = nullptr);

private:
  struct Store {
    Value element, memref;
    Index position;
  };

  linalg::GenericOp root;
  KernelBuilder &kernel;
  SmallVector<Store, 0> stores;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ELEMENTWISE_H
