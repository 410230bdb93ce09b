//===- LongLoops.cpp - Serial loops, a piece for each launch --------------===//

#include "Compiler/Quirks/LongLoops.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether a loop whose body takes `inside` iterations from the budget can run
/// at least once in a piece, which is given half of `limit`.
static bool fitsInPiece(std::optional<int64_t> inside, int64_t limit) {
  return inside && *inside < (limit - 1) / 2;
}

scf::ForOp tospirv::cutIntoPieces(scf::ForOp loop,
                                  const TargetDescription &target) {
  int64_t limit = target.quirks.maxLoopIterations;
  std::optional<int64_t> total = countLoopIterations(loop);
  std::optional<int64_t> inside = countLoopIterations(loop.getRegion());
  if (limit == 0 || (total && *total < limit) || !fitsInPiece(inside, limit) ||
      loop.getUnsignedCmp())
    return {};

  // The pieces are counted in the host's `index`, which has 64 bits, so that
  // the end of one cannot overflow a narrower counter.
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(builder, loc);
  Type index = builder.getIndexType(), own = loop.getStep().getType();
  Value lower = buildIndexCast(builder, index, loop.getLowerBound());
  Value upper = buildIndexCast(builder, index, loop.getUpperBound());
  Value step = buildIndexCast(builder, index, loop.getStep());
  Value length = math.constant(limit / 2 / (*inside + 1));
  Value span = math.mul(step, length);

  // A loop that reads one element ahead ends with a fault (Faults.h) in a
  // result that nothing uses, which is allowed. But a piece stores all that it
  // carries, for the next piece, and storing a fault is an error. So if a
  // result is unused, the last piece is a separate loop, which need not store
  // it.
  scf::ForOp last;
  if (llvm::any_of(loop.getResults(),
                   [](Value result) { return result.use_empty(); })) {
    Value trips = math.max(math.countTrips(lower, upper, step), length);
    upper = math.linearize(lower, math.sub(trips, length), step);
    Value middle = buildIndexCast(builder, own, upper);
    last = cast<scf::ForOp>(OpBuilder(loop->getNextNode()).clone(*loop));
    loop.replaceAllUsesWith(last);
    last.setLowerBound(middle);
    last.getInitArgsMutable().assign(loop.getResults());
  }

  auto pieces =
      scf::ForOp::create(builder, loc, lower, upper, span, loop.getInitArgs(),
                         [](OpBuilder &, Location, Value, ValueRange) {});
  loop.replaceAllUsesWith(pieces);
  builder.setInsertionPointToEnd(pieces.getBody());
  Value start = pieces.getInductionVar();
  loop.setLowerBound(buildIndexCast(builder, own, start));
  loop.setUpperBound(buildIndexCast(
      builder, own,
      arith::MinSIOp::create(builder, loc, math.add(start, span), upper)));
  loop.getInitArgsMutable().assign(pieces.getRegionIterArgs());
  loop->moveBefore(scf::YieldOp::create(builder, loc, loop.getResults()));
  return last;
}

bool tospirv::enclosesLongLoop(Operation *op, const TargetDescription &target) {
  int64_t limit = target.quirks.maxLoopIterations;
  return limit > 0 && llvm::any_of(op->getRegions(), [&](Region &region) {
           return !fitsInPiece(countLoopIterations(region), limit) &&
                  region
                      .walk([](scf::ForOp) { return WalkResult::interrupt(); })
                      .wasInterrupted();
         });
}
