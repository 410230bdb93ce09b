//===- SortOps.h - Sorting and selection ------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_H

#include "Compiler/IR/Dialect.h"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/SortAttributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/SortOps.h.inc"

namespace mlir::tospirv {

/// On a `tensor.extract` in a generic: no two iterations read the same element,
/// as when the indices come from a sort.
constexpr StringLiteral kDistinctReadsAttrName = "tospirv.distinct_reads";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_H
