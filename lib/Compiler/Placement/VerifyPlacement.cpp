//===- VerifyPlacement.cpp - What the Placement stage leaves --------------===//
//
// The later stages assume that the host works only with integers and whole
// arrays. This pass reports the first op that breaks that rule, so that a
// mistake in this stage shows here and not as a crash further on.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_VERIFYPLACEMENTPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult verifyHostOp(Operation *op) {
  auto refuse = [&] { return op->emitOpError("has not been placed: "); };
  if (isa<affine::AffineForOp, affine::AffineParallelOp, scf::ForallOp,
          scf::ParallelOp>(op))
    return refuse() << "the host has no such loop";
  // A vector on the host is the program's fault, which the next stage reports.
  if (getElementAccess(op) && !isa<vector::LoadOp, vector::StoreOp>(op))
    return refuse() << "only a kernel can access an element of a memref";
  if (isa<linalg::GenericOp>(op) && op->getNumResults() == 0)
    return refuse() << "a generic of the host must be on tensors";
  // A select of scalars may stay, for a kernel to compute.
  bool choosesMemRef =
      isa<arith::SelectOp>(op) && isa<MemRefType>(op->getResult(0).getType());
  if (!choosesMemRef && !isa<scf::ConditionOp, scf::YieldOp>(op))
    return success();
  for (Type type : op->getOperandTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    if (memref ? !memref.getLayout().isIdentity()
               : isStorable(type) && !isHostInteger(type))
      return refuse() << "the host's control flow cannot carry " << type;
  }
  return success();
}

namespace {
struct VerifyPlacementPass
    : tospirv::impl::VerifyPlacementPassBase<VerifyPlacementPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    for (Operation *op : getHostOps(getOperation()))
      if (failed(verifyHostOp(op)))
        return signalPassFailure();
  }
};
} // namespace
