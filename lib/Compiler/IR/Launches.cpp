//===- Launches.cpp - Launches over a line of workgroups ------------------===//

#include "Compiler/IR/Launches.h"

#include "Compiler/IR/Builders.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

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

  // The grid is a rectangle, so it may have more workgroups than `count`. Its
  // width comes from the host: the runtime can cut a long launch into pieces
  // only if the kernel does not read the size of its grid.
  Value id =
      math.linearize(launch.getBlockIds().x, launch.getBlockIds().y, columns);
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
