//===- VerifyABI.cpp - What the ABI stage leaves --------------------------===//

#include "Compiler/ABI/Passes.h"

#include "Compiler/IR/HostOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYABIPASS
#include "Compiler/ABI/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult verifyKernel(KernelOp kernel) {
  ABIAttr abi = kernel.getAbiAttr();
  if (!abi)
    return kernel.emitOpError("has no ABI");
  const TargetLimits &limits = getTarget(kernel).limits;
  size_t numBindings =
      abi.getBindings().size() + (abi.getAssertions().empty() ? 0 : 1);
  if (numBindings > limits.storageBuffers ||
      abi.getPushConstants().size() * sizeof(uint32_t) >
          limits.pushConstantBytes)
    return kernel.emitOpError(
        "has more bindings or push constants than the target");
  return verifyEach(kernel, [](Operation *op) -> LogicalResult {
    if (isa<cf::AssertOp>(op))
      return op->emitOpError("cannot be in a kernel that has an ABI");
    return success();
  });
}

namespace {
struct VerifyABIPass : tospirv::impl::VerifyABIPassBase<VerifyABIPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    for (auto kernel : getOperation().getOps<KernelOp>())
      if (failed(verifyKernel(kernel)))
        return signalPassFailure();
  }
};
} // namespace
