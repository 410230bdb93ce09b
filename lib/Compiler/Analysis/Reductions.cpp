//===- Reductions.cpp - What may be done with a reduction -----------------===//

#include "Compiler/Analysis/Reductions.h"

#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Combiner
//===----------------------------------------------------------------------===//

/// Returns the identity of `op` if values may be folded with it in any order.
static TypedAttr getIdentity(Operation *op) {
  Type type = op->getResultTypes().front();
  if (isa<arith::AddFOp, arith::MulFOp>(op)) {
    // In a narrower type, the order decides most digits of a long sum.
    if (!type.isF32() && !type.isF64())
      return {};
    return FloatAttr::get(type, isa<arith::AddFOp>(op) ? -0.0 : 1.0);
  }
  if (type.isIndex() ||
      (isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 16) ||
      !type.isIntOrFloat() ||
      !isa<arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
           arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
           arith::MinUIOp, arith::MaximumFOp, arith::MinimumFOp,
           arith::MaxNumFOp, arith::MinNumFOp>(op))
    return {};
  return arith::getNeutralElement(op).value_or(TypedAttr());
}

std::optional<SmallVector<Combiner, 1>> Combiner::match(linalg::GenericOp op) {
  SmallVector<Combiner, 1> combiners;
  for (auto [accumulator, yielded] :
       llvm::zip_equal(op.getRegionOutputArgs(),
                       op.getBody()->getTerminator()->getOperands())) {
    Operation *combiner = yielded.getDefiningOp();
    if (!accumulator.hasOneUse() || !yielded.hasOneUse() ||
        *accumulator.user_begin() != combiner)
      return std::nullopt;
    TypedAttr identity = getIdentity(combiner);
    if (!identity)
      return std::nullopt;
    combiners.push_back(Combiner(combiner, identity));
  }
  return combiners;
}

Value Combiner::buildIdentity(OpBuilder &builder, Location loc) const {
  return arith::ConstantOp::create(builder, loc, identity);
}

Value Combiner::build(OpBuilder &builder, Location loc, Value lhs,
                      Value rhs) const {
  OperationState state(loc, name, {lhs, rhs}, lhs.getType());
  return builder.create(state)->getResult(0);
}

bool tospirv::isReduction(Operation *op) {
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  return generic && generic.getNumReductionLoops() > 0;
}

bool tospirv::reusesInputs(linalg::GenericOp op) {
  SmallVector<unsigned> parallel, reduction;
  op.getParallelDims(parallel);
  op.getReductionDims(reduction);
  auto uses = [](AffineMap map, ArrayRef<unsigned> loops) {
    return llvm::count_if(
        loops, [&](unsigned loop) { return map.isFunctionOfDim(loop); });
  };
  return llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    AffineMap map = op.getMatchingIndexingMap(input);
    return uses(map, reduction) > 0 &&
           (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
            uses(map, parallel) < std::ssize(parallel));
  });
}

//===----------------------------------------------------------------------===//
// RowTracker
//===----------------------------------------------------------------------===//

RowTracker::RowTracker(linalg::GenericOp root) : root(root) {
  track(root, placeRoot(root));
}

RowTracker::Placement RowTracker::placeRoot(linalg::GenericOp root) {
  Placement placement{root, {}};
  root.getParallelDims(placement.positions);
  return placement;
}

const RowTracker::Placement *RowTracker::lookup(Value tensor) const {
  auto found = tensors.find(tensor);
  return found == tensors.end() ? nullptr : &found->second;
}

bool RowTracker::isPerRow(Value tensor) const {
  const Placement *placement = lookup(tensor);
  return placement && std::ssize(placement->positions) ==
                          cast<ShapedType>(tensor.getType()).getRank();
}

std::optional<RowTracker::Placement> RowTracker::place(Operation *op) const {
  if (isTensorReshape(op)) {
    if (!isPerRow(op->getOperand(0)))
      return std::nullopt;
    auto type = cast<ShapedType>(op->getResultTypes().front());
    return Placement{op, llvm::to_vector(llvm::seq<unsigned>(type.getRank()))};
  }

  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return std::nullopt;
  bool gathersRows = false;
  visitUsedValuesDefinedAbove(
      generic.getRegion(), generic.getRegion(),
      [&](OpOperand *use) { gathersRows |= tensors.contains(use->get()); });
  if (gathersRows)
    return std::nullopt;

  SmallVector<utils::IteratorType> iterators = generic.getIteratorTypesArray();
  std::optional<Placement> result;
  for (OpOperand &operand : op->getOpOperands()) {
    const Placement *dims = lookup(operand.get());
    if (!dims)
      continue;
    AffineMap map = generic.getMatchingIndexingMap(&operand);
    Placement loops{dims->numbering, {}};
    for (unsigned dim : dims->positions) {
      auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
      if (!loop || llvm::is_contained(loops.positions, loop.getPosition()) ||
          iterators[loop.getPosition()] != utils::IteratorType::parallel)
        return std::nullopt;
      loops.positions.push_back(loop.getPosition());
    }
    if (result && *result != loops)
      return std::nullopt;
    result = std::move(loops);
  }
  if (!result && isReduction(op))
    return Placement{root, placeRoot(generic).positions};
  // A reduction is computed once for each row, so it has one result there.
  if (result && isReduction(op) &&
      generic.getNumParallelLoops() != result->positions.size())
    return std::nullopt;
  return result;
}

void RowTracker::track(Operation *op, const Placement &placement) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  for (OpResult result : op->getResults()) {
    Placement dims = placement;
    if (generic) {
      AffineMap map = generic.getIndexingMapMatchingResult(result);
      for (unsigned &position : dims.positions)
        position = *map.getResultPosition(
            getAffineDimExpr(position, op->getContext()));
    }
    tensors[result] = std::move(dims);
  }
}
