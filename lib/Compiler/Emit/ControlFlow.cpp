//===- ControlFlow.cpp - Branches and loops on indices --------------------===//

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;

Values tospirv::emitIf(IndexBuilder &math, Value condition, TypeRange types,
                       function_ref<Values()> thenBranch,
                       function_ref<Values()> elseBranch) {
  if (!condition)
    return thenBranch();
  OpBuilder &builder = math.getBuilder();
  Location loc = math.getLoc();
  auto branch = scf::IfOp::create(builder, loc, types, condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/bool(elseBranch));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, loc, thenBranch());
  if (elseBranch) {
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, loc, elseBranch());
  }
  return branch.getResults();
}

void tospirv::emitFor(IndexBuilder &math, const Index &start, const Index &end,
                      int64_t step, Values &carried,
                      function_ref<void(const Index &, Values &)> iteration) {
  if (start == end)
    return;
  if (end - start == step)
    return iteration(start, carried);

  OpBuilder &builder = math.getBuilder();
  Location loc = math.getLoc();
  auto emitNonEmpty = [&] {
    Value lower = math.materialize(start), upper = math.materialize(end);
    auto loop = scf::ForOp::create(
        builder, loc, lower, upper, math.materialize(step), carried,
        [](OpBuilder &, Location, Value, ValueRange) {});
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(loop.getBody());
    Values inside = llvm::to_vector_of<Value>(loop.getRegionIterArgs());
    iteration(math.addVariable(loop.getInductionVar(), end), inside);
    scf::YieldOp::create(builder, loc, inside);
    return Values(loop.getResults());
  };
  // An empty loop must not be entered at all; Quirks/EmptyLoops.h says why.
  carried =
      emitIf(math, math.isBelow(start, end), ValueRange(carried).getTypes(),
             emitNonEmpty, [&] { return carried; });
}
