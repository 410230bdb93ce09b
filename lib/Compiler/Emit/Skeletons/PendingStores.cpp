//===- PendingStores.cpp - Stores that follow all loads -------------------===//

#include "Compiler/Emit/Skeletons/PendingStores.h"

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

void PendingStores::add(Value element, Value memref, ArrayRef<Index> indices,
                        Value condition) {
  auto [flat, position] = elements.locate(memref, indices);
  addFlat(element, flat, position, condition);
}

void PendingStores::addFlat(Value element, Value flat, const Index &position,
                            Value condition) {
  byCondition[condition].push_back({element, flat, position});
}

void PendingStores::flush() {
  IndexBuilder &math = elements.getIndexBuilder();
  OpBuilder &builder = math.getBuilder();
  for (const auto &[condition, stores] : byCondition) {
    // A tile at an edge may have a condition for each result, and a GPU has too
    // few registers to keep them all. So each is computed just before its use.
    auto test = condition ? condition.getDefiningOp<arith::AndIOp>() : nullptr;
    if (test && test->use_empty() && test->getBlock() == builder.getBlock())
      test->moveBefore(builder.getBlock(), builder.getInsertionPoint());
    emitIf(math, condition, {}, [&, &stores = stores] {
      for (const Store &store : stores)
        elements.emitStore(store.element, store.flat, store.position);
      return Values();
    });
  }
  byCondition.clear();
}
