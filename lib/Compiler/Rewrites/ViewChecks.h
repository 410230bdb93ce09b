//===- ViewChecks.h - What a view assumes of its storage --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H

#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tospirv {

/// Requires that `memref` has the offset and the strides that `type` states.
void checkLayout(SizeBuilder &sizes, Value memref, MemRefType type);

/// Requires that all elements of `view` are inside the storage that it views.
void checkViewInBounds(SizeBuilder &sizes, memref::ReinterpretCastOp view);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H
