//===- ShareTile.cpp - One tile for a whole workgroup ---------------------===//

#include "Compiler/Placement/ShareTile.h"

#include "Common/Printing.h"
#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/IterationSpace.h"
#include "Compiler/Placement/Temporaries.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// A range of at most this many iterations is taken to come from the size of a
/// tile, which most tiles then reach. A longer one says little about a loop.
static constexpr int64_t kMaxTileSide = 256;
/// A divided loop has fewer than 2 to this power iterations, so that their
/// numbers still fit in 32 bits when the last round passes the end.
static constexpr unsigned kIterationBits = 30;

/// Returns the most iterations that a loop may have, or nothing if its ranges
/// give no useful bound.
static std::optional<int64_t> boundTrips(Value lower, Value upper, Value step,
                                         Ranges &ranges) {
  llvm::ConstantRange from = ranges.get(lower), to = ranges.get(upper);
  APInt span = to.getSignedMax().sext(128) - from.getSignedMin().sext(128);
  int64_t stride = ranges.get(step).getSignedMin().getSExtValue();
  if (stride <= 0 || !span.isSignedIntN(kIterationBits))
    return std::nullopt;
  int64_t most =
      llvm::divideCeilSigned(std::max<int64_t>(span.getSExtValue(), 0), stride);
  bool isExact = from.isSingleElement() && to.isSingleElement();
  return isExact || most <= kMaxTileSide ? std::optional(most) : std::nullopt;
}

/// Whether `op` itself, leaving aside the ops in it, may write to memory.
static bool writes(Operation *op) {
  return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !isa<cf::AssertOp>(op) && !isAllocation(op) &&
         !isMemoryEffectFree(op) && mightHaveEffect<MemoryEffects::Write>(op);
}

static auto getMemRefs(Operation *op) {
  return llvm::make_filter_range(op->getOperands(), [](Value operand) {
    return isa<MemRefType>(operand.getType());
  });
}

SharedTile::SharedTile(scf::ParallelOp tiles, Ranges &ranges)
    : tiles(tiles), ranges(ranges) {
  tiles.getBody()->walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      trips[op] = {boundTrips(loop.getLowerBound(), loop.getUpperBound(),
                              loop.getStep(), ranges)};
    if (auto loop = dyn_cast<scf::ParallelOp>(op))
      for (auto [lower, upper, step] : llvm::zip_equal(
               loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
        trips[op].push_back(boundTrips(lower, upper, step, ranges));
    if (writes(op))
      for (Value memref : getMemRefs(op))
        written.insert(getBaseMemRef(memref));
  });
  plan(*tiles.getBody());
  // Dividing a loop would change the order in which its iterations print.
  if (!isPossible || contains(tiles, isPrint))
    width = 1;
}

int64_t SharedTile::getWidth(scf::ParallelOp loop) const {
  int64_t product = 1;
  for (std::optional<int64_t> count : trips.at(loop))
    product = std::min<int64_t>(product * count.value_or(INT32_MAX), INT32_MAX);
  return product;
}

/// Decides how each op of `block` runs, given that all invocations enter it.
void SharedTile::plan(Block &block) {
  auto isDivisible = [](Operation *op) {
    return isa<scf::ParallelOp>(op) && op->getNumResults() == 0;
  };
  // An op must not overtake another invocation's access to what it touches.
  auto touchesWritten = [&](Operation *op) {
    return !isMemoryEffectFree(op) &&
           llvm::any_of(getMemRefs(op), [&](Value memref) {
             return llvm::any_of(
                 written, [&](Value base) { return mayAlias(memref, base); });
           });
  };
  for (Operation &op : block.without_terminator()) {
    inStep.insert(&op);
    // A narrow loop leaves the dividing to a wider one inside it.
    if (isDivisible(&op)) {
      int64_t own = getWidth(cast<scf::ParallelOp>(op));
      if (own >= kWideLoop || !contains(&op, [&](Operation *inner) {
            return isDivisible(inner) &&
                   getWidth(cast<scf::ParallelOp>(inner)) > own;
          })) {
        width = std::max(width, own);
        divided.insert(&op);
        awaited.insert(&op);
        continue;
      }
    }
    // All invocations need the results of an op, so all must run it.
    bool isWriter = contains(&op, writes);
    bool isControlFlow = isa_and_present<scf::SCFDialect>(op.getDialect());
    if (isControlFlow &&
        (contains(&op, isDivisible) || (isWriter && op.getNumResults() > 0))) {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          plan(inner);
      continue;
    }
    if (isWriter) {
      isPossible &= op.getNumResults() == 0;
      single.insert(&op);
    }
    if (isWriter || contains(&op, touchesWritten))
      awaited.insert(&op);
  }
}

