//===- RowConsumers.h - What joins a kernel of rows -------------*- C++ -*-===//
//
// A *row* is one iteration of the parallel loops of a reduction. An invocation
// has whole rows, or shares them with its workgroup. So an op can join the
// kernel if what it needs for one row comes from that row alone. That covers a
// bias and an activation after a matmul, and also the second reduction of a
// softmax:
//
//   %max = reduce %x            the root
//   %e = exp(%x - %max)         another pass over the row
//   %sum = reduce %e            and another
//   %y = %e / %sum
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_MODELS_ROWCONSUMERS_H
#define CONVERTTOSPIRV_LIB_COMPILER_MODELS_ROWCONSUMERS_H

#include "Compiler/Analysis/Shapes.h"
#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"

namespace mlir::tospirv {

/// Implements `KernelRootOpInterface::mayJoin` for a generic that reduces.
Joining joinRowKernel(Operation *candidate, ArrayRef<Operation *> members,
                      ShapeResolver &shapes);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_MODELS_ROWCONSUMERS_H
