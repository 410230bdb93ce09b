//===- Branches.cpp - Building and following branches ---------------------===//

#include "IRUtils/Branches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;

SmallVector<Value> tospirv::buildBranchByHalves(
    OpBuilder &builder, Location loc, TypeRange types, size_t count,
    function_ref<Value(size_t)> isBelow,
    function_ref<SmallVector<Value>(size_t)> buildCase) {
  std::function<SmallVector<Value>(size_t, size_t)> choose =
      [&](size_t begin, size_t end) -> SmallVector<Value> {
    if (end - begin == 1)
      return buildCase(begin);
    size_t middle = begin + (end - begin) / 2;
    Value condition = isBelow(middle);
    if (!condition)
      return choose(begin, middle);
    auto branch =
        scf::IfOp::create(builder, loc, types, condition,
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(builder, loc, choose(begin, middle));
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, loc, choose(middle, end));
    return branch.getResults();
  };
  return choose(0, count);
}

SmallVector<Value> tospirv::getReceivers(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<arith::SelectOp>(op))
    return {op->getResult(0)};
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  RegionBranchSuccessorMapping forwarded;
  if (auto branch = dyn_cast<RegionBranchOpInterface>(op))
    branch.getSuccessorOperandInputMapping(forwarded);
  return llvm::to_vector(forwarded.lookup(&use));
}
