//===- ElementEmitter.cpp - Code for one element of a tensor --------------===//

#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/Emit/KnownSizes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/Workload.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tospirv;

InFlightDiagnostic ElementEmitter::reportMisuse(Operation *op) {
  // What follows from the first misuse is not worth reporting.
  InFlightDiagnostic error = op->emitOpError();
  if (std::exchange(isBroken, true))
    error.abandon();
  return error;
}

Indices ElementEmitter::getSizes(Value array) {
  return math.getSizes(shapes.getSizes(array));
}

Indices ElementEmitter::getLoopSizes(Operation *linalgOp) {
  return math.getSizes(shapes.getLoopSizes(linalgOp));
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

/// An access keeps its position as a *base* and a constant offset, so that
/// GroupAccesses can recognize neighbours. This builds the base, or returns
/// null if the position is a constant.
static Value materializeBase(IndexBuilder &math, const Index &position) {
  return position.getConstant()
             ? Value()
             : math.materialize(position - position.constant);
}

/// Returns the largest power of two that is known to divide the base.
static uint64_t getBaseAlignment(const Index &position) {
  uint64_t alignment = uint64_t(1) << kKernelIndexBitwidth;
  for (int64_t factor : llvm::make_second_range(position.terms))
    alignment = llvm::MinAlign(alignment, factor);
  return alignment;
}

Value ElementEmitter::emitLoad(Value flat, const Index &position) {
  // A negative position arises only in a branch that is never taken, such as
  // that for the source of a pad. It must not be built, since MLIR would fold
  // the address in 64 bits.
  if (position.getConstant().value_or(0) < 0)
    return buildZero(builder, loc, getElementTypeOrSelf(flat));
  return LoadElementOp::create(builder, loc, flat,
                               materializeBase(math, position),
                               position.constant, getBaseAlignment(position));
}

void ElementEmitter::emitStore(Value element, Value flat,
                               const Index &position) {
  StoreElementOp::create(builder, loc, element, flat,
                         materializeBase(math, position), position.constant,
                         getBaseAlignment(position));
}

Value ElementEmitter::compute(OpResult tensor, ArrayRef<Index> indices) {
  Operation *op = tensor.getOwner();
  auto type = cast<RankedTensorType>(tensor.getType());
  if (std::ssize(indices) != type.getRank()) {
    reportMisuse(reader ? reader : op)
        << "has asked for an element of a " << type << " with "
        << indices.size() << " indices";
  } else if (auto array = dyn_cast<AsTensorOp>(op)) {
    auto [flat, position] = locate(array.getSource(), indices);
    return emitLoad(flat, position);
  } else if (!hasIndependentElements(op)) {
    reportMisuse(op) << "has not computed an element that its kernel needs";
  } else {
    llvm::SaveAndRestore outer(reader, op);
    Value element =
        cast<ElementOpInterface>(op).emitElement(tensor, indices, *this);
    if (element && element.getType() == type.getElementType())
      return element;
    reportMisuse(op) << "must emit an element of type "
                     << type.getElementType();
  }
  return buildZero(builder, loc, type.getElementType());
}

/// Returns `position`, moved to the nearer end of an array of `count` elements
/// if it lies outside.
static Index clampToArray(IndexBuilder &math, Index position,
                          const Index &count) {
  if (!isAtLeast(math, position, 0)) {
    Value value = math.materialize(position), zero = math.materialize(0);
    position = math.get(math.getBuilder().createOrFold<arith::MaxSIOp>(
        math.getLoc(), value, zero));
  }
  return math.min(position, count - 1);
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
    mayBeEmpty |= !isAtLeast(math, sizes[dim], 1);
  }
  // A dynamic dimension may be empty, and then no element is safe to load.
  if (!inside || mayBeEmpty)
    return emitIf(
               math, inside, fallback.getType(),
               [&]() -> Values { return {emit(tensor, indices)}; },
               [&]() -> Values { return {fallback}; })
        .front();

  // Otherwise clamp the indices, load in any case, and select. Loads that are
  // not in a branch can be shared and merged.
  Value array = getDenseArray(tensor), element;
  if (array && mayExceed.find_last() == std::ssize(sizes) - 1 &&
      math.isBelow(indices.back(), sizes.back()) &&
      getTarget(tensor.getDefiningOp()).deviceKind == DeviceKind::GPU) {
    // A GPU's lanes should load consecutive addresses. So one that is past an
    // end of its row goes on into the neighbouring row.
    element = emitLoad(array, clampToArray(math, math.linearize(indices, sizes),
                                           math.product(sizes)));
  } else {
    for (unsigned dim : mayExceed.set_bits())
      indices[dim] = math.min(indices[dim], sizes[dim] - 1);
    element = emit(tensor, indices);
  }
  return arith::SelectOp::create(builder, loc, inside, element, fallback);
}

/// Copies an op of a body. At any depth, `linalg.index` is replaced by its
/// entry in `loops`, and a `tensor.extract` by the code for that element.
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

Values ElementEmitter::emitIteration(Operation *linalgOp, ArrayRef<Index> loops,
                                     ValueRange outputs) {
  auto op = cast<linalg::LinalgOp>(linalgOp);
  IRMapping mapping;
  mapping.map(op.getRegionOutputArgs(), outputs);
  for (auto [operand, argument, map] :
       llvm::zip_equal(op->getOperands(), op.getBlock()->getArguments(),
                       op.getIndexingMaps().getAsValueRange<AffineMapAttr>()))
    if (!argument.use_empty() && !mapping.contains(argument))
      mapping.map(argument, emit(operand, math.apply(map, loops)));
  return emitBlock(*op.getBlock(), mapping, loops);
}
