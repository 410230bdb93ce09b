//===- Splitter.cpp - A reduction as two stages ---------------------------===//

#include "Compiler/Kernels/Splitter.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "IRUtils/IndexArithmetic.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

std::optional<unsigned> tospirv::findDim(linalg::GenericOp op, OpOperand *input,
                                         unsigned loop) {
  return op.getMatchingIndexingMap(input).getResultPosition(
      getAffineDimExpr(loop, op.getContext()));
}

bool tospirv::isSplittable(linalg::GenericOp op, unsigned loop) {
  return llvm::all_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    ArrayRef<AffineExpr> exprs = op.getMatchingIndexingMap(input).getResults();
    return llvm::count_if(exprs, [&](AffineExpr expr) {
             return expr.isFunctionOfDim(loop);
           }) == (findDim(op, input, loop) ? 1 : 0);
  });
}

/// Pads dimension `dim` of `input`, and makes two dimensions of it.
static Value splitInput(OpBuilder &builder, Location loc, Value input,
                        SmallVector<Value> sizes, unsigned dim, Value padding,
                        Value parts, Value stretch) {
  if (!isZeroInteger(padding)) {
    SmallVector<OpFoldResult> low(sizes.size(), builder.getIndexAttr(0));
    SmallVector<OpFoldResult> high = low;
    high[dim] = getAsOpFoldResult(padding);
    auto pad = tensor::PadOp::create(builder, loc, Type(), input, low, high);
    OpBuilder body(builder.getContext());
    body.createBlock(&pad.getRegion(), {},
                     SmallVector<Type>(sizes.size(), builder.getIndexType()),
                     SmallVector<Location>(sizes.size(), loc));
    tensor::YieldOp::create(body, loc,
                            buildZero(body, loc, getElementTypeOrSelf(input)));
    input = pad;
  }
  sizes[dim] = stretch;
  sizes.insert(sizes.begin() + dim, parts);
  return ReshapeOp::create(builder, loc, getTensorType(sizes, input), input,
                           sizes);
}

SmallVector<Value> Splitter::cloneBody(OpBuilder &body, IRMapping &mapping) {
  for (Operation &source : op.getBody()->without_terminator())
    if (!isa<linalg::IndexOp>(source))
      body.clone(source, mapping);
  return llvm::map_to_vector(
      op.getBody()->getTerminator()->getOperands(),
      [&](Value yielded) { return mapping.lookupOrDefault(yielded); });
}

SmallVector<Value>
Splitter::buildGuarded(OpBuilder &body, Value inside, ValueRange otherwise,
                       function_ref<SmallVector<Value>(OpBuilder &)> build) {
  if (!inside)
    return build(body);
  auto guard = scf::IfOp::create(body, loc, otherwise.getTypes(), inside,
                                 /*withElseRegion=*/true);
  OpBuilder branch = guard.getThenBodyBuilder();
  scf::YieldOp::create(branch, loc, build(branch));
  branch = guard.getElseBodyBuilder();
  scf::YieldOp::create(branch, loc, otherwise);
  return guard.getResults();
}

/// Builds a generic whose first loop, over the parts, is of `kind`. The others
/// are parallel.
static ValueRange buildOverParts(
    OpBuilder &builder, Location loc, ValueRange inputs, ValueRange inits,
    ArrayRef<AffineMap> maps, utils::IteratorType kind,
    function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> build) {
  SmallVector iterators(maps.front().getNumDims(),
                        utils::IteratorType::parallel);
  iterators.front() = kind;
  return linalg::GenericOp::create(
             builder, loc, inits.getTypes(), inputs, inits, maps, iterators,
             [&](OpBuilder &body, Location, ValueRange arguments) {
               linalg::YieldOp::create(body, loc, build(body, arguments));
             })
      .getResults();
}

