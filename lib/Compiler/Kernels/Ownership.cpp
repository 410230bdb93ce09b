//===- Ownership.cpp - Storage that nothing else refers to ----------------===//

#include "Compiler/Kernels/Ownership.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isGivenUp(Value array) {
  auto argument = dyn_cast<BlockArgument>(array);
  if (!argument || !isa<TensorType>(array.getType()))
    return false;
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  auto writable = function ? function.getArgAttrOfType<BoolAttr>(
                                 argument.getArgNumber(), kWritableAttrName)
                           : nullptr;
  return writable && writable.getValue();
}

bool tospirv::needsElements(OpOperand &use) {
  return isa<ShapedType>(use.get().getType()) &&
         !keepsStorage(use.getOwner()) &&
         !isa<memref::DimOp, tensor::DimOp>(use.getOwner());
}

SmallVector<OpOperand *> tospirv::getStorageUses(Value storage) {
  SmallVector<OpOperand *> uses;
  for (SmallVector<Value> views = {storage}; !views.empty();) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      if (keepsStorage(use.getOwner()))
        views.push_back(use.getOwner()->getResult(0));
      else if (needsElements(use))
        uses.push_back(&use);
    }
  }
  return uses;
}

bool tospirv::handsOn(OpOperand &use) {
  // The runtime copies a result that an argument, a global or another result
  // also refers to.
  return !isa<LaunchOp, ReadOp, func::ReturnOp>(use.getOwner());
}

/// Whether no run of the function needs `other` at or after `use`. No loop may
/// lie between `use` and the definition of the value.
static bool isOverBefore(OpOperand &other, OpOperand &use) {
  Operation *first = other.getOwner(), *second = use.getOwner();
  for (Operation *op = second; !isa<func::FuncOp>(op); op = op->getParentOp()) {
    Operation *beside = op->getBlock()->findAncestorOpInBlock(*first);
    if (!beside)
      continue;
    // Two uses in one branch op, but in no one block of it, are in two arms.
    if (beside == op)
      return op != first && op != second;
    return beside->isBeforeInBlock(op) && !handsOn(other);
  }
  return false;
}

/// Whether `use` runs at most once for each definition of its storage, and no
/// other use is needed from then on.
static bool isLastUse(OpOperand &use) {
  Value storage = getStorage(use.get());
  for (Operation *op = use.getOwner();
       op->getBlock() != storage.getParentBlock(); op = op->getParentOp())
    if (!isa<scf::IfOp, scf::IndexSwitchOp>(op->getParentOp()))
      return false;
  return llvm::all_of(getStorageUses(storage), [&](OpOperand *other) {
    return other == &use || isOverBefore(*other, use);
  });
}

/// Follows `storage` back through loops and branches. It is owned if each path
/// ends at an allocation or a given-up argument, and each step of the path is a
/// last use. A path may also come back to a value that a loop carries. That
/// needs no further check, by induction over the iterations.
bool Ownership::owns(Value storage) {
  if (auto known = owners.find(storage); known != owners.end())
    return known->second;
  SmallVector<Value> reached = {storage};
  bool isOwned = true;
  SmallVector<Value> origins = findOrigins(storage, [&](OpOperand &use) {
    Value from = reached.emplace_back(getStorage(use.get()));
    isOwned = isOwned && owners.lookup_or(from, true) && isLastUse(use);
    return isOwned && !owners.contains(from);
  });
  if (!isOwned || !llvm::all_of(origins, [](Value origin) {
        return origin.getDefiningOp<memref::AllocOp>() || isGivenUp(origin);
      }))
    return owners[storage] = false;
  for (Value value : reached)
    owners[value] = true;
  return true;
}

bool Ownership::isHandedOver(OpOperand &use) {
  return isLastUse(use) && owns(getStorage(use.get()));
}
