//===- ElementEmitter.cpp - Code for one element of a tensor --------------===//

#include "Compiler/Emit/ElementEmitter.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

Values tospirv::emitIf(OpBuilder &builder, Location loc, Value condition,
                       TypeRange types, function_ref<Values()> thenBranch,
                       function_ref<Values()> elseBranch) {
  if (!condition)
    return thenBranch();
  auto branch = scf::IfOp::create(builder, loc, types, condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/bool(elseBranch));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, loc, thenBranch());
  if (elseBranch) {
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, loc, elseBranch());
  }
  return branch.getResults();
}

void ElementEmitter::bind(Value tensor, ArrayRef<Index> indices,
                          Value element) {
  elements[tensor][Indices(indices)] = element;
}

bool ElementEmitter::isBound(Value tensor, ArrayRef<Index> indices) {
  return isVisible(elements[tensor][Indices(indices)], builder);
}

Value ElementEmitter::emit(Value tensor, ArrayRef<Index> indices) {
  if (Value known = elements[tensor][Indices(indices)];
      isVisible(known, builder))
    return known;
  Value element = compute(cast<OpResult>(tensor), indices);
  bind(tensor, indices, element);
  return element;
}

std::pair<Value, Index> ElementEmitter::locate(Value memref,
                                               ArrayRef<Index> indices) {
  const Layout &layout = shapes.getLayout(memref);
  Indices strides = llvm::map_to_vector<4>(
      layout.strides, [&](Value stride) { return math.get(stride); });
  return {layout.base,
          math.getAddress(math.get(layout.offset), indices, strides)};
}

Value ElementEmitter::emitLoad(Value flat, const Index &position) {
  // Only a branch that is never taken asks for such an element, but MLIR would
  // fold its address in 64 bits.
  if (position.getConstant().value_or(0) < 0)
    return buildZero(builder, loc, getElementTypeOrSelf(flat));
  return memref::LoadOp::create(builder, loc, flat, math.materialize(position));
}

Value ElementEmitter::compute(OpResult tensor, ArrayRef<Index> indices) {
  return TypeSwitch<Operation *, Value>(tensor.getOwner())
      .Case([&](bufferization::ToTensorOp op) {
        auto [flat, position] = locate(op.getBuffer(), indices);
        return emitLoad(flat, position);
      })
      .Case([&](tensor::EmptyOp op) {
        return buildZero(builder, loc, op.getType().getElementType());
      })
      .Case([&](linalg::GenericOp) { return emitGeneric(tensor, indices); })
      .Case([&](tensor::PadOp op) { return emitPad(op, indices); })
      .Case([&](tensor::ExtractSliceOp op) { return emitSlice(op, indices); })
      .Case(
          [&](tensor::InsertSliceOp op) { return emitInsertion(op, indices); })
      .Case([&](tensor::ConcatOp op) {
        return emitConcat(op.getInputs(), op.getDim(), Indices(indices));
      })
      .Default([&](Operation *op) { return emitReshape(op, indices); });
}

Value ElementEmitter::emitGeneric(OpResult result, ArrayRef<Index> indices) {
  auto op = cast<linalg::GenericOp>(result.getOwner());
  assert(op.getNumReductionLoops() == 0 && "a reduction is computed by rows");
  Indices loops(op.getNumLoops());
  for (auto [expr, index] : llvm::zip_equal(
           op.getIndexingMapMatchingResult(result).getResults(), indices))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      loops[loop.getPosition()] = index;
  Values yielded = emitIteration(op, loops);
  for (auto [other, element] : llvm::zip_equal(op->getResults(), yielded))
    bind(other, math.apply(op.getIndexingMapMatchingResult(other), loops),
         element);
  return yielded[result.getResultNumber()];
}

Value ElementEmitter::emitReshape(Operation *reshape, ArrayRef<Index> indices) {
  assert(isTensorReshape(reshape) && "Dispatch fused an unknown op");
  Indices sizes = getSizes(reshape->getResult(0));
  Value source = reshape->getOperand(0);
  Value origin = source;
  while (isTensorReshape(origin.getDefiningOp()))
    origin = origin.getDefiningOp()->getOperand(0);

  // A dense array has the same element at the same position, whatever its
  // sizes.
  auto array = origin.getDefiningOp<bufferization::ToTensorOp>();
  if (array &&
      cast<MemRefType>(array.getBuffer().getType()).getLayout().isIdentity())
    return emitLoad(getBaseMemRef(array.getBuffer()),
                    math.linearize(indices, sizes));
  return emit(source, math.reshape(indices, sizes, getSizes(source)));
}

Value ElementEmitter::emitOr(Value tensor, Indices indices, Value fallback,
                             const llvm::SmallBitVector &mayExceed) {
  Indices sizes = getSizes(tensor);
  if (llvm::is_contained(sizes, 0))
    return fallback;
  Value inside;
  bool mayBeEmpty = false;
  for (unsigned dim : mayExceed.set_bits()) {
    inside = math.both(inside, math.isBelow(indices[dim], sizes[dim]));
    mayBeEmpty |= !sizes[dim].getConstant();
  }
  if (!inside || mayBeEmpty)
    return emitIf(
               builder, loc, inside, fallback.getType(),
               [&]() -> Values { return {emit(tensor, indices)}; },
               [&]() -> Values { return {fallback}; })
        .front();

  // Without a branch, loads can be shared and widened.
  for (unsigned dim : mayExceed.set_bits())
    indices[dim] = math.min(indices[dim], sizes[dim] - 1);
  Value nearest = emit(tensor, indices);
  return arith::SelectOp::create(builder, loc, inside, nearest, fallback);
}

