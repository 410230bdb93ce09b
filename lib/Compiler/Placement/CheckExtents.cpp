//===- CheckExtents.cpp - Assert that arrays can be addressed -------------===//

#include "Compiler/Placement/Passes.h"

#include "Bundle/Manifest.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "Compiler/Rewrites/ViewChecks.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CHECKEXTENTSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// The runtime refuses to allocate an array that is too large. But a fused
/// result is never allocated, and a kernel could not count its elements either.
static void checkElementCount(SizeBuilder &sizes, Value array) {
  // Each step saturates, so that the product cannot wrap around.
  Value limit = sizes.constant(bundle::kMaxElements + 1);
  Value count = sizes.constant(1), largest = sizes.constant(0);
  for (Value size : sizes.getSizes(array)) {
    largest = sizes.max(largest, size);
    count = sizes.min(sizes.mul(count, size), limit);
  }
  sizes.require(sizes.compare(arith::CmpIPredicate::ult,
                              sizes.max(largest, count), limit),
                "a size is negative, or there are more than 2^31 - 1 elements");
}

namespace {
struct CheckExtentsPass
    : tospirv::impl::CheckExtentsPassBase<CheckExtentsPass> {
  void runOnOperation() override {
    ShapeResolver shapes;
    for (Operation *op : getHostOps(getOperation())) {
      OpBuilder builder(op);
      SizeBuilder sizes(builder, op, shapes);
      // Control flow may have hidden the storage of these from CheckShapes.
      if (auto view = dyn_cast<memref::ReinterpretCastOp>(op))
        checkViewInBounds(sizes, view);
      if (auto cast = dyn_cast<memref::CastOp>(op))
        checkLayout(sizes, cast.getSource(),
                    llvm::cast<MemRefType>(cast.getType()));

      auto array = dyn_cast<ArrayOpInterface>(op);
      if (!array || !array.mayGrow())
        continue;
      for (Value result : op->getResults())
        if (auto type = dyn_cast<ShapedType>(result.getType());
            type && !type.hasStaticShape())
          checkElementCount(sizes, result);
    }
    resolveDims(getOperation());
  }
};
} // namespace
