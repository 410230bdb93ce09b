//===- Footprint.cpp - The bytes that some workgroups access --------------===//

#include "Compiler/ABI/Footprint.h"

#include "Bundle/Manifest.h"
#include "Compiler/ABI/ArgumentPlan.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

namespace {
/// Values of the host, both included, that bound a signed value of a kernel.
struct Interval {
  Value low, high;
};

/// Builds host code that computes an interval for each integer of a kernel.
class IntervalBuilder {
public:
  IntervalBuilder(OpBuilder &host, KernelOp kernel, ValueRange arguments,
                  const WorkgroupRun &run);

  Window buildWindow(Value array, Value onHost);

private:
  Value min(Value lhs, Value rhs) {
    return builder.createOrFold<arith::MinSIOp>(lhs, rhs);
  }
  Value max(Value lhs, Value rhs) {
    return builder.createOrFold<arith::MaxSIOp>(lhs, rhs);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Interval between(int64_t low, int64_t high) {
    return {math.constant(low), math.constant(high)};
  }
  Interval choose(Value condition, Interval ifTrue, Interval ifFalse);
  Value isWithin(Interval interval, int64_t low, int64_t high);
  /// Returns `interval` if it is from `low` to `high`, and else all of that.
  Interval within(Interval interval, int64_t low, int64_t high) {
    return choose(isWithin(interval, low, high), interval, between(low, high));
  }
  Value isExactOnHost(Operation *op);
  Interval get(Value value);
  Interval getAny(Value value);
  Interval asUnsigned(Value value);
  Interval select(arith::SelectOp op);
  Interval multiply(Value lhs, Value rhs);
  Interval divide(Operation *op);
  std::optional<Interval> compute(Operation *op);

  ImplicitLocOpBuilder builder;
  IndexArithmetic math;
  KernelOp kernel;
  const WorkgroupRun &run;
  DenseMap<Value, Interval> intervals;
};
} // namespace

static bool isWide(Value value) { return value.getType().isInteger(64); }

/// Whether `value` has a type in which addresses are computed.
static bool isAddressLike(Value value) {
  return value.getType().isIndex() || value.getType().isInteger(32) ||
         isWide(value);
}

IntervalBuilder::IntervalBuilder(OpBuilder &host, KernelOp kernel,
                                 ValueRange arguments, const WorkgroupRun &run)
    : builder(kernel.getLoc(), host), math(builder, kernel.getLoc()),
      kernel(kernel), run(run) {
  gpu::GPUFuncOp function = kernel.getEntryPoint();
  for (auto [argument, given] : llvm::zip(function.getArguments(), arguments)) {
    if (!isAddressLike(argument))
      continue;
    Value index = getValueOrCreateCastToIndexLike(
        builder, kernel.getLoc(), builder.getIndexType(), given);
    intervals[argument] = {index, index};
  }
  // What no address depends on is left dead.
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && isAddressLike(loop.getInductionVar()) &&
        !isWide(loop.getInductionVar())) {
      auto getBound = [&](Value bound) {
        return loop.getUnsignedCmp() ? asUnsigned(bound) : get(bound);
      };
      Value low = getBound(loop.getLowerBound()).low;
      Value end = getBound(loop.getUpperBound()).high;
      intervals[loop.getInductionVar()] =
          within({low, max(math.sub(end, math.constant(1)), low)}, INT32_MIN,
                 INT32_MAX);
    } else if (op->getNumResults() == 1 && isAddressLike(op->getResult(0))) {
      // The kernel computes modulo 2^32, so what overflows may be anything.
      Value result = op->getResult(0);
      if (std::optional<Interval> interval = compute(op))
        intervals[result] =
            isWide(result)
                ? choose(isExactOnHost(op), *interval, getAny(result))
                : within(*interval, INT32_MIN, INT32_MAX);
    }
  });
}

Interval IntervalBuilder::choose(Value condition, Interval ifTrue,
                                 Interval ifFalse) {
  return {
      builder.createOrFold<arith::SelectOp>(condition, ifTrue.low, ifFalse.low),
      builder.createOrFold<arith::SelectOp>(condition, ifTrue.high,
                                            ifFalse.high)};
}

Value IntervalBuilder::isWithin(Interval interval, int64_t low, int64_t high) {
  return builder.createOrFold<arith::AndIOp>(
      compare(Predicate::sge, interval.low, math.constant(low)),
      compare(Predicate::sle, interval.high, math.constant(high)));
}

