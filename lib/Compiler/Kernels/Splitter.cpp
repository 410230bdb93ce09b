//===- Splitter.cpp - A reduction as two ----------------------------------===//

#include "Compiler/Kernels/Splitter.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/UnreadPadding.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// What an input is padded with.
enum class Filler : uint8_t { Zero, NegativeZero, Anything };
} // namespace

/// Pads dimension `dim` of `input`, and reshapes it to `parts` x
/// `partLength`.
static Value splitInput(OpBuilder &builder, Location loc, Value input,
                        SmallVector<Value> sizes, unsigned dim, Value padding,
                        Value parts, Value partLength, Filler filler) {
  if (!isZeroInteger(padding)) {
    SmallVector<OpFoldResult> low(sizes.size(), builder.getIndexAttr(0));
    SmallVector<OpFoldResult> high = low;
    high[dim] = getAsOpFoldResult(padding);
    auto pad = tensor::PadOp::create(builder, loc, Type(), input, low, high);
    OpBuilder body(builder.getContext());
    body.createBlock(&pad.getRegion(), {},
                     SmallVector<Type>(sizes.size(), builder.getIndexType()),
                     SmallVector<Location>(sizes.size(), loc));
    Type type = getElementTypeOrSelf(input);
    tensor::YieldOp::create(
        body, loc,
        filler == Filler::NegativeZero && isa<FloatType>(type)
            ? arith::ConstantOp::create(body, loc,
                                        body.getFloatAttr(type, -0.0))
            : buildZero(body, loc, type));
    if (filler == Filler::Anything)
      pad->setDiscardableAttr(kUnreadPaddingAttrName, builder.getUnitAttr());
    input = pad;
  }
  sizes[dim] = partLength;
  sizes.insert(sizes.begin() + dim, parts);
  return ReshapeOp::create(builder, loc, getTensorType(sizes, input), input,
                           sizes);
}

