//===- InPlace.cpp - Preparing to update a tensor in place ----------------===//

#include "Compiler/Kernels/InPlace.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Kernels/Ownership.h"
#include "Compiler/Rewrites/Arrays.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isInMemory(Value dest) {
  return dest.getDefiningOp<AsTensorOp>() || isGivenUp(dest) || isCarried(dest);
}

bool tospirv::hasOtherReaders(Value dest) {
  return llvm::count_if(dest.getUsers(), [](Operation *user) {
           return !isa<tensor::DimOp>(user);
         }) > 1;
}

void InitialCopies::add(Value dest) {
  if (!isCarried(dest))
    return;
  SmallVector<OpOperand *> initial;
  findOrigins(dest, [&](OpOperand &use) {
    if (!isa<TensorType>(use.get().getType()) || !seen.insert(&use).second)
      return false;
    if (isa<LoopLikeOpInterface>(use.getOwner()))
      initial.push_back(&use);
    return true;
  });
  for (OpOperand *use : initial) {
    OpBuilder builder(use->getOwner());
    use->set(buildStoredCopy(builder, use->getOwner()->getLoc(), use->get()));
  }
}
