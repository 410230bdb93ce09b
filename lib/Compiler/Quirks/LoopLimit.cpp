//===- LoopLimit.cpp - A driver that cuts loops short ---------------------===//

#include "Compiler/Quirks/LoopLimit.h"

#include "IRUtils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns a bound on the trips of `loop`. Its bounds may be constants, or it
/// may count from 0 to the minimum of some value and a constant.
static std::optional<uint64_t> boundTrips(scf::ForOp loop) {
  auto end = loop.getUpperBound().getDefiningOp<arith::MinUIOp>();
  if (!end || !isZeroInteger(loop.getLowerBound()))
    return countTrips(loop);
  return getConstantIntValue(end.getRhs());
}

std::optional<int64_t> tospirv::countLoopIterations(Region &region) {
  // Branches between blocks may form loops.
  if (!region.empty() && !region.hasOneBlock())
    return std::nullopt;
  std::optional<int64_t> total = 0;
  for (Operation &op : region.getOps()) {
    std::optional<int64_t> count = countLoopIterations(&op);
    if (!count || !(total = llvm::checkedAdd(*total, *count)))
      return std::nullopt;
  }
  return total;
}

std::optional<int64_t> tospirv::countLoopIterations(Operation *op) {
  // The regions add up even for a branch, since lanes that diverge run them
  // all.
  std::optional<int64_t> inside = 0;
  for (Region &region : op->getRegions()) {
    std::optional<int64_t> count = countLoopIterations(region);
    if (!count || !(inside = llvm::checkedAdd(*inside, *count)))
      return std::nullopt;
  }
  if (!isa<LoopLikeOpInterface>(op))
    return inside;

  auto loop = dyn_cast<scf::ForOp>(op);
  std::optional<uint64_t> trips = loop ? boundTrips(loop) : std::nullopt;
  if (!trips || *trips > UINT32_MAX)
    return std::nullopt;
  // The driver also counts the pass whose test ends the loop, and runs the body
  // in it with all lanes masked off.
  auto passes = static_cast<int64_t>(*trips) + 1;
  return llvm::checkedMulAdd(passes, *inside, passes);
}

int64_t tospirv::getLongestReduction(const TargetDescription &target) {
  // Half is left for the iterations that end inner loops.
  int64_t limit = target.quirks.maxLoopIterations;
  return limit ? std::max<int64_t>(limit / 2, 1) : INT64_MAX;
}

bool tospirv::mayExceedLoopLimit(const TargetDescription &target,
                                 ArrayRef<int64_t> sizes, int64_t numPasses) {
  uint64_t limit = target.quirks.maxLoopIterations, iterations = numPasses;
  for (int64_t size : sizes)
    iterations = llvm::SaturatingMultiply<uint64_t>(
        iterations, ShapedType::isDynamic(size) ? limit : size + 1);
  return limit > 0 && iterations >= limit;
}
