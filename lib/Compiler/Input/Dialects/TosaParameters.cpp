//===- TosaParameters.cpp - What TOSA's verifiers cannot read -------------===//

#include "Compiler/Input/Dialects/TosaParameters.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

/// Returns how many of the last operands of `op` its verifier reads.
static unsigned countParameters(Operation *op) {
  using namespace tosa;
  if (isa<AvgPool2dOp, Conv2DOp, Conv3DOp, DepthwiseConv2DOp, MatMulOp,
          NegateOp, RescaleOp, TransposeConv2DOp>(op))
    return 2;
  return isa<MulOp>(op) ? 1 : 0;
}

static bool isResource(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<OpTrait::ConstantLike>() &&
         llvm::any_of(op->getAttrDictionary(), [](NamedAttribute named) {
           return isa<DenseResourceElementsAttr>(named.getValue());
         });
}

LogicalResult tospirv::checkTosaParameters(Operation *root) {
  WalkResult search = root->walk([](Operation *op) -> WalkResult {
    if (llvm::none_of(op->getOperands().take_back(countParameters(op)),
                      isResource))
      return success();
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "': its "
           << (isa<tosa::MulOp>(op) ? "shift" : "zero point")
           << " is a dense_resource; write it as dense<...>";
  });
  return failure(search.wasInterrupted());
}
