//===- CheckShapes.cpp - Assert what ops assume of their sizes ------------===//

#include "Compiler/Input/Passes.h"

#include "Bundle/Manifest.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "IRUtils/IndexArithmetic.h"
#include "IRUtils/SubViews.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CHECKEXTENTSPASS
#define GEN_PASS_DEF_CHECKSHAPESPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

namespace {
/// Builds the checks of one op before it.
class Checker {
public:
  Checker(Operation *op, ShapeResolver &shapes)
      : op(op), shapes(shapes), builder(op), loc(op->getLoc()),
        math(builder, loc) {}

  void checkAssumptions();
  void checkExtent();

private:
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(loc, predicate, lhs, rhs);
  }
  Value either(Value lhs, Value rhs) {
    return builder.createOrFold<arith::OrIOp>(loc, lhs, rhs);
  }
  Value isEmpty(ValueRange sizes) {
    return compare(Predicate::eq, math.product(sizes), math.constant(0));
  }
  void require(Value condition, const Twine &problem) {
    buildCheck(builder, op, condition, problem);
  }

  void requireSameSizes(ValueRange lhs, ValueRange rhs, const Twine &what,
                        std::optional<size_t> exceptDim = std::nullopt);
  void requireNonNegative(ValueRange values, StringRef what);
  Value buildExtreme(AffineExpr expr, ValueRange loops, bool highest);
  void checkLinalg(linalg::LinalgOp linalgOp);
  void checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole);
  void checkLayout(Value memref, MemRefType type);
  void checkView(memref::ReinterpretCastOp view);
  void checkPack(Value plain, Value packed, ArrayRef<int64_t> tiledDims,
                 ArrayRef<int64_t> outerOrder, bool mayPad);

  Operation *op;
  ShapeResolver &shapes;
  OpBuilder builder;
  Location loc;
  IndexArithmetic math;
};
} // namespace

void Checker::requireSameSizes(ValueRange lhs, ValueRange rhs,
                               const Twine &what,
                               std::optional<size_t> exceptDim) {
  for (auto [dim, left, right] : llvm::enumerate(lhs, rhs))
    if (dim != exceptDim)
      require(compare(Predicate::eq, left, right),
              what + " differ in dimension " + Twine(dim));
}

void Checker::requireNonNegative(ValueRange values, StringRef what) {
  for (Value value : values)
    require(compare(Predicate::sge, value, math.constant(0)),
            what + " is negative");
}

/// Returns `expr` at the corner of the loops where it is lowest or highest.
Value Checker::buildExtreme(AffineExpr expr, ValueRange loops, bool highest) {
  auto map = AffineMap::get(loops.size(), 0, expr);
  SmallVector<int64_t> origin(loops.size(), 0);
  SmallVector<Value> corner;
  for (auto [loop, size] : llvm::enumerate(loops)) {
    SmallVector<int64_t> step = origin;
    step[loop] = 1;
    bool falls = map.compose(step).front() < map.compose(origin).front();
    corner.push_back(falls == highest ? math.constant(0)
                                      : math.sub(size, math.constant(1)));
  }
  return affine::expandAffineExpr(builder, loc, expr, corner, {});
}

void Checker::checkLinalg(linalg::LinalgOp linalgOp) {
  // The verifier tries only two corners of the loops.
  if (!linalgOp.hasDynamicShape() && linalgOp.hasOnlyProjectedPermutations())
    return;
  SmallVector<Value> loops = shapes.getLoopSizes(op);
  if (llvm::is_contained(loops, Value()))
    return;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = linalgOp.getMatchingIndexingMap(&operand);
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      Value size = shapes.getSizes(operand.get())[dim];
      std::string subject = llvm::formatv("dimension {0} of operand {1}", dim,
                                          operand.getOperandNumber());
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        require(compare(Predicate::eq, size, loops[loop.getPosition()]),
                subject + " contradicts the sizes of the other operands");
        continue;
      }
      for (bool highest : {false, true}) {
        Value index = buildExtreme(expr, loops, highest);
        require(either(isEmpty(loops), compare(Predicate::ult, index, size)),
                subject + " is too small for the elements that are accessed");
      }
    }
  }
}

void Checker::checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole) {
  SmallVector<Value> sizes = math.get(slice.getMixedSizes());
  requireNonNegative(sizes, "a size");
  for (auto [dim, limit, size, offset, stride] : llvm::enumerate(
           shapes.getSizes(whole), sizes, math.get(slice.getMixedOffsets()),
           math.get(slice.getMixedStrides()))) {
    Value last =
        math.linearize(offset, math.sub(size, math.constant(1)), stride);
    Value inside = builder.createOrFold<arith::AndIOp>(
        loc, compare(Predicate::ult, offset, limit),
        compare(Predicate::ult, last, limit));
    require(either(isEmpty(size), inside),
            "the slice is out of bounds in dimension " + Twine(dim));
  }
}

