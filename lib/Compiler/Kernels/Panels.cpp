//===- Panels.cpp - Constants with a dimension across the lanes -----------===//

#include "Compiler/Kernels/Panels.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/PackedWords.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

bool PanelBuilder::isWeights(Value tensor) const {
  return constants.contains(tensor) ||
         dequantizations.contains(tensor.getDefiningOp());
}

/// Returns the dimension of the source of `reshape` that `dim` of its result
/// is, whole.
static std::optional<unsigned> findInSource(Operation *reshape, unsigned dim) {
  auto source = cast<ShapedType>(reshape->getOperand(0).getType());
  if (!source.hasStaticShape())
    return std::nullopt;
  ArrayRef<int64_t> from = source.getShape();
  ArrayRef<int64_t> to = getShape(reshape->getResult(0));
  for (unsigned same : llvm::seq<unsigned>(from.size()))
    if (from[same] == to[dim] && llvm::product_of(from.take_front(same)) ==
                                     llvm::product_of(to.take_front(dim)))
      return same;
  return std::nullopt;
}

/// Returns what must be cut in order to cut `tensor`, a step of a
/// dequantization; nothing if that step does not keep the dimension apart.
std::optional<SmallVector<PanelBuilder::Cut, 2>>
PanelBuilder::findSources(Value tensor, unsigned dim) const {
  Operation *op = tensor.getDefiningOp();
  SmallVector<Cut, 2> sources;
  if (isTensorReshape(op)) {
    std::optional<unsigned> same = findInSource(op, dim);
    if (!same)
      return std::nullopt;
    sources.emplace_back(op->getOperand(0), *same);
    return sources;
  }
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !generic.getIndexingMapsArray().back().isPermutation() ||
      generic.payloadUsesValueFromOperand(generic.getDpsInitOperand(0)))
    return std::nullopt;
  unsigned loop = generic.getIndexingMapsArray().back().getDimPosition(dim);
  auto readsCounter = [&](linalg::IndexOp index) {
    return index.getDim() == loop;
  };
  if (!isSplittable(generic, loop) ||
      llvm::any_of(generic.getBody()->getOps<linalg::IndexOp>(), readsCounter))
    return std::nullopt;
  for (OpOperand *input : generic.getDpsInputOperands())
    if (std::optional<unsigned> same = findDim(generic, input, loop))
      sources.emplace_back(input->get(), *same);
  return sources;
}

bool PanelBuilder::canCut(Value tensor, unsigned dim) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!isWeights(tensor) || !type.hasStaticShape() ||
      type.getNumElements() == 0 || type.getDimSize(dim) % lanes != 0)
    return false;
  if (constants.contains(tensor))
    return type.getElementType().isIntOrFloat() &&
           llvm::is_contained({8, 16, 32}, type.getElementTypeBitWidth());
  if (auto known = allowed.find({tensor, dim}); known != allowed.end())
    return known->second;
  std::optional<SmallVector<Cut, 2>> sources = findSources(tensor, dim);
  bool result = sources && llvm::all_of(*sources, [&](Cut source) {
                  return canCut(source.first, source.second);
                });
  return allowed[{tensor, dim}] = result;
}

SmallVector<int64_t> PanelBuilder::getCutShape(Value tensor,
                                               unsigned dim) const {
  SmallVector<int64_t> shape(getShape(tensor));
  shape[dim] /= lanes;
  shape.push_back(lanes);
  return shape;
}

