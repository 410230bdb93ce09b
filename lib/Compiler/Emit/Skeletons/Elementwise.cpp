//===- Elementwise.cpp - Skeletons without a reduction --------------------===//

#include "Compiler/Emit/Skeletons/Elementwise.h"

#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/Elementwise.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::computeResults(linalg::GenericOp root, KernelBuilder &kernel,
                             ArrayRef<Index> loops, PendingStores &pending,
                             Value condition,
                             const std::optional<Index> &position) {
  Values elements = kernel.emitIteration(root, loops);
  for (auto store :
       root->getBlock()->getOps<bufferization::MaterializeInDestinationOp>()) {
    auto result = cast<OpResult>(store.getSource());
    Value element = elements[result.getResultNumber()], dest = store.getDest();
    AffineMap map = root.getIndexingMapMatchingResult(result);
    if (position && map == getResultMap(root) &&
        cast<MemRefType>(dest.getType()).getLayout().isIdentity())
      pending.addFlat(element, getBaseMemRef(dest), *position, condition);
    else
      pending.add(element, dest, kernel.getIndexBuilder().apply(map, loops),
                  condition);
  }
}
