//===- CopyProducers.cpp - Producers for a second kernel ------------------===//

#include "Compiler/Kernels/CopyProducers.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most producers that are copied. It is well below what a kernel may fuse.
static constexpr size_t kMaxCopiedProducers = 16;

/// Marks such a copy, only so that CSE does not merge it with its original.
static constexpr StringLiteral kCopyAttrName = "tospirv.copy";

/// Whether `op` is a generic that likely joins the kernel of a root, as a bias
/// joins that of a matmul. It costs nothing there, and so is not worth copying.
static bool followsRoot(Operation *op, unsigned depth = 4) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && depth > 0 &&
         llvm::any_of(generic.getDpsInputOperands(), [&](OpOperand *input) {
           Operation *source = input->get().getDefiningOp();
           return source &&
                  generic.getMatchingIndexingMap(input).isIdentity() &&
                  generic.getIndexingMapsArray().back().isIdentity() &&
                  (needsOwnKernel(source) || followsRoot(source, depth - 1));
         });
}

SmallVector<Value> tospirv::copyProducers(OpBuilder &builder, Operation *op,
                                          ValueRange inputs) {
  SetVector<Operation *> producers;
  SmallVector<Value> worklist = inputs;
  auto isReader = [&](Operation *user) {
    return user == op || producers.contains(user);
  };
  while (!worklist.empty() && producers.size() < kMaxCopiedProducers) {
    Operation *producer = worklist.pop_back_val().getDefiningOp();
    if (producer && producer->getBlock() == op->getBlock() &&
        hasIndependentElements(producer) && isMemoryEffectFree(producer) &&
        !producer->hasAttr(StrategyAttr::kAttrName) && !followsRoot(producer) &&
        llvm::all_of(producer->getUsers(), isReader) &&
        producers.insert(producer))
      llvm::append_range(worklist, producer->getOperands());
  }
  IRMapping mapping;
  for (Operation *producer : topologicalSort(producers))
    builder.clone(*producer, mapping)
        ->setDiscardableAttr(kCopyAttrName, builder.getUnitAttr());
  return llvm::map_to_vector(
      inputs, [&](Value input) { return mapping.lookupOrDefault(input); });
}
