//===- AssignABI.cpp - Connect kernels and their launches -----------------===//
//
// Until now a kernel takes any number of memrefs and integers, like a function.
// A device offers only a few storage buffer bindings, each of a limited range,
// and a few bytes of push constants. This pass fits the one to the other:
//
//   tospirv.launch @k(%x, %n, %y)
//     =>  tospirv.dispatch @k[%groups, %c1, %c1](%x, %y) push(%n)
//
//   PlanArguments.cpp     decides where each argument goes
//   ArgumentPlan.cpp   rewrites the kernel to match
//   LaunchArguments.cpp   rewrites each launch to match
//   Fallbacks.cpp         handles arrays too large for that plan
//
//===----------------------------------------------------------------------===//

#include "Compiler/ABI/Passes.h"

#include "Compiler/ABI/ArgumentPlan.h"
#include "Compiler/ABI/Fallbacks.h"
#include "Compiler/ABI/LaunchArguments.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ASSIGNABIPASS
#include "Compiler/ABI/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Checks the workgroup size of `kernel`, and states it as the conversion to
/// SPIR-V expects.
static LogicalResult setWorkgroupSize(KernelOp kernel,
                                      const TargetLimits &limits) {
  gpu::GPUFuncOp function = kernel.getEntryPoint();
  if (!function)
    return kernel.emitError("expected a kernel function in a gpu.module");
  DenseI32ArrayAttr size = function.getKnownBlockSizeAttr();
  std::optional<int> subgroupSize;
  if (spirv::EntryPointABIAttr abi = spirv::lookupEntryPointABI(function)) {
    size = abi.getWorkgroupSize();
    subgroupSize = abi.getSubgroupSize();
  }
  if (!size || size.size() != 3)
    return emitError(function.getLoc(),
                     "the kernel has no workgroup size; give it a "
                     "'known_block_size' or a 'spirv.entry_point_abi'");
  int64_t invocations = 1;
  for (auto [axis, limit] : llvm::zip(size.asArrayRef(), limits.workgroupSize))
    if (axis < 1 || std::cmp_greater(axis, limit) ||
        (invocations *= axis) > limits.workgroupInvocations)
      return emitError(function.getLoc())
             << "a workgroup of " << size.asArrayRef()
             << " exceeds the target's limits of "
             << ArrayRef(limits.workgroupSize) << " and "
             << limits.workgroupInvocations << " invocations in all";
  function->setAttr(
      spirv::getEntryPointABIAttrName(),
      spirv::getEntryPointABIAttr(kernel.getContext(), size, subgroupSize));
  return success();
}

/// Replaces `launch` with one that follows `plan`. If its kernel has a
/// `fallback`, that is called instead for sizes that the kernel cannot take.
static void rewriteLaunch(LaunchOp launch, KernelOp kernel,
                          const ArgumentPlan &plan, const TargetLimits &limits,
                          function_ref<func::FuncOp()> getFallback) {
  OpBuilder builder(launch);
  Location loc = launch.getLoc();
  ValueRange arguments = launch.getArguments();
  if (kernel.getFallback()) {
    Value fits = builder.createOrFold<arith::AndIOp>(
        loc, buildArraysFit(builder, loc, plan, arguments, limits),
        buildRowsFit(builder, loc, kernel, arguments));
    if (!matchPattern(fits, m_One())) {
      auto branch =
          scf::IfOp::create(builder, loc, fits, /*withElseRegion=*/true);
      builder.setInsertionPoint(branch.elseYield());
      buildFallbackCall(builder, loc, getFallback(), arguments);
      builder.setInsertionPoint(branch.thenYield());
    }
  }
  auto workgroups =
      kernel.lookupSymbol<func::FuncOp>(KernelOp::kWorkgroupsName);
  buildLaunch(builder, loc, kernel, plan,
              cloneBlock(builder, workgroups.front(), arguments), arguments);
  launch.erase();
}

static LogicalResult assignABI(KernelOp kernel, ArrayRef<LaunchOp> launches,
                               SymbolTable &symbols,
                               const TargetLimits &limits) {
  // A kernel without `@workgroups` is one that the program supplies but never
  // launches. Its author will launch it, so its arguments must keep their
  // order.
  FailureOr<ArgumentPlan> plan = lowerArguments(
      kernel, kernel.getEntryPoint(), limits,
      {.keepsArguments = !kernel.lookupSymbol(KernelOp::kWorkgroupsName),
       .mayExceedRange = kernel.getFallback().has_value()});
  if (failed(plan))
    return failure();

  FailureOr<func::FuncOp> fallback = func::FuncOp();
  SmallVector<KernelOp> fallbacks;
  for (KernelOp last = kernel; last.getFallback(); last = fallbacks.back())
    fallbacks.push_back(symbols.lookup<KernelOp>(*last.getFallback()));
  if (!fallbacks.empty() &&
      failed(fallback = buildFallbackProcedure(fallbacks, symbols, limits)))
    return failure();
  bool callsFallback = false;
  for (LaunchOp launch : launches)
    rewriteLaunch(launch, kernel, *plan, limits, [&] {
      callsFallback = true;
      return *fallback;
    });

  // With static sizes, it may turn out that every launch fits the kernel.
  if (*fallback && !callsFallback) {
    symbols.erase(*fallback);
    for (KernelOp unused : fallbacks)
      symbols.erase(unused);
    kernel.removeFallbackAttr();
  }
  return success();
}

namespace {
struct AssignABIPass : tospirv::impl::AssignABIPassBase<AssignABIPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    llvm::StringMap<SmallVector<LaunchOp>> launches;
    for (auto function : module.getOps<func::FuncOp>())
      function.walk([&](LaunchOp launch) {
        launches[launch.getKernel()].push_back(launch);
      });
    TargetLimits limits = getTarget(module).limits;
    llvm::StringSet<> fallbacks;
    for (auto kernel : module.getOps<KernelOp>()) {
      if (failed(setWorkgroupSize(kernel, limits)))
        return signalPassFailure();
      if (std::optional<StringRef> fallback = kernel.getFallback())
        fallbacks.insert(*fallback);
    }

    SymbolTable symbols(module);
    for (KernelOp kernel : llvm::filter_to_vector(
             module.getOps<KernelOp>(), [&](KernelOp kernel) {
               return !fallbacks.contains(kernel.getSymName());
             }))
      if (failed(assignABI(kernel, launches[kernel.getSymName()], symbols,
                           limits)))
        return signalPassFailure();

    // Each launch has inlined `@workgroups` and `@rows_fit` by now.
    for (auto kernel : module.getOps<KernelOp>())
      for (auto function :
           llvm::make_early_inc_range(kernel.getOps<func::FuncOp>()))
        function.erase();
  }
};
} // namespace
