//===- Broadcasts.cpp - Broadcasts that depend on a size ------------------===//

#include "Compiler/Analysis/Broadcasts.h"

#include "Compiler/IR/Builders.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

std::optional<BroadcastIndex> tospirv::matchBroadcastIndex(Value index) {
  if (isZeroInteger(index))
    return BroadcastIndex();
  Value size;
  if (auto select = index.getDefiningOp<arith::SelectOp>()) {
    auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != Predicate::eq ||
        !isOneInteger(test.getRhs()) || !isZeroInteger(select.getTrueValue()))
      return std::nullopt;
    size = test.getLhs();
    index = select.getFalseValue();
  }
  auto counter = index.getDefiningOp<linalg::IndexOp>();
  if (!counter ||
      (size && counter->getParentRegion()->isAncestor(size.getParentRegion())))
    return std::nullopt;
  return BroadcastIndex{counter.getDim(), size};
}

Value BroadcastIndex::buildIsBroadcast(OpBuilder &builder, Location loc) const {
  return builder.createOrFold<arith::CmpIOp>(
      loc, Predicate::eq, size, buildInteger(builder, loc, size.getType(), 1));
}

Value BroadcastIndex::buildIsInBounds(OpBuilder &builder, Location loc,
                                      ArrayRef<Value> loops,
                                      Value available) const {
  assert(loop && size && "the index does not depend on a size");
  IndexArithmetic math(builder, loc);
  Value one = math.constant(1);
  Value needed = builder.createOrFold<arith::SelectOp>(
      loc, buildIsBroadcast(builder, loc), one, loops[*loop]);
  // If any loop is empty there is no access.
  for (Value length : loops)
    needed = math.mul(needed, math.min(length, one));
  return builder.createOrFold<arith::CmpIOp>(loc, Predicate::ule, needed,
                                             available);
}

bool tospirv::isYieldedGather(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op->getParentOp());
  return generic && isa<tensor::ExtractOp>(op) &&
         generic.getNumReductionLoops() == 0 &&
         llvm::equal(generic.getBody()->getTerminator()->getOperands(),
                     op->getResults());
}
