//===- LikelySizes.cpp - The sizes that calls will have -------------------===//

#include "Compiler/Strategy/LikelySizes.h"

#include "Compiler/IR/PassBase.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// On an argument of a public function: its likely sizes.
static constexpr StringLiteral kSizesAttrName = "tospirv.sizes";

SizeSet tospirv::intersect(const SizeSet &lhs, const SizeSet &rhs) {
  int64_t divisor = std::lcm(lhs.divisor, rhs.divisor);
  SizeSet both{llvm::divideCeilSigned(std::max(lhs.min, rhs.min), divisor) *
                   divisor,
               std::min(lhs.max, rhs.max), divisor};
  return both.min <= both.max && divisor <= SizeSet::kMaxSize ? both : lhs;
}

/// Returns the largest number that divides all of `set`.
static int64_t getDivisor(const SizeSet &set) {
  return set.isSingle() ? set.min : set.divisor;
}

static SizeSet unite(const SizeSet &lhs, const SizeSet &rhs) {
  return {std::min(lhs.min, rhs.min), std::max(lhs.max, rhs.max),
          std::max<int64_t>(std::gcd(getDivisor(lhs), getDivisor(rhs)), 1)};
}

/// Reads the hint for one dimension: a size, `[min, max]`, or `[]` for any.
static std::optional<SizeSet> parseHint(Attribute hint) {
  auto getSize = [](Attribute size) -> std::optional<int64_t> {
    auto integer = dyn_cast<IntegerAttr>(size);
    if (!integer || isa<BoolAttr>(size))
      return std::nullopt;
    const APInt &value = integer.getValue();
    if ((value.isNegative() && !integer.getType().isUnsignedInteger()) ||
        value.ugt(SizeSet::kMaxSize))
      return std::nullopt;
    return value.getZExtValue();
  };
  auto range = dyn_cast<ArrayAttr>(hint);
  if (range && range.empty())
    return SizeSet();
  if (range && range.size() != 2)
    return std::nullopt;
  std::optional<int64_t> min = getSize(range ? range[0] : hint),
                         max = getSize(range ? range[1] : hint);
  if (!min || !max || *min > *max)
    return std::nullopt;
  return SizeSet{*min, *max, 1};
}

namespace {
/// Finds a set for each integer of one function.
class Estimator {
public:
  LogicalResult readHints(func::FuncOp function);
  void readAssertion(Value condition);
  void visit(Operation *op);
  SizeSet get(Value value) const { return sets.lookup(getKey(value)); }

private:
  /// A dimension of an array, which several ops may ask for, or an integer.
  using Key = std::pair<Value, int64_t>;
  static Key getKey(Value value);
  void narrow(Value value, const SizeSet &set) {
    sets[getKey(value)] = intersect(get(value), set);
  }

  DenseMap<Key, SizeSet> sets;
};
} // namespace

Estimator::Key Estimator::getKey(Value value) {
  if (auto dim = value.getDefiningOp<ShapedDimOpInterface>())
    if (std::optional<int64_t> number = getConstantIntValue(dim.getDimension()))
      return {dim.getShapedValue(), *number};
  return {value, -1};
}

LogicalResult Estimator::readHints(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    for (NamedAttribute other : function_interface_impl::getArgAttrs(
             function, argument.getArgNumber()))
      if (isa_and_present<ToSPIRVDialect>(other.getNameDialect()) &&
          other.getName() != kSizesAttrName &&
          other.getName() != kUnsignedAttrName)
        return emitError(argument.getLoc())
               << "unknown attribute " << other.getName()
               << "; a hint is named '" << kSizesAttrName << "'";
    Attribute attr =
        function.getArgAttr(argument.getArgNumber(), kSizesAttrName);
    if (!attr)
      continue;
    auto hints = dyn_cast<ArrayAttr>(attr);
    auto type = dyn_cast<ShapedType>(argument.getType());
    // By now a scalar argument is a tensor of rank 0.
    if (!type || (type.getRank() == 0 && !(hints && hints.empty())))
      return emitError(argument.getLoc())
             << "'" << kSizesAttrName
             << "' is for a tensor or a memref that has dimensions; to bound "
                "an integer, use a cf.assert";
    if (!hints || std::ssize(hints) != type.getRank())
      return emitError(argument.getLoc())
             << "'" << kSizesAttrName
             << "' needs a list with an entry for each dimension of "
             << argument.getType();
    for (auto [dim, hint] : llvm::enumerate(hints)) {
      std::optional<SizeSet> set = parseHint(hint);
      if (!set)
        return emitError(argument.getLoc())
               << "an entry of '" << kSizesAttrName
               << "' is a size, a range such as [1, 128], or [] for any size, "
                  "but not "
               << hint;
      if (!type.isDynamicDim(dim) && !set->contains(type.getDimSize(dim)))
        return emitError(argument.getLoc())
               << "the entry " << dim << " of '" << kSizesAttrName
               << "' contradicts the static size in " << type;
      sets[{argument, dim}] = *set;
    }
  }
  return success();
}