/// Builds whether the host's own 64 bits give the bounds of `op`, an op on i64.
/// They do if its operands are small enough that nothing overflows, and not
/// negative where that matters.
Value IntervalBuilder::isExactOnHost(Operation *op) {
  using namespace arith;
  // A product of two such operands, or a sum of two, fits in 64 bits.
  int64_t high = isa<MulIOp, ShLIOp>(op) ? INT32_MAX : INT64_MAX / 2;
  bool takesNegatives = isa<AddIOp, ExtSIOp, IndexCastOp, MaxSIOp, MinSIOp,
                            MulIOp, SelectOp, ShRSIOp, SubIOp>(op);
  Value isExact = ConstantIntOp::create(builder, 1, /*width=*/1);
  for (Value operand :
       llvm::make_filter_range(op->getOperands(), isAddressLike))
    isExact = builder.createOrFold<AndIOp>(
        isWithin(get(operand), takesNegatives ? -high : 0, high), isExact);
  return isExact;
}

Interval IntervalBuilder::get(Value value) {
  auto known = intervals.find(value);
  return known != intervals.end() ? known->second : getAny(value);
}

Interval IntervalBuilder::getAny(Value value) {
  return isWide(value) ? between(INT64_MIN, INT64_MAX)
                       : between(INT32_MIN, INT32_MAX);
}

/// Returns the interval of `value` read as unsigned. An i64 is left as it is,
/// since `isExactOnHost` discards the result if it may be negative.
Interval IntervalBuilder::asUnsigned(Value value) {
  return isWide(value) ? get(value) : within(get(value), 0, UINT32_MAX);
}

Interval IntervalBuilder::multiply(Value lhs, Value rhs) {
  Interval a = get(lhs);
  if (std::optional<int64_t> factor = getConstantIntValue(rhs); factor >= 0) {
    Value constant = math.constant(*factor);
    return {math.mul(a.low, constant), math.mul(a.high, constant)};
  }
  Interval b = get(rhs);
  Value low = math.mul(a.low, b.low), high = low;
  for (Value corner : {math.mul(a.low, b.high), math.mul(a.high, b.low),
                       math.mul(a.high, b.high)}) {
    low = min(low, corner);
    high = max(high, corner);
  }
  return {low, high};
}

/// Bounds a quotient or a remainder. A signed one is known only where its
/// operands are not negative.
Interval IntervalBuilder::divide(Operation *op) {
  Interval a = asUnsigned(op->getOperand(0)), b = asUnsigned(op->getOperand(1));
  Value one = math.constant(1);
  b = {max(b.low, one), max(b.high, one)};
  Interval result{math.div(a.low, b.high), math.div(a.high, b.low)};
  if (isa<arith::RemSIOp, arith::RemUIOp>(op)) {
    // If the quotient q is the same throughout, the remainder is a - q * b.
    Interval rising{math.sub(a.low, math.mul(result.low, b.high)),
                    math.sub(a.high, math.mul(result.low, b.low))};
    result = choose(compare(Predicate::eq, result.low, result.high), rising,
                    {math.constant(0), math.sub(b.high, one)});
  }
  if (isa<arith::DivUIOp, arith::RemUIOp>(op) || isWide(op->getResult(0)))
    return result;
  return choose(
      compare(Predicate::sle, max(a.high, b.high), math.constant(INT32_MAX)),
      result, between(INT32_MIN, INT32_MAX));
}

/// An affine `floordiv` or `mod` is lowered to selects on the sign of a value,
/// which its interval usually decides.
Interval IntervalBuilder::select(arith::SelectOp op) {
  Interval ifTrue = get(op.getTrueValue()), ifFalse = get(op.getFalseValue());
  Interval either{min(ifTrue.low, ifFalse.low), max(ifTrue.high, ifFalse.high)};
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != Predicate::slt ||
      !isAddressLike(test.getLhs()))
    return either;
  return choose(
      compare(Predicate::sge, get(test.getLhs()).low, get(test.getRhs()).high),
      ifFalse, either);
}

