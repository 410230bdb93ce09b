//===- SymbolicSizes.cpp - Which dynamic sizes are equal ------------------===//

#include "Compiler/Analysis/SymbolicSizes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

/// Beyond this depth of recursion, or this many atoms in a product, a value
/// becomes an atom itself.
static constexpr size_t kMaxDepth = 64, kMaxAtoms = 16;

std::optional<Monomial> Monomial::times(const Monomial &other) const {
  std::optional<int64_t> product = llvm::checkedMul(factor, other.factor);
  if (!product || atoms.size() + other.atoms.size() > kMaxAtoms)
    return std::nullopt;
  Monomial result{*product};
  if (*product != 0)
    std::ranges::merge(atoms, other.atoms, std::back_inserter(result.atoms));
  return result;
}

std::optional<Monomial> Monomial::over(const Monomial &other) const {
  if (other.factor <= 0 || factor % other.factor != 0 ||
      !std::ranges::includes(atoms, other.atoms))
    return std::nullopt;
  Monomial result{factor / other.factor};
  std::ranges::set_difference(atoms, other.atoms,
                              std::back_inserter(result.atoms));
  return result;
}

void SymbolicSizes::walk(Block &block, function_ref<void(Operation *)> visit) {
  decltype(known)::ScopeTy ofValues(known);
  decltype(substitutes)::ScopeTy ofAtoms(substitutes);
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    // In this order, `get` finds the operands known, and need not recurse.
    if (isHostArithmetic(op))
      get(op->getResult(0));
    if (auto assertion = dyn_cast<cf::AssertOp>(op))
      assume(assertion.getArg());
    visit(op);
    if (!hasDeviceRegions(op))
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          walk(inner, visit);
  }
}

Monomial SymbolicSizes::substitute(const Monomial &size) const {
  std::optional<Monomial> result = Monomial{size.factor};
  for (unsigned atom : size.atoms)
    if (result)
      result = result->times(substitutes.count(atom)
                                 ? substitute(substitutes.lookup(atom))
                                 : Monomial{1, {atom}});
  return result.value_or(size);
}

Monomial SymbolicSizes::get(Value integer, unsigned depth) {
  if (known.count(integer))
    return substitute(known.lookup(integer));
  std::optional<Monomial> size;
  if (Operation *op = integer.getDefiningOp(); op && depth < kMaxDepth)
    size = compute(op, depth + 1);
  if (!size) {
    size = {1, {unsigned(atoms.size())}};
    atoms.push_back(integer);
  }
  known.insert(integer, *size);
  return *size;
}

std::optional<Monomial> SymbolicSizes::compute(Operation *op, unsigned depth) {
  using namespace arith;
  using Result = std::optional<Monomial>;
  Value result = op->getResult(0);
  if (op->getNumResults() != 1)
    return std::nullopt;
  if (std::optional<int64_t> constant = getConstantIntValue(result))
    return Monomial{*constant};
  // Narrower arithmetic may wrap around at the sizes of real arrays.
  if (!result.getType().isIndex() && !result.getType().isInteger(64))
    return std::nullopt;
  auto operand = [&](unsigned n) { return get(op->getOperand(n), depth); };
  auto ifEqual = [&](unsigned first) {
    return operand(first) == operand(first + 1) ? Result(operand(first))
                                                : std::nullopt;
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return operand(0); })
      .Case([&](MulIOp) { return operand(0).times(operand(1)); })
      // If the divisor is 0, it is an error to use the quotient.
      .Case([&](DivSIOp) { return operand(0).over(operand(1)); })
      .Case([&](DivUIOp) {
        return isNonNegative(operand(0)) && isNonNegative(operand(1))
                   ? operand(0).over(operand(1))
                   : std::nullopt;
      })
      .Case<MaxSIOp, MaxUIOp, MinSIOp, MinUIOp>(
          [&](auto) { return ifEqual(0); })
      .Case([&](SelectOp select) {
        std::optional<bool> outcome = decide(select.getCondition(), depth);
        return outcome ? operand(*outcome ? 1 : 2) : ifEqual(1);
      })
      .Case([&](tensor::DimOp dim) -> Result {
        std::optional<int64_t> index = dim.getConstantIndex();
        auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
        if (!index || !type || *index < 0 || *index >= type.getRank())
          return std::nullopt;
        Value size = shapes.getSizes(dim.getSource())[*index];
        return size == result ? std::nullopt : Result(get(size, depth));
      })
      .Default(std::nullopt);
}

bool SymbolicSizes::isNonNegative(const Monomial &size) {
  return size.factor >= 0 && llvm::all_of(size.atoms, [&](unsigned atom) {
           return ranges.get(atoms[atom]).isAllNonNegative();
         });
}

/// Returns the outcome of a test whether a size is negative, or equals another.
std::optional<bool> SymbolicSizes::decide(Value condition, unsigned depth) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test)
    return std::nullopt;
  Monomial lhs = get(test.getLhs(), depth), rhs = get(test.getRhs(), depth);
  if (lhs == rhs)
    return arith::applyCmpPredicate(test.getPredicate(), APInt(1, 0),
                                    APInt(1, 0));
  std::optional<int64_t> limit = rhs.getConstant();
  if (!limit || *limit > 0 || !isNonNegative(lhs))
    return std::nullopt;
  if (test.getPredicate() == Predicate::slt ||
      (test.getPredicate() == Predicate::eq && *limit < 0))
    return false;
  return std::nullopt;
}

/// If `condition` equates an atom with a monomial, replaces it from here on.
void SymbolicSizes::assume(Value condition) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != Predicate::eq)
    return;
  Monomial lhs = get(test.getLhs()), rhs = get(test.getRhs());
  if (lhs.factor <= 0 || rhs.factor <= 0)
    return;
  // A common atom cannot be cancelled, since it may be 0.
  int64_t common = std::gcd(lhs.factor, rhs.factor);
  lhs.factor /= common;
  rhs.factor /= common;
  auto isAtom = [](const Monomial &size) {
    return size.factor == 1 && size.atoms.size() == 1;
  };
  // Of two atoms, the one that is known not to be negative tells more.
  if (!isAtom(lhs) || (isAtom(rhs) && !isNonNegative(rhs)))
    std::swap(lhs, rhs);
  if (isAtom(lhs) && !llvm::is_contained(rhs.atoms, lhs.atoms.front()))
    substitutes.insert(lhs.atoms.front(), rhs);
}

Value SymbolicSizes::build(IndexArithmetic &math, const Monomial &size) const {
  OpBuilder &builder = math.getBuilder();
  Value product = math.constant(size.factor);
  for (unsigned atom : size.atoms)
    product = math.mul(
        buildIndexCast(builder, builder.getIndexType(), atoms[atom]), product);
  return product;
}
