//===- LowerTosa.cpp - From TOSA to Linalg --------------------------------===//

#include "Dispatch/Passes.h"

#include "Dispatch/HostUtils.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToMLProgram/TosaToMLProgram.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Pass/PassManager.h"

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
    auto isTosa = [](Operation *op) {
      return op->getName().getDialectNamespace() == "tosa";
    };
    if (contains(getOperation(), isTosa) &&
        failed(runPipeline(lowering, getOperation())))
      signalPassFailure();
  }

  OpPassManager lowering{ModuleOp::getOperationName()};
};
} // namespace
