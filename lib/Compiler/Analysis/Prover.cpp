//===- Prover.cpp - Comparisons of indices with dynamic sizes -------------===//

#include "Compiler/Analysis/Prover.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "llvm/ADT/DynamicAPInt.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;
using llvm::DynamicAPInt;

/// A proof that fails only leaves a check in the program, so the search is cut
/// short. These limits admit a sliding window in a triangular loop nest.
///
/// How many levels of arithmetic are expanded into a linear form.
static constexpr unsigned kMaxExpressionDepth = 6;
/// How many bounds one proof may chain, and how deep a condition may nest.
static constexpr unsigned kMaxProofDepth = 4;
/// How many forms the search for one claim may try to cancel terms of.
static constexpr int kMaxProofSteps = 64;

namespace {
/// A constant plus multiples of values, in exact arithmetic.
struct Linear {
  Linear(int64_t constant = 0) : constant(constant) {}

  Linear plus(const Linear &other, const DynamicAPInt &factor) const {
    Linear sum = *this;
    sum.constant += other.constant * factor;
    for (const auto &[value, own] : other.terms)
      if ((sum.terms[value] += own * factor) == 0)
        sum.terms.erase(value);
    return sum;
  }
  Linear operator-(const Linear &other) const {
    return plus(other, DynamicAPInt(-1));
  }

  llvm::SmallMapVector<Value, DynamicAPInt, 4> terms;
  DynamicAPInt constant;
};

/// Proves claims at one op. A *bound* is a linear form that is never negative
/// when that op runs: `%i < %n` is the bound `%n - %i - 1`.
class Prover {
public:
  Prover(Ranges &ranges, Operation *op) : ranges(ranges), op(op) {}

  bool prove(const Fact &claim);

private:
  bool isNonNegative(Value value) {
    return ranges.get(value, op).isAllNonNegative();
  }
  bool mayWrap(Operation *arithmetic);
  Value getRepresentative(Value value);
  Linear getForm(Value value, unsigned depth = kMaxExpressionDepth);
  SmallVector<Linear, 2> getForms(const Fact &fact);
  SmallVector<Linear> getBounds(Value value);
  Linear substitute(const Linear &form, Value term, Value replacement);
  void addKnown(const Linear &bound, unsigned depth = kMaxProofDepth);
  bool isBound(const Linear &form, unsigned depth = kMaxProofDepth);

  Ranges &ranges;
  Operation *op;
  /// The value that stands for each dimension of each array.
  DenseMap<std::pair<Value, int64_t>, Value> sizes;
  /// The bounds that the branches around `op` give.
  SmallVector<Linear> known;
  int stepsLeft = kMaxProofSteps;
};
} // namespace

/// Whether an addition, subtraction or multiplication may overflow 64 bits, so
/// that its result is not that of exact arithmetic.
bool Prover::mayWrap(Operation *arithmetic) {
  auto get = [&](unsigned number) {
    return ranges.get(arithmetic->getOperand(number), arithmetic)
        .signExtend(128);
  };
  llvm::ConstantRange exact =
      isa<arith::AddIOp>(arithmetic)   ? get(0).add(get(1))
      : isa<arith::SubIOp>(arithmetic) ? get(0).sub(get(1))
                                       : get(0).multiply(get(1));
  return exact.getMinSignedBits() > 64;
}

/// Returns one value for all `dim` ops that ask for the same size, so that
/// their terms cancel. Any other value stands for itself.
Value Prover::getRepresentative(Value value) {
  if (auto dim = value.getDefiningOp<ShapedDimOpInterface>())
    if (std::optional<int64_t> number = getConstantIntValue(dim.getDimension()))
      return sizes.try_emplace({dim.getShapedValue(), *number}, value)
          .first->second;
  return value;
}

