//===- Pipeline.cpp - The linalg-to-spirv pipeline ------------------------===//

#include "Target/Passes.h"

#include "Codegen/Passes.h"
#include "ConvertToSPIRV/Compiler.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "Dispatch/Passes.h"
#include "Target/Backends.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SETTARGETPASS
#include "Target/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct SetTargetPass : tospirv::impl::SetTargetPassBase<SetTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetDescription> description =
        resolveTarget(target, UnknownLoc::get(&getContext()));
    if (failed(description))
      return signalPassFailure();
    setTarget(getOperation(), *description);
  }
};

struct LinalgToSPIRVOptions : PassPipelineOptions<LinalgToSPIRVOptions> {
  Option<std::string> target{*this, "target",
                             llvm::cl::desc("A preset or a JSON file"),
                             llvm::cl::init("vulkan-minimal")};
  Option<bool> demoteF64{*this, "demote-f64",
                         llvm::cl::desc("Compute f64 in f32")};
};
} // namespace

void tospirv::buildCompilationPipeline(
    OpPassManager &pm, const SelectStrategyPassOptions &strategies,
    bool validate) {
  buildDispatchPipeline(pm);

  pm.addNestedPass<KernelOp>(createSelectStrategyPass(strategies));
  pm.addPass(createAddFallbacksPass());
  OpPassManager &kernels = pm.nest<KernelOp>();
  kernels.addPass(createGenerateCodePass());
  kernels.addPass(createExtractKernelPass());
  if (strategies.demoteF64)
    kernels.addPass(createDemoteF64Pass());

  // Only generated code shows which arguments a kernel needs.
  pm.addPass(createAssignABIPass());

  // Adjacent, so that threads take kernels and functions from one queue. Each
  // launch has brought its own copy of the arithmetic on sizes.
  pm.addNestedPass<KernelOp>(createTranslatePass({validate}));
  pm.addNestedPass<func::FuncOp>(createCSEPass());
}

void tospirv::registerCompilerPasses() {
  registerConvertToSPIRVPass();
  registerFinishSPIRVPass();
  registerDispatchPasses();
  registerCodegenPasses();
  registerTargetPasses();
  static PassPipelineRegistration<LinalgToSPIRVOptions> pipeline(
      "linalg-to-spirv",
      "Compile a program to a host schedule and validated SPIR-V modules",
      [](OpPassManager &pm, const LinalgToSPIRVOptions &options) {
        pm.addPass(createSetTargetPass({options.target}));
        buildCompilationPipeline(pm, {.demoteF64 = options.demoteF64},
                                 /*validate=*/true);
      });
}
