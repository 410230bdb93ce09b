//===- ExpandScatters.cpp - A scatter as a copy and updates of it ---------===//
//
// A scatter changes only some elements, so like an insertion (InPlace.h) it
// becomes a copy of its destination, which may be elided, and kernels that
// update the copy:
//
//   %r = tospirv.scatter %u into %d[%i, %j]
//     =>
//   %keys = linalg.generic ins(%i, %j) { i * columns + j }
//   %m = memref.alloc()
//   store %d to %m
//   tospirv.update %u into %m[%keys]
//   %r = tospirv.as_tensor %m
//
// A *key* is the number of the slice that an update goes to. If an index is out
// of bounds, the key is -1, which every kernel skips, and is marked as a fault.
// ScatterMethods.h keeps the updates that have the same key apart.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/ScatterOps.h"
#include "Compiler/Kernels/InPlace.h"
#include "Compiler/Kernels/ScatterMethods.h"
#include "Compiler/Rewrites/Arrays.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_EXPANDSCATTERSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Builds the key for `indices`, given the `sizes` of the destination.
static Value buildKey(OpBuilder &builder, ScatterOp op, ValueRange indices,
                      ArrayRef<Value> sizes) {
  ImplicitLocOpBuilder b(op.getLoc(), builder);
  Type i32 = b.getI32Type();
  Value key = buildInteger(b, op.getLoc(), i32, 0);
  SmallVector<Value> tests;
  for (auto [index, dim] : llvm::zip_equal(indices, op.getDims())) {
    // The high bits of a wide index must count.
    auto own = dyn_cast<IntegerType>(index.getType());
    Type compared = own && own.getWidth() > 32 ? own : i32;
    tests.push_back(arith::CmpIOp::create(
        b, arith::CmpIPredicate::ult, buildIndexCast(b, compared, index),
        buildIndexCast(b, compared, sizes[dim])));
    key = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(key, buildIndexCast(b, i32, sizes[dim])),
        buildIndexCast(b, i32, index));
  }
  Value skipped = buildInteger(b, op.getLoc(), i32, -1);
  for (auto [test, dim] : llvm::zip_equal(tests, op.getDims()))
    key = buildChecked(b, op, arith::SelectOp::create(b, test, key, skipped),
                       test, getOutOfBoundsProblem(dim));
  return key;
}

static Value buildKeys(OpBuilder &builder, ScatterOp op) {
  ShapeResolver shapes;
  Value first = op.getIndices().front();
  auto type =
      cast<RankedTensorType>(first.getType()).clone(builder.getI32Type());
  ArrayRef<Value> sizes = shapes.getSizes(op.getDest());
  return buildMap(
             builder, op.getLoc(), op.getIndices(),
             buildEmpty(builder, op.getLoc(), type, shapes.getSizes(first)),
             [&](OpBuilder &body, ValueRange elements) {
               return buildKey(body, op, elements.drop_back(), sizes);
             })
      .getResult(0);
}

/// Returns `tensor` with one dimension in place of its first `rank`.
static Value flattenBatch(OpBuilder &builder, Location loc, Value tensor,
                          int64_t rank) {
  if (rank == 1)
    return tensor;
  ShapeResolver shapes;
  ArrayRef<Value> old = shapes.getSizes(tensor);
  SmallVector<Value> sizes = {
      IndexArithmetic(builder, loc).product(old.take_front(rank))};
  llvm::append_range(sizes, old.drop_front(rank));
  return ReshapeOp::create(builder, loc, getTensorType(sizes, tensor), tensor,
                           sizes);
}

static bool isEmpty(Value tensor) {
  return llvm::any_of(ShapeResolver().getSizes(tensor), isZeroInteger);
}

static LogicalResult expand(ScatterOp op, InitialCopies &initialCopies) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  Value dest = op.getDest();
  // The host has asserted that no index goes to a dimension that is empty.
  if (isEmpty(op.getUpdates()) || isEmpty(dest)) {
    rewriter.replaceOp(op, dest);
    return success();
  }
  Value keys =
      flattenBatch(rewriter, loc, buildKeys(rewriter, op), op.getBatchRank());
  Value updates =
      flattenBatch(rewriter, loc, op.getUpdates(), op.getBatchRank());
  if (isInMemory(dest) && hasOtherReaders(dest)) {
    keys = buildStoredCopy(rewriter, loc, keys);
    updates = buildStoredCopy(rewriter, loc, updates);
  }
  initialCopies.add(dest);
  Value target = buildWritableCopy(rewriter, loc, dest);
  if (failed(applyUpdates(rewriter, op, updates, keys, target)))
    return failure();
  rewriter.replaceOp(op, buildTensorView(rewriter, loc, target));
  return success();
}

namespace {
struct ExpandScattersPass
    : tospirv::impl::ExpandScattersPassBase<ExpandScattersPass> {
  void runOnOperation() override {
    auto scatters = llvm::filter_to_vector(getHostOps(getOperation()),
                                           llvm::IsaPred<ScatterOp>);
    if (scatters.empty())
      return markAllAnalysesPreserved();
    InitialCopies initialCopies;
    for (Operation *op : scatters)
      if (failed(expand(cast<ScatterOp>(op), initialCopies)))
        return signalPassFailure();
    eraseDeadOps(getOperation());
  }
};
} // namespace
