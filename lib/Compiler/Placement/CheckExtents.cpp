//===- CheckExtents.cpp - Assert that arrays can be addressed -------------===//
//
// Kernels compute addresses in 32 bits, and do not check the views that the
// host has made. This pass adds the host's assertions that make both safe: no
// array has more than 2^31 - 1 elements, and each view is within its storage.
//
//===----------------------------------------------------------------------===//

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

/// Asserts that `array` is not too large. The runtime refuses to allocate such
/// an array, but that is not enough: a fused result is never allocated, and its
/// kernel still has to count its elements.
static void checkElementCount(SizeBuilder &sizes, Value array) {
  // The product saturates at each step, so it can wrap around only if one size
  // is itself too large. `largest` catches that and, being unsigned, a negative
  // size too.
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
      // CheckShapes cannot check these if control flow carried their source,
      // because its storage was not known then.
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
