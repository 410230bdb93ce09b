//===- ArrayModels.cpp - Sizes and checks of upstream's ops ---------------===//
//
// `ArrayOpInterface` for the ops of `tensor`, `memref`, `bufferization` and
// `gpu` that make or copy whole arrays.
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/SortOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Rewrites/ViewChecks.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

using Sizes = SmallVector<Value>;

//===----------------------------------------------------------------------===//
// Shared checks
//===----------------------------------------------------------------------===//

/// Requires the first and the last element of `slice` to be inside `whole` in
/// each dimension in which it is not empty.
static void checkSlice(SizeBuilder &sizes, OffsetSizeAndStrideOpInterface slice,
                       Value whole) {
  SmallVector<Value> taken = sizes.get(slice.getMixedSizes());
  sizes.requireNonNegative(taken, "a size");
  for (auto [dim, limit, size, offset, stride] : llvm::enumerate(
           sizes.getSizes(whole), taken, sizes.get(slice.getMixedOffsets()),
           sizes.get(slice.getMixedStrides()))) {
    Value last =
        sizes.linearize(offset, sizes.sub(size, sizes.constant(1)), stride);
    Value inside = sizes.both(sizes.compare(Predicate::ult, offset, limit),
                              sizes.compare(Predicate::ult, last, limit));
    Operation *check = buildCheck(
        sizes.getBuilder(), slice, sizes.either(sizes.isEmpty(size), inside),
        "the slice is out of bounds in dimension " + Twine(dim));
    if (check && isa<tensor::ExtractSliceOp, memref::SubViewOp>(slice))
      check->setAttr(kSliceCheckAttrName, sizes.getBuilder().getUnitAttr());
  }
}

namespace {

/// The base of the models of ops that do not make an array larger.
template <typename Model, typename Op>
struct BoundedModel : ArrayOpInterface::ExternalModel<Model, Op> {
  bool mayGrow(Operation *) const { return false; }
};

//===----------------------------------------------------------------------===//
// New arrays and copies
//===----------------------------------------------------------------------===//

template <typename Op>
struct AllocationModel
    : ArrayOpInterface::ExternalModel<AllocationModel<Op>, Op> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return sizes.get(cast<Op>(op).getMixedSizes());
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    sizes.requireNonNegative(op->getOperands(), "a size");
  }
  /// The runtime checks the size of what it allocates.
  bool mayGrow(Operation *op) const { return isa<tensor::EmptyOp>(op); }
};

/// For an op whose array operands must all have the same sizes, which its
/// result, if any, has too.
template <typename Op>
struct SameSizesModel : BoundedModel<SameSizesModel<Op>, Op> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return Sizes(sizes.getSizes(op->getOperands().back()));
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    checkSameSizes(sizes, op->getOperands());
  }
};

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

template <typename Op>
struct SliceModel : BoundedModel<SliceModel<Op>, Op> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    auto slice = cast<Op>(op);
    return dropDims(sizes.get(slice.getMixedSizes()), slice.getDroppedDims());
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    checkSlice(sizes, cast<Op>(op), cast<Op>(op).getSource());
  }
  OperandReads getOperandReads(Operation *, OpOperand &) const {
    return {.mayDiscard = true};
  }
};

template <typename Op>
struct InsertSliceModel : BoundedModel<InsertSliceModel<Op>, Op> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return Sizes(sizes.getSizes(cast<Op>(op).getDest()));
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    auto insert = cast<Op>(op);
    checkSlice(sizes, insert, insert.getDest());
    for (Value stride : sizes.get(insert.getMixedStrides()))
      sizes.require(sizes.compare(Predicate::sgt, stride, sizes.constant(0)),
                    "a stride is not positive");
    sizes.requireSameSizes(
        dropDims(sizes.get(insert.getMixedSizes()), insert.getDroppedDims()),
        sizes.getSizes(insert.getSource()), "the slice and the source");
  }
  OperandReads getOperandReads(Operation *, OpOperand &) const {
    return {.mayDiscard = true};
  }
};

//===----------------------------------------------------------------------===//
// The same elements with other sizes
//===----------------------------------------------------------------------===//

/// The base of the models of reshapes and casts. `kStatesSizes` is true if the
/// op is given the sizes of its result, and does not derive them from its
/// source. Only then may it claim more elements than the source has.
template <typename Model, typename Op, bool kStatesSizes>
struct ReshapingModel : ArrayOpInterface::ExternalModel<Model, Op> {
  bool mayGrow(Operation *) const { return kStatesSizes; }
  OperandReads getOperandReads(Operation *, OpOperand &) const {
    return {.readsAll = true};
  }
};

template <typename Op>
struct CastModel : ReshapingModel<CastModel<Op>, Op, /*kStatesSizes=*/false> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return Sizes(sizes.getSizes(op->getOperand(0)));
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    Value source = op->getOperand(0), result = op->getResult(0);
    sizes.requireSameSizes(sizes.getSizes(source), sizes.getSizes(result),
                           "the source and the result");
    if (auto type = dyn_cast<MemRefType>(result.getType());
        type && isOwnStorage(getBaseMemRef(result)))
      checkLayout(sizes, source, type);
  }
};

template <typename Op>
struct CollapseModel
    : ReshapingModel<CollapseModel<Op>, Op, /*kStatesSizes=*/false> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    auto collapse = cast<Op>(op);
    ArrayRef<Value> source = sizes.getSizes(collapse.getSrc());
    return llvm::map_to_vector(
        collapse.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
          return sizes.product(source.slice(group.front(), group.size()));
        });
  }
};

