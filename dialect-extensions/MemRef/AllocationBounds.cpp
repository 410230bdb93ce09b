//===- AllocationBounds.cpp - Bounds on the sizes of tiles ----------------===//
//
// An allocation becomes a variable that is as large as its sizes can be. The
// size of a tile at the edge of an array is typically
//
//   %block = affine.min (%n - 32 * %id, 32)
//   %size = affine.apply (%block ceildiv 8)
//
// Integer range analysis finds no bound for this. It must allow for wrapping,
// and %block has no lower bound; it also sees the division only once that is
// lowered to negations and selects. But the arithmetic of sizes does not wrap.
// So before the affine ops are lowered, this computes intervals of unbounded
// integers, and states what it finds:
//
//   %bounded = arith.minsi %size, %c4 : index
//   memref.alloc(%bounded)
//
// Upstream's ValueBounds is no substitute, since it gives `affine.max`, which
// tiling puts around such a size, no upper bound.
//
//===----------------------------------------------------------------------===//

#include "AllocationBounds.h"

#include "Phases.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// How many ops back the analysis looks, which bounds its use of the stack.
constexpr int kMaxDepth = 64;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// An index of 32 bits has no sign of its own, so a number this large could
/// stand for a negative one. It counts as unknown.
constexpr double kLargest = std::numeric_limits<int32_t>::max();

namespace {

/// The ends are doubles for the sake of their infinities.
struct Interval {
  double low = -kInfinity, high = kInfinity;
};

class Analysis {
public:
  Interval get(Value value, int depth = kMaxDepth);

private:
  Interval compute(Value value, int depth);

  DenseMap<Value, Interval> known;
};

} // namespace

static Interval exactly(int64_t number) {
  auto value = static_cast<double>(number);
  return std::abs(value) > kLargest ? Interval() : Interval{value, value};
}

static Interval add(Interval a, Interval b) {
  return {a.low + b.low, a.high + b.high};
}

static Interval multiply(Interval a, Interval b) {
  auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  auto [low, high] = std::minmax({times(a.low, b.low), times(a.low, b.high),
                                  times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

static Interval minimum(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}

static Interval maximum(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

/// Holds however the quotient is rounded.
static Interval divide(Interval a, Interval b) {
  if (b.low != b.high || b.low < 1)
    return {};
  return {std::floor(a.low / b.low), std::ceil(a.high / b.low)};
}

/// `operands` are those of the dimensions of `map`, and then of its symbols.
static Interval evaluate(AffineExpr expr, AffineMap map,
                         ArrayRef<Interval> operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return exactly(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[map.getNumDims() + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Interval lhs = evaluate(binary.getLHS(), map, operands);
  Interval rhs = evaluate(binary.getRHS(), map, operands);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return add(lhs, rhs);
  case AffineExprKind::Mul:
    return multiply(lhs, rhs);
  case AffineExprKind::Mod:
    return rhs.low < 1 ? Interval() : Interval{0, rhs.high - 1};
  default:
    return divide(lhs, rhs);
  }
}

/// Evaluates each result of `map`, and merges them with `combine`.
static Interval evaluate(AffineMap map, ArrayRef<Interval> operands,
                         Interval (*combine)(Interval, Interval)) {
  Interval all = evaluate(map.getResult(0), map, operands);
  for (AffineExpr expr : map.getResults().drop_front())
    all = combine(all, evaluate(expr, map, operands));
  return all;
}

/// Returns the range that an op without operands, such as `gpu.thread_id`,
/// declares for its result.
static Interval getDeclaredRange(InferIntRangeInterface op) {
  Interval range;
  if (op->getNumOperands() != 0)
    return range;
  op.inferResultRangesFromOptional({}, [&](Value, const IntegerValueRange &to) {
    if (!to.isUninitialized())
      range = {exactly(to.getValue().smin().getSExtValue()).low,
               exactly(to.getValue().smax().getSExtValue()).high};
  });
  return range;
}

/// Returns the operand of a subview or of an allocation that `op` asks for.
static Value findSizeOperand(memref::DimOp op) {
  auto type = dyn_cast<MemRefType>(op.getSource().getType());
  int64_t dim = op.getConstantIndex().value_or(-1);
  Operation *source = op.getSource().getDefiningOp();
  if (!source || !type || dim < 0 || dim >= type.getRank() ||
      !type.isDynamicDim(dim))
    return {};
  unsigned position = type.getDynamicDimIndex(dim);
  if (auto view = dyn_cast<memref::SubViewOp>(source))
    return view.getSizes()[position];
  return isa<memref::AllocOp, memref::AllocaOp>(source)
             ? source->getOperand(position)
             : Value();
}

Interval Analysis::compute(Value value, int depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return exactly(*constant);
  if (scf::ForOp loop = scf::getForInductionVarOwner(value);
      loop && value == loop.getInductionVar() && !loop.getUnsignedCmp())
    return {get(loop.getLowerBound(), depth).low,
            get(loop.getUpperBound(), depth).high - 1};
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumResults() != 1)
    return {};
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    Value size = findSizeOperand(dim);
    return size ? get(size, depth) : Interval();
  }

  SmallVector<Interval> in = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return get(operand, depth); });
  return TypeSwitch<Operation *, Interval>(op)
      .Case<affine::AffineApplyOp, affine::AffineMinOp>(
          [&](auto each) { return evaluate(each.getMap(), in, minimum); })
      .Case([&](affine::AffineMaxOp each) {
        return evaluate(each.getMap(), in, maximum);
      })
      .Case([&](arith::AddIOp) { return add(in[0], in[1]); })
      .Case(
          [&](arith::SubIOp) { return add(in[0], {-in[1].high, -in[1].low}); })
      .Case([&](arith::MulIOp) { return multiply(in[0], in[1]); })
      .Case([&](arith::MinSIOp) { return minimum(in[0], in[1]); })
      .Case([&](arith::MaxSIOp) { return maximum(in[0], in[1]); })
      .Case<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp>(
          [&](auto) { return divide(in[0], in[1]); })
      .Case(getDeclaredRange)
      .Default(Interval());
}

Interval Analysis::get(Value value, int depth) {
  if (!value.getType().isIndex() || depth == 0)
    return {};
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Interval range = compute(value, depth - 1);
  if (std::abs(range.low) > kLargest)
    range.low = -kInfinity;
  if (std::abs(range.high) > kLargest)
    range.high = kInfinity;
  return known[value] = range;
}

void tospirv::stateAllocationBounds(Operation *root) {
  Analysis analysis;
  root->walk([&](Operation *op) {
    if (!isa<memref::AllocOp, memref::AllocaOp>(op))
      return;
    unsigned count =
        cast<MemRefType>(op->getResult(0).getType()).getNumDynamicDims();
    for (OpOperand &size : op->getOpOperands().take_front(count)) {
      double bound = std::max(analysis.get(size.get()).high, 0.0);
      // The phase runs again after each change, and must then add nothing.
      auto clamp = size.get().getDefiningOp<arith::MinSIOp>();
      if (bound > kMaxInferredSize ||
          (clamp &&
           getConstantIntValue(clamp.getRhs()).value_or(kMaxInferredSize + 1) <=
               kMaxInferredSize))
        continue;
      ImplicitLocOpBuilder b(op->getLoc(), op);
      size.set(arith::MinSIOp::create(
          b, size.get(),
          arith::ConstantIndexOp::create(b, static_cast<int64_t>(bound))));
    }
  });
}
