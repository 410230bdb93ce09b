//===- HostChecks.cpp - Bounds checks that the host can make --------------===//

#include "Compiler/Placement/HostChecks.h"

#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// Far more ops than an address needs. The bound keeps the cost of each access
/// constant; past it, the kernel makes the check.
static constexpr unsigned kMaxFormSize = 64;

/// Whether the program cannot discard `value`. It cannot if the value goes into
/// a store, or into a sum that a loop carries and that does.
static bool isSurelyUsed(Value value) {
  Block *block = value.getParentBlock();
  SetVector<Value> faulty = followFault(value);
  for (Value each : faulty)
    for (Operation *user : each.getUsers())
      if (user->getBlock() == block &&
          isa<memref::AtomicRMWOp, memref::StoreOp>(user))
        return true;
  auto loop = dyn_cast<scf::ForOp>(block->getParentOp());
  if (!loop)
    return false;
  for (auto [carried, yielded, result] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues(),
                       loop.getResults()))
    if (faulty.contains(yielded) && followFault(carried).contains(yielded) &&
        isSurelyUsed(result))
      return true;
  return false;
}

namespace {
/// An index in the first iteration, and how much each counter adds to it with
/// each of its iterations. All are values of the host.
struct Form {
  Value first;
  llvm::SmallMapVector<Value, Value, 4> strides = {};
};

class HostCheckBuilder {
public:
  HostCheckBuilder(gpu::LaunchOp launch, Location loc)
      : launch(launch), builder(loc, launch), math(builder, loc) {}

  /// Fails unless `access` runs once for each combination of some counters.
  LogicalResult findCounters(Operation *access);
  Value build(Value index, Value size);

private:
  LogicalResult addCounter(Value counter, Value lower, Value upper, Value step);
  std::optional<Form> getForm(Value value);
  /// Returns `value` on the host, or null if it differs between iterations.
  Value getInvariant(Value value) {
    std::optional<Form> form = getForm(value);
    return form && form->strides.empty() ? form->first : nullptr;
  }
  Value clamp(Value value, int64_t magnitude);

  gpu::LaunchOp launch;
  ImplicitLocOpBuilder builder;
  IndexArithmetic math;
  DenseMap<Value, Form> forms;
  llvm::MapVector<Value, Value> trips;
  unsigned visited = 0;
};
} // namespace

LogicalResult HostCheckBuilder::addCounter(Value counter, Value lower,
                                           Value upper, Value step) {
  if (!counter.getType().isIndex() || !(lower = getInvariant(lower)) ||
      !(upper = getInvariant(upper)) || !(step = getInvariant(step)))
    return failure();
  trips[counter] = math.countTrips(lower, upper, step);
  (forms[counter] = {lower}).strides[counter] = step;
  return success();
}

LogicalResult HostCheckBuilder::findCounters(Operation *access) {
  Block *block = access->getBlock();
  for (; auto loop = dyn_cast<scf::ForOp>(block->getParentOp());
       block = loop->getBlock())
    if (loop.getUnsignedCmp() ||
        getConstantIntValue(loop.getStep()).value_or(0) <= 0 ||
        failed(addCounter(loop.getInductionVar(), loop.getLowerBound(),
                          loop.getUpperBound(), loop.getStep())))
      return failure();

  // Around those loops is the body of a parallel loop, or of the launch itself.
  // The launch is empty exactly if the parallel loop is.
  auto inductions = block->getOps<InductionOp>();
  for (InductionOp induction : inductions)
    if (failed(addCounter(induction, induction.getLowerBound(),
                          induction.getUpperBound(), induction.getStep())))
      return failure();
  if (inductions.empty() && block != &launch.getBody().front())
    return failure();
  gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
  gpu::KernelDim3 workgroup = launch.getBlockSizeOperandValues();
  for (auto [id, count] :
       llvm::zip(launch.getBody().getArguments(),
                 std::array{grid.x, grid.y, grid.z, workgroup.x, workgroup.y,
                            workgroup.z}))
    if (failed(addCounter(id, math.constant(0), count, math.constant(1))))
      return failure();
  return success();
}

