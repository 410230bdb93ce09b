//===- Elementwise.cpp - Skeletons without a reduction --------------------===//

#include "Compiler/Emit/Skeletons/Elementwise.h"

#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/Elementwise.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;
using namespace mlir::tospirv;

void PendingResults::compute(ArrayRef<Index> loops,
                             const std::optional<Index> &position) {
  Values elements = kernel.emitIteration(root, loops);
  for (auto store :
       root->getBlock()->getOps<bufferization::MaterializeInDestinationOp>()) {
    auto result = cast<OpResult>(store.getSource());
    Value element = elements[result.getResultNumber()], dest = store.getDest();
    AffineMap map = root.getIndexingMapMatchingResult(result);
    if (position && map == getResultMap(root) &&
        cast<MemRefType>(dest.getType()).getLayout().isIdentity()) {
      stores.push_back({element, getBaseMemRef(dest), *position});
      continue;
    }
    auto [memref, place] =
        kernel.locate(dest, kernel.getIndexBuilder().apply(map, loops));
    stores.push_back({element, memref, place});
  }
}

void PendingResults::store(Value condition) {
  emitIf(kernel.getIndexBuilder(), condition, {}, [&] {
    for (const Store &each : stores)
      kernel.emitStore(each.element, each.memref, each.position);
    return Values();
  });
  stores.clear();
}
