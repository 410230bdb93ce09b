//===- WeightLayouts.cpp - Weights in a kernel's order --------------------===//

#include "Compiler/Kernels/WeightLayouts.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/Kernels/Panels.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Panels cost a kernel at loading, which the driver has to compile. Weights
/// with fewer elements than this would not repay that.
static constexpr int64_t kMinWeights = 4096;

namespace {
/// A product, and how its weights are cut into panels.
struct Product {
  linalg::GenericOp op;
  OpOperand *weights;
  /// A parallel loop that indexes no other input. It will count the panels.
  unsigned loop;
};
} // namespace

/// Front ends broadcast weights along a batch, which may be dynamic. If `input`
/// is such a broadcast, this has `op` read the weights themselves.
static void skipBroadcast(linalg::GenericOp op, OpOperand *input,
                          const PanelBuilder &panels) {
  auto broadcast = input->get().getDefiningOp<linalg::GenericOp>();
  if (!broadcast || broadcast.getNumDpsInputs() != 1 ||
      !panels.isWeights(broadcast.getInputs().front()) ||
      !linalg::isaBroadcastOpInterface(broadcast))
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineMap &map = maps[input->getOperandNumber()];
  map = broadcast.getIndexingMapsArray().front().compose(map);
  // Some operand must still give the size of each loop.
  if (!inversePermutation(concatAffineMaps(maps, op.getContext())))
    return;
  input->set(broadcast.getInputs().front());
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  op->removeDiscardableAttr(
      linalg::LinalgDialect::kMemoizedIndexingMapsAttrName);
}

static std::optional<Product> matchProduct(Operation *candidate,
                                           PanelBuilder &panels,
                                           function_ref<bool(Value)> gains) {
  auto op = dyn_cast<linalg::GenericOp>(candidate);
  // A strategy that the program states is for the loops as they are.
  if (!isReduction(candidate) || op->getNumResults() != 1 ||
      op.hasIndexSemantics() || op->hasAttr(StrategyAttr::kAttrName) ||
      !op.getIndexingMapsArray().back().isProjectedPermutation() ||
      llvm::all_of(op.getInputs(),
                   [&](Value input) { return panels.isWeights(input); }))
    return std::nullopt;
  // Such a product runs only once. It must also stay the op that `panels`
  // knows, since another product may cut its result.
  if (panels.isWeights(op.getResult(0)))
    return std::nullopt;
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!gains(input->get()))
      continue;
    skipBroadcast(op, input, panels);
    auto type = dyn_cast<RankedTensorType>(input->get().getType());
    if (!type || !type.hasStaticShape() ||
        type.getNumElements() < kMinWeights ||
        !op.getMatchingIndexingMap(input).isProjectedPermutation() ||
        llvm::none_of(getLongLoops(op), [&](unsigned loop) {
          return findDim(op, input, loop).has_value();
        }))
      continue;
    for (unsigned loop : llvm::reverse(parallel)) {
      std::optional<unsigned> dim = findDim(op, input, loop);
      auto indexesOther = [&](OpOperand *other) {
        return other != input &&
               op.getMatchingIndexingMap(other).isFunctionOfDim(loop);
      };
      if (dim && findDim(op, op.getDpsInitOperand(0), loop) &&
          llvm::none_of(op.getDpsInputOperands(), indexesOther) &&
          panels.canCut(input->get(), *dim))
        return Product{op, input, loop};
    }
  }
  return std::nullopt;
}

static void usePanels(Product product, PanelBuilder &panels) {
  auto [op, weights, loop] = product;
  SmallVector<Value> inputs = op.getInputs();
  unsigned weightsDim = *findDim(op, weights, loop);
  Value cut = panels.cut(weights->get(), weightsDim);
  inputs[weights->getOperandNumber()] = cut;

  // The loop over the lanes becomes the last parallel one.
  IRRewriter rewriter(op);
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  unsigned laneLoop = parallel.back() + 1;
  AffineExpr lane = rewriter.getAffineDimExpr(laneLoop);
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  iterators.insert(iterators.begin() + laneLoop, utils::IteratorType::parallel);
  SmallVector<AffineMap> maps =
      llvm::map_to_vector(op.getIndexingMapsArray(), [&](AffineMap map) {
        return map.shiftDims(1, laneLoop);
      });
  AffineMap &ofWeights = maps[weights->getOperandNumber()];
  ofWeights = ofWeights.insertResult(lane, ofWeights.getNumResults());

  // The result keeps its order, so to divide its dimension is a reshape.
  Location loc = op.getLoc();
  OpOperand *init = op.getDpsInitOperand(0);
  unsigned dim = *findDim(op, init, loop);
  maps.back() = maps.back().insertResult(lane, dim + 1);
  SmallVector<Value> whole(ShapeResolver().getSizes(init->get())),
      sizes = whole;
  ArrayRef<int64_t> shape = cast<ShapedType>(cut.getType()).getShape();
  IndexArithmetic math(rewriter, loc);
  sizes[dim] = math.constant(shape[weightsDim]);
  sizes.insert(sizes.begin() + dim + 1, math.constant(shape.back()));
  Value start = ReshapeOp::create(
      rewriter, loc, getTensorType(sizes, init->get()), init->get(), sizes);
  auto laidOut = linalg::GenericOp::create(rewriter, loc, start.getType(),
                                           inputs, start, maps, iterators);
  laidOut.getRegion().takeBody(op.getRegion());
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, init->get().getType(),
                                         laidOut.getResult(0), whole);
}

std::optional<DenseSet<Operation *>>
tospirv::layOutWeights(func::FuncOp function, const DenseSet<Value> &constants,
                       const Dequantizations &dequantizations) {
  Machine machine = Machine::get(getTarget(function));
  // A GPU reads whole cache lines of plain weights in any layout. But a step of
  // a product takes only a few bytes from each row of quantized ones.
  auto gains = [&](Value weights) {
    return machine.blockWord > 0 ||
           (machine.request > 0 &&
            dequantizations.contains(weights.getDefiningOp()));
  };
  // The analyses do not know of new ops, so all products are found first.
  PanelBuilder panels(machine.lanes, constants, dequantizations);
  SmallVector<Product> products;
  for (Operation *op : getHostOps(function))
    if (std::optional<Product> product = matchProduct(op, panels, gains))
      products.push_back(*product);
  if (products.empty())
    return std::nullopt;
  for (Product product : products)
    usePanels(product, panels);
  return panels.getStoredOps();
}
