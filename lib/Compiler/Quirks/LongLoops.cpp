//===- LongLoops.cpp - Serial loops, a piece for each launch --------------===//

#include "Compiler/Quirks/LongLoops.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

scf::ForOp tospirv::cutIntoPieces(scf::ForOp loop,
                                  const TargetDescription &target) {
  int64_t limit = target.quirks.maxLoopIterations;
  std::optional<int64_t> total = countLoopIterations(loop);
  std::optional<int64_t> inside = countLoopIterations(loop.getRegion());
  if (limit == 0 || (total && *total < limit) || !inside ||
      2 * *inside >= limit - 2 || loop.getUnsignedCmp())
    return {};

  // Counted in 64 bits, a piece cannot overflow.
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(builder, loc);
  Type index = builder.getIndexType(), own = loop.getStep().getType();
  Value lower = buildIndexCast(builder, index, loop.getLowerBound());
  Value upper = buildIndexCast(builder, index, loop.getUpperBound());
  Value step = buildIndexCast(builder, index, loop.getStep());
  Value length = math.constant(limit / 2 / (*inside + 1));
  Value span = math.mul(step, length);

  // A loop that reads one element ahead ends with a faulty value, in a result
  // that nothing uses. Each piece stores all that it carries, which would make
  // that an error. So such a loop's last piece is a kernel of its own.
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
           std::optional<int64_t> inside = countLoopIterations(region);
           return (!inside || 2 * *inside >= limit - 2) &&
                  region
                      .walk([](scf::ForOp) { return WalkResult::interrupt(); })
                      .wasInterrupted();
         });
}
