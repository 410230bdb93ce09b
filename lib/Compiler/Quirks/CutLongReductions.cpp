//===- CutLongReductions.cpp - Reductions, a piece for each launch --------===//
//
// A reduction that is too long for the driver's limit on loops (LoopLimit.h) is
// run by a loop of the host. Each launch starts from the results of the one
// before, so the iterations keep their order:
//
//   %r = reduce %x outs(%init)  =>  %r = scf.for %k ... iter_args(%acc = %init)
//                                     reduce %x[%k : %k + 32767] outs(%acc)
//
//===----------------------------------------------------------------------===//

#include "Compiler/Quirks/Passes.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CUTLONGREDUCTIONSPASS
#include "Compiler/Quirks/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// A strategy may emit one loop of an op as this many: a relay (Relay.h) has
/// the most. Each ends with an iteration that fails its test, which the driver
/// counts too.
static constexpr int64_t kLoopsPerLoop = 4;

/// Adds `offset` to each `linalg.index` of `loop`.
static void offsetLoopIndex(linalg::GenericOp op, unsigned loop, Value offset) {
  op.walk([&](linalg::IndexOp index) {
    if (index.getDim() != loop)
      return;
    OpBuilder builder(index->getBlock(), ++index->getIterator());
    auto sum = arith::AddIOp::create(builder, index.getLoc(), index, offset);
    index.getResult().replaceAllUsesExcept(sum, sum);
  });
}

/// Builds a copy of `op` that runs `count` iterations of `loop` from `start`
/// on.
static linalg::GenericOp buildPiece(OpBuilder &builder, linalg::GenericOp op,
                                    unsigned loop, Value start,
                                    OpFoldResult count, ValueRange inits) {
  SmallVector<Value> operands;
  for (OpOperand *input : op.getDpsInputOperands()) {
    operands.push_back(input->get());
    if (std::optional<unsigned> dim = findDim(op, input, loop))
      operands.back() = buildSliceAlong(builder, op.getLoc(), input->get(),
                                        *dim, getAsOpFoldResult(start), count);
  }
  llvm::append_range(operands, inits);
  linalg::GenericOp piece = clone(builder, op, op.getResultTypes(), operands);
  offsetLoopIndex(piece, loop, start);
  return piece;
}

/// Has the host run the first reduction loop of `op` in pieces, if one
/// invocation would pass `budget` iterations. This keeps their order.
static void cutStaticLength(linalg::GenericOp op, int64_t budget) {
  int64_t length =
      countIterations(op, utils::IteratorType::reduction).value_or(0);
  SmallVector<unsigned> loops = getLongLoops(op);
  if (length <= budget || loops.empty() || !isSplittable(op, loops.front()))
    return;
  unsigned loop = loops.front();
  int64_t size = op.getStaticLoopRanges()[loop];
  int64_t piece = std::max<int64_t>(1, budget / (length / size));

  // The loop runs only whole pieces, and what is left gets an op of its own. So
  // all sizes stay static, which lets the strategies fit them.
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<linalg::GenericOp> pieces;
  Value end = math.constant(size - size % piece);
  ValueRange results =
      scf::ForOp::create(
          rewriter, loc, math.constant(0), end, math.constant(piece),
          op.getDpsInits(),
          [&](OpBuilder &body, Location, Value start, ValueRange inits) {
            pieces.push_back(buildPiece(body, op, loop, start,
                                        body.getIndexAttr(piece), inits));
            scf::YieldOp::create(body, loc, pieces.back().getResults());
          })
          .getResults();
  if (size % piece != 0) {
    pieces.push_back(buildPiece(rewriter, op, loop, end,
                                rewriter.getIndexAttr(size % piece), results));
    results = pieces.back().getResults();
  }
  rewriter.replaceOp(op, results);
  // If even one iteration of this loop is too long, the next loop is cut too.
  for (linalg::GenericOp next : pieces)
    cutStaticLength(next, budget);
}

/// Does the same when the length is not known. Inside a loop of the host, the
/// op can no longer fuse with its consumers. So this is only for reductions
/// whose order matters; LongRows.h handles the others.
static void cutDynamicLength(linalg::GenericOp op, int64_t budget) {
  SmallVector<unsigned> loops = getLongLoops(op);
  unsigned loop = loops.front();
  if (mayReorder(op) || !isSplittable(op, loop))
    return;
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(op);
  Value one = math.constant(1), inner = one;
  for (unsigned other : llvm::drop_begin(loops))
    inner =
        math.mul(inner, math.add(sizes[other], math.constant(kLoopsPerLoop)));
  Value piece = math.max(math.div(math.constant(budget), inner), one);
  rewriter.replaceOpWithNewOp<scf::ForOp>(
      op, math.constant(0), sizes[loop], piece, op.getDpsInits(),
      [&](OpBuilder &body, Location, Value start, ValueRange inits) {
        IndexArithmetic within(body, loc);
        Value count = within.min(piece, within.sub(sizes[loop], start));
        scf::YieldOp::create(
            body, loc,
            buildPiece(body, op, loop, start, count, inits).getResults());
      });
}

namespace {
struct CutLongReductionsPass
    : tospirv::impl::CutLongReductionsPassBase<CutLongReductionsPass> {
  void runOnOperation() override {
    const TargetDescription &target = getTarget(getOperation());
    if (target.quirks.maxLoopIterations == 0)
      return markAllAnalysesPreserved();
    for (Operation *op : getHostOps(getOperation())) {
      auto generic = dyn_cast<linalg::GenericOp>(op);
      if (!isReduction(op) ||
          llvm::is_contained(generic.getStaticLoopRanges(), 0))
        continue;
      if (countIterations(generic, utils::IteratorType::reduction))
        cutStaticLength(generic, getLongestReduction(target));
      else
        cutDynamicLength(generic, getLongestReduction(target));
    }
    eraseDeadOps(getOperation());
  }
};
} // namespace
