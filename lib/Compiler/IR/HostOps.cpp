//===- HostOps.cpp - Telling host code from device code -------------------===//

#include "Compiler/IR/HostOps.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::hasDeviceRegions(Operation *op) {
  return op->getNumRegions() > 0 &&
         (isa<gpu::LaunchOp, linalg::LinalgOp, ElementOpInterface,
              KernelRootOpInterface>(op) ||
          isPublicTensorOp(op));
}

bool tospirv::isPublicTensorOp(Operation *op) {
  return op->hasTrait<PublicOp>() && isa<ArrayOpInterface>(op);
}

bool tospirv::hasIndependentElements(Operation *op) {
  auto elements = dyn_cast<ElementOpInterface>(op);
  return elements && elements.hasIndependentElements();
}

bool tospirv::needsOwnKernel(Operation *op) {
  auto root = dyn_cast<KernelRootOpInterface>(op);
  return root && root.needsOwnKernel();
}

SmallVector<Operation *> tospirv::getHostOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
    return hasDeviceRegions(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return ops;
}

Operation *tospirv::getHostUser(OpOperand &use) {
  Operation *user = use.getOwner();
  for (Operation *op = user; !isa<func::FuncOp>(op); op = op->getParentOp())
    if (hasDeviceRegions(op))
      user = op;
  return user;
}

bool tospirv::contains(Operation *root, function_ref<bool(Operation *)> test) {
  return root
      ->walk([&](Operation *op) {
        return test(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

bool tospirv::isHostArithmetic(Operation *op) {
  using namespace arith;
  return isa<ConstantOp, AddIOp, SubIOp, MulIOp, DivSIOp, DivUIOp, RemSIOp,
             RemUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, AndIOp, OrIOp,
             XOrIOp, ShLIOp, ShRSIOp, ShRUIOp, MinSIOp, MinUIOp, MaxSIOp,
             MaxUIOp, CmpIOp, SelectOp, ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp,
             IndexCastUIOp, CheckedOp>(op) &&
         llvm::all_of(op->getOperandTypes(), isHostInteger) &&
         llvm::all_of(op->getResultTypes(), isHostInteger);
}

bool tospirv::isDivision(Operation *op) {
  using namespace arith;
  return isa<CeilDivSIOp, CeilDivUIOp, DivSIOp, DivUIOp, FloorDivSIOp, RemSIOp,
             RemUIOp>(op);
}

LogicalResult
tospirv::verifyEach(Operation *root,
                    function_ref<LogicalResult(Operation *)> verify) {
  return failure(
      contains(root, [&](Operation *op) { return failed(verify(op)); }));
}
