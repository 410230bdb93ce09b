//===- OpInterfaces.cpp - How an op joins a kernel ------------------------===//

#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tospirv;

#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.cpp.inc"

Joining tospirv::joinIfElementwise(Operation *candidate,
                                   ArrayRef<Operation *> members) {
  auto generic = dyn_cast<linalg::GenericOp>(candidate);
  if (!generic || generic.getNumReductionLoops() > 0)
    return Joining::No;
  auto isOfMember = [&](Value value) {
    return llvm::is_contained(members, value.getDefiningOp());
  };
  // A gather in the body could read any element.
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(generic->getRegions(), captured);
  if (llvm::any_of(captured, isOfMember))
    return Joining::No;

  // A kernel stores the results of its root one at a time, so a consumer can be
  // computed along with only one of them. Find which each operand comes from.
  auto getOrigin = [&](Value value) {
    while (value.getDefiningOp() != members.front())
      value = *llvm::find_if(value.getDefiningOp()->getOperands(), isOfMember);
    return value;
  };
  llvm::SmallDenseSet<Value> origins;
  for (OpOperand &operand : generic->getOpOperands()) {
    bool isTracked = isOfMember(operand.get());
    if ((isTracked || generic.isDpsInit(&operand)) &&
        !generic.getMatchingIndexingMap(&operand).isIdentity())
      return Joining::No;
    if (isTracked)
      origins.insert(getOrigin(operand.get()));
  }
  return origins.size() == 1 ? Joining::Yes : Joining::No;
}