void Checker::checkLayout(Value memref, MemRefType type) {
  const Layout &layout = shapes.getLayout(memref);
  auto [strides, offset] = type.getStridesAndOffset();
  auto requireStated = [&](int64_t stated, Value actual, Value isMoot) {
    if (ShapedType::isStatic(stated))
      require(
          either(compare(Predicate::eq, actual, math.constant(stated)), isMoot),
          "the layout is not the one that the result's type states");
  };
  requireStated(offset, layout.offset, isEmpty(layout.sizes));
  for (auto [stated, actual, size] :
       llvm::zip_equal(strides, layout.strides, layout.sizes))
    requireStated(stated, actual,
                  compare(Predicate::ule, size, math.constant(1)));
}

void Checker::checkView(memref::ReinterpretCastOp view) {
  const Layout &layout = shapes.getLayout(view);
  requireNonNegative(layout.sizes, "a size");
  Value zero = math.constant(0), lowest = layout.offset, highest = lowest;
  for (auto [size, stride] : llvm::zip_equal(layout.sizes, layout.strides)) {
    Value span = math.mul(math.sub(size, math.constant(1)), stride);
    lowest =
        math.add(lowest, builder.createOrFold<arith::MinSIOp>(loc, span, zero));
    highest = math.add(highest,
                       builder.createOrFold<arith::MaxSIOp>(loc, span, zero));
  }
  require(either(isEmpty(layout.sizes),
                 compare(Predicate::ult, math.max(lowest, highest),
                         math.product(shapes.getSizes(layout.base)))),
          "the view reaches outside its memref");
}

void Checker::checkPack(Value plain, Value packed, ArrayRef<int64_t> tiledDims,
                        ArrayRef<int64_t> outerOrder, bool mayPad) {
  SmallVector<Value> outer(shapes.getSizes(plain));
  ArrayRef<Value> sizes = shapes.getSizes(packed);
  for (auto [dim, tile] :
       llvm::zip(tiledDims, sizes.drop_front(outer.size()))) {
    require(compare(Predicate::sgt, tile, math.constant(0)),
            "a tile size is not positive");
    if (!mayPad)
      require(isEmpty(math.rem(outer[dim], tile)),
              "the tile does not divide dimension " + Twine(dim));
    outer[dim] = math.ceilDiv(outer[dim], tile);
  }
  if (!outerOrder.empty())
    applyPermutationToVector(outer, outerOrder);
  requireSameSizes(outer, sizes.take_front(outer.size()),
                   "the packed and unpacked tile counts");
}

void Checker::checkExtent() {
  // Control flow may have hidden their storage from the first checks.
  if (auto view = dyn_cast<memref::ReinterpretCastOp>(op))
    checkView(view);
  if (auto cast = dyn_cast<memref::CastOp>(op))
    checkLayout(cast.getSource(), llvm::cast<MemRefType>(cast.getType()));

  // These state sizes of their own, and a fused result is never allocated.
  if (!isa<memref::ExpandShapeOp, memref::ReinterpretCastOp, ReshapeOp,
           tensor::ConcatOp, tensor::EmptyOp, tensor::ExpandShapeOp,
           tensor::PadOp>(op) ||
      cast<ShapedType>(op->getResult(0).getType()).hasStaticShape())
    return;
  Value limit = math.constant(bundle::kMaxElements + 1);
  Value count = math.constant(1), largest = math.constant(0);
  for (Value size : shapes.getSizes(op->getResult(0))) {
    largest = math.max(largest, size);
    count = math.min(math.mul(count, size), limit);
  }
  require(compare(Predicate::ult, math.max(largest, count), limit),
          "a size is negative, or there are more than 2^31 - 1 elements");
}

