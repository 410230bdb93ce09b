//===- ElementModels.cpp - Elements of upstream's tensor ops --------------===//
//
// `ElementOpInterface` for the ops that only move elements: reshapes, pads,
// slices and concatenations. None needs to copy anything. Its element is an
// element of an operand, at other indices:
//
//   extract_slice %x[%o] [%n] [%s]   at i   is   %x[%o + i * %s]
//   pad %x low[%l]                   at i   is   %x[i - %l], or the padding
//   concat %x, %y                    at i   is   %x[i], or %y[i - size of %x]
//
//===----------------------------------------------------------------------===//

#include "Common/Runs.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/UnreadPadding.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Strategy/Workload.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "IRUtils/Branches.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

using Sources = SmallVector<ElementSource, 2>;

namespace {

/// The elements of an empty tensor are undefined, so zero will do.
struct EmptyModel
    : ElementOpInterface::ExternalModel<EmptyModel, tensor::EmptyOp> {
  Value emitElement(Operation *, OpResult result, ArrayRef<Index>,
                    ElementEmitter &emitter) const {
    return buildZero(emitter.getBuilder(), emitter.getLoc(),
                     getElementTypeOrSelf(result));
  }
  ElementCost getElementCost(Operation *) const { return ElementCost::Moves; }
  std::optional<Sources> estimateSources(Operation *, OpResult) const {
    return Sources();
  }
};

template <typename Op>
struct ReshapeModel : ElementOpInterface::ExternalModel<ReshapeModel<Op>, Op> {
  bool hasIndependentElements(Operation *op) const {
    return isTensorReshape(op);
  }
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    IndexBuilder &math = emitter.getIndexBuilder();
    Indices sizes = emitter.getSizes(op->getResult(0));
    Value source = op->getOperand(0);

    // A dense array has the same element at the same position, whatever its
    // sizes.
    if (Value array = getDenseArray(source))
      return emitter.emitLoad(array, math.linearize(indices, sizes));
    return emitter.emit(source,
                        math.reshape(indices, sizes, emitter.getSizes(source)));
  }
  ElementCost getElementCost(Operation *) const { return ElementCost::Moves; }
};

struct PadModel : ElementOpInterface::ExternalModel<PadModel, tensor::PadOp> {
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    auto pad = cast<tensor::PadOp>(op);
    IndexBuilder &math = emitter.getIndexBuilder();
    Block &body = pad.getRegion().front();
    IRMapping mapping;
    for (auto [argument, index] : llvm::zip_equal(body.getArguments(), indices))
      if (!argument.use_empty())
        mapping.map(argument, math.materialize(index));
    Value padding = emitter.emitBlock(body, mapping, {}).front();

    Indices inSource(indices);
    llvm::SmallBitVector isPadded(indices.size());
    for (auto [dim, index, low, high] : llvm::enumerate(
             inSource, pad.getMixedLowPad(), pad.getMixedHighPad())) {
      isPadded[dim] = !isZeroInteger(low) || !isZeroInteger(high);
      index = index - math.get(low);
    }
    if (!op->hasAttr(kUnreadPaddingAttrName))
      return emitter.emitOr(pad.getSource(), inSource, padding, isPadded);
    Indices sizes = emitter.getSizes(pad.getSource());
    for (unsigned dim : isPadded.set_bits())
      inSource[dim] = math.min(inSource[dim], sizes[dim] - 1);
    return emitter.emit(pad.getSource(), inSource);
  }
  ElementCost getElementCost(Operation *) const { return ElementCost::Moves; }
  std::optional<Sources> estimateSources(Operation *op, OpResult) const {
    auto pad = cast<tensor::PadOp>(op);
    unsigned rank = pad.getType().getRank();
    bool padsLast = rank > 0 && (pad.getStaticLow().back() != 0 ||
                                 pad.getStaticHigh().back() != 0);
    return Sources{{pad.getSource(), Builder(op).getMultiDimIdentityMap(rank),
                    padsLast ? ShapedType::kDynamic : 0}};
  }
};

struct ExtractSliceModel
    : ElementOpInterface::ExternalModel<ExtractSliceModel,
                                        tensor::ExtractSliceOp> {
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    auto slice = cast<tensor::ExtractSliceOp>(op);
    IndexBuilder &math = emitter.getIndexBuilder();
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    Indices inSource;
    for (auto [dim, offset, stride] :
         llvm::enumerate(slice.getMixedOffsets(), slice.getMixedStrides())) {
      Index &index = inSource.emplace_back(math.get(offset));
      if (!dropped[dim])
        index = index + math.mul(indices.consume_front(), math.get(stride));
    }
    return emitter.emit(slice.getSource(), inSource);
  }
  ElementCost getElementCost(Operation *) const { return ElementCost::Moves; }
  std::optional<Sources> estimateSources(Operation *op, OpResult) const {
    // A stride that is not known is most likely not 1.
    constexpr int64_t kAssumedStride = 2;
    auto slice = cast<tensor::ExtractSliceOp>(op);
    Builder builder(op);
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    SmallVector<AffineExpr> inSource;
    unsigned rank = 0;
    for (auto [dim, stride] : llvm::enumerate(slice.getStaticStrides()))
      inSource.push_back(
          dropped[dim]
              ? builder.getAffineConstantExpr(0)
              : builder.getAffineDimExpr(rank++) *
                    (ShapedType::isDynamic(stride) ? kAssumedStride : stride));
    int64_t shift = inSource.empty() ? 0 : slice.getStaticOffsets().back();
    // Only its alignment matters, which a dynamic offset may show too.
    if (ShapedType::isDynamic(shift))
      shift = Divisibility().getDivisor(slice.getOffsets().back());
    return Sources{{slice.getSource(),
                    AffineMap::get(rank, 0, inSource, op->getContext()),
                    shift}};
  }
};

