//===- Footprint.cpp - The bytes that some workgroups access --------------===//

#include "Target/Footprint.h"

#include "Bundle/Manifest.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
  Interval within(Interval interval, int64_t low, int64_t high);
  Interval get(Value value);
  Interval asUnsigned(Value value) { return within(get(value), 0, UINT32_MAX); }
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

static bool isWord(Value value) {
  return value.getType().isIndex() || value.getType().isInteger(32);
}

IntervalBuilder::IntervalBuilder(OpBuilder &host, KernelOp kernel,
                                 ValueRange arguments, const WorkgroupRun &run)
    : builder(kernel.getLoc(), host), math(builder, kernel.getLoc()),
      kernel(kernel), run(run) {
  gpu::GPUFuncOp function = findEntryPoint(kernel);
  for (auto [argument, given] : llvm::zip(function.getArguments(), arguments)) {
    if (!isWord(argument))
      continue;
    Value index = getValueOrCreateCastToIndexLike(
        builder, kernel.getLoc(), builder.getIndexType(), given);
    intervals[argument] = {index, index};
  }
  // What no address depends on is left dead.
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop && isWord(loop.getInductionVar())) {
      auto getBound = [&](Value bound) {
        return loop.getUnsignedCmp() ? asUnsigned(bound) : get(bound);
      };
      Value low = getBound(loop.getLowerBound()).low;
      Value end = getBound(loop.getUpperBound()).high;
      intervals[loop.getInductionVar()] =
          within({low, max(math.sub(end, math.constant(1)), low)}, INT32_MIN,
                 INT32_MAX);
    } else if (op->getNumResults() == 1 && isWord(op->getResult(0))) {
      // The kernel computes modulo 2^32, so what overflows may be anything.
      if (std::optional<Interval> interval = compute(op))
        intervals[op->getResult(0)] = within(*interval, INT32_MIN, INT32_MAX);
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

/// Returns `interval` if it is from `low` to `high`, and else all of that.
Interval IntervalBuilder::within(Interval interval, int64_t low, int64_t high) {
  Interval all = between(low, high);
  return choose(builder.createOrFold<arith::AndIOp>(
                    compare(Predicate::sge, interval.low, all.low),
                    compare(Predicate::sle, interval.high, all.high)),
                interval, all);
}

Interval IntervalBuilder::get(Value value) {
  auto known = intervals.find(value);
  return known != intervals.end() ? known->second
                                  : between(INT32_MIN, INT32_MAX);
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
    // While the quotient stays the same, the remainder does not start again.
    Interval rising{math.sub(a.low, math.mul(result.low, b.high)),
                    math.sub(a.high, math.mul(result.low, b.low))};
    result = choose(compare(Predicate::eq, result.low, result.high), rising,
                    {math.constant(0), math.sub(b.high, one)});
  }
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    return result;
  return choose(
      compare(Predicate::sle, max(a.high, b.high), math.constant(INT32_MAX)),
      result, between(INT32_MIN, INT32_MAX));
}

std::optional<Interval> IntervalBuilder::compute(Operation *op) {
  using namespace arith;
  using Result = std::optional<Interval>;
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return between(*constant, *constant);
  auto axis = [](auto query) {
    return static_cast<size_t>(query.getDimension());
  };
  ArrayRef<int32_t> sizes = *kernel.getWorkgroupSize();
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
      .Case<IndexCastOp, IndexCastUIOp>([&](auto) { return get(in(0)); })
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
      .Case([&](ShRSIOp) -> Result {
        if (!matchPattern(in(1), m_Constant()))
          return std::nullopt;
        Interval a = get(in(0));
        Value shift = get(in(1)).low;
        return Interval{builder.createOrFold<ShRSIOp>(a.low, shift),
                        builder.createOrFold<ShRSIOp>(a.high, shift)};
      })
      .Case<MaxSIOp, MaxUIOp, MinSIOp, MinUIOp>([&](auto) {
        bool isSigned = isa<MaxSIOp, MinSIOp>(op);
        Interval a = isSigned ? get(in(0)) : asUnsigned(in(0));
        Interval b = isSigned ? get(in(1)) : asUnsigned(in(1));
        return isa<MaxSIOp, MaxUIOp>(op)
                   ? Interval{max(a.low, b.low), max(a.high, b.high)}
                   : Interval{min(a.low, b.low), min(a.high, b.high)};
      })
      .Case([&](SelectOp) {
        Interval a = get(in(1)), b = get(in(2));
        return Interval{min(a.low, b.low), max(a.high, b.high)};
      })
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
    end = max(end, math.add(math.mul(at.high, size), size));
  }
  // No access that runs is outside the array.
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
        findEntryPoint(kernel).getArgument(number), arguments[number]);
  return windows;
}
