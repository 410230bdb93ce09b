//===- NormalizeHost.cpp - Reduce memref and index ops to a few kinds -----===//
//
// The `memref`, `gpu` and `bufferization` dialects each have their own ops to
// allocate, copy, fill and free memory. These patterns keep one way to do each:
// `memref.alloc`, and Linalg ops for copies and fills, which then become
// kernels like any other. Asynchronous `gpu` ops are left, to be refused later.
//
// The ops of the index dialect become their twins in `arith`, so that the later
// stages need to know only one dialect of integer arithmetic.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Normalize.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static bool isSynchronous(Operation *op) {
  auto async = dyn_cast<gpu::AsyncOpInterface>(op);
  return !async ||
         (!async.getAsyncToken() && async.getAsyncDependencies().empty());
}

/// Erases a deallocation or a wait. The runtime frees an array after its last
/// use and orders all accesses by itself.
template <typename Op>
static LogicalResult eraseIfSynchronous(Op op, PatternRewriter &rewriter) {
  if (!isSynchronous(op))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult lowerDeviceAlloc(gpu::AllocOp op,
                                      PatternRewriter &rewriter) {
  if (!isSynchronous(op))
    return failure();
  rewriter.replaceOpWithNewOp<memref::AllocOp>(op, op.getType(),
                                               op.getDynamicSizes());
  return success();
}

static LogicalResult lowerMemcpy(gpu::MemcpyOp op, PatternRewriter &rewriter) {
  if (!isSynchronous(op))
    return failure();
  rewriter.replaceOpWithNewOp<memref::CopyOp>(op, op.getSrc(), op.getDst());
  return success();
}

static LogicalResult lowerMemset(gpu::MemsetOp op, PatternRewriter &rewriter) {
  if (!isSynchronous(op))
    return failure();
  rewriter.replaceOpWithNewOp<linalg::FillOp>(op, op.getValue(), op.getDst());
  return success();
}

static LogicalResult lowerCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  buildCopy(rewriter, op.getLoc(), op.getSource(), op.getTarget());
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult lowerClone(bufferization::CloneOp op,
                                PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value input = op.getInput();
  Value copy = buildAlloc(rewriter, loc, cast<ShapedType>(input.getType()),
                          ShapeResolver().getSizes(input));
  buildCopy(rewriter, loc, input, copy);
  rewriter.replaceOpWithNewOp<memref::CastOp>(op, op.getType(), copy);
  return success();
}

static LogicalResult inlineScope(memref::AllocaScopeOp op,
                                 PatternRewriter &rewriter) {
  rewriter.replaceOp(op, inlineBlock(rewriter, op.getBodyRegion().front()));
  return success();
}

/// Replaces `memref.reshape` with a row-major strided view of its source, after
/// asserting that the number of elements stays the same.
static LogicalResult lowerReshape(memref::ReshapeOp op,
                                  PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  auto type = cast<MemRefType>(op.getType());
  SmallVector<Value> sizes = readSizes(rewriter, loc, type, op.getShape());
  buildReshapeCheck(rewriter, op, ShapeResolver().getSizes(op.getSource()),
                    sizes);
  rewriter.replaceOp(op, buildView(rewriter, loc, type,
                                   {sizes, op.getSource(), math.constant(0),
                                    math.getRowMajorStrides(sizes)}));
  return success();
}

/// Replaces poison with zero, or with a new array whose dynamic sizes are zero.
/// Poison arises when unstructured control flow is lifted to `scf`: it stands
/// for a value that one branch does not define, and is never used.
static LogicalResult lowerPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  if (isStorable(op.getType())) {
    rewriter.replaceOp(op, buildZero(rewriter, loc, op.getType()));
    return success();
  }
  if (!isa<RankedTensorType, MemRefType>(op.getType()))
    return failure();
  auto type = cast<ShapedType>(op.getType());
  Value zero = IndexArithmetic(rewriter, loc).constant(0);
  SmallVector<Value> zeros(type.getRank(), zero);
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    rewriter.replaceOp(op, buildEmpty(rewriter, loc, tensor, zeros));
    return success();
  }
  // A strided type needs a view, and storage that is large enough for the
  // static offset, sizes and strides that the type states.
  auto view = cast<MemRefType>(type);
  auto [strides, offset] = view.getStridesAndOffset();
  int64_t span = std::max<int64_t>(offset, 0) + 1;
  for (auto [size, stride] : llvm::zip_equal(view.getShape(), strides))
    if (size > 0 && stride > 0)
      span += (size - 1) * stride;
  Value memref;
  if (view.getLayout().isIdentity())
    memref = buildAlloc(rewriter, loc, type, zeros);
  else
    memref = buildView(
        rewriter, loc, view,
        {zeros,
         buildAlloc(rewriter, loc, MemRefType::get(span, view.getElementType()),
                    zero),
         zero, zeros});
  rewriter.replaceOp(op, memref);
  return success();
}

