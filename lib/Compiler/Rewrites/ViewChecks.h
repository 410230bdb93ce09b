//===- ViewChecks.h - What a view assumes of its storage --------*- C++ -*-===//
//
// A cast or a reinterpretation of a memref is undefined if the memref is not as
// the op claims. These functions build the assertions that catch this at run
// time, before a kernel accesses the wrong memory.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H

#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tospirv {

/// Requires that the tensors and memrefs among `operands` have the same sizes.
void checkSameSizes(SizeBuilder &sizes, ValueRange operands);

/// Requires that `memref` has the offset and the strides that `type` states.
void checkLayout(SizeBuilder &sizes, Value memref, MemRefType type);

/// Requires that all elements of `view` are inside the storage that it views.
void checkViewInBounds(SizeBuilder &sizes, memref::ReinterpretCastOp view);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_VIEWCHECKS_H
