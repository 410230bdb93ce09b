//===- Rows.h - The skeleton of a Linalg kernel -----------------*- C++ -*-===//
//
// A *skeleton* is the loop structure of a kernel, which its root supplies. This
// one serves every `linalg.generic`.
//
// A *row* is one iteration of the root's parallel loops: an element of a
// matmul's result, or a whole line of a softmax. An invocation computes a tile
// of rows (Distribution.h). It runs the kernel's reductions in order, for all
// its rows at once, and then stores whatever follows from them:
//
//   for each reduction:
//     accumulators = the initial values, for each row of the tile
//     for each iteration:  update the accumulators of every row
//     if invocations share the rows:  merge their accumulators
//   for each stored tensor:  compute and store its elements in those rows
//
// Elementwise ops have no step here, since the ElementEmitter computes their
// elements on demand. The loops within a row come from LoopNest.h, Runs.h or
// Relay.h, and Merger.h merges the accumulators. If the strategy stages the
// inputs, StagedKernel.h takes over.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ROWS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ROWS_H

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Implements `KernelRootOpInterface::emitKernel` for a generic.
void emitRowKernel(linalg::GenericOp root, StrategyAttr strategy,
                   KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ROWS_H
