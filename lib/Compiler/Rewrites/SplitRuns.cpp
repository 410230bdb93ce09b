//===- SplitRuns.cpp - A second way for a vector access -------------------===//

#include "Compiler/Rewrites/SplitRuns.h"

#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

static VectorType getVectorType(Operation *run) {
  auto store = dyn_cast<vector::StoreOp>(run);
  return store ? store.getVectorType()
               : cast<vector::LoadOp>(run).getVectorType();
}

int64_t tospirv::getRunLength(Operation *run) {
  return getVectorType(run).getNumElements();
}

SmallVector<Operation *> tospirv::splitRunUnless(Operation *run,
                                                 Value condition) {
  ImplicitLocOpBuilder builder(run->getLoc(), run);
  IndexArithmetic math(builder, run->getLoc());
  auto branch = scf::IfOp::create(builder, run->getResultTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  run->replaceAllUsesWith(branch);
  builder.setInsertionPointToEnd(branch.thenBlock());
  run->moveBefore(scf::YieldOp::create(builder, run->getResults()));

  builder.setInsertionPointToEnd(branch.elseBlock());
  ElementAccess access = *getElementAccess(run);
  Value memref = access.memref.get();
  auto store = dyn_cast<vector::StoreOp>(run);
  SmallVector<Operation *> accesses;
  SmallVector<Value> loaded;
  for (int64_t lane : llvm::seq(getRunLength(run))) {
    SmallVector<Value> indices = access.indices.getAsOperandRange();
    indices.back() = math.add(indices.back(), math.constant(lane));
    if (store) {
      Value element =
          vector::ExtractOp::create(builder, store.getValueToStore(), lane);
      accesses.push_back(
          memref::StoreOp::create(builder, element, memref, indices));
    } else {
      accesses.push_back(memref::LoadOp::create(builder, memref, indices));
      loaded.push_back(accesses.back()->getResult(0));
    }
  }
  if (!store)
    loaded = {
        vector::FromElementsOp::create(builder, getVectorType(run), loaded)};
  scf::YieldOp::create(builder, loaded);
  return accesses;
}
