//===- Arrays.cpp - Copies and choices of whole arrays --------------------===//

#include "Compiler/Rewrites/Arrays.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;

Value tospirv::buildSnapshot(OpBuilder &builder, Location loc, Value memref) {
  return buildTensorView(
      builder, loc,
      buildWritableCopy(builder, loc, buildTensorView(builder, loc, memref)));
}

Value tospirv::buildWritableCopy(OpBuilder &builder, Location loc,
                                 Value tensor) {
  Value copy = buildAlloc(builder, loc, cast<ShapedType>(tensor.getType()),
                          ShapeResolver().getSizes(tensor));
  buildStore(builder, loc, tensor, copy);
  return copy;
}

void tospirv::replaceWithBranch(arith::SelectOp select) {
  auto yield = [](Value value) {
    return [=](OpBuilder &body, Location loc) {
      scf::YieldOp::create(body, loc, value);
    };
  };
  auto branch = IRRewriter(select).replaceOpWithNewOp<scf::IfOp>(
      select, select.getCondition(), yield(select.getTrueValue()),
      yield(select.getFalseValue()));

  // A tensor that is not chosen is discarded, with its faults. So the ops that
  // only one arm needs move into it.
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()}) {
    auto isInArm = [&](Operation *user) {
      return arm->findAncestorOpInBlock(*user);
    };
    for (SmallVector<Value> needed = {arm->back().getOperand(0)};
         !needed.empty();) {
      Value value = needed.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (!op || op->getBlock() != branch->getBlock() ||
          !isa<TensorType>(value.getType()) || !isMemoryEffectFree(op) ||
          !llvm::all_of(op->getUsers(), isInArm))
        continue;
      op->moveBefore(&arm->front());
      llvm::append_range(needed, op->getOperands());
    }
  }
}

/// Whether `op` may write an element through `init` that another iteration
/// reads through `input`.
static bool conflicts(Operation *op, OpOperand &input, OpOperand &init) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (generic && input.get() == init.get() && generic.getNumDpsInits() == 1 &&
      generic.getNumReductionLoops() == 0 &&
      generic.getMatchingIndexingMap(&input) ==
          generic.getMatchingIndexingMap(&init))
    return false;
  return mayAlias(input.get(), init.get());
}

Operation *tospirv::restateOnTensors(RewriterBase &rewriter,
                                     DestinationStyleOpInterface op) {
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<MemRefType>(value.getType())) {
      operands.push_back(value);
      continue;
    }
    // Fusion stores a result as soon as it has it.
    bool isOverwritten =
        op.isDpsInput(&operand) &&
        llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return conflicts(op, operand, init);
        });
    // Invocations past an edge repeat the work of others, who may have stored
    // theirs. Only a pure body may meet such values.
    if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      isOverwritten |=
          llvm::is_contained(op.getDpsInits(), value) &&
          generic.payloadUsesValueFromOperand(&operand) &&
          !llvm::all_of(llvm::make_pointer_range(*generic.getBody()), isPure);
    operands.push_back(isOverwritten ? buildSnapshot(rewriter, loc, value)
                                     : buildTensorView(rewriter, loc, value));
    // The host may carry an accumulator from one piece of a reduction to the
    // next, which takes a whole array. Otherwise this copy is fused away.
    if (isReduction(op) && op.isDpsInit(&operand) && !isWholeView(value))
      operands.back() =
          buildCopy(rewriter, loc, operands.back(), operands.back())
              .getResult(0);
  }
  ValueRange inits = ValueRange(operands).take_back(op.getNumDpsInits());
  Operation *restated = clone(rewriter, op.getOperation(), inits, operands);
  for (auto [result, memref] :
       llvm::zip_equal(restated->getResults(), op.getDpsInits()))
    buildStore(rewriter, loc, result, memref);
  rewriter.eraseOp(op);
  return restated;
}
