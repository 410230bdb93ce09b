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
#define GEN_PASS_DEF_FINISHINLININGPASS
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

struct FinishInliningPass
    : tospirv::impl::FinishInliningPassBase<FinishInliningPass> {
  /// Takes only callees that call nothing, so recursion is left to be refused.
  static bool inlineLeaf(func::CallOp call, SymbolTableCollection &symbols) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || !callee.getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(callee.front().back()) ||
        callee.walk([](func::CallOp) { return WalkResult::interrupt(); })
            .wasInterrupted())
      return false;
    IRRewriter rewriter(call);
    IRMapping mapping;
    mapping.map(callee.getArguments(), call.getOperands());
    for (Operation &op : callee.front().without_terminator())
      rewriter.clone(op, mapping);
    rewriter.replaceOp(call,
                       llvm::map_to_vector(
                           callee.front().back().getOperands(),
                           [&](Value value) { return mapping.lookup(value); }));
    return true;
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    for (bool changed = true; changed;) {
      changed = false;
      for (auto function : getOperation().getOps<func::FuncOp>())
        function.walk(
            [&](func::CallOp call) { changed |= inlineLeaf(call, symbols); });
    }
  }
};
} // namespace

void tospirv::buildDispatchPipeline(OpPassManager &pm) {
  pm.addPass(createLowerTosaPass());
  // Only a function of one block can be inlined into a Linalg body.
  pm.addPass(createLiftControlFlowToSCFPass());
  // The empty pipeline keeps the inliner from canonicalizing.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createAdoptGPUModulesPass());
  pm.addPass(createFinishInliningPass());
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
  functions.addPass(createCheckExtentsPass());
  // Before fusion, so that producers and consumers join the right stage.
  functions.addPass(createSplitReductionsPass());
  // A size that has one name takes one push constant.
  functions.addPass(createCSEPass());

  pm.addPass(createFormKernelsPass());
  pm.addNestedPass<func::FuncOp>(createLowerHostPass());
}
