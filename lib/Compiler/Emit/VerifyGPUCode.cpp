//===- VerifyGPUCode.cpp - What the Emit stage leaves ---------------------===//

#include "Compiler/Emit/Passes.h"

#include "Compiler/IR/HostOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYGPUCODEPASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult verifyOp(Operation *op) {
  if (isa_and_present<ToSPIRVDialect>(op->getDialect()) && !isa<KernelOp>(op))
    return op->emitOpError("cannot be in a gpu.func");
  auto kernel = dyn_cast<KernelOp>(op);
  if (kernel && kernel.getBodyFunction())
    return op->emitOpError("still has its @body");
  return success();
}

namespace {
struct VerifyGPUCodePass
    : tospirv::impl::VerifyGPUCodePassBase<VerifyGPUCodePass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(verifyEach(getOperation(), verifyOp)))
      signalPassFailure();
  }
};
} // namespace
