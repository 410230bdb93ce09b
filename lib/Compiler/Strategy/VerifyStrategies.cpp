//===- VerifyStrategies.cpp - What the Strategy stage leaves --------------===//

#include "Compiler/Strategy/Passes.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYSTRATEGIESPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult verifyStrategies(KernelOp kernel, func::FuncOp body) {
  if (!body.getOps<gpu::LaunchOp>().empty() ||
      body.getOps<KernelRootOpInterface>().empty())
    return success();
  if (llvm::count_if(body.front(), [](Operation &op) {
        return isa<KernelRootOpInterface>(op) &&
               op.hasAttr(StrategyAttr::kAttrName);
      }) != 1)
    return kernel.emitOpError("needs one root with a strategy");
  return success();
}

namespace {
struct VerifyStrategiesPass
    : tospirv::impl::VerifyStrategiesPassBase<VerifyStrategiesPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    func::FuncOp body = getOperation().getBodyFunction();
    if (body && failed(verifyStrategies(getOperation(), body)))
      signalPassFailure();
  }
};
} // namespace
