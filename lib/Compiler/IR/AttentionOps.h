//===- AttentionOps.h - Attention -------------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {
/// Attention has several batches of keys, and as many rows for each.
struct AttentionSizes {
  int64_t batches = 1, rows = 1, keys = 1;
};
} // namespace mlir::tospirv

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/AttentionAttributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/AttentionOps.h.inc"

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_H
