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
//   Reciprocals.cpp       adds arguments that spare the kernel its divisions
//   Fallbacks.cpp         handles arrays too large for that plan
//
//===----------------------------------------------------------------------===//

#include "Compiler/ABI/Passes.h"

#include "Compiler/ABI/ArgumentPlan.h"
#include "Compiler/ABI/Fallbacks.h"
#include "Compiler/ABI/LaunchArguments.h"
#include "Compiler/ABI/Reciprocals.h"
#include "Compiler/Rewrites/Procedures.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Matchers.h"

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

namespace {
/// The fallbacks of one or more kernels.
struct Fallback {
  SmallVector<KernelOp> kernels;
  /// Launches the first of them that suits its arguments.
  func::FuncOp procedure;
  bool isCalled = false;
};
} // namespace

/// Replaces `launch` with one that follows `plan`. If its kernel has a
/// `fallback`, that is called instead for sizes that the kernel cannot take.
static void rewriteLaunch(LaunchOp launch, KernelOp kernel,
                          const ArgumentPlan &plan, const TargetLimits &limits,
                          Fallback *fallback, func::FuncOp reciprocals) {
  OpBuilder builder(launch);
  Location loc = launch.getLoc();
  ValueRange arguments = launch.getArguments();
  if (fallback) {
    Value fits = builder.createOrFold<arith::AndIOp>(
        loc, buildArraysFit(builder, loc, plan, arguments, limits),
        buildRowsFit(builder, loc, kernel, arguments));
    if (!matchPattern(fits, m_One())) {
      auto branch =
          scf::IfOp::create(builder, loc, fits, /*withElseRegion=*/true);
      builder.setInsertionPoint(branch.elseYield());
      buildProcedureCall(builder, loc, fallback->procedure, arguments);
      fallback->isCalled = true;
      builder.setInsertionPoint(branch.thenYield());
    }
  }
  auto workgroups =
      kernel.lookupSymbol<func::FuncOp>(KernelOp::kWorkgroupsName);
  SmallVector<Value> all = arguments;
  if (reciprocals)
    llvm::append_range(all,
                       cloneBlock(builder, reciprocals.front(), arguments));
  buildLaunch(builder, loc, kernel, plan,
              cloneBlock(builder, workgroups.front(), arguments), all);
  launch.erase();
}

static LogicalResult assignABI(KernelOp kernel, ArrayRef<LaunchOp> launches,
                               Fallback *fallback, SymbolTable &symbols,
                               const TargetLimits &limits) {
  // A kernel without `@workgroups` is one that the program supplies but never
  // launches. Its author will launch it, so its arguments must keep their
  // order.
  bool keepsArguments = !kernel.lookupSymbol(KernelOp::kWorkgroupsName);
  OwningOpRef<func::FuncOp> reciprocals;
  if (!keepsArguments)
    reciprocals = takeReciprocals(kernel, limits);
  FailureOr<ArgumentPlan> plan =
      lowerArguments(kernel, kernel.getEntryPoint(), limits,
                     {.keepsArguments = keepsArguments,
                      .mayExceedRange = fallback != nullptr});
  if (failed(plan))
    return failure();
  if (fallback && !fallback->procedure) {
    FailureOr<func::FuncOp> procedure =
        buildFallbackProcedure(fallback->kernels, symbols, limits);
    if (failed(procedure))
      return failure();
    fallback->procedure = *procedure;
  }
  for (LaunchOp launch : launches)
    rewriteLaunch(launch, kernel, *plan, limits, fallback, reciprocals.get());
  return success();
}

namespace {
struct AssignABIPass : tospirv::impl::AssignABIPassBase<AssignABIPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    TargetLimits limits = getTarget(module).limits;
    DenseSet<Attribute> names;
    for (auto kernel : module.getOps<KernelOp>()) {
      if (failed(setWorkgroupSize(kernel, limits)))
        return signalPassFailure();
      if (FlatSymbolRefAttr name = kernel.getFallbackAttr())
        names.insert(name.getAttr());
    }
    auto launched =
        llvm::filter_to_vector(module.getOps<KernelOp>(), [&](KernelOp kernel) {
          return !names.contains(kernel.getSymNameAttr());
        });

    SymbolTable symbols(module);
    auto launches = findLaunches(module);
    // By the name of the first of their kernels.
    llvm::StringMap<Fallback> fallbacks;
    for (KernelOp kernel : launched) {
      Fallback *fallback =
          kernel.getFallback() ? &fallbacks[*kernel.getFallback()] : nullptr;
      if (fallback && fallback->kernels.empty())
        for (KernelOp last = kernel; last.getFallback();)
          last = fallback->kernels.emplace_back(
              symbols.lookup<KernelOp>(*last.getFallback()));
      if (failed(assignABI(kernel, launches[kernel.getSymName()], fallback,
                           symbols, limits)))
        return signalPassFailure();
    }

    // With static sizes, it may turn out that every launch fits its kernel.
    for (KernelOp kernel : launched)
      if (kernel.getFallback() && !fallbacks[*kernel.getFallback()].isCalled)
        kernel.removeFallbackAttr();
    for (Fallback &fallback : llvm::make_second_range(fallbacks)) {
      if (fallback.isCalled)
        continue;
      symbols.erase(fallback.procedure);
      for (KernelOp unused : fallback.kernels)
        symbols.erase(unused);
    }

    // Each launch has inlined `@workgroups` and `@rows_fit` by now.
    for (auto kernel : module.getOps<KernelOp>())
      for (auto function :
           llvm::make_early_inc_range(kernel.getOps<func::FuncOp>()))
        function.erase();
  }
};
} // namespace
