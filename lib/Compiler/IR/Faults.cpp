//===- Faults.cpp - Errors that count only if their value is used ---------===//

#include "Compiler/IR/Faults.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tospirv;

Value tospirv::buildChecked(OpBuilder &builder, Operation *cause, Value value,
                            Value condition, const Twine &problem) {
  return CheckedOp::create(
      builder, cause->getLoc(), value, condition,
      locateMessage(cause->getLoc(), getWrittenName(cause) + ": " + problem));
}

void tospirv::markResults(Operation *op, Operation *cause, Value condition,
                          const Twine &problem) {
  OpBuilder builder(op->getNextNode());
  for (Value result : op->getResults()) {
    Value marked = buildChecked(builder, cause, result, condition, problem);
    result.replaceAllUsesExcept(marked, marked.getDefiningOp());
  }
}

scf::IfOp tospirv::runOnlyIf(Operation *op, Value condition,
                             ValueRange fallback) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  bool hasResults = op->getNumResults() > 0;
  auto branch = scf::IfOp::create(builder, loc, op->getResultTypes(), condition,
                                  /*addThenBlock=*/true, hasResults);
  op->replaceAllUsesWith(branch);
  builder.setInsertionPointToEnd(branch.thenBlock());
  op->moveBefore(scf::YieldOp::create(builder, loc, op->getResults()));
  if (!hasResults)
    return branch;
  builder.setInsertionPointToEnd(branch.elseBlock());
  SmallVector<Value> others = fallback;
  if (others.empty())
    for (Type type : op->getResultTypes())
      others.push_back(buildZero(builder, loc, type));
  scf::YieldOp::create(builder, loc, others);
  return branch;
}

bool tospirv::isSealed(Operation *op) {
  return op && (isa<gpu::AllReduceOp, memref::GenericAtomicRMWOp>(op) ||
                isSealed(op->getParentOp()));
}

bool tospirv::isLogic(Operation *op) {
  return isa<arith::AndIOp, arith::OrIOp>(op) &&
         getElementTypeOrSelf(op->getResult(0)).isInteger(1);
}

bool tospirv::mayDiscard(OpOperand &use) {
  return isLogic(use.getOwner()) ||
         (isa<arith::SelectOp>(use.getOwner()) && use.getOperandNumber() > 0);
}

SetVector<Value> tospirv::followFault(Value value) {
  // Callers ask about many values of one block, so a search without a bound
  // would take quadratic time.
  constexpr size_t kMaxValues = 256;
  SetVector<Value> faulty;
  faulty.insert(value);
  for (size_t next = 0; next < std::min(faulty.size(), kMaxValues); ++next) {
    for (OpOperand &use : faulty[next].getUses()) {
      Operation *user = use.getOwner();
      if (user->getBlock() == value.getParentBlock() && !mayDiscard(use) &&
          (isa<CheckedOp, memref::LoadOp>(user) ||
           user->hasTrait<OpTrait::Elementwise>()))
        faulty.insert_range(user->getResults());
    }
  }
  return faulty;
}
