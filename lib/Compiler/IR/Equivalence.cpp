//===- Equivalence.cpp - Kernels that compute the same --------------------===//

#include "Compiler/IR/Equivalence.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::haveSameContents(KernelOp lhs, KernelOp rhs) {
  return OperationEquivalence::isRegionEquivalentTo(
      &lhs.getContents(), &rhs.getContents(),
      OperationEquivalence::IgnoreLocations);
}

llvm::hash_code tospirv::hashContents(KernelOp kernel) {
  llvm::hash_code hash(0);
  kernel.getContents().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}
