//===- Launches.cpp - Launches over a line of workgroups ------------------===//

#include "Dialect/Launches.h"

#include "Dialect/Builders.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

Value tospirv::buildLinearLaunch(OpBuilder &builder, Location loc, Value count,
                                 int64_t workgroupSize,
                                 const TargetLimits &limits) {
  IndexArithmetic math(builder, loc);
  Value one = math.constant(1);
  Value longest = math.constant(limits.workgroupCount[0]);
  Value rows = math.max(math.ceilDiv(count, longest), one);
  // The minimum changes nothing, but it shows that the ids fit in 32 bits.
  Value columns = math.min(math.ceilDiv(count, rows), longest);
  auto launch = gpu::LaunchOp::create(builder, loc, columns, rows, one,
                                      math.constant(workgroupSize), one, one);
  builder.setInsertionPointToStart(&launch.getBody().front());
  builder.setInsertionPoint(gpu::TerminatorOp::create(builder, loc));
  if (isOneInteger(rows))
    return launch.getBlockIds().x;

  Value id = math.linearize(launch.getBlockIds().x, launch.getBlockIds().y,
                            launch.getGridSize().x);
  Value inRange =
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult, id, count);
  builder.setInsertionPoint(
      scf::IfOp::create(builder, loc, inRange).thenYield());
  return id;
}

void tospirv::buildHostFunction(func::FuncOp body, StringRef name,
                                ValueRange results) {
  OpBuilder builder(body);
  auto function = func::FuncOp::create(
      builder, body.getLoc(), name,
      builder.getFunctionType(body.getArgumentTypes(), results));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(body.getArguments(), function.getArguments());
  for (Operation &op : body.front())
    if (isa_and_present<arith::ArithDialect>(op.getDialect()))
      builder.clone(op, mapping);
  func::ReturnOp::create(builder, body.getLoc(),
                         llvm::map_to_vector(results, [&](Value result) {
                           return mapping.lookup(result);
                         }));
  eraseDeadOps(function);
}

SmallVector<Value> tospirv::inlineHostFunction(OpBuilder &builder,
                                               func::FuncOp function,
                                               ValueRange arguments) {
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  for (Operation &op : function.front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      function.front().back().getOperands(),
      [&](Value result) { return mapping.lookup(result); });
}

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
  // Lanes that diverge take every branch.
  std::optional<int64_t> inside = 0;
  for (Region &region : op->getRegions()) {
    std::optional<int64_t> count = countLoopIterations(region);
    if (!count || !(inside = llvm::checkedAdd(*inside, *count)))
      return std::nullopt;
  }
  if (!isa<LoopLikeOpInterface>(op))
    return inside;

  auto loop = dyn_cast<scf::ForOp>(op);
  std::optional<uint64_t> trips = loop ? countTrips(loop) : std::nullopt;
  if (!trips || *trips > UINT32_MAX)
    return std::nullopt;
  // The test that ends the loop counts too, and masked lanes run the body then.
  auto passes = static_cast<int64_t>(*trips) + 1;
  return llvm::checkedMulAdd(passes, *inside, passes);
}
