//===- LowerHost.cpp - The host's closed set of ops -----------------------===//
//
// The host's part of a program is its *schedule*, which the runtime interprets.
// To keep that interpreter small, a schedule has one op for reshaping, one for
// branching and one for looping. This pass restates the others with those:
//
//   casts, collapse_shape, expand_shape   =>   tospirv.reshape
//   scf.index_switch                      =>   scf.if
//   scf.for                               =>   scf.while
//   tospirv.checked                       =>   cf.assert
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Initializer.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Cleanup.h"
#include "Compiler/Rewrites/LowerFaults.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Branches.h"
#include "IRUtils/Loops.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_LOWERHOSTPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Replaces each view that keeps all elements in order with `tospirv.reshape`.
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

/// Computes the position of the matching region, 0 being the default, and
/// branches on it by halves. So the nesting is logarithmic in the cases.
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
  auto isBelow = [&](size_t number) -> Value {
    return arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::ult,
                                 position,
                                 math.constant(static_cast<int64_t>(number)));
  };
  rewriter.replaceOp(
      op, buildBranchByHalves(rewriter, loc, op.getResultTypes(),
                              regions.size(), isBelow, [&](size_t number) {
                                return inlineBlock(rewriter,
                                                   regions[number]->front());
                              }));
  return success();
}

static LogicalResult lowerFor(scf::ForOp op, PatternRewriter &rewriter) {
  restateAsWhile(rewriter, op);
  return success();
}

/// Rewriting moves all constants to the start of a function. But the runtime
/// holds one that only the initializer uses from its definition to its last
/// use, so this moves each to its first use.
static void sinkConstants(Block &initializer) {
  DenseSet<Operation *> moved;
  for (Operation &op : initializer)
    op.walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (auto constant = operand.getDefiningOp<arith::ConstantOp>();
            constant && constant->getBlock() == &initializer &&
            isa<TensorType>(constant.getType()) &&
            moved.insert(constant).second)
          constant->moveBefore(&op);
    });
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
    if (function->hasAttr(kInitializerAttrName))
      sinkConstants(function.front());
  }
};
} // namespace
