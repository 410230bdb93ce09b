//===- WidenIndexTensors.cpp - Wide indices between generics --------------===//
//
// An `index` in an array has 32 bits, and storing one that needs more fails the
// call. But front ends often write one computation as a chain of generics, and
// a tensor between two of those is not something that the program means to
// store. If its elements may not fit, this pass makes it a tensor of i64:
//
//   %t = linalg.generic ... {             %t = linalg.generic ... {
//     linalg.yield %square : index   =>     %w = arith.index_cast %square
//   } -> tensor<?xindex>                    linalg.yield %w : i64
//                                         } -> tensor<?xi64>
//
// Each consumer casts the element back to an index.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_WIDENINDEXTENSORSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Widens those results of `op` that may not fit, that start from an empty
/// tensor, and that only other generics use, as inputs.
static void widenIntermediates(linalg::GenericOp op, Ranges &ranges) {
  Operation *yield = op.getBody()->getTerminator();
  for (auto [result, init, yielded] : llvm::zip_equal(
           op.getResults(), op.getDpsInitsMutable(), yield->getOpOperands())) {
    auto isInput = [](OpOperand &use) {
      auto user = dyn_cast<linalg::GenericOp>(use.getOwner());
      return user && user.isDpsInput(&use);
    };
    if (!yielded.get().getType().isIndex() ||
        !init.get().getDefiningOp<tensor::EmptyOp>() ||
        op.payloadUsesValueFromOperand(&init) ||
        !llvm::all_of(result.getUses(), isInput) ||
        fitsInt32(ranges.get(yielded.get())))
      continue;
    OpBuilder builder(op);
    Location loc = op.getLoc();
    Type i64 = builder.getI64Type();
    auto type = cast<RankedTensorType>(result.getType()).clone(i64);
    init.set(
        buildEmpty(builder, loc, type, ShapeResolver().getSizes(init.get())));
    op.getMatchingBlockArgument(&init).setType(i64);
    Value(result).setType(type);
    builder.setInsertionPoint(yield);
    yielded.set(arith::IndexCastOp::create(builder, loc, i64, yielded.get()));
    for (OpOperand &use : result.getUses()) {
      auto user = cast<linalg::GenericOp>(use.getOwner());
      Value element = user.getMatchingBlockArgument(&use);
      element.setType(i64);
      builder.setInsertionPointToStart(user.getBody());
      auto index = arith::IndexCastOp::create(builder, loc,
                                              builder.getIndexType(), element);
      element.replaceAllUsesExcept(index, index);
    }
  }
}

namespace {
struct WidenIndexTensorsPass
    : tospirv::impl::WidenIndexTensorsPassBase<WidenIndexTensorsPass> {
  void runOnOperation() override {
    ShapeResolver shapes;
    Ranges ranges(shapes);
    for (Operation *op : getHostOps(getOperation()))
      if (auto generic = dyn_cast<linalg::GenericOp>(op))
        widenIntermediates(generic, ranges);
    eraseDeadOps(getOperation());
  }
};
} // namespace