std::optional<Form> HostCheckBuilder::getForm(Value value) {
  if (auto known = forms.find(value); known != forms.end())
    return known->second;
  if (!launch.getBody().isAncestor(value.getParentRegion()))
    return Form{value};
  // The host must not meet a division that the kernel would not have reached.
  Operation *op = value.getDefiningOp();
  if (!op || !isHostArithmetic(op) || !isPure(op) || isa<CheckedOp>(op) ||
      ++visited > kMaxFormSize)
    return std::nullopt;

  SmallVector<Form, 2> in;
  IRMapping firsts;
  for (Value operand : op->getOperands()) {
    std::optional<Form> form = getForm(operand);
    if (!form)
      return std::nullopt;
    firsts.map(operand, form->first);
    in.push_back(std::move(*form));
  }
  auto varies = [](const Form &form) { return !form.strides.empty(); };
  Form form;
  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    form.strides = in[0].strides;
    for (auto [counter, stride] : in[1].strides) {
      Value &sum =
          form.strides.try_emplace(counter, math.constant(0)).first->second;
      sum = isa<arith::AddIOp>(op) ? math.add(sum, stride)
                                   : math.sub(sum, stride);
    }
  } else if (isa<arith::MulIOp>(op) && !llvm::all_of(in, varies)) {
    if (varies(in[1]))
      std::swap(in[0], in[1]);
    for (auto [counter, stride] : in[0].strides)
      form.strides[counter] = math.mul(stride, in[1].first);
  } else if (llvm::any_of(in, varies)) {
    return std::nullopt;
  }
  form.first = builder.clone(*op, firsts)->getResult(0);
  return forms[value] = form;
}

Value HostCheckBuilder::clamp(Value value, int64_t magnitude) {
  return builder.createOrFold<arith::MaxSIOp>(
      builder.createOrFold<arith::MinSIOp>(value, math.constant(magnitude)),
      math.constant(-magnitude));
}

Value HostCheckBuilder::build(Value index, Value size) {
  std::optional<Form> form = getForm(index);
  if (!form || !(size = getInvariant(size)))
    return {};
  // A distance of 2^31 leaves any array, so clamping to it changes no outcome,
  // and keeps the host's 64 bits from overflowing.
  constexpr int64_t kFar = int64_t(1) << 31;
  Value zero = math.constant(0), lowest = form->first, highest = lowest;
  for (auto [counter, stride] : form->strides) {
    Value steps = math.min(math.sub(trips[counter], math.constant(1)),
                           math.constant(kFar));
    Value span = clamp(math.mul(clamp(stride, kFar), steps), kFar);
    lowest = math.add(lowest, builder.createOrFold<arith::MinSIOp>(span, zero));
    highest =
        math.add(highest, builder.createOrFold<arith::MaxSIOp>(span, zero));
  }
  Value fewest = math.constant(1);
  for (Value count : llvm::make_second_range(trips))
    fewest = math.min(count, fewest);
  return builder.createOrFold<arith::OrIOp>(
      builder.createOrFold<arith::CmpIOp>(Predicate::ult,
                                          math.max(lowest, highest), size),
      builder.createOrFold<arith::CmpIOp>(Predicate::eq, fewest, zero));
}

Value tospirv::buildHostCheck(Operation *access, Value index, Value size) {
  auto launch = access->getParentOfType<gpu::LaunchOp>();
  if (!launch || (isa<memref::LoadOp, tensor::ExtractOp>(access) &&
                  !isSurelyUsed(access->getResult(0))))
    return {};
  HostCheckBuilder check(launch, access->getLoc());
  return succeeded(check.findCounters(access)) ? check.build(index, size)
                                               : nullptr;
}
