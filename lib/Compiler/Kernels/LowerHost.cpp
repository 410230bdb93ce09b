//===- LowerHost.cpp - The host's closed set of ops -----------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Cleanup.h"
#include "Compiler/Rewrites/LowerFaults.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_LOWERHOSTPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static void lowerReshapes(func::FuncOp function) {
  ShapeResolver shapes;
  SmallVector<std::pair<Operation *, Operation *>> replacements;
  for (Operation *op : getHostOps(function)) {
    if (isa<ReshapeOp>(op) ||
        !(isTensorReshape(op) ||
          (isMemRefView(op) && isWholeView(op->getResult(0)))))
      continue;
    Value result = op->getResult(0);
    ArrayRef<Value> sizes = shapes.getSizes(result);
    OpBuilder builder(op);
    replacements.emplace_back(op, ReshapeOp::create(builder, op->getLoc(),
                                                    result.getType(),
                                                    op->getOperand(0), sizes));
  }
  for (auto [op, reshape] : replacements)
    IRRewriter(op).replaceOp(op, reshape);
}

/// Runs the one of `regions` at `position`, where `first` is that of the first.
/// Halving keeps the nesting shallow.
static SmallVector<Value> buildChoice(RewriterBase &rewriter, Location loc,
                                      ArrayRef<Region *> regions, int64_t first,
                                      Value position) {
  Operation *yield = regions.front()->front().getTerminator();
  if (regions.size() == 1) {
    SmallVector<Value> results = yield->getOperands();
    rewriter.inlineBlockBefore(yield->getBlock(), rewriter.getBlock(),
                               rewriter.getInsertionPoint());
    rewriter.eraseOp(yield);
    return results;
  }
  int64_t half = std::ssize(regions) / 2;
  Value boundary = IndexArithmetic(rewriter, loc).constant(first + half);
  auto branch = scf::IfOp::create(
      rewriter, loc, yield->getOperandTypes(),
      arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::ult, position,
                            boundary),
      /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(rewriter);
  auto fill = [&](Block *block, ArrayRef<Region *> some, int64_t start) {
    rewriter.setInsertionPointToEnd(block);
    scf::YieldOp::create(rewriter, loc,
                         buildChoice(rewriter, loc, some, start, position));
  };
  fill(branch.thenBlock(), regions.take_front(half), first);
  fill(branch.elseBlock(), regions.drop_front(half), first + half);
  return branch.getResults();
}

static LogicalResult lowerSwitch(scf::IndexSwitchOp op,
                                 PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<Region *> regions = {&op.getDefaultRegion()};
  Value position = math.constant(0);
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    Value matches =
        arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::eq,
                              op.getArg(), math.constant(value));
    position = arith::SelectOp::create(
        rewriter, loc, matches, math.constant(std::ssize(regions)), position);
    regions.push_back(&region);
  }
  rewriter.replaceOp(op, buildChoice(rewriter, loc, regions, 0, position));
  return success();
}

static LogicalResult lowerFor(scf::ForOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  SmallVector<Value> inits = {op.getLowerBound()};
  llvm::append_range(inits, op.getInitArgs());
  auto loop = scf::WhileOp::create(
      rewriter, loc, ValueRange(inits).getTypes(), inits,
      [&](OpBuilder &before, Location, ValueRange carried) {
        auto less = op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                        : arith::CmpIPredicate::slt;
        scf::ConditionOp::create(before, loc,
                                 arith::CmpIOp::create(before, loc, less,
                                                       carried.front(),
                                                       op.getUpperBound()),
                                 carried);
      },
      nullptr);
  rewriter.mergeBlocks(op.getBody(), loop.getAfterBody(),
                       loop.getAfterArguments());
  scf::YieldOp yield = loop.getYieldOp();
  rewriter.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(
      rewriter, loc, loop.getAfterArguments().front(), op.getStep());
  rewriter.modifyOpInPlace(yield, [&] { yield->insertOperands(0, next); });
  rewriter.replaceOp(op, loop.getResults().drop_front());
  return success();
}

namespace {
struct LowerHostPass : tospirv::impl::LowerHostPassBase<LowerHostPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    lowerReshapes(function);
    lowerFaults(function);
    RewritePatternSet patterns(&getContext());
    patterns.add(lowerSwitch).add(lowerFor);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    populateControlFlowCleanupPatterns(patterns);
    rewriteGreedily(function, std::move(patterns));
  }
};
} // namespace
