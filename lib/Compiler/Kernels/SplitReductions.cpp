//===- SplitReductions.cpp - Cut long reductions into stages --------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Kernels/Splitter.h"
#include "IRUtils/IndexArithmetic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// A reduction up to this long is not worth a second kernel.
static constexpr int64_t longReduction = 8192;

/// Returns how many results it takes to keep the device busy.
static int64_t getWantedResults(const TargetDescription &target) {
  return target.deviceKind == DeviceKind::CPU ? 256 : 1024;
}

/// Returns how long a reduction is sure to keep within the target's loop limit.
/// Half of that is left for the ends of inner loops.
static int64_t getLongestReduction(const TargetDescription &target) {
  int64_t limit = target.quirks.maxLoopIterations;
  return limit ? std::max<int64_t>(limit / 2, 1) : INT64_MAX;
}

/// Returns the product of the sizes of the loops of one kind, if static.
static std::optional<int64_t> countIterations(linalg::GenericOp op,
                                              utils::IteratorType kind) {
  uint64_t count = 1;
  for (auto [size, iterator] :
       llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray())) {
    if (iterator != kind)
      continue;
    if (ShapedType::isDynamic(size))
      return std::nullopt;
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  }
  return std::min<uint64_t>(count, INT64_MAX);
}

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

/// Splits `op` while it has too few results for the length of its reduction.
static linalg::GenericOp splitForParallelism(linalg::GenericOp op,
                                             const TargetDescription &target) {
  std::unique_ptr<Splitter> splitter = Splitter::create(op);
  auto results = countIterations(op, utils::IteratorType::parallel);
  auto length = countIterations(op, utils::IteratorType::reduction);
  if (!splitter || !results || op->hasAttr(StrategyAttr::attrName) ||
      (length && *length <= longReduction))
    return op;
  int64_t parts =
      llvm::bit_floor<uint64_t>(getWantedResults(target) / *results);
  if (parts < 4)
    return op;
  if (length)
    parts = std::max<int64_t>(parts,
                              llvm::bit_ceil<uint64_t>(llvm::divideCeilSigned(
                                  *length, getLongestReduction(target))));

  // An outer loop leaves each part the longest contiguous stretches.
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  for (unsigned loop : loops) {
    int64_t size = sizes[loop];
    if (size == 1 || !isSplittable(op, loop))
      continue;
    if (ShapedType::isStatic(size))
      parts = std::min(parts, size);
    op = splitter->split(loop, parts);
    return length ? splitForParallelism(op, target) : op;
  }
  return op;
}

/// Builds a copy of `op` that runs `count` iterations of `loop` from `start`
/// on.
static linalg::GenericOp buildPiece(OpBuilder &builder, linalg::GenericOp op,
                                    unsigned loop, Value start,
                                    OpFoldResult count, ValueRange inits) {
  SmallVector<Value> operands;
  for (OpOperand *input : op.getDpsInputOperands()) {
    operands.push_back(input->get());
    std::optional<unsigned> dim = findDim(op, input, loop);
    if (!dim)
      continue;
    SmallVector<OpFoldResult> sizes =
        getAsOpFoldResult(ShapeResolver().getSizes(input->get()));
    SmallVector<OpFoldResult> offsets(sizes.size(), builder.getIndexAttr(0));
    SmallVector<OpFoldResult> strides(sizes.size(), builder.getIndexAttr(1));
    offsets[*dim] = getAsOpFoldResult(start);
    sizes[*dim] = count;
    operands.back() = tensor::ExtractSliceOp::create(
        builder, op.getLoc(), input->get(), offsets, sizes, strides);
  }
  llvm::append_range(operands, inits);
  linalg::GenericOp piece = clone(builder, op, op.getResultTypes(), operands);
  offsetLoopIndex(piece, loop, start);
  return piece;
}

/// Returns the reduction loops of `op` that may have several iterations.
static SmallVector<unsigned> getLongLoops(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  llvm::erase_if(loops, [&](unsigned loop) {
    return op.getStaticLoopRanges()[loop] == 1;
  });
  return loops;
}

/// Has the host run the first reduction loop of `op` in pieces, if one
/// invocation would pass `budget` iterations. This keeps their order.
static void splitStaticLength(linalg::GenericOp op, int64_t budget) {
  int64_t length =
      countIterations(op, utils::IteratorType::reduction).value_or(0);
  SmallVector<unsigned> loops = getLongLoops(op);
  if (length <= budget || loops.empty() || !isSplittable(op, loops.front()))
    return;
  unsigned loop = loops.front();
  int64_t size = op.getStaticLoopRanges()[loop];
  int64_t piece = std::max<int64_t>(1, budget / (length / size));

  // Pieces of static size keep the tuned strategies, so the rest comes apart.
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
  for (linalg::GenericOp next : pieces)
    splitStaticLength(next, budget);
}

/// Does the same when the length is not known. That costs the op its consumers,
/// so it is for reductions that several invocations cannot share.
static void splitDynamicLength(linalg::GenericOp op, int64_t budget) {
  SmallVector<unsigned> loops = getLongLoops(op);
  unsigned loop = loops.front();
  if (Combiner::match(op) || !isSplittable(op, loop))
    return;
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(op);
  Value one = math.constant(1), inner = one;
  for (unsigned other : llvm::drop_begin(loops))
    inner = math.mul(inner, math.add(sizes[other], one));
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

static void splitForLoopLimit(linalg::GenericOp op,
                              const TargetDescription &target) {
  if (target.quirks.maxLoopIterations == 0)
    return;
  int64_t budget = getLongestReduction(target);
  if (countIterations(op, utils::IteratorType::reduction))
    splitStaticLength(op, budget);
  else
    splitDynamicLength(op, budget);
}

namespace {
struct SplitReductionsPass
    : tospirv::impl::SplitReductionsPassBase<SplitReductionsPass> {
  void runOnOperation() override {
    TargetDescription target = getTarget(getOperation());
    for (Operation *op : getHostOps(getOperation()))
      if (auto generic = dyn_cast<linalg::GenericOp>(op);
          isReduction(op) &&
          !llvm::is_contained(generic.getStaticLoopRanges(), 0))
        splitForLoopLimit(splitForParallelism(generic, target), target);
    eraseDeadOps(getOperation());
  }
};
} // namespace
