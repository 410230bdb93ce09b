//===- Loops.cpp - The forms of loops -------------------------------------===//

#include "IRUtils/Loops.h"

#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tospirv;

std::optional<uint64_t> tospirv::countTrips(scf::ForOp loop) {
  APInt lower, upper, step;
  if (!matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)) ||
      !matchPattern(loop.getStep(), m_ConstantInt(&step)) ||
      !step.isStrictlyPositive() || step.getBitWidth() > 64)
    return std::nullopt;
  if (loop.getUnsignedCmp() ? upper.ule(lower) : upper.sle(lower))
    return 0;
  return llvm::divideCeil((upper - lower).getZExtValue(), step.getZExtValue());
}

scf::ForOp tospirv::serializeLoop(RewriterBase &rewriter, scf::ParallelOp op) {
  rewriter.setInsertionPoint(op);
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  auto buildBody = [&](OpBuilder &, Location, ValueRange counters,
                       ValueRange partials) {
    rewriter.inlineBlockBefore(op.getBody(), rewriter.getInsertionBlock(),
                               rewriter.getInsertionPoint(), counters);
    scf::ValueVector combined;
    for (auto [combiner, partial, value] : llvm::zip_equal(
             reduce.getReductions(), partials, reduce.getOperands()))
      combined.push_back(
          inlineBlock(rewriter, combiner.front(), {partial, value}).front());
    rewriter.eraseOp(reduce);
    return combined;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, op.getLoc(), op.getLowerBound(), op.getUpperBound(),
      op.getStep(), op.getInitVals(), buildBody);
  rewriter.replaceOp(op, nest.results);
  return nest.loops.front();
}

void tospirv::restateAsWhile(RewriterBase &rewriter, scf::ForOp op) {
  rewriter.setInsertionPoint(op);
  SmallVector<Value> initial = {op.getLowerBound()};
  llvm::append_range(initial, op.getInitArgs());
  auto predicate = op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                       : arith::CmpIPredicate::slt;
  auto loop = scf::WhileOp::create(
      rewriter, op.getLoc(), ValueRange(initial).getTypes(), initial,
      [&](OpBuilder &b, Location loc, ValueRange values) {
        Value inRange = arith::CmpIOp::create(b, loc, predicate, values[0],
                                              op.getUpperBound());
        scf::ConditionOp::create(b, loc, inRange, values);
      },
      [&](OpBuilder &b, Location loc, ValueRange values) {
        SmallVector<Value> next = inlineBlock(rewriter, *op.getBody(), values);
        next.insert(next.begin(),
                    arith::AddIOp::create(b, loc, values[0], op.getStep()));
        scf::YieldOp::create(b, loc, next);
      });
  rewriter.replaceOp(op, loop.getResults().drop_front());
}
