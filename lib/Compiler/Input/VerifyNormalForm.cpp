//===- VerifyNormalForm.cpp - What the Input stage leaves -----------------===//
//
// The later stages rely on a function being in *normal form*, which this pass
// defines and Passes.td sums up. It also runs after any passes that a plugin
// adds at that point, and it is where a user learns that an op on tensors has
// none of the compiler's hooks.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/HostOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYNORMALFORMPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static InFlightDiagnostic refuse(Operation *op) {
  return op->emitOpError("is not in normal form: ");
}

static LogicalResult verifyGeneric(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  op.getParallelDims(loops);
  for (OpOperand &init : op.getDpsInitsMutable())
    for (unsigned loop : loops)
      if (!op.getMatchingIndexingMap(&init).getResultPosition(
              getAffineDimExpr(loop, op.getContext())))
        return refuse(op) << "the iterations of loop " << loop
                          << " share an output, so it must be a reduction";
  return success();
}

static LogicalResult verifyAnyOp(Operation *op) {
  if (isa<func::CallOp>(op))
    return refuse(op) << "calls must be inlined";
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return verifyGeneric(generic);
  if (isa<linalg::LinalgOp>(op))
    return refuse(op) << "it must be a linalg.generic";
  // tospirv-widen-indices chooses a width for each `index` value, and does not
  // retype the region and the identity of a `tospirv.combine` to match.
  if (isa<CombineOp>(op) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<IndexType>))
    return op->emitOpError("cannot have an index in its state; use i32 or i64");
  return success();
}

/// Verifies an op that is outside any kernel. If it makes a tensor, then either
/// a kernel can compute it, or it is one of the few that the host handles
/// itself.
static LogicalResult verifyHostOp(Operation *op) {
  if (isa<bufferization::ToBufferOp, bufferization::ToTensorOp>(op))
    return refuse(op) << "a tensor must not share memory that may change";
  if (hasIndependentElements(op) || needsOwnKernel(op) ||
      isPublicTensorOp(op)) {
    if (op->getNumRegions() > 1 ||
        llvm::any_of(op->getRegions(), std::not_fn(&Region::hasOneBlock)))
      return op->emitOpError("can have at most one region, of one block");
    return success();
  }
  bool isHandledByHost =
      op->hasTrait<OpTrait::ConstantLike>() ||
      isa_and_present<scf::SCFDialect>(op->getDialect()) ||
      isa<arith::SelectOp, AsTensorOp, tensor::FromElementsOp>(op);
  if (isHandledByHost ||
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return success();
  return op->emitError()
         << "'" << op->getName()
         << "' can neither run on the host nor be made into a kernel; lower it "
            "to Linalg first, or give it a decomposition, the element "
            "interface or the kernel-root interface";
}

namespace {
struct VerifyNormalFormPass
    : tospirv::impl::VerifyNormalFormPassBase<VerifyNormalFormPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(verifyEach(getOperation(), verifyAnyOp)))
      return signalPassFailure();
    for (Operation *op : getHostOps(getOperation()))
      if (failed(verifyHostOp(op)))
        return signalPassFailure();
  }
};
} // namespace