void Checker::checkAssumptions() {
  auto sizesOf = [&](Value value) { return shapes.getSizes(value); };
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp linalgOp) { checkLinalg(linalgOp); })
      .Case([&](linalg::PackOp pack) {
        checkPack(pack.getSource(), pack.getDest(), pack.getInnerDimsPos(),
                  pack.getOuterDimsPerm(), pack.getPaddingValue() != nullptr);
      })
      .Case([&](linalg::UnPackOp unpack) {
        checkPack(unpack.getDest(), unpack.getSource(),
                  unpack.getInnerDimsPos(), unpack.getOuterDimsPerm(),
                  /*mayPad=*/true);
      })
      .Case<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp,
            tensor::GenerateOp>(
          [&](auto) { requireNonNegative(op->getOperands(), "a size"); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto slice) { checkSlice(slice, slice.getSource()); })
      .Case([&](tensor::InsertOp insert) {
        for (auto [dim, index, size] :
             llvm::enumerate(insert.getIndices(), sizesOf(insert.getDest())))
          require(compare(Predicate::ult, index, size),
                  getOutOfBoundsProblem(dim));
      })
      .Case([&](tensor::InsertSliceOp insert) {
        checkSlice(insert, insert.getDest());
        for (Value stride : math.get(insert.getMixedStrides()))
          require(compare(Predicate::sgt, stride, math.constant(0)),
                  "a stride is not positive");
        requireSameSizes(
            dropDims(math.get(insert.getMixedSizes()), insert.getDroppedDims()),
            sizesOf(insert.getSource()), "the slice and the source");
      })
      .Case<tensor::CastOp, memref::CastOp>([&](auto cast) {
        requireSameSizes(sizesOf(cast.getSource()), sizesOf(cast),
                         "the source and the result");
        if (auto type = dyn_cast<MemRefType>(cast.getType());
            type && isOwnStorage(getBaseMemRef(cast)))
          checkLayout(cast.getSource(), type);
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto expand) {
        requireNonNegative(expand.getOutputShape(), "a size");
        for (auto [size, group] : llvm::zip(sizesOf(expand.getSrc()),
                                            expand.getReassociationIndices()))
          buildReshapeCheck(builder, op, size,
                            sizesOf(expand).slice(group.front(), group.size()));
      })
      .Case([&](memref::ReinterpretCastOp view) {
        // A memref that comes through control flow may be part of a larger one.
        if (isOwnStorage(getBaseMemRef(view)))
          checkView(view);
      })
      .Case([&](tensor::PadOp pad) {
        SmallVector<Value> sizes(sizesOf(pad.getSource()));
        for (auto [size, low, high] :
             llvm::zip(sizes, pad.getMixedLowPad(), pad.getMixedHighPad()))
          size = math.add(size, math.add(math.get(low), math.get(high)));
        requireNonNegative(sizes, "a size");
        requireSameSizes(sizes, sizesOf(pad),
                         "the padded source and the result");
      })
      .Case([&](tensor::ConcatOp concat) {
        Value total = math.constant(0);
        for (Value input : concat.getInputs()) {
          requireSameSizes(sizesOf(input), sizesOf(concat), "the inputs",
                           concat.getDim());
          total = math.add(total, sizesOf(input)[concat.getDim()]);
        }
        require(compare(Predicate::eq, total, sizesOf(concat)[concat.getDim()]),
                "the sizes of the inputs do not add up to that of the result");
      })
      .Default([&](Operation *) {
        // One condition may choose between arrays of different sizes.
        if (isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger())
          return;
        if (!op->hasTrait<OpTrait::Elementwise>() &&
            !isa<linalg::SoftmaxOp, memref::CopyOp, gpu::MemcpyOp,
                 bufferization::MaterializeInDestinationOp>(op))
          return;
        auto arrays =
            llvm::filter_to_vector(op->getOperands(), [](Value value) {
              return isa<RankedTensorType, MemRefType>(value.getType());
            });
        for (Value array : arrays)
          requireSameSizes(sizesOf(array), sizesOf(arrays.front()),
                           "the operands");
      });
}

/// Makes the views that are built from `op` views of the same base as its
/// source. Its 0-d buffer could not stand for an empty one.
static void resolveMetadata(memref::ExtractStridedMetadataOp op) {
  Layout layout = ShapeResolver().getLayout(op.getSource());
  if (!isOwnStorage(layout.base))
    return;
  op.getBaseBuffer().replaceUsesWithIf(layout.base, [](OpOperand &use) {
    return isa<memref::ReinterpretCastOp, memref::DeallocOp>(use.getOwner());
  });
  op.getOffset().replaceAllUsesWith(layout.offset);
  op.getSizes().replaceAllUsesWith(layout.sizes);
  op.getStrides().replaceAllUsesWith(layout.strides);
}

namespace {
struct CheckShapesPass : tospirv::impl::CheckShapesPassBase<CheckShapesPass> {
  void runOnOperation() override {
    getOperation().walk([](memref::SubViewOp op) {
      PatternRewriter rewriter(op.getContext());
      rewriter.setInsertionPoint(op);
      (void)restateMisreadSubView(op, rewriter);
    });
    getOperation().walk(resolveMetadata);
    ShapeResolver shapes;
    for (Operation *op : getHostOps(getOperation()))
      Checker(op, shapes).checkAssumptions();
    resolveDims(getOperation());
  }
};

struct CheckExtentsPass
    : tospirv::impl::CheckExtentsPassBase<CheckExtentsPass> {
  void runOnOperation() override {
    ShapeResolver shapes;
    for (Operation *op : getHostOps(getOperation()))
      Checker(op, shapes).checkExtent();
    resolveDims(getOperation());
  }
};
} // namespace
