//===- IterationSpace.cpp - Numbering the iterations of a loop ------------===//

#include "Compiler/Placement/IterationSpace.h"

#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Launches.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// The size of a workgroup for a parallel loop. Every Vulkan device allows it,
/// and it is a whole number of subgroups on those with up to 64 lanes.
static constexpr int64_t kLoopWorkgroupSize = 64;

Value tospirv::buildIterationCount(IndexArithmetic &math,
                                   MutableArrayRef<Value> trips,
                                   unsigned bits) {
  // The product saturates, so that it cannot wrap around. Once the check has
  // passed, the minima with `limit` change nothing, but they show the range
  // analysis that the counts fit in 32 bits.
  Value limit = math.constant((int64_t(1) << bits) - 1);
  Value total = math.constant(1), tooMany = math.add(limit, total);
  for (Value &count : trips) {
    total = math.min(math.mul(total, math.min(count, tooMany)), tooMany);
    count = math.min(count, limit);
  }
  buildCheck(math.getBuilder(), math.getLoc(),
             math.getBuilder().createOrFold<arith::CmpIOp>(
                 math.getLoc(), Predicate::ule, total, limit),
             "a parallel loop has more than 2^" + Twine(bits) +
                 " - 1 iterations");
  return math.min(total, limit);
}

SmallVector<Value> tospirv::splitIterationNumber(IndexArithmetic &math,
                                                 Value number,
                                                 ValueRange trips) {
  SmallVector<Value> iterations(trips.size());
  for (size_t dim = trips.size(); dim-- > 1;) {
    // An empty loop has no iteration, but its kernel must not divide by zero.
    Value count = math.max(trips[dim], math.constant(1));
    iterations[dim] = math.rem(number, count);
    number = math.div(number, count);
  }
  iterations.front() = number;
  return iterations;
}

IterationSpace::IterationSpace(scf::ParallelOp loop) : loop(loop) {
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(builder, loc);
  for (auto [lower, upper, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    buildCheck(builder, loc,
               builder.createOrFold<arith::CmpIOp>(loc, Predicate::sgt, step,
                                                   math.constant(0)),
               "the step of a parallel loop is not positive");
    trips.push_back(math.countTrips(lower, upper, step));
  }
  count = buildIterationCount(math, trips, /*bits=*/31);
}

Value IterationSpace::buildLaunch(OpBuilder &builder,
                                  const TargetLimits &limits) const {
  Location loc = loop->getLoc();
  IndexArithmetic math(builder, loc);
  Value size = math.constant(kLoopWorkgroupSize);
  Value workgroup = buildLinearLaunch(builder, loc, math.ceilDiv(count, size),
                                      kLoopWorkgroupSize, limits);
  Value number =
      math.linearize(gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x),
                     workgroup, size);
  auto guard = scf::IfOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, Predicate::ult, number, count));
  builder.setInsertionPoint(guard.thenYield());
  return number;
}

SmallVector<Value> IterationSpace::buildCounters(OpBuilder &builder,
                                                 Value number) {
  IndexArithmetic math(builder, loop.getLoc());
  SmallVector<Value> counters = splitIterationNumber(math, number, trips);
  for (auto [counter, lower, upper, step] :
       llvm::zip_equal(counters, loop.getLowerBound(), loop.getUpperBound(),
                       loop.getStep()))
    counter = InductionOp::create(builder, loop.getLoc(), counter, lower, upper,
                                  step);
  return counters;
}
