//===- Fallbacks.cpp - Launching a kernel window by window ----------------===//

#include "Compiler/ABI/Fallbacks.h"

#include "Bundle/Manifest.h"
#include "Compiler/ABI/ArgumentPlan.h"
#include "Compiler/ABI/Footprint.h"
#include "Compiler/ABI/LaunchArguments.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Procedures.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// An array is bound whole if this many like it fit in one binding, since it
/// then leaves room for others in a shared binding.
static constexpr int64_t kSmallArraysPerBinding = 64;

/// A grid of workgroups has the axes x, y and z.
static constexpr size_t kNumAxes = 3;

//===----------------------------------------------------------------------===//
// The kernel's side
//===----------------------------------------------------------------------===//

/// Whether one workgroup may reach across the array with `access`: whether its
/// address depends on a loop, or on memory.
static bool mayReachFar(Operation *access) {
  SetVector<Value> sources;
  sources.insert(getElementAccess(access)->indices[0].get());
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (op ? !isMemoryEffectFree(op) || op->getNumRegions() > 0
           : !isa<gpu::GPUFuncOp>(source.getParentBlock()->getParentOp()))
      return true;
    if (op)
      sources.insert_range(op->getOperands());
  }
  return false;
}

/// Chooses the arrays of a fallback that are bound by windows, and those whose
/// windows should have several pieces.
static BindingOptions chooseWindows(gpu::GPUFuncOp function,
                                    const TargetLimits &limits) {
  int64_t small = limits.storageBufferRange / kSmallArraysPerBinding;
  BindingOptions options;
  SmallVector<unsigned> read;
  for (BlockArgument array :
       function.getArguments().take_front(function.getNumArguments())) {
    if (!isa<MemRefType>(array.getType()) || array.use_empty() ||
        getStaticBytes(array).value_or(INT64_MAX) <= small)
      continue;
    std::optional<SmallVector<Operation *>> accesses =
        findElementAccesses(array);
    if (!accesses)
      continue;
    unsigned number = array.getArgNumber();
    options.windowed.push_back(number);
    if (getStaticBytes(array).value_or(INT64_MAX) <= getPieceBytes(limits))
      continue;
    if (llvm::any_of(*accesses, mayReachFar))
      options.inPieces.push_back(number);
    if (llvm::any_of(*accesses, llvm::IsaPred<memref::LoadOp, vector::LoadOp>))
      read.push_back(number);
  }
  // A workgroup writes neighbouring results. So if it reaches far without a
  // loop, as in a transpose, it does so in an input.
  if (options.inPieces.empty())
    options.inPieces = read;
  options.mayExceedRange = true;
  return options;
}

/// Makes `function` a kernel for one run of workgroups. It gets arguments for
/// the whole grid, for the first workgroup of the run, and for the start of
/// each window in units of the alignment of bindings:
///
///   gpu.grid_dim x     =>   %grid_x
///   gpu.block_id x     =>   gpu.block_id x + %first_x
///   load %array[%i]    =>   load %array[%i - %start * elements per unit]
static void restrictToRun(gpu::GPUFuncOp function,
                          ArrayRef<unsigned> windowed) {
  Location loc = function.getLoc();
  auto builder = OpBuilder::atBlockBegin(&function.front());
  IndexArithmetic math(builder, loc);
  unsigned numOld = function.getNumArguments();
  size_t numAdded = 2 * kNumAxes + windowed.size();
  for (unsigned extra : llvm::seq(numAdded))
    (void)function.insertArgument(numOld + extra, builder.getIndexType(),
                                  builder.getDictionaryAttr({}), loc);
  ArrayRef<BlockArgument> added =
      function.getArguments().slice(numOld, numAdded);

  function.walk([&](gpu::GridDimOp size) {
    IRRewriter(size).replaceOp(size,
                               added[static_cast<size_t>(size.getDimension())]);
  });
  function.walk([&](gpu::BlockIdOp id) {
    builder.setInsertionPointAfter(id);
    auto sum = arith::AddIOp::create(
        builder, loc, id,
        added[kNumAxes + static_cast<size_t>(id.getDimension())]);
    id.getResult().replaceAllUsesExcept(sum, sum);
  });
  for (auto [number, start] :
       llvm::zip_equal(windowed, added.drop_front(2 * kNumAxes))) {
    SmallVector<Operation *> accesses =
        *findElementAccesses(function.getArgument(number));
    for (Operation *op : accesses) {
      ElementAccess access = *getElementAccess(op);
      builder.setInsertionPoint(op);
      int64_t size = getStorageSize(getElementTypeOrSelf(access.memref.get()));
      Value skipped =
          math.mul(start, math.constant(bundle::kBindingAlignment / size));
      access.indices.assign(math.sub(access.indices[0].get(), skipped));
    }
  }
}

//===----------------------------------------------------------------------===//
// The host's side
//===----------------------------------------------------------------------===//

