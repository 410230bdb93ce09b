//===- Pipeline.cpp - The linalg-to-spirv pipeline ------------------------===//
//
// The order of all the compiler's passes, with the reason wherever it matters.
// They are grouped in *stages*, a folder each, which docs/architecture.md
// describes. The last stage, Export, has no passes: Compile.cpp calls it.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Pipeline.h"

#include "Compiler/ABI/Passes.h"
#include "Compiler/Backends/Passes.h"
#include "Compiler/Emit/Passes.h"
#include "Compiler/Input/Passes.h"
#include "Compiler/Kernels/Passes.h"
#include "Compiler/Placement/Passes.h"
#include "Compiler/Quirks/Passes.h"
#include "Compiler/Strategy/Passes.h"
#include "ConvertToSPIRV/Compiler.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Leaves functions without calls, in which the ops on tensors implement the
/// interfaces of OpInterfaces.td. VerifyNormalForm.cpp has the exact rules.
static void addInputStage(OpPassManager &pm) {
  pm.addPass(createRefuseInternalOpsPass());
  pm.addPass(createLowerFrontEndsPass());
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
  functions.addPass(createDecomposePass());
  functions.addPass(createLocalizeMemoryPass());
  // Folding takes for granted that sizes agree, so they are asserted first.
  functions.addPass(createCheckShapesPass());
  functions.addPass(createNormalizePass());
  // Loop analysis and workgroup sizes need constants to be visible.
  functions.addPass(createCleanupPass());
  // Late, so that the ops in a tile have been decomposed and checked like all
  // others, and only the normal form has to be bufferized.
  functions.addPass(createBufferizeTilesPass());
  // After that, since attention needs a kernel of its own, and so must not be
  // made inside a tile.
  functions.addPass(createRecognizeAttentionPass());
}

/// Leaves the host with integers and whole arrays alone.
static void addPlacementStage(OpPassManager &functions) {
  functions.addPass(createLaunchLoopsPass());
  // This works on tensors, so it follows the pass that restates the generics on
  // memrefs. It changes which sizes they need, so it precedes placing scalars.
  functions.addPass(createSimplifyGenericsPass());
  functions.addPass(createCarryArraysPass());
  functions.addPass(createPlaceScalarsPass());
  functions.addPass(createCheckExtentsPass());
  // Before any proof, which assumes that an index in a tensor has 32 bits.
  functions.addPass(createWidenIndexTensorsPass());
  // By now each scalar has its place, on the host or in a kernel, and `index`
  // still has 64 bits. So these two see all of the program's own arithmetic.
  // Later passes add only addresses, which are in bounds and fit in 32 bits.
  functions.addPass(createGuardFaultsPass());
  functions.addPass(createWidenIndicesPass());
  functions.addPass(createVerifyPlacementPass());
}