linalg::GenericOp Splitter::split(unsigned loop, int64_t numParts) {
  OpBuilder builder(op);
  IndexArithmetic math(builder, loc);
  ShapeResolver shapes;
  Value parts = math.constant(numParts), size = shapes.getLoopSizes(op)[loop];
  Value stretch = math.ceilDiv(size, parts);
  Value padding = math.sub(math.mul(stretch, parts), size);

  // The new loop over parts comes first.
  AffineExpr part = builder.getAffineDimExpr(0);
  SmallVector<Value> inputs, starts;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input).shiftDims(1);
    std::optional<unsigned> dim = findDim(op, input, loop);
    inputs.push_back(
        dim ? splitInput(builder, loc, input->get(),
                         llvm::to_vector(shapes.getSizes(input->get())), *dim,
                         padding, parts, stretch)
            : input->get());
    maps.push_back(dim ? map.insertResult(part, *dim) : map);
  }
  for (auto [number, result] : llvm::enumerate(getPartialResults())) {
    OpOperand *init = op.getDpsInitOperand(result);
    SmallVector<Value> sizes = {parts};
    llvm::append_range(sizes, shapes.getSizes(init->get()));
    AffineMap all = builder.getMultiDimIdentityMap(sizes.size());
    starts.push_back(buildOverParts(
        builder, loc, init->get(),
        buildEmpty(builder, loc, getTensorType(sizes, init->get()), sizes),
        {all.dropResult(0), all}, utils::IteratorType::parallel,
        [&, number = number](OpBuilder &body, ValueRange arguments) {
          return SmallVector<Value>{buildStart(body, number, arguments[0])};
        })[0]);
    maps.push_back(
        op.getMatchingIndexingMap(init).shiftDims(1).insertResult(part, 0));
  }

  auto buildPartialBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    Value index = IndexArithmetic(body, loc).linearize(
        linalg::IndexOp::create(body, loc, loop + 1),
        Value(linalg::IndexOp::create(body, loc, 0)), stretch);
    IRMapping mapping;
    mapping.map(op.getRegionInputArgs(), arguments);
    // A `linalg.index` may not be nested in a branch.
    for (auto own : op.getBody()->getOps<linalg::IndexOp>())
      mapping.map(own.getResult(),
                  own.getDim() == loop
                      ? index
                      : linalg::IndexOp::create(body, loc, own.getDim() + 1));
    Value inside;
    if (!isZeroInteger(padding))
      inside = arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ult,
                                     index, size);
    linalg::YieldOp::create(
        body, loc,
        buildStep(body, mapping, arguments.take_back(starts.size()), inside));
  };
  SmallVector<utils::IteratorType> iterators = {utils::IteratorType::parallel};
  llvm::append_range(iterators, op.getIteratorTypesArray());
  auto partial = linalg::GenericOp::create(
      builder, loc, ValueRange(starts).getTypes(), inputs, starts, maps,
      iterators, buildPartialBody);

  // The second stage has the loop over parts, and the op's parallel loops.
  llvm::SmallBitVector reductions(iterators.size());
  for (auto [number, kind] : llvm::enumerate(iterators))
    reductions[number] = kind == utils::IteratorType::reduction;
  auto merging = llvm::to_vector(ArrayRef(maps).take_back(starts.size()));
  for (OpOperand &init : op.getDpsInitsMutable())
    merging.push_back(op.getMatchingIndexingMap(&init).shiftDims(1));
  for (AffineMap &map : merging)
    map = compressDims(map, reductions);
  op->replaceAllUsesWith(buildOverParts(
      builder, loc, partial.getResults(), op.getDpsInits(), merging,
      utils::IteratorType::reduction,
      [&](OpBuilder &body, ValueRange arguments) {
        return buildMerge(body, arguments.take_front(starts.size()),
                          arguments.drop_front(starts.size()));
      }));
  op.erase();
  return partial;
}

namespace {
/// For results that may be folded in any order. Both stages are of that kind
/// again.
class CombinerSplitter final : public Splitter {
public:
  CombinerSplitter(linalg::GenericOp op, ArrayRef<Combiner> combiners)
      : Splitter(op), combiners(combiners) {}

private:
  SmallVector<unsigned> getPartialResults() const override {
    return llvm::to_vector(llvm::seq<unsigned>(combiners.size()));
  }

  Value buildStart(OpBuilder &body, unsigned number, Value) override {
    return combiners[number].buildIdentity(body, loc);
  }

  SmallVector<Value> buildStep(OpBuilder &body, IRMapping &mapping,
                               ValueRange accumulators, Value inside) override {
    SmallVector<Value> identities =
        llvm::map_to_vector(combiners, [&](Combiner each) {
          return each.buildIdentity(body, loc);
        });
    mapping.map(op.getRegionOutputArgs(), identities);
    auto buildTerms = [&](OpBuilder &branch) {
      SmallVector<Value> terms = cloneBody(branch, mapping);
      for (auto [term, identity] : llvm::zip_equal(terms, identities)) {
        Operation *combine = term.getDefiningOp();
        term = combine->getOperand(combine->getOperand(0) == identity ? 1 : 0);
      }
      return terms;
    };
    return buildMerge(body, buildGuarded(body, inside, identities, buildTerms),
                      accumulators);
  }

  SmallVector<Value> buildMerge(OpBuilder &body, ValueRange partials,
                                ValueRange accumulators) override {
    SmallVector<Value> merged;
    for (auto [combiner, accumulator, partial] :
         llvm::zip_equal(combiners, accumulators, partials))
      merged.push_back(combiner.build(body, loc, accumulator, partial));
    return merged;
  }

  SmallVector<Combiner, 1> combiners;
};
} // namespace

std::unique_ptr<Splitter> Splitter::create(linalg::GenericOp op) {
  if (auto combiners = Combiner::match(op))
    return std::make_unique<CombinerSplitter>(op, *combiners);
  return createSearchSplitter(op);
}
