//===- KernelBuilder.cpp - What a skeleton builds on ----------------------===//

#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

KernelBuilder::KernelBuilder(Operation *root, IndexBuilder &math,
                             ShapeResolver &shapes)
    : ElementEmitter(math, shapes), root(root) {
  reader = root;
}

const TargetDescription &KernelBuilder::getTarget() const {
  return tospirv::getTarget(root);
}

Workgroup &KernelBuilder::launch(const Index &count, int64_t size,
                                 bool usesSubgroups) {
  if (workgroup) {
    reportMisuse(root) << "must launch its kernel only once";
    return *workgroup;
  }
  Block *body = root->getBlock();
  Index id =
      math.addVariable(buildLinearLaunch(builder, loc, math.materialize(count),
                                         size, getTarget().limits),
                       count);
  auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::kAttrName);
  int64_t chosen = strategy ? strategy.getSubgroupSize() : 0;
  workgroup.emplace(math, id, size,
                    usesSubgroups ? getShuffleWidth(getTarget(), size, chosen)
                                  : 0);
  // A strategy may choose a size for speed alone, with no use for subgroups.
  if (getTarget().allowsSubgroups(chosen, size))
    root->getParentOfType<KernelOp>().setSubgroupSize(chosen);

  // A scalar operand whose value is on the device comes as a `tensor.extract`
  // from a 0-d tensor. Only code inside the launch can load it. Its users
  // outside the launch are ops on tensors, which are erased after emission.
  for (auto scalar : body->getOps<tensor::ExtractOp>())
    scalar.replaceAllUsesWith(emit(scalar.getTensor(), {}));
  return *workgroup;
}

void KernelBuilder::storeResult(OpResult result, ArrayRef<Index> indices,
                                Value element) {
  if (!workgroup) {
    reportMisuse(root) << "must launch its kernel before it stores a result";
    return;
  }
  if (std::ssize(indices) != cast<ShapedType>(result.getType()).getRank()) {
    reportMisuse(root) << "has stored an element with " << indices.size()
                       << " indices, but its result is a " << result.getType();
    return;
  }
  if (!element || element.getType() != getElementTypeOrSelf(result)) {
    reportMisuse(root) << "must store elements of type "
                       << getElementTypeOrSelf(result);
    return;
  }
  bind(result, indices, element);
  // The consumers in this kernel are elementwise, so each stored tensor that
  // derives from `result` has its element at the same indices.
  SetVector<Value> derived;
  derived.insert(result);
  for (Operation &op : *root->getBlock()) {
    if (llvm::none_of(op.getOperands(),
                      [&](Value operand) { return derived.contains(operand); }))
      continue;
    derived.insert_range(op.getResults());
    if (auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op)) {
      Value stored = emit(store.getSource(), indices);
      auto [flat, position] = locate(store.getDest(), indices);
      emitStore(stored, flat, position);
    }
  }
}