void Estimator::readAssertion(Value condition) {
  SetVector<Value> parts;
  parts.insert(condition);
  for (size_t next = 0; next < parts.size(); ++next) {
    if (auto both = parts[next].getDefiningOp<arith::AndIOp>())
      parts.insert_range(both->getOperands());
    auto compare = parts[next].getDefiningOp<arith::CmpIOp>();
    if (!compare)
      continue;
    Value lhs = compare.getLhs(), rhs = compare.getRhs();
    auto requireBelow = [&](Value less, Value more, int64_t gap) {
      narrow(less, {0, get(more).max - gap, 1});
      narrow(more, {get(less).min + gap, SizeSet::kMaxSize, 1});
    };
    switch (compare.getPredicate()) {
    case Predicate::eq:
      if (Operation *remainder = lhs.getDefiningOp();
          isa_and_present<arith::RemSIOp, arith::RemUIOp>(remainder) &&
          isZeroInteger(rhs))
        narrow(
            remainder->getOperand(0),
            {0, SizeSet::kMaxSize,
             std::max<int64_t>(getDivisor(get(remainder->getOperand(1))), 1)});
      narrow(lhs, get(rhs));
      narrow(rhs, get(lhs));
      break;
    case Predicate::slt:
    case Predicate::ult:
      requireBelow(lhs, rhs, 1);
      break;
    case Predicate::sle:
    case Predicate::ule:
      requireBelow(lhs, rhs, 0);
      break;
    case Predicate::sgt:
    case Predicate::ugt:
      requireBelow(rhs, lhs, 1);
      break;
    case Predicate::sge:
    case Predicate::uge:
      requireBelow(rhs, lhs, 0);
      break;
    case Predicate::ne:
      break;
    }
  }
}

/// Narrows the result of `op` by its operands. A set holds no negative number,
/// so a value that may be negative is left as it is.
void Estimator::visit(Operation *op) {
  // An assertion in a branch says nothing of the calls that take the other.
  if (auto assertion = dyn_cast<cf::AssertOp>(op);
      assertion && isa<func::FuncOp>(op->getParentOp()))
    return readAssertion(assertion.getArg());
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  auto isWide = [](Type type) { return type.isIndex() || type.isInteger(64); };
  if (!inference || !isa<arith::ArithDialect>(op->getDialect()) ||
      !llvm::all_of(op->getResultTypes(), isWide))
    return;
  SmallVector<ConstantIntRanges> operands;
  for (Value operand : op->getOperands()) {
    SizeSet set = get(operand);
    if (!isWide(operand.getType()))
      operands.push_back(ConstantIntRanges::maxRange(
          ConstantIntRanges::getStorageBitwidth(operand.getType())));
    else if (APInt constant; matchPattern(operand, m_ConstantInt(&constant)))
      operands.push_back(ConstantIntRanges::constant(constant));
    else
      operands.push_back(ConstantIntRanges::fromSigned(APInt(64, set.min),
                                                       APInt(64, set.max)));
  }

  int64_t divisor = 1;
  if (isa<arith::MulIOp>(op))
    divisor =
        getDivisor(get(op->getOperand(0))) * getDivisor(get(op->getOperand(1)));
  else if (isa<arith::AddIOp, arith::SubIOp>(op))
    divisor = std::gcd(getDivisor(get(op->getOperand(0))),
                       getDivisor(get(op->getOperand(1))));
  else if (isa<arith::IndexCastOp>(op))
    divisor = getDivisor(get(op->getOperand(0)));
  if (divisor < 1 || divisor > SizeSet::kMaxSize)
    divisor = 1;
  inference.inferResultRanges(
      operands, [&](Value result, const ConstantIntRanges &range) {
        if (range.smin().sle(SizeSet::kMaxSize))
          narrow(result, {range.smin().getSExtValue(),
                          range.smax().getSExtValue(), divisor});
      });
}

FailureOr<LikelySizes> tospirv::findLikelySizes(ModuleOp module) {
  LikelySizes likely;
  for (auto function : module.getOps<func::FuncOp>()) {
    Estimator estimator;
    if (failed(estimator.readHints(function)))
      return failure();
    // An assertion may narrow a size that others have been computed from
    // already, so those are visited a second time.
    auto visit = [&](Operation *op) { estimator.visit(op); };
    function.walk(visit);
    function.walk(visit);
    function.walk([&](LaunchOp launch) {
      SmallVector<SizeSet> sets =
          llvm::map_to_vector(launch.getArguments(), [&](Value argument) {
            return estimator.get(argument);
          });
      auto entry = likely.try_emplace(launch.getKernel(), sets).first;
      for (auto [all, set] : llvm::zip_equal(entry->second, sets))
        all = unite(all, set);
    });
  }
  return likely;
}