/// If `op` only sums the products of two inputs that `loop` indexes, returns
/// the first. Padding that with -0 and the other with +0 adds nothing to the
/// sum, so the body needs no test for it, and stays a plain product.
static OpOperand *findFirstFactor(linalg::GenericOp op, unsigned loop,
                                  ArrayRef<Combiner> combiners) {
  using namespace arith;
  auto isSimple = llvm::IsaPred<AddFOp, AddIOp, ExtFOp, ExtSIOp, ExtUIOp,
                                MulFOp, MulIOp, linalg::YieldOp>;
  if (combiners.size() != 1 || !isa<AddFOp, AddIOp>(combiners[0].getOp()) ||
      !llvm::all_of(*op.getBody(), isSimple))
    return nullptr;
  Operation *product = combiners[0].getTerms()[0].getDefiningOp();
  if (!isa_and_present<MulFOp, MulIOp>(product))
    return nullptr;
  SmallVector<OpOperand *, 2> factors;
  for (Value factor : product->getOperands()) {
    if (isa_and_present<ExtFOp, ExtSIOp, ExtUIOp>(factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
    // Narrower floats may have no negative zero.
    auto argument = dyn_cast<BlockArgument>(factor);
    if (!argument || argument.getOwner() != op.getBody() ||
        !isa<IntegerType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
            factor.getType()) ||
        !findDim(op, op.getMatchingOpOperand(argument), loop))
      return nullptr;
    factors.push_back(op.getMatchingOpOperand(argument));
  }
  return factors[0] != factors[1] ? factors[0] : nullptr;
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

/// A combiner (Combiner.h) merges some of the accumulators of a reduction.
/// Returns a value for each accumulator, given the state of each combiner.
static SmallVector<Value>
gatherStates(ArrayRef<Combiner> combiners,
             function_ref<SmallVector<Value>(const Combiner &)> getState) {
  SmallVector<Value> all;
  for (const Combiner &combiner : combiners)
    all.append(combiner.getResults().size(), Value());
  for (const Combiner &combiner : combiners)
    for (auto [number, value] :
         llvm::zip_equal(combiner.getResults(), getState(combiner)))
      all[number] = value;
  return all;
}

static SmallVector<Value> buildIdentities(OpBuilder &builder, Location loc,
                                          ArrayRef<Combiner> combiners) {
  return gatherStates(combiners, [&](const Combiner &combiner) {
    return combiner.buildIdentity(builder, loc);
  });
}

/// Merges two states, each with a value for every accumulator.
static SmallVector<Value> mergeAll(OpBuilder &builder, Location loc,
                                   ArrayRef<Combiner> combiners, ValueRange lhs,
                                   ValueRange rhs) {
  return gatherStates(combiners, [&](const Combiner &combiner) {
    auto getState = [&](ValueRange all) {
      return llvm::map_to_vector(combiner.getResults(),
                                 [&](unsigned number) { return all[number]; });
    };
    return combiner.buildMerge(builder, loc, getState(lhs), getState(rhs));
  });
}

/// Builds the terms that one iteration of `op` gives to its accumulators.
/// `mapping` has its inputs and indices. If `inside` is false, the iteration is
/// padding, and gives the identity. It must not even be computed: it could
/// divide by zero.
static SmallVector<Value> buildTerms(OpBuilder &body, linalg::GenericOp op,
                                     ArrayRef<Combiner> combiners,
                                     IRMapping &mapping, Value inside) {
  auto cloneTerms = [&](OpBuilder &builder) {
    for (Operation &source : op.getBody()->without_terminator())
      if (!isa<linalg::IndexOp>(source) &&
          llvm::none_of(combiners, [&](const Combiner &combiner) {
            return combiner.getOp() == &source;
          }))
        builder.clone(source, mapping);
    return llvm::map_to_vector(
        gatherStates(combiners, std::mem_fn(&Combiner::getTerms)),
        [&](Value term) { return mapping.lookupOrDefault(term); });
  };
  if (!inside)
    return cloneTerms(body);
  Location loc = op.getLoc();
  SmallVector<Value> identities = buildIdentities(body, loc, combiners);
  return scf::IfOp::create(
             body, loc, inside,
             [&](OpBuilder &branch, Location) {
               scf::YieldOp::create(branch, loc, cloneTerms(branch));
             },
             [&](OpBuilder &branch, Location) {
               scf::YieldOp::create(branch, loc, identities);
             })
      .getResults();
}

linalg::GenericOp tospirv::splitReduction(linalg::GenericOp op, unsigned loop,
                                          int64_t numParts, int64_t granule) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  IndexArithmetic math(builder, loc);
  SmallVector<Combiner, 1> combiners = *Combiner::match(op);
  ShapeResolver shapes;
  Value parts = math.constant(numParts), size = shapes.getLoopSizes(op)[loop];
  Value partLength =
      math.mul(math.ceilDiv(size, math.constant(numParts * granule)),
               math.constant(granule));
  Value padding = math.sub(math.mul(partLength, parts), size);
  // Unless the padding adds nothing, the body tests for it. A GPU has faster
  // code for a plain product, and for loads that are in no branch.
  bool isForGPU = getTarget(op).deviceKind == DeviceKind::GPU;
  OpOperand *firstFactor = isForGPU && reusesInputs(op)
                               ? findFirstFactor(op, loop, combiners)
                               : nullptr;
  auto getFiller = [&](OpOperand *input) {
    if (input == firstFactor)
      return Filler::NegativeZero;
    return isForGPU && !firstFactor ? Filler::Anything : Filler::Zero;
  };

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
                         padding, parts, partLength, getFiller(input))
            : input->get());
    maps.push_back(dim ? map.insertResult(part, *dim) : map);
  }
  // Each part starts from the identity.
  for (unsigned number : llvm::seq(op->getNumResults())) {
    OpOperand *init = op.getDpsInitOperand(number);
    SmallVector<Value> sizes = {parts};
    llvm::append_range(sizes, shapes.getSizes(init->get()));
    AffineMap all = builder.getMultiDimIdentityMap(sizes.size());
    starts.push_back(buildOverParts(
        builder, loc, init->get(),
        buildEmpty(builder, loc, getTensorType(sizes, init->get()), sizes),
        {all.dropResult(0), all}, utils::IteratorType::parallel,
        [&](OpBuilder &body, ValueRange) {
          return SmallVector<Value>{
              buildIdentities(body, loc, combiners)[number]};
        })[0]);
    maps.push_back(
        op.getMatchingIndexingMap(init).shiftDims(1).insertResult(part, 0));
  }

  auto buildPartialBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    Value index = IndexArithmetic(body, loc).linearize(
        linalg::IndexOp::create(body, loc, loop + 1),
        Value(linalg::IndexOp::create(body, loc, 0)), partLength);
    IRMapping mapping;
    mapping.map(op.getRegionInputArgs(), arguments);
    // A `linalg.index` may not be nested in a branch.
    for (auto own : op.getBody()->getOps<linalg::IndexOp>())
      mapping.map(own.getResult(),
                  own.getDim() == loop
                      ? index
                      : linalg::IndexOp::create(body, loc, own.getDim() + 1));
    Value inside;
    if (!isZeroInteger(padding) && !firstFactor)
      inside = arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ult,
                                     index, size);
    linalg::YieldOp::create(
        body, loc,
        mergeAll(body, loc, combiners, arguments.take_back(starts.size()),
                 buildTerms(body, op, combiners, mapping, inside)));
  };
  SmallVector<utils::IteratorType> iterators = {utils::IteratorType::parallel};
  llvm::append_range(iterators, op.getIteratorTypesArray());
  auto partial = linalg::GenericOp::create(
      builder, loc, ValueRange(starts).getTypes(), inputs, starts, maps,
      iterators, buildPartialBody);

  // The second reduction has the loop over parts, and the op's parallel loops.
  llvm::SmallBitVector reductions(iterators.size());
  for (auto [number, kind] : llvm::enumerate(iterators))
    reductions[number] = kind == utils::IteratorType::reduction;
  auto merging = llvm::to_vector(ArrayRef(maps).take_back(starts.size()));
  for (OpOperand &init : op.getDpsInitsMutable())
    merging.push_back(op.getMatchingIndexingMap(&init).shiftDims(1));
  for (AffineMap &map : merging)
    map = compressDims(map, reductions);
  op->replaceAllUsesWith(
      buildOverParts(builder, loc, partial.getResults(), op.getDpsInits(),
                     merging, utils::IteratorType::reduction,
                     [&](OpBuilder &body, ValueRange arguments) {
                       return mergeAll(body, loc, combiners,
                                       arguments.drop_front(starts.size()),
                                       arguments.take_front(starts.size()));
                     }));
  op.erase();
  return partial;
}
