//===- Pipeline.cpp - The order of the Dispatch passes --------------------===//

#include "Dispatch/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::buildDispatchPipeline(OpPassManager &pm) {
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
  functions.addPass(createSimplifyPass());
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
}