/// A lane's part of a block (Emit/BlockLoads.h) is a word of 32 bits. So narrow
/// elements are packed into words along the last of the other dimensions, as
/// many as divide that. For bytes with the indices [n, k]:
///
///   stored[p, j, l] = pack(w[8 * p + l, 4 * j .. 4 * j + 3])
///   parts[p, j, i, l] = byte i of stored[p, j, l]
///   cut[p, 4 * j + i, l] = parts[p, j, i, l]
Value PanelBuilder::cutConstant(OpBuilder &builder, Value tensor,
                                unsigned dim) {
  Location loc = tensor.getLoc();
  Type element = getElementTypeOrSelf(tensor);
  SmallVector<int64_t> shape = getCutShape(tensor, dim);
  unsigned rank = shape.size() - 1;
  // The dimensions of the cut tensor, in the order in which they are stored.
  SmallVector<unsigned> order = {dim};
  for (unsigned other : llvm::seq(rank + 1))
    if (other != dim)
      order.push_back(other);
  unsigned packed = order[rank - 1];
  int64_t perWord = 8 * kBlockElementBytes / element.getIntOrFloatBitWidth();
  bool isNarrow = perWord > 1;
  perWord = packed == dim ? 1 : std::gcd(perWord, shape[packed]);

  SmallVector<int64_t> storedShape;
  SmallVector<AffineExpr> source(rank + 1), inStored;
  for (auto [position, each] : llvm::enumerate(order)) {
    storedShape.push_back(shape[each] / (each == packed ? perWord : 1));
    source[each] = builder.getAffineDimExpr(position);
    // The parts have one more dimension, after the packed one.
    inStored.push_back(
        builder.getAffineDimExpr(each + (isNarrow && each > packed ? 1 : 0)));
  }
  AffineExpr lane = source.pop_back_val();
  source[dim] = source[dim] * lanes + lane;
  source[packed] = source[packed] * perWord;
  SmallVector<AffineMap> sources;
  for (int64_t part = 0; part < perWord; ++part) {
    sources.push_back(
        AffineMap::get(rank + 1, 0, source, builder.getContext()));
    source[packed] = source[packed] + 1;
  }
  Value stored = buildPacking(builder, loc, tensor, sources, storedShape);
  storedOps.insert(stored.getDefiningOp());
  if (!isNarrow && dim == 0)
    return stored;

  SmallVector<int64_t> partsShape = shape;
  if (isNarrow) {
    partsShape[packed] /= perWord;
    partsShape.insert(partsShape.begin() + packed + 1, perWord);
  }
  Value parts = buildUnpacking(
      builder, loc, stored,
      AffineMap::get(partsShape.size(), 0, inStored, builder.getContext()),
      RankedTensorType::get(partsShape, element));
  return isNarrow ? buildStaticReshape(builder, loc, parts, shape) : parts;
}

/// The new op has one more loop, its last, over the lanes.
Value PanelBuilder::cutGeneric(OpBuilder &builder, linalg::GenericOp op,
                               unsigned dim) {
  unsigned loop = op.getIndexingMapsArray().back().getDimPosition(dim);
  unsigned numLoops = op.getNumLoops() + 1;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : op->getOpOperands()) {
    std::optional<unsigned> same = findDim(op, &operand, loop);
    SmallVector<AffineExpr> indices(
        op.getMatchingIndexingMap(&operand).getResults());
    if (same)
      indices.push_back(builder.getAffineDimExpr(numLoops - 1));
    maps.push_back(AffineMap::get(numLoops, 0, indices, op.getContext()));
    if (op.isDpsInput(&operand))
      inputs.push_back(same ? cut(operand.get(), *same) : operand.get());
  }
  Value init = tensor::EmptyOp::create(builder, op.getLoc(),
                                       getCutShape(op.getResult(0), dim),
                                       getElementTypeOrSelf(op.getResult(0)));
  auto copy = linalg::GenericOp::create(
      builder, op.getLoc(), init.getType(), inputs, init, maps,
      SmallVector(numLoops, utils::IteratorType::parallel));
  builder.cloneRegionBefore(op.getRegion(), copy.getRegion(),
                            copy.getRegion().end());
  return copy.getResult(0);
}

Value PanelBuilder::cut(Value tensor, unsigned dim) {
  if (Value known = built.lookup({tensor, dim}))
    return known;
  Operation *op = tensor.getDefiningOp();
  OpBuilder builder(op->getNextNode());
  Value result;
  if (constants.contains(tensor))
    result = cutConstant(builder, tensor, dim);
  else if (auto generic = dyn_cast<linalg::GenericOp>(op))
    result = cutGeneric(builder, generic, dim);
  else
    result = buildStaticReshape(builder, op->getLoc(),
                                cut(op->getOperand(0), *findInSource(op, dim)),
                                getCutShape(tensor, dim));
  return built[{tensor, dim}] = result;
}