struct InsertSliceModel
    : ElementOpInterface::ExternalModel<InsertSliceModel,
                                        tensor::InsertSliceOp> {
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    auto insert = cast<tensor::InsertSliceOp>(op);
    IndexBuilder &math = emitter.getIndexBuilder();
    llvm::SmallBitVector dropped = insert.getDroppedDims();
    Indices inSource;
    Value inside;
    for (auto [dim, index, offset, size, stride] :
         llvm::enumerate(indices, insert.getMixedOffsets(),
                         insert.getMixedSizes(), insert.getMixedStrides())) {
      // Indices are unsigned here. So an index before the slice gives a huge
      // distance, which fails the same test as one beyond it.
      Index distance = index - math.get(offset), step = math.get(stride);
      Index position = math.div(distance, step);
      inside = math.both(inside, math.isBelow(position, math.get(size)));
      inside = math.both(inside, math.isBelow(math.rem(distance, step), 1));
      if (!dropped[dim])
        inSource.push_back(position);
    }
    return emitIf(
               math, inside, insert.getType().getElementType(),
               [&]() -> Values {
                 return {emitter.emit(insert.getSource(), inSource)};
               },
               [&]() -> Values {
                 return {emitter.emit(insert.getDest(), indices)};
               })
        .front();
  }
  ElementCost getElementCost(Operation *) const {
    return ElementCost::Branches;
  }
};

struct ConcatModel
    : ElementOpInterface::ExternalModel<ConcatModel, tensor::ConcatOp> {
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    auto concat = cast<tensor::ConcatOp>(op);
    unsigned dim = concat.getDim();
    Indices starts = {0};
    for (Value input : concat.getInputs())
      starts.push_back(starts.back() + emitter.getSizes(input)[dim]);
    auto isBefore = [&](size_t input) {
      return emitter.getIndexBuilder().isBelow(indices[dim], starts[input]);
    };
    auto emitFrom = [&](size_t input) -> Values {
      Indices within(indices);
      within[dim] = within[dim] - starts[input];
      return {emitter.emit(concat.getInputs()[input], within)};
    };
    // A tile often knows its input, as when that is a half of each byte.
    if (std::optional<int64_t> index = indices[dim].getConstant())
      for (size_t input = 0;
           input + 1 < starts.size() && starts[input + 1].getConstant();
           ++input)
        if (*index < starts[input + 1].constant)
          return emitFrom(input).front();
    return buildBranchByHalves(emitter.getBuilder(), emitter.getLoc(),
                               concat.getType().getElementType(),
                               concat.getInputs().size(), isBefore, emitFrom)
        .front();
  }
  ElementCost getElementCost(Operation *) const {
    return ElementCost::Branches;
  }
  /// Only in a stack, where each input gives one index of the dimension, does a
  /// tile read all inputs alike.
  std::optional<Sources> estimateSources(Operation *op, OpResult) const {
    auto concat = cast<tensor::ConcatOp>(op);
    Builder builder(op);
    SmallVector<AffineExpr> indices(
        builder.getMultiDimIdentityMap(concat.getRank()).getResults());
    indices[concat.getDim()] = builder.getAffineConstantExpr(0);
    auto map = AffineMap::get(indices.size(), 0, indices, op->getContext());
    Sources sources;
    for (Value input : concat.getInputs()) {
      if (cast<ShapedType>(input.getType()).getDimSize(concat.getDim()) != 1)
        return std::nullopt;
      sources.push_back({input, map});
    }
    return sources;
  }
};

} // namespace

template <typename... Ops>
static void attachReshapeModels(MLIRContext &context) {
  (Ops::template attachInterface<ReshapeModel<Ops>>(context), ...);
}

void tospirv::attachElementModels(MLIRContext &context) {
  attachReshapeModels<ReshapeOp, tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp>(context);
  tensor::ConcatOp::attachInterface<ConcatModel>(context);
  tensor::EmptyOp::attachInterface<EmptyModel>(context);
  tensor::ExtractSliceOp::attachInterface<ExtractSliceModel>(context);
  tensor::InsertSliceOp::attachInterface<InsertSliceModel>(context);
  tensor::PadOp::attachInterface<PadModel>(context);
}