Value ElementEmitter::emitPad(tensor::PadOp pad, ArrayRef<Index> indices) {
  Block &body = pad.getRegion().front();
  IRMapping mapping;
  for (auto [argument, index] : llvm::zip_equal(body.getArguments(), indices))
    if (!argument.use_empty())
      mapping.map(argument, math.materialize(index));
  Value padding = emitBlock(body, mapping, {}).front();

  Indices inSource(indices);
  llvm::SmallBitVector isPadded(indices.size());
  for (auto [dim, index, low, high] :
       llvm::enumerate(inSource, pad.getMixedLowPad(), pad.getMixedHighPad())) {
    isPadded[dim] = !isZeroInteger(low) || !isZeroInteger(high);
    index = index - math.get(low);
  }
  return emitOr(pad.getSource(), inSource, padding, isPadded);
}

Value ElementEmitter::emitSlice(tensor::ExtractSliceOp slice,
                                ArrayRef<Index> indices) {
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  Indices inSource;
  for (auto [dim, offset, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedStrides())) {
    Index &index = inSource.emplace_back(math.get(offset));
    if (!dropped[dim])
      index = index + math.mul(indices.consume_front(), math.get(stride));
  }
  return emit(slice.getSource(), inSource);
}

Value ElementEmitter::emitInsertion(tensor::InsertSliceOp insert,
                                    ArrayRef<Index> indices) {
  llvm::SmallBitVector dropped = insert.getDroppedDims();
  Indices inSource;
  Value inside;
  for (auto [dim, index, offset, size, stride] :
       llvm::enumerate(indices, insert.getMixedOffsets(),
                       insert.getMixedSizes(), insert.getMixedStrides())) {
    // Before the slice, the distance wraps around to beyond it.
    Index distance = index - math.get(offset), step = math.get(stride);
    Index position = math.div(distance, step);
    inside = math.both(inside, math.isBelow(position, math.get(size)));
    inside = math.both(inside, math.isBelow(math.rem(distance, step), 1));
    if (!dropped[dim])
      inSource.push_back(position);
  }
  return emitIf(
             builder, loc, inside, insert.getType().getElementType(),
             [&]() -> Values { return {emit(insert.getSource(), inSource)}; },
             [&]() -> Values { return {emit(insert.getDest(), indices)}; })
      .front();
}

/// Searches by halves, which keeps the nesting shallow.
Value ElementEmitter::emitConcat(ValueRange inputs, unsigned dim,
                                 Indices indices) {
  if (inputs.size() == 1)
    return emit(inputs.front(), indices);
  ValueRange first = inputs.take_front(inputs.size() / 2);
  Index boundary;
  for (Value input : first)
    boundary = boundary + getSizes(input)[dim];
  return emitIf(
             builder, loc, math.isBelow(indices[dim], boundary),
             getElementTypeOrSelf(inputs.front()),
             [&]() -> Values { return {emitConcat(first, dim, indices)}; },
             [&]() -> Values {
               indices[dim] = indices[dim] - boundary;
               return {
                   emitConcat(inputs.drop_front(first.size()), dim, indices)};
             })
      .front();
}

void ElementEmitter::emitOp(Operation &op, IRMapping &mapping,
                            ArrayRef<Index> loops) {
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return mapping.map(index.getResult(),
                       math.materialize(loops[index.getDim()]));

  // GuardFaults has seen to it that the indices of a gather are in bounds.
  auto gather = dyn_cast<tensor::ExtractOp>(op);
  if (gather && !mapping.contains(gather.getTensor())) {
    Indices indices =
        llvm::map_to_vector<4>(gather.getIndices(), [&](Value index) {
          return math.get(mapping.lookupOrDefault(index));
        });
    Value zero = buildZero(builder, loc, gather.getType());
    return mapping.map(gather.getResult(),
                       emitOr(gather.getTensor(), indices, zero,
                              llvm::SmallBitVector(indices.size())));
  }

  if (!llvm::all_of(op.getRegions(), [](Region &region) {
        return region.empty() || region.hasOneBlock();
      })) {
    builder.clone(op, mapping);
    return;
  }
  Operation *copy = builder.cloneWithoutRegions(op, mapping);
  OpBuilder::InsertionGuard guard(builder);
  for (auto [region, newRegion] :
       llvm::zip(op.getRegions(), copy->getRegions())) {
    for (Block &block : region) {
      Block *newBlock = builder.createBlock(&newRegion);
      for (BlockArgument argument : block.getArguments())
        mapping.map(argument, newBlock->addArgument(argument.getType(),
                                                    argument.getLoc()));
      for (Operation &inner : block)
        emitOp(inner, mapping, loops);
    }
  }
}

Values ElementEmitter::emitBlock(Block &block, IRMapping &mapping,
                                 ArrayRef<Index> loops) {
  for (Operation &op : block.without_terminator())
    emitOp(op, mapping, loops);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value yielded) { return mapping.lookupOrDefault(yielded); });
}

Values ElementEmitter::emitIteration(linalg::GenericOp op,
                                     ArrayRef<Index> loops,
                                     ValueRange outputs) {
  IRMapping mapping;
  mapping.map(op.getRegionOutputArgs(), outputs);
  for (auto [operand, argument, map] :
       llvm::zip_equal(op->getOperands(), op.getBody()->getArguments(),
                       op.getIndexingMaps().getAsValueRange<AffineMapAttr>()))
    if (!argument.use_empty() && !mapping.contains(argument))
      mapping.map(argument, emit(operand, math.apply(map, loops)));
  return emitBlock(*op.getBody(), mapping, loops);
}
