//===- SameSizes.h - The sizes of an op on one image ------------*- C++ -*-===//

#ifndef SAMESIZES_H
#define SAMESIZES_H

#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"

namespace color {

/// The result has the sizes of the operand, so there is nothing to check.
template <typename Op>
struct SameSizes
    : mlir::tospirv::ArrayOpInterface::ExternalModel<SameSizes<Op>, Op> {
  llvm::SmallVector<mlir::Value>
  buildResultSizes(mlir::Operation *op, mlir::OpResult,
                   mlir::tospirv::SizeBuilder &sizes) const {
    return llvm::to_vector(sizes.getSizes(op->getOperand(0)));
  }
};

} // namespace color

#endif // SAMESIZES_H