/// Returns `value` as a linear form. What cannot be expanded becomes a term.
Linear Prover::getForm(Value value, unsigned depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  Operation *definition = value.getDefiningOp();
  if (depth > 0 && isa_and_present<CheckedOp>(definition))
    return getForm(definition->getOperand(0), depth - 1);
  // The size of a tile may be `max(%rest, 0)`. Where it is known to be
  // positive, it is `%rest`.
  if (depth > 0 && isa_and_present<arith::MaxSIOp>(definition))
    for (unsigned side : {0, 1})
      if (ranges.get(value, op).icmp(
              llvm::CmpInst::ICMP_SGT,
              ranges.get(definition->getOperand(side), op)))
        return getForm(definition->getOperand(1 - side), depth - 1);
  if (depth > 0 &&
      isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(
          definition) &&
      !mayWrap(definition)) {
    Linear lhs = getForm(definition->getOperand(0), depth - 1);
    Linear rhs = getForm(definition->getOperand(1), depth - 1);
    if (!isa<arith::MulIOp>(definition))
      return lhs.plus(rhs,
                      DynamicAPInt(isa<arith::AddIOp>(definition) ? 1 : -1));
    if (rhs.terms.empty())
      return Linear().plus(lhs, rhs.constant);
  }
  Linear form;
  form.terms[getRepresentative(value)] = 1;
  return form;
}

/// Returns forms that are all bounds if, and only if, `fact` holds. Returns
/// none if there are no such forms.
SmallVector<Linear, 2> Prover::getForms(const Fact &fact) {
  auto [predicate, lhs, rhs] = fact;
  if (!lhs.getType().isIndex() || predicate == Predicate::ne)
    return {};
  auto isAny = [&](std::initializer_list<Predicate> some) {
    return llvm::is_contained(some, fact.predicate);
  };
  using enum arith::CmpIPredicate;
  if (isAny({sgt, sge, ugt, uge}))
    std::swap(lhs, rhs);
  Linear low = getForm(lhs), high = getForm(rhs);
  Linear gap = high - low - (isAny({slt, sgt, ult, ugt}) ? 1 : 0);
  if (predicate == eq)
    return {gap, low - high};
  if (isAny({slt, sle, sgt, sge}))
    return {gap};
  // If rhs >= 0, then lhs < rhs without signs means 0 <= lhs < rhs with them.
  if (isNonNegative(rhs))
    return {gap, low};
  return {};
}

/// Returns the bounds that the definition of `value` gives.
SmallVector<Linear> Prover::getBounds(Value value) {
  Linear self = getForm(value, /*depth=*/0);
  SmallVector<Linear> bounds;
  if (Value upper = ranges.getUpperBound(value)) {
    bounds.push_back(getForm(upper) - self - 1);
    if (auto induction = value.getDefiningOp<InductionOp>())
      bounds.push_back(self - getForm(induction.getLowerBound()));
    if (scf::ForOp loop = scf::getForInductionVarOwner(value))
      bounds.push_back(self - getForm(loop.getLowerBound()));
  }

  Operation *definition = value.getDefiningOp();
  if (!definition || definition->getNumOperands() != 2)
    return bounds;
  Value lhs = definition->getOperand(0), rhs = definition->getOperand(1);
  if (isa<arith::MaxSIOp>(definition))
    bounds.append({self - getForm(lhs), self - getForm(rhs)});
  for (Value operand : {lhs, rhs})
    if (isa<arith::MinSIOp>(definition) ||
        (isa<arith::MinUIOp>(definition) && isNonNegative(operand)))
      bounds.push_back(getForm(operand) - self);
  // A quotient by a constant, times that constant, is at most the dividend.
  if (int64_t divisor = getConstantIntValue(rhs).value_or(0);
      isa<arith::DivSIOp, arith::DivUIOp>(definition) && divisor > 0 &&
      isNonNegative(lhs))
    bounds.push_back(getForm(lhs).plus(self, DynamicAPInt(-divisor)));
  return bounds;
}

Linear Prover::substitute(const Linear &form, Value term, Value replacement) {
  Linear change = getForm(replacement) - getForm(term, /*depth=*/0);
  return form.plus(change, form.terms.lookup(term));
}

/// Returns the operands of `term` if a form that has it `factor` times is the
/// lesser of the two forms that have an operand in its place.
static ValueRange getAlternatives(Value term, const DynamicAPInt &factor) {
  Operation *op = term.getDefiningOp();
  if (factor > 0 ? isa_and_present<arith::MinSIOp>(op)
                 : isa_and_present<arith::MaxSIOp>(op))
    return op->getOperands();
  return {};
}

