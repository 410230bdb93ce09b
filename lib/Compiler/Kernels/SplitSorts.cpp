//===- SplitSorts.cpp - Sorts as ops of one kernel each -------------------===//
//
// This pass replaces each public sorting op with the steps of SortSteps.h.
// Front ends often write a top-k as a sort and slices of its results. Those
// steps then compute only as much of each row as the slices take:
//
//   %s = tospirv.sort %x
//   %t = tensor.extract_slice %s[0] [50] [1]   =>   %t = tospirv.top_k 50 of %x
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Kernels/SortSteps.h"
#include "Compiler/Rewrites/Slices.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPLITSORTSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using tensor::ExtractSliceOp;

/// Makes a constant of each offset that can have only one value, in the slices
/// that use `op`. For a row of dynamic length, torch-mlir writes `min(n, 0)`.
static void foldOffsets(SortOp op) {
  ShapeResolver shapes;
  Ranges ranges(shapes);
  for (Operation *user : op->getUsers()) {
    auto slice = dyn_cast<ExtractSliceOp>(user);
    if (!slice)
      continue;
    OpBuilder builder(op);
    for (OpOperand &offset : slice.getOffsetsMutable())
      if (llvm::ConstantRange range = ranges.get(offset.get());
          range.isSingleElement())
        offset.set(buildInteger(builder, op.getLoc(), builder.getIndexType(),
                                range.getSingleElement()->getSExtValue()));
  }
}

/// Returns the first of the users of `op`, if all of them are slices in its
/// block that take the same stretch of each row. The host has checked before
/// that slice that the stretch is within the row.
static ExtractSliceOp findFirstSlice(SortOp op) {
  unsigned dimension = op.getDimension();
  auto takeSame = [&](ExtractSliceOp lhs, ExtractSliceOp rhs) {
    return isEqualConstantIntOrValue(lhs.getMixedOffsets()[dimension],
                                     rhs.getMixedOffsets()[dimension]) &&
           isEqualConstantIntOrValue(lhs.getMixedSizes()[dimension],
                                     rhs.getMixedSizes()[dimension]);
  };
  ExtractSliceOp first;
  for (Operation *user : op->getUsers()) {
    auto slice = dyn_cast<ExtractSliceOp>(user);
    if (!slice || slice->getBlock() != op->getBlock() ||
        !isOneInteger(slice.getMixedStrides()[dimension]) ||
        (first && !takeSame(slice, first)))
      return {};
    if (!first || slice->isBeforeInBlock(first))
      first = slice;
  }
  // The offset of an empty slice is not checked.
  bool isChecked = isZeroInteger(first.getMixedOffsets()[dimension]) ||
                   getConstantIntValue(first.getMixedSizes()[dimension]) > 0;
  return isChecked ? first : nullptr;
}

/// Whether two sizes are the same, also if each has its own `tensor.dim`.
static bool isSameSize(OpFoldResult lhs, Value rhs) {
  auto value = dyn_cast<Value>(lhs);
  auto left = value ? value.getDefiningOp<tensor::DimOp>() : nullptr;
  auto right = rhs.getDefiningOp<tensor::DimOp>();
  if (left && right)
    return left.getSource() == right.getSource() &&
           isEqualConstantIntOrValue(left.getIndex(), right.getIndex());
  return isEqualConstantIntOrValue(lhs, rhs);
}

static void replaceByCast(Value old, Value tensor, OpBuilder &builder) {
  if (tensor.getType() != old.getType())
    tensor =
        tensor::CastOp::create(builder, old.getLoc(), old.getType(), tensor);
  old.replaceAllUsesWith(tensor);
}

/// Replaces `slice` with the same slice of `tensor`, which may be all of that.
static void redirect(ExtractSliceOp slice, Value tensor) {
  ShapeResolver shapes;
  OpBuilder builder(slice);
  bool takesAll = llvm::all_of(slice.getMixedOffsets(), isZeroInteger) &&
                  slice.hasUnitStride() &&
                  llvm::all_of_zip(slice.getMixedSizes(),
                                   shapes.getSizes(tensor), isSameSize);
  if (!takesAll)
    tensor = buildSlice(builder, slice.getLoc(), slice.getType(), tensor,
                        slice.getMixedOffsets(), slice.getMixedSizes(),
                        slice.getMixedStrides());
  else if (slice.getDroppedDims().any())
    tensor = ReshapeOp::create(builder, slice.getLoc(), slice.getType(), tensor,
                               shapes.getSizes(slice));
  replaceByCast(slice, tensor, builder);
}

/// Returns how many entries of each row are needed, or null for all. That is
/// known at the insertion point of `math`.
static Value getCount(const Sorting &sorting, ExtractSliceOp slice,
                      IndexArithmetic &math) {
  unsigned dimension = sorting.dimension;
  Value count = sorting.count;
  if (slice)
    count = math.add(math.get(slice.getMixedOffsets()[dimension]),
                     math.get(slice.getMixedSizes()[dimension]));
  else if (int64_t stated =
               getStaticLength(sorting.op->getResults(), dimension);
           count && ShapedType::isStatic(stated))
    count = math.constant(stated);
  // A constant that is out of range fails the call before any step runs. But it
  // must not become the size in a type.
  std::optional<int64_t> known = count ? getConstantIntValue(count) : 0;
  int64_t length = getStaticLength(sorting.inputs, dimension);
  if (known && (*known < 0 || *known > (length < 0 ? INT32_MAX : length)))
    return math.constant(std::max<int64_t>(length, 0));
  return count;
}

static void split(Operation *op) {
  Sorting sorting(op);
  ExtractSliceOp slice;
  if (auto sort = dyn_cast<SortOp>(op)) {
    foldOffsets(sort);
    slice = findFirstSlice(sort);
  }
  OpBuilder builder(slice ? slice.getOperation() : op);
  IndexArithmetic math(builder, op->getLoc());
  SmallVector<Value> steps =
      buildSortSteps(builder, sorting, getCount(sorting, slice, math));
  for (auto [result, tensor] : llvm::zip_equal(op->getResults(), steps)) {
    if (slice)
      for (Operation *user : llvm::to_vector(result.getUsers()))
        redirect(cast<ExtractSliceOp>(user), tensor);
    else if (tensor)
      replaceByCast(result, tensor, builder);
  }
}

namespace {
struct SplitSortsPass : tospirv::impl::SplitSortsPassBase<SplitSortsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops = getHostOps(getOperation());
    llvm::erase_if(ops, std::not_fn(llvm::IsaPred<SortOp, TopKOp>));
    if (ops.empty())
      return markAllAnalysesPreserved();
    for (Operation *op : ops)
      if (!op->use_empty())
        split(op);
    eraseDeadOps(getOperation());
  }
};
} // namespace
