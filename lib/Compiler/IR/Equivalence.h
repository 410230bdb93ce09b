//===- Equivalence.h - Kernels that compute the same ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_EQUIVALENCE_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_EQUIVALENCE_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Whether two kernels hold the same ops, whatever their locations.
bool haveSameContents(KernelOp lhs, KernelOp rhs);

/// Returns a hash that is the same for any two such kernels.
llvm::hash_code hashContents(KernelOp kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_EQUIVALENCE_H