//===----------------------------------------------------------------------===//
// The index dialect
//===----------------------------------------------------------------------===//

template <typename Source, typename Target>
static LogicalResult lowerIndexOp(Source op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<Target>(op, op->getResultTypes(),
                                      op->getOperands());
  return success();
}

template <typename Source>
static LogicalResult lowerIndexConstant(Source op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, op.getValueAttr());
  return success();
}

static LogicalResult lowerIndexCompare(index::CmpOp op,
                                       PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::CmpIOp>(
      op, *arith::symbolizeCmpIPredicate(stringifyEnum(op.getPred())),
      op.getLhs(), op.getRhs());
  return success();
}

void tospirv::populateNormalizeHostPatterns(RewritePatternSet &patterns) {
  patterns.add(eraseIfSynchronous<memref::DeallocOp>)
      .add(eraseIfSynchronous<gpu::DeallocOp>);
  patterns.add(eraseIfSynchronous<gpu::WaitOp>)
      .add(lowerDeviceAlloc)
      .add(lowerMemcpy);
  patterns.add(lowerMemset).add(lowerCopy).add(lowerClone).add(inlineScope);
  patterns.add(lowerReshape).add(lowerPoison);
  memref::populateExpandReallocPatterns(patterns, /*emitDeallocs=*/false);

  patterns.add(lowerIndexConstant<index::ConstantOp>)
      .add(lowerIndexConstant<index::BoolConstantOp>)
      .add(lowerIndexCompare)
      .add(lowerIndexOp<index::AddOp, arith::AddIOp>)
      .add(lowerIndexOp<index::SubOp, arith::SubIOp>)
      .add(lowerIndexOp<index::MulOp, arith::MulIOp>)
      .add(lowerIndexOp<index::DivSOp, arith::DivSIOp>)
      .add(lowerIndexOp<index::DivUOp, arith::DivUIOp>)
      .add(lowerIndexOp<index::CeilDivSOp, arith::CeilDivSIOp>)
      .add(lowerIndexOp<index::CeilDivUOp, arith::CeilDivUIOp>)
      .add(lowerIndexOp<index::FloorDivSOp, arith::FloorDivSIOp>)
      .add(lowerIndexOp<index::RemSOp, arith::RemSIOp>)
      .add(lowerIndexOp<index::RemUOp, arith::RemUIOp>)
      .add(lowerIndexOp<index::MaxSOp, arith::MaxSIOp>)
      .add(lowerIndexOp<index::MaxUOp, arith::MaxUIOp>)
      .add(lowerIndexOp<index::MinSOp, arith::MinSIOp>)
      .add(lowerIndexOp<index::MinUOp, arith::MinUIOp>)
      .add(lowerIndexOp<index::ShlOp, arith::ShLIOp>)
      .add(lowerIndexOp<index::ShrSOp, arith::ShRSIOp>)
      .add(lowerIndexOp<index::ShrUOp, arith::ShRUIOp>)
      .add(lowerIndexOp<index::AndOp, arith::AndIOp>)
      .add(lowerIndexOp<index::OrOp, arith::OrIOp>)
      .add(lowerIndexOp<index::XOrOp, arith::XOrIOp>)
      .add(lowerIndexOp<index::CastSOp, arith::IndexCastOp>)
      .add(lowerIndexOp<index::CastUOp, arith::IndexCastUIOp>);
}
