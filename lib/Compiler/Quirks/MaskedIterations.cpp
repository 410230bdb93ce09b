//===- MaskedIterations.cpp - A driver that overruns loops ----------------===//

#include "Compiler/Quirks/MaskedIterations.h"

#include "Compiler/IR/Faults.h"
#include "Compiler/Quirks/Passes.h"
#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ROTATELOOPSPASS
#include "Compiler/Quirks/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// A branch of this many instructions is long (`lp_should_flatten_cf_list` in
/// Mesa).
static constexpr uint64_t kLongBranch = 8;

static bool testsLast(Operation *op) { return op->hasAttr(kTestsLastAttrName); }

bool tospirv::isInUnmaskedLoop(Operation *op) {
  Operation *parent = op->getParentOp();
  if (!testsLast(parent))
    return false;
  while (testsLast(parent) || isa<scf::IfOp>(parent))
    parent = parent->getParentOp();
  return isa<gpu::GPUFuncOp>(parent);
}

/// Counts instructions that are left of `loop` however the driver unrolls it:
/// the additions to the float sums that it returns, which cannot be folded.
static uint64_t countLastingInstructions(scf::ForOp loop) {
  uint64_t count = 0;
  for (auto [result, start, end] :
       llvm::zip_equal(loop.getResults(), loop.getRegionIterArgs(),
                       loop.getYieldedValues())) {
    uint64_t additions = 0;
    Value sum = start;
    for (;
         sum.hasOneUse() && isa<arith::AddFOp, math::FmaOp>(*sum.user_begin());
         ++additions)
      sum = sum.user_begin()->getResult(0);
    if (sum == end && !result.use_empty())
      count += additions;
  }
  std::optional<APInt> trips = loop.getStaticTripCount();
  return count * (trips ? trips->getLimitedValue(kLongBranch) : 1);
}

void tospirv::keepUnmasked(Operation *op) {
  auto loop = cast<scf::ForOp>(op->getParentOp());
  if (!loop->hasAttr(kDontUnrollAttrName) &&
      countLastingInstructions(loop) < kLongBranch)
    loop->setDiscardableAttr(kDontUnrollAttrName,
                             UnitAttr::get(op->getContext()));
}

/// Whether all lanes of a subgroup are known to leave `loop` together.
static bool hasUniformBounds(scf::ForOp loop) {
  SetVector<Value> sources;
  sources.insert_range(
      ValueRange{loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (isa_and_present<gpu::SubgroupBroadcastOp>(op))
      continue;
    if (op ? !isa<arith::ArithDialect>(op->getDialect()) &&
                 !isa<gpu::BlockIdOp, gpu::GridDimOp>(op)
           : !isa<gpu::GPUFuncOp>(source.getParentBlock()->getParentOp()))
      return false;
    if (op)
      sources.insert_range(op->getOperands());
  }
  return true;
}

/// `kTestsLastAttrName` states when a loop's results may be used. The
/// conversion ignores it if the counter's type is emulated.
static bool mayRotate(scf::ForOp loop) {
  Type counter = loop.getInductionVar().getType();
  return (counter.isIndex() || counter.isInteger(32)) &&
         (loop->use_empty() || hasUniformBounds(loop));
}

static void rotate(scf::ForOp loop) {
  OpBuilder builder(loop);
  Value isEntered = builder.createOrFold<arith::CmpIOp>(
      loop.getLoc(),
      loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                            : arith::CmpIPredicate::slt,
      loop.getLowerBound(), loop.getUpperBound());
  if (!matchPattern(isEntered, m_One()))
    runOnlyIf(loop, isEntered, loop.getInitArgs());
  loop->setDiscardableAttr(kTestsLastAttrName, builder.getUnitAttr());
}

namespace {
struct RotateLoopsPass : tospirv::impl::RotateLoopsPassBase<RotateLoopsPass> {
  void runOnOperation() override {
    const TargetDescription &target = getTarget(getOperation());
    // The workarounds for a limit on loops count iterations as they are.
    if (target.deviceKind != DeviceKind::CPU ||
        target.quirks.maxLoopIterations != 0)
      return markAllAnalysesPreserved();
    getOperation().walk([](scf::ForOp loop) {
      if (!loop->hasAttr(kDontUnrollAttrName) && mayRotate(loop))
        rotate(loop);
    });
  }
};
} // namespace
