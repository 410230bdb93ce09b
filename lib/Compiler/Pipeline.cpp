//===- Pipeline.cpp - The linalg-to-spirv pipeline ------------------------===//

#include "Compiler/Pipeline.h"

#include "Compiler/ABI/Passes.h"
#include "Compiler/Backends/Passes.h"
#include "Compiler/Emit/Passes.h"
#include "Compiler/Input/Passes.h"
#include "Compiler/Kernels/Passes.h"
#include "Compiler/Placement/Passes.h"
#include "Compiler/Strategy/Passes.h"
#include "ConvertToSPIRV/Compiler.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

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
  pm.addPass(createNoteNamesPass());
  pm.addPass(createLowerTosaPass());
  // Only a function of one block can be inlined into a Linalg body.
  pm.addPass(createLiftControlFlowToSCFPass());
  // The empty pipeline keeps the inliner from canonicalizing.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createAdoptGPUModulesPass());
  // The kernels that have become launches may have several blocks too.
  pm.addPass(createLiftControlFlowToSCFPass());
  pm.addPass(createFinishInliningPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createPrepareInputPass());

  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createLocalizeMemoryPass());
  functions.addPass(createCheckShapesPass());
  functions.addPass(createNormalizePass());
  // Loop analysis and workgroup sizes need constants to be visible.
  functions.addPass(createCleanupPass());
  functions.addPass(createLaunchLoopsPass());
  functions.addPass(createSimplifyGenericsPass());
  functions.addPass(createPlaceScalarsPass());
  functions.addPass(createCheckExtentsPass());
  // Every scalar now is where it is computed, and `index` still has 64 bits.
  // The passes below add only addresses, which fit in 32.
  functions.addPass(createGuardFaultsPass());
  functions.addPass(createWidenIndicesPass());
  // Before fusion, so that producers and consumers join the right stage.
  functions.addPass(createSplitReductionsPass());
  // A size that has one name takes one push constant.
  functions.addPass(createCSEPass());

  pm.addPass(createFormKernelsPass());
  pm.addNestedPass<func::FuncOp>(createLowerHostPass());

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
  registerInputPasses();
  registerPlacementPasses();
  registerKernelsPasses();
  registerStrategyPasses();
  registerEmitPasses();
  registerABIPasses();
  registerBackendsPasses();
  static PassPipelineRegistration<LinalgToSPIRVOptions> pipeline(
      "linalg-to-spirv",
      "Compile a program to a host schedule and validated SPIR-V modules",
      [](OpPassManager &pm, const LinalgToSPIRVOptions &options) {
        pm.addPass(createSetTargetPass({options.target}));
        buildCompilationPipeline(pm, {.demoteF64 = options.demoteF64},
                                 /*validate=*/true);
      });
}
