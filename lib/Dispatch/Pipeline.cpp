//===- Pipeline.cpp - The order of the Dispatch passes --------------------===//

#include "Dispatch/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToMLProgram/TosaToMLProgram.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "Dispatch/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Upstream's pipeline canonicalizes, so other programs must not meet it before
/// their shapes are checked.
struct LowerTosaPass : tospirv::impl::LowerTosaPassBase<LowerTosaPass> {
  LowerTosaPass() {
    lowering.addPass(createTosaToSCFPass());
    tosa::addTosaToLinalgPasses(lowering, {}, {},
                                /*validationOptions=*/std::nullopt);
    lowering.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
    lowering.addPass(createTosaToTensorPass());
    lowering.addPass(createTosaToMLProgram());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    lowering.getDependentDialects(registry);
  }

  void runOnOperation() override {
    WalkResult search = getOperation().walk([](Operation *op) {
      return op->getName().getDialectNamespace() == "tosa"
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (search.wasInterrupted() &&
        failed(runPipeline(lowering, getOperation())))
      signalPassFailure();
  }

  OpPassManager lowering{ModuleOp::getOperationName()};
};
} // namespace

void tospirv::buildDispatchPipeline(OpPassManager &pm) {
  pm.addPass(createLowerTosaPass());
  // Only a function of one block can be inlined into a Linalg body.
  pm.addPass(createLiftControlFlowToSCFPass());
  // The empty pipeline keeps the inliner from canonicalizing.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createAdoptGPUModulesPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createPrepareInputPass());

  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createCheckShapesPass());
  functions.addPass(createNormalizePass());
  // Loop analysis and workgroup sizes need constants to be visible.
  functions.addPass(createCanonicalizerPass());
  functions.addPass(createLaunchLoopsPass());
  functions.addPass(createSimplifyPass());
  functions.addPass(createPlaceScalarsPass());
  // Before fusion, so that producers and consumers join the right stage.
  functions.addPass(createSplitReductionsPass());
  // A size that has one name takes one push constant.
  functions.addPass(createCSEPass());

  pm.addPass(createFormKernelsPass());
  pm.addNestedPass<func::FuncOp>(createLowerHostPass());
}
