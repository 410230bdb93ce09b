//===- VerifySchedule.cpp - What the Kernels stage leaves -----------------===//
//
// What is left of a function is its *schedule*, which the runtime interprets.
// So its ops must be among the steps of the bundle format, a closed set.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYSCHEDULEPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `op` is of a kind that moves into the kernels that use its result.
/// If such an op is still on the host, the cause is most likely a user that did
/// not become a kernel, so the error should name that user.
static bool mayServeAnother(Operation *op) {
  return isa<memref::LoadOp, tensor::ExtractOp>(op) ||
         op->hasTrait<OpTrait::ConstantLike>() ||
         op->hasTrait<OpTrait::Elementwise>();
}

static LogicalResult checkHostOp(Operation *op) {
  auto isArray = llvm::IsaPred<RankedTensorType, MemRefType>;
  if (isHostArithmetic(op) ||
      isa<AsMemRefOp, AsTensorOp, ClearLogOp, DescribeOp, LaunchOp, PrintLogOp,
          ReadOp, ReshapeOp, WriteOp>(op) ||
      (isa<arith::ConstantOp, arith::SelectOp>(op) &&
       isArray(op->getResultTypes().front())) ||
      isa<cf::AssertOp, func::ReturnOp, memref::AllocOp, memref::AllocaOp,
          memref::DimOp, memref::GetGlobalOp, scf::ConditionOp, scf::IfOp,
          scf::WhileOp, scf::YieldOp, tensor::DimOp, tensor::EmptyOp>(op))
    return success();
  return op->emitError() << "'" << op->getName()
                         << "' can neither run on the host nor be made into a "
                            "kernel; lower it to Linalg or to loops first";
}

namespace {
struct VerifySchedulePass
    : tospirv::impl::VerifySchedulePassBase<VerifySchedulePass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    SmallVector<Operation *> ops = getHostOps(getOperation());
    // Only the first error is reported, so look at the likely causes first.
    for (bool serves : {false, true})
      for (Operation *op : ops)
        if (mayServeAnother(op) == serves && failed(checkHostOp(op)))
          return signalPassFailure();
  }
};
} // namespace