/// Returns the interval of the result of `op`, as if nothing overflowed, or
/// nothing for an op that is not understood.
std::optional<Interval> IntervalBuilder::compute(Operation *op) {
  using namespace arith;
  using Result = std::optional<Interval>;
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return between(*constant, *constant);
  auto axis = [](auto query) {
    return static_cast<size_t>(query.getDimension());
  };
  ArrayRef<int32_t> sizes =
      spirv::lookupLocalWorkGroupSize(kernel.getEntryPoint());
  int64_t lanes = kernel.getSubgroupSize();
  auto in = [&](unsigned number) { return op->getOperand(number); };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](gpu::BlockIdOp id) {
        Value first = run.first[axis(id)];
        Value others = math.sub(run.count, math.constant(1));
        return Interval{first, axis(id) == 0 ? math.add(first, others) : first};
      })
      .Case([&](gpu::GridDimOp size) {
        return Interval{run.grid[axis(size)], run.grid[axis(size)]};
      })
      .Case([&](gpu::ThreadIdOp id) { return between(0, sizes[axis(id)] - 1); })
      .Case<gpu::LaneIdOp, gpu::SubgroupIdOp>([&](auto) -> Result {
        if (lanes == 0)
          return std::nullopt;
        return between(0,
                       (isa<gpu::LaneIdOp>(op) ? lanes : sizes[0] / lanes) - 1);
      })
      .Case<ExtSIOp, ExtUIOp, IndexCastOp, IndexCastUIOp, TruncIOp>([&](auto) {
        return isAddressLike(in(0)) ? Result(get(in(0))) : std::nullopt;
      })
      .Case([&](AddIOp) {
        Interval a = get(in(0)), b = get(in(1));
        return Interval{math.add(a.low, b.low), math.add(a.high, b.high)};
      })
      .Case([&](SubIOp) {
        Interval a = get(in(0)), b = get(in(1));
        return Interval{math.sub(a.low, b.high), math.sub(a.high, b.low)};
      })
      .Case([&](MulIOp) { return multiply(in(0), in(1)); })
      .Case<DivSIOp, DivUIOp, RemSIOp, RemUIOp>(
          [&](auto) { return divide(op); })
      .Case<ShLIOp, ShRSIOp, ShRUIOp>([&](auto) -> Result {
        int64_t bits = getConstantIntValue(in(1)).value_or(-1);
        if (bits < 0 || bits >= 32)
          return std::nullopt;
        Interval a = isa<ShRUIOp>(op) ? asUnsigned(in(0)) : get(in(0));
        auto shift = [&](Value bound) {
          return isa<ShLIOp>(op)
                     ? math.mul(bound, math.constant(int64_t(1) << bits))
                     : builder.createOrFold<ShRSIOp>(bound,
                                                     math.constant(bits));
        };
        return Interval{shift(a.low), shift(a.high)};
      })
      .Case<MaxSIOp, MaxUIOp, MinSIOp, MinUIOp>([&](auto) {
        bool isSigned = isa<MaxSIOp, MinSIOp>(op);
        Interval a = isSigned ? get(in(0)) : asUnsigned(in(0));
        Interval b = isSigned ? get(in(1)) : asUnsigned(in(1));
        return isa<MaxSIOp, MaxUIOp>(op)
                   ? Interval{max(a.low, b.low), max(a.high, b.high)}
                   : Interval{min(a.low, b.low), min(a.high, b.high)};
      })
      .Case([&](SelectOp choice) { return select(choice); })
      .Default(std::nullopt);
}

Window IntervalBuilder::buildWindow(Value array, Value onHost) {
  Value bytes = buildByteSize(builder, kernel.getLoc(), onHost);
  Value start = bytes, end = math.constant(0), zero = end;
  SmallVector<Operation *> accesses = *findElementAccesses(array);
  for (Operation *op : accesses) {
    ElementAccess access = *getElementAccess(op);
    Interval at = get(access.indices[0].get());
    Value size = math.constant(
        getStorageSize(getElementTypeOrSelf(access.memref.get())));
    start = min(start, math.mul(at.low, size));
    end = max(end, math.add(math.mul(at.high, size),
                            math.constant(getAccessedBytes(op))));
  }
  // The intervals may be loose, but no access that runs is outside the array,
  // so clip the window to it. Round its start down to where a binding may
  // start.
  start = builder.createOrFold<arith::AndIOp>(
      max(start, zero), math.constant(-int64_t(bundle::kBindingAlignment)));
  return {start, max(math.sub(min(end, bytes), start), zero)};
}

Windows tospirv::buildFootprint(OpBuilder &builder, KernelOp kernel,
                                ValueRange arguments, const WorkgroupRun &run,
                                ArrayRef<unsigned> arrays) {
  IntervalBuilder intervals(builder, kernel, arguments, run);
  Windows windows;
  for (unsigned number : arrays)
    windows[number] = intervals.buildWindow(
        kernel.getEntryPoint().getArgument(number), arguments[number]);
  return windows;
}
