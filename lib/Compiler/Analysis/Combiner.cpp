//===- Combiner.cpp - How a reduction may be reordered --------------------===//

#include "Compiler/Analysis/Combiner.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

using Flags = arith::FastMathFlags;

static Flags getFastMath(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged ? flagged.getFastMathFlagsAttr().getValue() : Flags::none;
}

/// Returns the identity of `op` if values may be folded with it in any order.
static TypedAttr getIdentity(Operation *op) {
  Type type = op->getResultTypes().front();
  if (isa<arith::AddFOp, arith::MulFOp>(op)) {
    // Reordering changes how a result is rounded. That is accepted for f32 and
    // f64, but in a narrower type the order decides most digits of a long sum,
    // so the program has to allow it.
    bool isAllowed = (type.isF16() || type.isBF16()) &&
                     bitEnumContainsAll(getFastMath(op), Flags::reassoc);
    if (!type.isF32() && !type.isF64() && !isAllowed)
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
  // The identity of `maxnumf` is NaN, which the flag `nnan` rules out.
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op) &&
      bitEnumContainsAll(getFastMath(op), Flags::nnan)) {
    OpBuilder builder(op);
    return arith::getIdentityValueAttr(
        isa<arith::MaxNumFOp>(op) ? arith::AtomicRMWKind::maximumf
                                  : arith::AtomicRMWKind::minimumf,
        type, builder, op->getLoc(),
        bitEnumContainsAll(getFastMath(op), Flags::ninf));
  }
  return arith::getNeutralElement(op).value_or(TypedAttr());
}

std::optional<SmallVector<Combiner, 1>> Combiner::match(linalg::GenericOp op) {
  return match(*op.getBody(), op.getRegionOutputArgs());
}

std::optional<SmallVector<Combiner, 1>>
Combiner::match(Block &body, ValueRange accumulators) {
  Operation *yield = body.getTerminator();
  SmallVector<Combiner, 1> combiners;
  for (auto [accumulator, yielded] :
       llvm::zip_equal(accumulators, yield->getOperands())) {
    // Partial results change with the order, so only the update may use the
    // accumulator, and only the yield may use the update.
    Operation *update = yielded.getDefiningOp();
    if (!accumulator.hasOneUse() || !yielded.hasOneUse() ||
        *accumulator.user_begin() != update)
      return std::nullopt;
    // A `tospirv.combine` is met once for each of its accumulators.
    if (llvm::any_of(combiners,
                     [&](const Combiner &known) { return known.op == update; }))
      continue;

    Combiner combiner(update);
    // In another order, a sum may overflow where the program's does not.
    combiner.flags =
        bitEnumClear(getFastMath(update), Flags::nnan | Flags::ninf);
    auto combine = dyn_cast<CombineOp>(update);
    if (combine)
      llvm::append_range(combiner.identity, combine.getIdentity());
    else if (TypedAttr identity = getIdentity(update))
      combiner.identity.push_back(identity);
    else
      return std::nullopt;
    for (OpResult result : update->getResults()) {
      if (!result.hasOneUse() || *result.user_begin() != yield)
        return std::nullopt;
      unsigned number = result.use_begin()->getOperandNumber();
      if (combine &&
          combine.getLhs()[result.getResultNumber()] != accumulators[number])
        return std::nullopt;
      combiner.results.push_back(number);
    }
    combiners.push_back(std::move(combiner));
  }
  return combiners;
}

bool Combiner::isOrdered() const {
  return name.getTypeID() == TypeID::get<CombineOp>() &&
         cast<CombineOp>(op).getOrdered();
}

SmallVector<Value> Combiner::getTerms() const {
  if (auto combine = dyn_cast<CombineOp>(op))
    return combine.getRhs();
  Value accumulator = cast<linalg::GenericOp>(op->getParentOp())
                          .getRegionOutputArgs()[results.front()];
  return {op->getOperand(op->getOperand(0) == accumulator ? 1 : 0)};
}

SmallVector<Value> Combiner::buildIdentity(OpBuilder &builder,
                                           Location loc) const {
  return llvm::map_to_vector(identity, [&](Attribute value) -> Value {
    return arith::ConstantOp::create(builder, loc, cast<TypedAttr>(value));
  });
}

SmallVector<Value> Combiner::buildMerge(OpBuilder &builder, Location loc,
                                        ValueRange lhs, ValueRange rhs) const {
  SmallVector<Value> operands = lhs;
  llvm::append_range(operands, rhs);
  if (name.getTypeID() == TypeID::get<CombineOp>()) {
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    return copy->getResults();
  }
  // The op is built anew and not cloned, because some flags, such as that a sum
  // does not overflow, may not hold for another order.
  Operation *merge =
      builder.create(OperationState(loc, name, operands, lhs.getTypes()));
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(merge))
    merge->setAttr(flagged.getFastMathAttrName(),
                   builder.getAttr<arith::FastMathFlagsAttr>(flags));
  return merge->getResults();
}

bool tospirv::mayReorder(linalg::GenericOp op) {
  std::optional<SmallVector<Combiner, 1>> combiners = Combiner::match(op);
  return combiners &&
         llvm::none_of(*combiners, std::mem_fn(&Combiner::isOrdered));
}

bool tospirv::canShareRows(linalg::GenericOp root) {
  return isReduction(root) &&
         llvm::all_of(root->getBlock()->getOps<linalg::GenericOp>(),
                      [](linalg::GenericOp op) {
                        return !isReduction(op) || mayReorder(op);
                      });
}