template <typename Op>
struct ExpandModel
    : ReshapingModel<ExpandModel<Op>, Op, /*kStatesSizes=*/true> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return sizes.get(cast<Op>(op).getMixedOutputShape());
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    auto expand = cast<Op>(op);
    sizes.requireNonNegative(expand.getOutputShape(), "a size");
    for (auto [size, group] : llvm::zip(sizes.getSizes(expand.getSrc()),
                                        expand.getReassociationIndices()))
      buildReshapeCheck(
          sizes.getBuilder(), op, size,
          sizes.getSizes(expand).slice(group.front(), group.size()));
  }
};

/// `tospirv.reshape` needs no checks: whoever builds one has checked the number
/// of elements.
struct ReshapeModel
    : ReshapingModel<ReshapeModel, ReshapeOp, /*kStatesSizes=*/true> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &) const {
    return cast<ReshapeOp>(op).getSizes();
  }
};

struct TransposeModel : BoundedModel<TransposeModel, memref::TransposeOp> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    auto transpose = cast<memref::TransposeOp>(op);
    return applyPermutationMap(transpose.getPermutation(),
                               sizes.getSizes(transpose.getIn()));
  }
};

struct ReinterpretModel
    : ArrayOpInterface::ExternalModel<ReinterpretModel,
                                      memref::ReinterpretCastOp> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    return sizes.get(cast<memref::ReinterpretCastOp>(op).getMixedSizes());
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    // A memref that comes through control flow may be part of a larger one,
    // whose size is not known yet. Placement/CheckExtents.cpp checks that case.
    auto view = cast<memref::ReinterpretCastOp>(op);
    if (isOwnStorage(getBaseMemRef(view)))
      checkViewInBounds(sizes, view);
  }
};

//===----------------------------------------------------------------------===//
// Larger tensors
//===----------------------------------------------------------------------===//

struct PadModel : ArrayOpInterface::ExternalModel<PadModel, tensor::PadOp> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    auto pad = cast<tensor::PadOp>(op);
    Sizes padded(sizes.getSizes(pad.getSource()));
    for (auto [size, low, high] :
         llvm::zip_equal(padded, pad.getMixedLowPad(), pad.getMixedHighPad()))
      size = sizes.add(size, sizes.add(sizes.get(low), sizes.get(high)));
    return padded;
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    OpResult result = op->getOpResult(0);
    Sizes padded = buildResultSizes(op, result, sizes);
    sizes.requireNonNegative(padded, "a size");
    sizes.requireSameSizes(padded, sizes.getSizes(result),
                           "the padded source and the result");
  }
};

struct ConcatModel
    : ArrayOpInterface::ExternalModel<ConcatModel, tensor::ConcatOp> {
  Sizes buildResultSizes(Operation *op, OpResult, SizeBuilder &sizes) const {
    auto concat = cast<tensor::ConcatOp>(op);
    size_t dim = concat.getDim();
    Sizes total(sizes.getSizes(concat.getInputs().front()));
    for (Value input : concat.getInputs().drop_front())
      total[dim] = sizes.add(total[dim], sizes.getSizes(input)[dim]);
    return total;
  }
  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    auto concat = cast<tensor::ConcatOp>(op);
    size_t dim = concat.getDim();
    Value total = sizes.constant(0);
    for (Value input : concat.getInputs()) {
      sizes.requireSameSizes(sizes.getSizes(input), sizes.getSizes(concat),
                             "the inputs", dim);
      total = sizes.add(total, sizes.getSizes(input)[dim]);
    }
    sizes.require(
        sizes.compare(Predicate::eq, total, sizes.getSizes(concat)[dim]),
        "the sizes of the inputs do not add up to that of the result");
  }
  OperandReads getOperandReads(Operation *, OpOperand &) const {
    return {.readsAll = true};
  }
};

/// As a gather in the body of another op, this may read any element, any number
/// of times. Placement/GuardFaults.cpp checks its indices.
struct ExtractModel : BoundedModel<ExtractModel, tensor::ExtractOp> {
  Sizes buildResultSizes(Operation *, OpResult, SizeBuilder &) const {
    return {};
  }
  OperandReads getOperandReads(Operation *op, OpOperand &) const {
    return {.isRepeated = !op->hasAttr(kDistinctReadsAttrName),
            .mayDiscard = true};
  }
};

} // namespace

template <template <typename> class Model, typename... Ops>
static void attach(MLIRContext &context) {
  (Ops::template attachInterface<Model<Ops>>(context), ...);
}

void tospirv::attachArrayModels(MLIRContext &context) {
  attach<AllocationModel, memref::AllocaOp, memref::AllocOp, tensor::EmptyOp>(
      context);
  attach<SameSizesModel, AsMemRefOp, AsTensorOp,
         bufferization::MaterializeInDestinationOp, bufferization::ToBufferOp,
         bufferization::ToTensorOp, gpu::MemcpyOp, memref::AssumeAlignmentOp,
         memref::CopyOp>(context);
  attach<SliceModel, memref::SubViewOp, tensor::ExtractSliceOp>(context);
  attach<InsertSliceModel, tensor::InsertSliceOp,
         tensor::ParallelInsertSliceOp>(context);
  attach<CastModel, memref::CastOp, tensor::CastOp>(context);
  attach<CollapseModel, memref::CollapseShapeOp, tensor::CollapseShapeOp>(
      context);
  attach<ExpandModel, memref::ExpandShapeOp, tensor::ExpandShapeOp>(context);
  memref::ReinterpretCastOp::attachInterface<ReinterpretModel>(context);
  memref::TransposeOp::attachInterface<TransposeModel>(context);
  ReshapeOp::attachInterface<ReshapeModel>(context);
  tensor::ConcatOp::attachInterface<ConcatModel>(context);
  tensor::ExtractOp::attachInterface<ExtractModel>(context);
  tensor::PadOp::attachInterface<PadModel>(context);
}