/// Leaves kernels, and a schedule that launches them.
static void addKernelsStage(OpPassManager &pm) {
  // First, so that the passes below see how large each constant really is.
  pm.addNestedPass<func::FuncOp>(createPackConstantsPass());
  // This leaves sorts and reductions for the passes below to split.
  pm.addNestedPass<func::FuncOp>(createExpandScattersPass());
  // Before fusion, which would mix that work with the rest.
  pm.addPass(createHoistConstantWorkPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  // The slices have been checked by now, so their views need no checks.
  functions.addPass(createInsertInPlacePass());
  // This leaves reductions, which may be split in their turn.
  functions.addPass(createPlanAttentionPass());
  // Reductions are split before fusion, so that a producer joins the kernel of
  // the first part, and a consumer that of the last.
  functions.addPass(createSplitReductionsPass());
  functions.addPass(createCutLongReductionsPass());
  functions.addPass(createSplitScansPass());
  functions.addPass(createSplitSortsPass());
  // Each SSA value that a kernel takes costs a push constant, so equal sizes
  // are merged before kernels are outlined.
  functions.addPass(createCSEPass());
  pm.addPass(createFormKernelsPass());
  pm.addNestedPass<func::FuncOp>(createLowerHostPass());
  pm.addNestedPass<func::FuncOp>(createVerifySchedulePass());
}

LogicalResult tospirv::buildCompilationPipeline(OpPassManager &pm,
                                                const CompileOptions &options,
                                                bool validate) {
  bool hasFailed = false;
  auto addOwnPasses = [&](PipelinePoint point, OpPassManager &at) {
    hasFailed |= options.addPasses && failed(options.addPasses(point, at));
  };

  // First, so that an error at run time names the op that the user wrote.
  pm.addPass(createNoteNamesPass());
  addOwnPasses(PipelinePoint::Program, pm);
  addInputStage(pm);
  OpPassManager &functions = pm.nest<func::FuncOp>();
  addOwnPasses(PipelinePoint::NormalForm, functions);
  // The ops that those passes add assume things of their sizes too.
  if (!functions.empty())
    functions.addPass(createCheckShapesPass());
  functions.addPass(createVerifyNormalFormPass());
  addPlacementStage(functions);
  if (options.fastMath)
    functions.addPass(createRelaxNarrowSumsPass());
  addKernelsStage(pm);

  // Strategy. Kernels are merged before anything is spent on each. Then come
  // the two kinds of copy, which keep a kernel's strategy or replace it.
  // Specializations need fallbacks too, so those are last.
  pm.addPass(createMergeOffsetsPass());
  pm.addNestedPass<KernelOp>(createSelectStrategyPass(
      {options.genericStrategy, options.strategyRank, options.demoteF64}));
  pm.addPass(createSpecializePass(
      {options.genericStrategy ? 0 : options.maxSpecializations,
       options.strategyRank, options.demoteF64}));
  pm.addPass(createAddFallbacksPass());

  // Emit.
  OpPassManager &kernels = pm.nest<KernelOp>();
  kernels.addPass(createVerifyStrategiesPass());
  kernels.addPass(createGenerateCodePass());
  kernels.addPass(createExtractKernelPass());
  if (options.demoteF64)
    kernels.addPass(createDemoteF64Pass());
  // After demotion, since devices have such instructions only for f32.
  if (options.fastMath)
    kernels.addPass(createUseNativeMathPass());
  addOwnPasses(PipelinePoint::GPUCode, kernels.nest<gpu::GPUModuleOp>());
  kernels.addPass(createAssertLoopsRanPass());
  // Last, since a rewrite of a loop could break the promises that this adds.
  kernels.addPass(createRotateLoopsPass());
  kernels.addPass(createVerifyGPUCodePass());

  // ABI. Only generated code shows which arguments a kernel needs.
  pm.addPass(createAssignABIPass());
  pm.addPass(createVerifyABIPass());

  // Backends. The CSE is for the host, where the ABI stage has repeated the
  // arithmetic on sizes at each launch. MLIR merges adjacent nested pipelines,
  // so in this place it runs in parallel with the translation of the kernels.
  pm.addNestedPass<KernelOp>(createTranslatePass({validate}));
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  return failure(hasFailed);
}

namespace {

struct LinalgToSPIRVOptions : PassPipelineOptions<LinalgToSPIRVOptions> {
  Option<std::string> target{*this, "target",
                             llvm::cl::desc("A preset or a JSON file"),
                             llvm::cl::init("vulkan-minimal")};
  Option<unsigned> maxSpecializations{
      *this, "max-specializations",
      llvm::cl::desc("The most copies of a kernel for its dynamic sizes"),
      llvm::cl::init(CompileOptions().maxSpecializations)};
  Option<bool> demoteF64{*this, "demote-f64",
                         llvm::cl::desc("Compute f64 in f32")};
  Option<bool> fastMath{
      *this, "fast-math",
      llvm::cl::desc("Use native math functions, and reorder 16-bit sums")};
};
} // namespace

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
  registerQuirksPasses();
  static PassPipelineRegistration<LinalgToSPIRVOptions> pipeline(
      "linalg-to-spirv",
      "Compile a program to a host schedule and validated SPIR-V modules",
      [](OpPassManager &pm, const LinalgToSPIRVOptions &options) {
        pm.addPass(createSetTargetPass({options.target}));
        CompileOptions compileOptions;
        compileOptions.maxSpecializations = options.maxSpecializations;
        compileOptions.demoteF64 = options.demoteF64;
        compileOptions.fastMath = options.fastMath;
        // Only passes of the caller's could fail to be added.
        (void)buildCompilationPipeline(pm, compileOptions, /*validate=*/true);
      });
}