/// Adds `bound` to `known`, and what it says of the operands of a minimum. A
/// mask that shows `3 < min(%n - %i, 4)` thus also shows `3 < %n - %i`.
void Prover::addKnown(const Linear &bound, unsigned depth) {
  known.push_back(bound);
  for (const auto &[term, factor] : bound.terms) {
    ValueRange alternatives = getAlternatives(term, factor);
    if (depth == 0 || alternatives.empty())
      continue;
    for (Value operand : alternatives)
      if (!getConstantIntValue(operand))
        addKnown(substitute(bound, term, operand), depth - 1);
    // The calls above have gone on to the other terms.
    return;
  }
}

/// Whether `form` is sure not to be negative. Ranges are tried first. Failing
/// that, a known bound is subtracted to cancel one term, and the rest is tried.
/// Last, a minimum or maximum is replaced with each of its operands in turn.
bool Prover::isBound(const Linear &form, unsigned depth) {
  DynamicAPInt least = form.constant;
  for (const auto &[value, factor] : form.terms) {
    llvm::ConstantRange range = ranges.get(value, op);
    APInt extreme = factor > 0 ? range.getSignedMin() : range.getSignedMax();
    least += factor * extreme.getSExtValue();
  }
  if (least >= 0)
    return true;
  if (depth == 0 || --stepsLeft < 0)
    return false;

  for (const auto &[value, factor] : form.terms) {
    SmallVector<Linear> bounds = getBounds(value);
    llvm::append_range(bounds, known);
    for (const Linear &bound : bounds) {
      // Taking a positive multiple of a bound away can only lower the form.
      DynamicAPInt own = bound.terms.lookup(value);
      if (own * factor > 0 &&
          isBound(Linear().plus(form, abs(own)).plus(bound, -abs(factor)),
                  depth - 1))
        return true;
    }
  }
  for (const auto &[term, factor] : form.terms) {
    ValueRange alternatives = getAlternatives(term, factor);
    if (!alternatives.empty() &&
        llvm::all_of(alternatives, [&, term = term](Value operand) {
          return isBound(substitute(form, term, operand), depth - 1);
        }))
      return true;
  }
  return false;
}

bool Prover::prove(const Fact &claim) {
  for (const Fact &fact : ranges.getFacts(op->getBlock())) {
    if (fact.predicate == claim.predicate && fact.lhs == claim.lhs &&
        fact.rhs == claim.rhs)
      return true;
    for (const Linear &bound : getForms(fact))
      addKnown(bound);
  }
  // If 0 <= lhs < rhs as signed numbers, then lhs < rhs as unsigned ones too.
  SmallVector<Linear, 2> forms = getForms(claim);
  if (claim.predicate == Predicate::ult && claim.lhs.getType().isIndex())
    forms = {getForm(claim.rhs) - getForm(claim.lhs) - 1, getForm(claim.lhs)};
  return !forms.empty() &&
         llvm::all_of(forms, [&](const Linear &form) { return isBound(form); });
}

bool tospirv::prove(Ranges &ranges, const Fact &claim, Operation *op) {
  return ranges.get(claim.lhs, op)
             .icmp(toLLVM(claim.predicate), ranges.get(claim.rhs, op)) ||
         Prover(ranges, op).prove(claim);
}

/// Proves `condition` by following its `and`s and `or`s down to comparisons.
static bool proveParts(Ranges &ranges, Value condition, Operation *op,
                       unsigned depth) {
  if (auto compare = condition.getDefiningOp<arith::CmpIOp>())
    return prove(ranges,
                 {compare.getPredicate(), compare.getLhs(), compare.getRhs()},
                 op);
  auto holds = [&](Value part) {
    return depth > 0 && proveParts(ranges, part, op, depth - 1);
  };
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return llvm::all_of(both->getOperands(), holds);
  if (auto either = condition.getDefiningOp<arith::OrIOp>())
    return llvm::any_of(either->getOperands(), holds);
  return !ranges.get(condition, op).contains(APInt(1, 0));
}

bool tospirv::prove(Ranges &ranges, Value condition, Operation *op) {
  return proveParts(ranges, condition, op, kMaxProofDepth);
}