/// Builds one step of the loop over runs, and returns how many workgroups it
/// has launched: `run.count`, or 0 if their windows are too large.
static FailureOr<Value> buildAttempt(OpBuilder &builder, KernelOp kernel,
                                     SmallVector<Value> arguments,
                                     const WorkgroupRun &run,
                                     const TargetLimits &limits) {
  Location loc = kernel.getLoc();
  IndexArithmetic math(builder, loc);
  gpu::GPUFuncOp function = kernel.getEntryPoint();
  BindingOptions options = chooseWindows(function, limits);
  Windows windows =
      buildFootprint(builder, kernel, arguments, run, options.windowed);
  restrictToRun(function, options.windowed);
  llvm::append_range(arguments, run.grid);
  llvm::append_range(arguments, run.first);
  for (unsigned number : options.windowed)
    arguments.push_back(math.div(windows[number].start,
                                 math.constant(bundle::kBindingAlignment)));
  FailureOr<ArgumentPlan> plan =
      lowerArguments(kernel, function, limits, options);
  if (failed(plan))
    return failure();

  Value one = math.constant(1);
  Value fits = buildArraysFit(builder, loc, *plan, arguments, limits, windows);
  buildCheck(
      builder, loc,
      builder.createOrFold<arith::OrIOp>(
          loc,
          arith::CmpIOp::create(builder, loc, Predicate::ugt, run.count, one),
          fits),
      "the arrays of this op exceed what the device can bind at once, "
      "and it cannot be run in parts; make them smaller, or compile for "
      "the device, whose target `tospirv-run --dump-target` prints");
  Value launched =
      arith::SelectOp::create(builder, loc, fits, run.count, math.constant(0));
  OpBuilder inside(scf::IfOp::create(builder, loc, fits).thenYield());
  buildLaunch(inside, loc, kernel, *plan, {run.count, one, one}, arguments,
              windows);
  return launched;
}

/// Builds the loop that launches all workgroups of `kernel`. A run never leaves
/// its *line*, the workgroups that differ only in x. The loop carries the
/// number of the line, the x at which the next run starts, and the length to
/// try.
static LogicalResult buildRuns(OpBuilder builder, KernelOp kernel,
                               ArrayRef<Value> arguments,
                               const TargetLimits &limits) {
  Location loc = kernel.getLoc();
  IndexArithmetic math(builder, loc);
  WorkgroupRun run;
  llvm::copy(
      cloneBlock(
          builder,
          kernel.lookupSymbol<func::FuncOp>(KernelOp::kWorkgroupsName).front(),
          arguments),
      run.grid.begin());
  auto [columns, rows, layers] = run.grid;
  Value zero = math.constant(0), one = math.constant(1), two = math.constant(2);
  // Every device allows this many workgroups along x.
  Value longest = math.constant(TargetLimits().workgroupCount[0]);
  // A grid that is empty along x has no lines.
  Value lines = math.mul(math.mul(rows, layers), math.min(columns, one));
  SmallVector<Value> start = {zero, zero, longest};
  auto loop = scf::WhileOp::create(
      builder, loc, ValueRange(start).getTypes(), start,
      [&](OpBuilder &before, Location, ValueRange state) {
        scf::ConditionOp::create(
            before, loc,
            arith::CmpIOp::create(before, loc, Predicate::ult, state[0], lines),
            state);
      },
      nullptr);

  builder.setInsertionPointToEnd(loop.getAfterBody());
  builder.setInsertionPoint(scf::YieldOp::create(builder, loc, start));
  ValueRange state = loop.getAfterArguments();
  Value line = state[0], column = state[1];
  run.first = {column, math.rem(line, rows), math.div(line, rows)};
  run.count = math.min(state[2], math.sub(columns, column));
  FailureOr<Value> launched =
      buildAttempt(builder, kernel, llvm::to_vector(arguments), run, limits);
  if (failed(launched))
    return failure();
  Value next = math.add(column, *launched);
  Value count = arith::SelectOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, Predicate::eq, *launched, zero),
      math.div(run.count, two), math.min(math.mul(state[2], two), longest));
  loop.getYieldOp()->setOperands({math.add(line, math.div(next, columns)),
                                  math.rem(next, columns), count});
  return success();
}

Value tospirv::buildRowsFit(OpBuilder &builder, Location loc, KernelOp kernel,
                            ValueRange arguments) {
  if (auto test = kernel.lookupSymbol<func::FuncOp>(KernelOp::kRowsFitName))
    return cloneBlock(builder, test.front(), arguments).front();
  return arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1);
}

FailureOr<func::FuncOp>
tospirv::buildFallbackProcedure(ArrayRef<KernelOp> kernels,
                                SymbolTable &symbols,
                                const TargetLimits &limits) {
  KernelOp first = kernels.front();
  Location loc = first.getLoc();
  auto [procedure, arguments] =
      buildProcedure(loc, "run_" + first.getSymName(),
                     first.getEntryPoint().getArgumentTypes(), symbols);
  auto builder = OpBuilder::atBlockBegin(&procedure.front());
  for (KernelOp kernel : kernels.drop_back()) {
    auto branch = scf::IfOp::create(
        builder, loc, buildRowsFit(builder, loc, kernel, arguments),
        /*withElseRegion=*/true);
    if (failed(buildRuns(OpBuilder(branch.thenYield()), kernel, arguments,
                         limits)))
      return failure();
    builder.setInsertionPoint(branch.elseYield());
  }
  if (failed(buildRuns(builder, kernels.back(), arguments, limits)))
    return failure();
  eraseDeadOps(procedure);
  return procedure;
}
