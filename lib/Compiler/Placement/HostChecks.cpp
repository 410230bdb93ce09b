//===- HostChecks.cpp - Bounds checks that the host can make --------------===//
//
// An index is written as `first + sum(iteration * stride)`, with a term for
// each loop or launch id around the access, where `first` and the strides are
// values that the host can compute. Each term is least at one end of its loop
// and largest at the other, which gives the extremes of the index.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/HostChecks.h"

#include "Compiler/Analysis/Broadcasts.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Placement/LowerPrints.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// How many ops are followed from one access: far more than an address needs.
/// The limit keeps the cost of each access constant; past it, the kernel tests.
static constexpr unsigned kMaxFormSize = 64;
/// A distance that leaves any array, since none has this many elements.
static constexpr int64_t kBeyondAnyArray = int64_t(1) << 31;

/// Whether a fault in `value` is sure to fail the call. Only then may the host
/// check a read, since a read out of bounds is allowed if its value is
/// discarded. It is sure if the value reaches a store in its own block, or an
/// accumulator of the loop around it whose result does. An op on cooperative
/// matrices counts as a store, since it passes the value to other invocations.
static bool isSurelyUsed(Value value) {
  Block *block = value.getParentBlock();
  SetVector<Value> faulty = followFault(value);
  for (Value each : faulty)
    for (Operation *user : each.getUsers())
      if (user->getBlock() == block &&
          isa<gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaStoreMatrixOp,
              memref::AtomicRMWOp, memref::StoreOp, vector::StoreOp>(user))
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
/// An index as a linear function of counters: its value in the first iteration,
/// and what one iteration of each counter adds. All are values of the host.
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
  /// Returns the condition, or null if `index` is not linear or `size` varies.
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
  /// The number of iterations of each counter.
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

  // Those loops must be directly in the body of the launch, or of a parallel
  // loop that became the launch, which its `tospirv.induction` ops identify.
  // Under any other branch, the access may not run.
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

/// Returns `value` as a form, built before the launch; nothing if it has none.
std::optional<Form> HostCheckBuilder::getForm(Value value) {
  if (auto known = forms.find(value); known != forms.end())
    return known->second;
  if (!launch.getBody().isAncestor(value.getParentRegion()))
    return Form{value};
  // The op is copied to the host, where it runs even if the kernel would not
  // have reached it. So it must be unable to fail, as a division might.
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
  // Clamping distances changes no outcome, and keeps the products from
  // overflowing the host's 64 bits.
  Value zero = math.constant(0), lowest = form->first, highest = lowest;
  for (auto [counter, stride] : form->strides) {
    Value steps = math.min(math.sub(trips[counter], math.constant(1)),
                           math.constant(kBeyondAnyArray));
    Value span =
        clamp(math.mul(clamp(stride, kBeyondAnyArray), steps), kBeyondAnyArray);
    lowest = math.add(lowest, builder.createOrFold<arith::MinSIOp>(span, zero));
    highest =
        math.add(highest, builder.createOrFold<arith::MaxSIOp>(span, zero));
  }
  // If any loop is empty there is no access, and the check passes.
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
  bool isRead = isa<gpu::SubgroupMmaLoadMatrixOp, tensor::ExtractOp>(access) ||
                hasSingleEffect<MemoryEffects::Read>(access);
  // A check that fails on the host would keep a launch from printing what leads
  // up to the fault.
  if (!launch || hasLog(launch) ||
      (isRead && !isSurelyUsed(access->getResult(0))))
    return {};
  HostCheckBuilder check(launch, access->getLoc());
  return succeeded(check.findCounters(access)) ? check.build(index, size)
                                               : nullptr;
}

Value tospirv::buildBroadcastCheck(Operation *access, Value index, Value size) {
  std::optional<BroadcastIndex> broadcast = matchBroadcastIndex(index);
  if (!isYieldedGather(access) || !broadcast || !broadcast->size ||
      access->getParentRegion()->isAncestor(size.getParentRegion()))
    return {};
  auto generic = cast<linalg::GenericOp>(access->getParentOp());
  OpBuilder builder(generic);
  return broadcast->buildIsInBounds(
      builder, access->getLoc(), ShapeResolver().getLoopSizes(generic), size);
}
