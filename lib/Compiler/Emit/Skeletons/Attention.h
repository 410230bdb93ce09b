//===- Attention.h - The kernel of attention --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ATTENTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ATTENTION_H

#include "Compiler/IR/AttentionOps.h"

namespace mlir::tospirv {

/// Emits the kernel of `op`, with a verified strategy.
void emitAttentionKernel(AttentionOp op, AttentionStrategyAttr strategy,
                         KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ATTENTION_H