/// Builds the most iterations of each counter of `loop` that has a bound. One
/// whose start varies has none: its end would say little about its length.
SmallVector<Value> SharedTile::buildTrips(Operation *loop,
                                          BoundBuilder &bounds) const {
  IndexArithmetic &math = bounds.getMath();
  SmallVector<Value> counts;
  for (auto [dim, constant] : llvm::enumerate(trips.lookup(loop))) {
    if (constant) {
      counts.push_back(math.constant(*constant));
      continue;
    }
    auto counters = cast<LoopLikeOpInterface>(loop);
    auto get = [dim](std::optional<SmallVector<OpFoldResult>> operands) {
      return cast<Value>((*operands)[dim]);
    };
    if (!get(counters.getLoopSteps()).getType().isIndex())
      continue;
    Value lower = bounds.getInvariant(get(counters.getLoopLowerBounds()));
    Value upper = bounds.getUpperBound(get(counters.getLoopUpperBounds()));
    Value step = bounds.getInvariant(get(counters.getLoopSteps()));
    // The loop may never be reached, and then its step need not be positive.
    if (lower && upper && step)
      counts.push_back(
          math.countTrips(lower, upper, math.max(step, math.constant(1))));
  }
  return counts;
}

Value SharedTile::buildLoopCount(Operation *op, int64_t size, Value limit,
                                 BoundBuilder &bounds) const {
  IndexArithmetic &math = bounds.getMath();
  Value count = math.constant(0), one = math.constant(1);
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (inner.getNumRegions() > 0)
        count = math.min(
            math.add(count, buildLoopCount(&inner, size, limit, bounds)),
            limit);
  SmallVector<Value> own = buildTrips(op, bounds);
  if (size > 1 && divided.contains(op)) {
    Value total = one, most = math.constant(int64_t(1) << kIterationBits);
    for (Value times : own)
      total = math.min(math.mul(total, math.min(times, most)), most);
    // A single round needs no loop.
    own = {math.ceilDiv(total, math.constant(size))};
    if (isOneInteger(own.front()))
      return count;
  }
  for (Value times : llvm::reverse(own))
    count = math.min(
        math.mul(math.add(math.min(times, limit), one), math.add(count, one)),
        limit);
  return count;
}

Value SharedTile::buildLoopCount(int64_t size, int32_t limit) const {
  BoundBuilder bounds(tiles, ranges);
  return buildLoopCount(tiles, size, bounds.getMath().constant(limit), bounds);
}

/// Replaces `loop` with the iterations that `invocation` takes. Where a counter
/// has a constant bound, the iterations are numbered as if it always reached
/// that, so that the kernel divides by constants.
void SharedTile::divide(scf::ParallelOp loop, Value invocation, int64_t size) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<Value> counts;
  for (auto [bound, lower, upper, step] :
       llvm::zip_equal(trips.at(loop), loop.getLowerBound(),
                       loop.getUpperBound(), loop.getStep()))
    counts.push_back(bound ? math.constant(*bound)
                           : math.countTrips(lower, upper, step));
  Value invocations = math.constant(size), round = math.constant(0);
  Value rounds = math.ceilDiv(buildIterationCount(math, counts, kIterationBits),
                              invocations);
  if (!isOneInteger(rounds)) {
    auto outer =
        scf::ForOp::create(rewriter, loc, round, rounds, math.constant(1));
    rewriter.setInsertionPointToStart(outer.getBody());
    round = outer.getInductionVar();
  }

  // The test of the first counter also skips the numbers past the last. Those
  // of the others show the proofs of bounds what the loop did.
  SmallVector<Value> counters = splitIterationNumber(
      math, math.linearize(invocation, round, invocations), counts);
  Value exists;
  for (auto [counter, lower, upper, step] :
       llvm::zip_equal(counters, loop.getLowerBound(), loop.getUpperBound(),
                       loop.getStep())) {
    counter = math.linearize(lower, counter, step);
    Value test =
        arith::CmpIOp::create(rewriter, loc, Predicate::slt, counter, upper);
    exists = exists ? arith::AndIOp::create(rewriter, loc, exists, test) : test;
  }
  auto guard = scf::IfOp::create(rewriter, loc, exists);
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), guard.thenYield(), counters);
  rewriter.eraseOp(loop);
}

void SharedTile::share(int64_t size) {
  Location loc = tiles.getLoc();
  auto builder = OpBuilder::atBlockBegin(tiles.getBody());
  Value invocation = gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x);
  Value isFirst =
      arith::CmpIOp::create(builder, loc, Predicate::eq, invocation,
                            IndexArithmetic(builder, loc).constant(0));
  for (Operation *op : awaited) {
    // Nothing follows the last op of the tile.
    if (op->getNextNode() == tiles.getBody()->getTerminator())
      continue;
    builder.setInsertionPointAfter(op);
    gpu::BarrierOp::create(builder, op->getLoc());
  }
  for (Operation *op : single)
    runOnlyIf(op, isFirst);
  for (Operation *loop : divided)
    divide(cast<scf::ParallelOp>(loop), invocation, size);
}
