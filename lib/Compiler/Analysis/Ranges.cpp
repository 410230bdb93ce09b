//===- Ranges.cpp - What is known of integers -----------------------------===//

#include "Compiler/Analysis/Ranges.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;
using llvm::ConstantRange;

/// How many facts a block keeps; the innermost win. Each use of a value
/// searches them, so a limit keeps that cost constant. This many cover the
/// guards of a stencil in five dimensions.
static constexpr size_t kMaxFacts = 32;
/// How many parts of a condition are searched for facts. A tree of `and`s has
/// about as many inner nodes as it has comparisons.
static constexpr size_t kMaxConditionParts = 2 * kMaxFacts;
/// No device has more invocations in a workgroup, or lanes in a subgroup.
static constexpr int64_t kMaxInvocations = 1 << 16;

static unsigned getWidth(Value value) {
  Type type = getElementTypeOrSelf(value);
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

/// Returns the indices from `min` to `max`, both included.
static ConstantRange between(int64_t min, int64_t max) {
  return ConstantRange::getNonEmpty(APInt(64, min, /*isSigned=*/true),
                                    APInt(64, max, /*isSigned=*/true) + 1);
}

bool tospirv::fitsInt32(const ConstantRange &range) {
  return range.getMinSignedBits() <= 32;
}

bool tospirv::isVectorMovement(Operation *op) {
  using namespace vector;
  return isa<BroadcastOp, DeinterleaveOp, ExtractOp, ExtractStridedSliceOp,
             FromElementsOp, InsertOp, InsertStridedSliceOp, InterleaveOp,
             ShapeCastOp, ShuffleOp, ToElementsOp, TransposeOp>(op);
}

bool tospirv::isVectorPosition(OpOperand &operand) {
  Operation *op = operand.getOwner();
  return (isa<vector::ExtractOp>(op) && operand.getOperandNumber() > 0) ||
         (isa<vector::InsertOp>(op) && operand.getOperandNumber() > 1);
}

//===----------------------------------------------------------------------===//
// Facts
//===----------------------------------------------------------------------===//

llvm::CmpInst::Predicate tospirv::toLLVM(Predicate predicate) {
  using enum llvm::CmpInst::Predicate;
  // In the order of `arith::CmpIPredicate`.
  static constexpr std::array kPredicates = {
      ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SLE, ICMP_SGT,
      ICMP_SGE, ICMP_ULT, ICMP_ULE, ICMP_UGT, ICMP_UGE};
  return kPredicates[static_cast<size_t>(predicate)];
}

/// Adds the comparisons that hold if `condition` is `outcome`.
static void addFacts(Value condition, bool outcome,
                     SmallVectorImpl<Fact> &facts) {
  SmallVector<std::pair<Value, bool>> parts = {{condition, outcome}};
  for (size_t next = 0; next < std::min(parts.size(), kMaxConditionParts);
       ++next) {
    auto [part, holds] = parts[next];
    Operation *op = part.getDefiningOp();
    if (auto compare = dyn_cast_if_present<arith::CmpIOp>(op)) {
      Predicate predicate = compare.getPredicate();
      facts.push_back({holds ? predicate : arith::invertPredicate(predicate),
                       compare.getLhs(), compare.getRhs()});
    } else if (holds ? isa_and_present<arith::AndIOp>(op)
                     : isa_and_present<arith::OrIOp>(op)) {
      parts.append({{op->getOperand(0), holds}, {op->getOperand(1), holds}});
    } else if (isa_and_present<arith::XOrIOp>(op) &&
               matchPattern(op->getOperand(1), m_One())) {
      parts.emplace_back(op->getOperand(0), !holds);
    }
  }
  if (facts.size() > kMaxFacts)
    facts.erase(facts.begin(), facts.end() - kMaxFacts);
}

SmallVector<Fact> Ranges::getFacts(Block *block) {
  if (auto known = facts.find(block); known != facts.end())
    return known->second;
  Operation *parent = block->getParentOp();
  SmallVector<Fact> result;
  if (!parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
    result = getFacts(parent->getBlock());
  if (auto branch = dyn_cast<scf::IfOp>(parent))
    addFacts(branch.getCondition(), block == branch.thenBlock(), result);
  return facts[block] = result;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

/// Returns the range of `value` if it is known. A chain of arithmetic may be
/// too long to recurse on, so otherwise this pushes `value` on `pending` and
/// returns a placeholder. `computePending` then discards the result of whoever
/// asked, and computes it again once `value` is known.
ConstantRange Ranges::lookup(Value value) {
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  pending.push_back(value);
  return ConstantRange::getFull(getWidth(value));
}

void Ranges::computePending() {
  while (!pending.empty()) {
    Value next = pending.back();
    size_t before = pending.size();
    if (!ranges.contains(next)) {
      ConstantRange range = compute(next);
      if (pending.size() > before)
        continue;
      // An empty range, as in a loop that never runs, would prove any claim. It
      // is replaced with the full range, which proves none.
      ranges.try_emplace(next, range.isEmptySet() ? range.inverse() : range);
    }
    pending.pop_back();
  }
}

ConstantRange Ranges::get(Value value) {
  pending.push_back(value);
  computePending();
  return ranges.at(value);
}

/// Does the same, and narrows the range by those of `facts` that name `value`.
ConstantRange Ranges::lookup(Value value, ArrayRef<Fact> facts) {
  ConstantRange range = lookup(value);
  for (auto [predicate, lhs, rhs] : facts) {
    if (value != lhs && value != rhs)
      continue;
    ConstantRange allowed =
        value == lhs
            ? ConstantRange::makeAllowedICmpRegion(toLLVM(predicate),
                                                   lookup(rhs))
            : ConstantRange::makeAllowedICmpRegion(
                  llvm::CmpInst::getSwappedPredicate(toLLVM(predicate)),
                  lookup(lhs));
    if (ConstantRange both =
            range.intersectWith(allowed, ConstantRange::Signed);
        !both.isEmptySet())
      range = both;
  }
  return range;
}

ConstantRange Ranges::get(Value value, Operation *op) {
  SmallVector<Fact> here = getFacts(op->getBlock());
  ConstantRange range = lookup(value, here);
  if (pending.empty())
    return range;
  computePending();
  return lookup(value, here);
}

Value Ranges::getUpperBound(Value value) {
  if (auto index = value.getDefiningOp<linalg::IndexOp>())
    return shapes.getLoopSizes(index->getParentOp())[index.getDim()];
  if (auto induction = value.getDefiningOp<InductionOp>())
    return induction.getUpperBound();
  // Despite its name, this upstream function also accepts an iteration
  // argument, of which the loop's bounds say nothing.
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return value == loop.getInductionVar() && !loop.getUnsignedCmp()
               ? loop.getUpperBound()
               : nullptr;
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return {};
  if (scf::ParallelOp loop = scf::getParallelForInductionVarOwner(value))
    return loop.getUpperBound()[argument.getArgNumber()];
  // A launch's first arguments are the three ids of the workgroup and those of
  // the invocation, in the order of the operands that count them.
  auto launch = dyn_cast<gpu::LaunchOp>(argument.getOwner()->getParentOp());
  if (launch && argument.getArgNumber() < gpu::LaunchOp::kNumConfigOperands)
    return launch->getOperand(launch.getAsyncDependencies().size() +
                              argument.getArgNumber());
  return {};
}

/// Returns the range of `counter`, which starts at `lower`. For the loops of a
/// Linalg op and the ids of a launch, `lower` is null: those start at 0 and are
/// known to fit in 32 bits.
ConstantRange Ranges::computeCounter(Value counter, Value lower) {
  SmallVector<Fact> here = getFacts(counter.getParentBlock());
  ConstantRange range =
      lower ? ConstantRange::makeAllowedICmpRegion(llvm::CmpInst::ICMP_SGE,
                                                   lookup(lower, here))
            : between(0, INT32_MAX - 1);
  if (Value upper = getUpperBound(counter))
    return range.intersectWith(
        ConstantRange::makeAllowedICmpRegion(llvm::CmpInst::ICMP_SLT,
                                             lookup(upper, here)),
        ConstantRange::Signed);
  return lower ? ConstantRange::getFull(getWidth(counter)) : range;
}

ConstantRange Ranges::computeArgument(BlockArgument argument) {
  Block *block = argument.getOwner();
  unsigned number = argument.getArgNumber();
  ConstantRange any = ConstantRange::getFull(getWidth(argument));
  if (!block->isEntryBlock())
    return any;
  return TypeSwitch<Operation *, ConstantRange>(block->getParentOp())
      .Case([&](scf::ForOp loop) {
        return number == 0 ? computeCounter(argument, loop.getLowerBound())
                           : any;
      })
      .Case([&](scf::ParallelOp loop) {
        return computeCounter(argument, loop.getLowerBound()[number]);
      })
      .Case([&](scf::WhileOp loop) {
        if (block == loop.getBeforeBody())
          return any;
        // The body gets what `scf.condition` passes on when its condition
        // holds.
        scf::ConditionOp exit = loop.getConditionOp();
        SmallVector<Fact> here = getFacts(exit->getBlock());
        addFacts(exit.getCondition(), true, here);
        return lookup(exit.getArgs()[number], here);
      })
      .Case([&](gpu::LaunchOp) {
        // The ids come first, and then the sizes.
        return number < gpu::LaunchOp::kNumConfigOperands
                   ? computeCounter(argument, /*lower=*/nullptr)
                   : between(1, INT32_MAX);
      })
      .Case([&](tensor::PadOp) { return between(0, INT32_MAX - 1); })
      // The rest are elements of arrays, where an index has four bytes.
      .Default([&](Operation *) {
        return getElementTypeOrSelf(argument).isIndex()
                   ? between(INT32_MIN, INT32_MAX)
                   : any;
      });
}

/// Returns the dividend and the divisor if `op` is the last step of upstream's
/// lowering of an affine `ceildiv` by a positive constant, as tiling leaves it:
///
///   %q = select(%a <= 0, 0 - %a, %a - 1) / %b
///   %r = select(%a <= 0, 0 - %q, %q + 1)
///
/// Step by step, intervals would lose the upper bound of %a.
static std::optional<std::pair<Value, APInt>> matchCeilDiv(arith::SelectOp op) {
  using namespace arith;
  using matchers::m_Val;
  auto test = op.getCondition().getDefiningOp<CmpIOp>();
  auto negated = op.getTrueValue().getDefiningOp<SubIOp>();
  if (!test || test.getPredicate() != Predicate::sle ||
      !matchPattern(test.getRhs(), m_Zero()) || !negated)
    return std::nullopt;
  Value a = test.getLhs(), q = negated.getRhs();
  APInt b;
  auto magnitude = m_Op<SelectOp>(m_Val(test), m_Op<SubIOp>(m_Zero(), m_Val(a)),
                                  m_Op<SubIOp>(m_Val(a), m_One()));
  if (matchPattern(negated.getLhs(), m_Zero()) &&
      matchPattern(op.getFalseValue(), m_Op<AddIOp>(m_Val(q), m_One())) &&
      matchPattern(q, m_Op<DivSIOp>(magnitude, m_ConstantInt(&b))) &&
      b.isStrictlyPositive())
    return {{a, b}};
  return std::nullopt;
}

/// Returns the range of the one result of `op`, an op of `arith` on integers.
ConstantRange Ranges::computeArithmetic(Operation *op) {
  using namespace arith;
  SmallVector<Fact> here = getFacts(op->getBlock());
  SmallVector<ConstantRange, 3> in = llvm::map_to_vector<3>(
      op->getOperands(), [&](Value operand) { return lookup(operand, here); });
  unsigned width = getWidth(op->getResult(0));
  ConstantRange any = ConstantRange::getFull(width);
  // A rounded quotient is the truncated one, or one step from it.
  auto orStep = [&](const ConstantRange &quotient, int64_t step) {
    APInt distance(width, step, /*isSigned=*/true, /*implicitTrunc=*/true);
    return quotient.unionWith(quotient.add(distance), ConstantRange::Signed);
  };
  return TypeSwitch<Operation *, ConstantRange>(op)
      .Case([&](AddIOp) { return in[0].add(in[1]); })
      .Case([&](SubIOp) { return in[0].sub(in[1]); })
      .Case([&](MulIOp) { return in[0].multiply(in[1]); })
      .Case([&](DivSIOp) { return in[0].sdiv(in[1]); })
      .Case([&](DivUIOp) { return in[0].udiv(in[1]); })
      .Case([&](RemSIOp) { return in[0].srem(in[1]); })
      .Case([&](RemUIOp) { return in[0].urem(in[1]); })
      .Case(
          [&](CeilDivUIOp) { return orStep(in[0].udiv(in[1]), 1).umin(in[0]); })
      .Case<CeilDivSIOp, FloorDivSIOp>([&](auto) {
        bool isUp = isa<CeilDivSIOp>(op);
        ConstantRange quotient = in[0].sdiv(in[1]);
        if (!in[0].isAllNonNegative() || !in[1].isAllNonNegative())
          return orStep(quotient, isUp ? 1 : -1);
        return isUp ? orStep(quotient, 1).umin(in[0]) : quotient;
      })
      .Case([&](AndIOp) { return in[0].binaryAnd(in[1]); })
      .Case([&](OrIOp) { return in[0].binaryOr(in[1]); })
      .Case([&](XOrIOp) { return in[0].binaryXor(in[1]); })
      // LLVM's ranges assume that no shift reaches the width. A device may give
      // any value for one that does, and a narrower range could then remove the
      // check of an address that is out of bounds.
      .Case<ShLIOp, ShRSIOp, ShRUIOp>([&](auto) {
        if (in[1].getUnsignedMax().uge(width))
          return any;
        return isa<ShLIOp>(op)    ? in[0].shl(in[1])
               : isa<ShRSIOp>(op) ? in[0].ashr(in[1])
                                  : in[0].lshr(in[1]);
      })
      .Case([&](MinSIOp) { return in[0].smin(in[1]); })
      .Case([&](MaxSIOp) { return in[0].smax(in[1]); })
      .Case([&](MinUIOp) { return in[0].umin(in[1]); })
      .Case([&](MaxUIOp) { return in[0].umax(in[1]); })
      .Case<ExtSIOp, IndexCastOp, TruncIOp>(
          [&](auto) { return in[0].sextOrTrunc(width); })
      .Case<ExtUIOp, IndexCastUIOp>(
          [&](auto) { return in[0].zextOrTrunc(width); })
      .Case([&](CmpIOp compare) {
        for (bool outcome : {true, false})
          if (in[0].icmp(toLLVM(outcome
                                    ? compare.getPredicate()
                                    : invertPredicate(compare.getPredicate())),
                         in[1]))
            return ConstantRange(APInt(1, outcome));
        return any;
      })
      .Case([&](SelectOp select) {
        if (auto division = matchCeilDiv(select)) {
          ConstantRange dividend = lookup(division->first, here);
          auto divide = [&](const APInt &end) {
            return llvm::APIntOps::RoundingSDiv(end, division->second,
                                                APInt::Rounding::UP);
          };
          // The negation of the least integer wraps around.
          if (!dividend.getSignedMin().isMinSignedValue())
            return ConstantRange::getNonEmpty(divide(dividend.getSignedMin()),
                                              divide(dividend.getSignedMax()) +
                                                  1);
        }
        ConstantRange range = ConstantRange::getEmpty(width);
        for (bool outcome : {true, false}) {
          if (!in[0].contains(APInt(1, outcome)))
            continue;
          SmallVector<Fact> chosen = here;
          addFacts(select.getCondition(), outcome, chosen);
          range =
              range.unionWith(lookup(op->getOperand(outcome ? 1 : 2), chosen),
                              ConstantRange::Signed);
        }
        return range;
      })
      .Default(any);
}

static ConstantRange getConstantRange(Attribute constant, unsigned width) {
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    return integer.getValue();
  auto elements = dyn_cast<DenseIntElementsAttr>(constant);
  ConstantRange range(width, /*isFullSet=*/!elements);
  if (elements)
    for (const APInt &element : elements)
      range = range.unionWith(element, ConstantRange::Signed);
  return range;
}

ConstantRange Ranges::compute(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return computeArgument(argument);
  Operation *op = value.getDefiningOp();
  unsigned width = getWidth(value);
  ConstantRange any = ConstantRange::getFull(width),
                range = ConstantRange::getEmpty(width);
  auto include = [&](Value source, Operation *user) {
    range = range.unionWith(lookup(source, getFacts(user->getBlock())),
                            ConstantRange::Signed);
  };
  if (Attribute constant; matchPattern(op, m_Constant(&constant)))
    return getConstantRange(constant, width);
  if (isVectorMovement(op)) {
    for (OpOperand &operand : op->getOpOperands())
      if (!isVectorPosition(operand))
        include(operand.get(), op);
    return range;
  }

  return TypeSwitch<Operation *, ConstantRange>(op)
      .Case([&](CheckedOp checked) {
        return lookup(checked.getValue(), getFacts(op->getBlock()));
      })
      .Case([&](InductionOp induction) {
        return computeCounter(value, induction.getLowerBound());
      })
      .Case([&](linalg::IndexOp) {
        return computeCounter(value, /*lower=*/nullptr);
      })
      .Case([&](ShapedDimOpInterface) { return between(0, INT32_MAX); })
      .Case<gpu::LaneIdOp, gpu::NumSubgroupsOp, gpu::SubgroupIdOp,
            gpu::SubgroupSizeOp>(
          [](auto) { return between(0, kMaxInvocations); })
      .Case([](vector::StepOp step) {
        return between(0, step.getType().getNumElements() - 1);
      })
      .Case<scf::IfOp, scf::IndexSwitchOp>([&](auto) {
        for (Region &region : op->getRegions()) {
          Operation *yield = region.front().getTerminator();
          include(yield->getOperand(cast<OpResult>(value).getResultNumber()),
                  yield);
        }
        return range;
      })
      .Default([&](Operation *) {
        auto isInteger = [](Type type) {
          return getElementTypeOrSelf(type).isIntOrIndex();
        };
        Dialect *dialect = op->getDialect();
        if (isa_and_present<arith::ArithDialect>(dialect) &&
            op->getNumResults() == 1 &&
            llvm::all_of(op->getOperandTypes(), isInteger))
          return computeArithmetic(op);
        // Any other index comes from four bytes of memory, or from an op that
        // the conversion to SPIR-V computes in 32 bits.
        bool isComputed =
            isa_and_present<arith::ArithDialect, math::MathDialect,
                            scf::SCFDialect, vector::VectorDialect>(dialect) &&
            !isa<vector::LoadOp>(op);
        return getElementTypeOrSelf(value).isIndex() && !isComputed
                   ? between(INT32_MIN, INT32_MAX)
                   : any;
      });
}
