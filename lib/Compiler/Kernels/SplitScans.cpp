//===- SplitScans.cpp - Scan long rows in parts ---------------------------===//
//
// One workgroup at most can share a row of a scan, since workgroups cannot wait
// for one another. A few long rows would so leave most of the device idle. This
// pass cuts them into *parts*, which are scanned independently once each knows
// its *carry*, the merge of all before it:
//
//   %r = tospirv.scan %x    =>    %totals = tospirv.scan_parts totals %x
//                                 %carries = tospirv.scan %totals
//                                 %r = tospirv.scan_parts %x carries(%carries)
//
// That reads the input twice and writes the result once. If the host finds that
// a row of dynamic length needs only one part, the first two ops are empty.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/ScanOps.h"
#include "Compiler/Kernels/CopyProducers.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPLITSCANSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

// On a GPU a subgroup takes a part, so that it needs no barrier. On a CPU one
// lane does. The counts of elements are for a scan along the last dimension.

/// A part is a whole number of steps. In one, a subgroup's 32 lanes make four
/// accesses of four elements each, and a CPU's lane takes a cache line of f32.
static constexpr int64_t kSubgroupStepElements = 512, kLaneStepElements = 16;
/// A GPU's workgroup has about this many subgroups, which can share a whole
/// row.
static constexpr int64_t kSubgroupsInWorkgroup = 8;
/// A workgroup, or a CPU's lane, scans this many elements in about the time
/// that two more launches take.
static constexpr int64_t kShortRowElements = 8192;
/// Parts make this many workgroups for each unit, so that all end together.
static constexpr int64_t kWorkgroupsPerUnit = 4;

namespace {
/// When and how finely rows are cut.
struct Thresholds {
  int64_t granule;
  /// Rows of at most this length, or at least this many, stay whole.
  int64_t shortLength, manyRows;
  /// Otherwise, all rows together get about this many parts.
  int64_t numParts;
};

/// A part has `granules` times `granule` elements.
struct PartLength {
  Value granules;
  int64_t granule;
};
} // namespace

static Thresholds getThresholds(const Scan &scan,
                                const TargetDescription &target) {
  Machine machine = Machine::get(target);
  // The rows that share a cache line are scanned together.
  int64_t together = scan.countRowsInLine(machine.lineBytes);
  int64_t oneForEachUnit = machine.units * together;
  int64_t shortLength = kShortRowElements / together;
  if (target.deviceKind == DeviceKind::CPU)
    return {.granule = kLaneStepElements,
            .shortLength = shortLength,
            .manyRows = oneForEachUnit * machine.lanes,
            .numParts = kWorkgroupsPerUnit * oneForEachUnit * machine.lanes};
  // With dynamic sizes, a row that is not cut runs as one part, in a subgroup.
  int64_t slower = scan.getType().hasStaticShape() ? 1 : kSubgroupsInWorkgroup;
  return {
      .granule = std::max(kSubgroupStepElements / together, kLaneStepElements),
      .shortLength = shortLength / slower,
      .manyRows = oneForEachUnit * slower,
      .numParts = kWorkgroupsPerUnit * kSubgroupsInWorkgroup * oneForEachUnit};
}

/// Builds the length of the parts of `scan`, or returns nothing if its rows are
/// known to need only one.
static std::optional<PartLength> planParts(const Scan &scan, SizeBuilder &math,
                                           const TargetDescription &target) {
  Thresholds limits = getThresholds(scan, target);
  int64_t longest = std::min<int64_t>(getLongestReduction(target), INT32_MAX);
  SmallVector<Value> others(math.getSizes(scan.inputs.front()));
  Value length = others[scan.dimension], one = math.constant(1);
  others.erase(others.begin() + scan.dimension);
  int64_t known = getConstantIntValue(length).value_or(INT64_MAX);
  if (known <= std::min(limits.shortLength, longest) ||
      llvm::any_of(others, isZeroInteger))
    return std::nullopt;

  using enum arith::CmpIPredicate;
  Value rows = math.max(math.product(others), one);
  Value shouldCut =
      math.both(math.compare(ult, rows, math.constant(limits.manyRows)),
                math.compare(ugt, length, math.constant(limits.shortLength)));
  Value partsInRow = math.getBuilder().createOrFold<arith::SelectOp>(
      math.getLoc(), shouldCut,
      math.ceilDiv(math.constant(limits.numParts), rows), one);
  Value partLength =
      math.min(math.ceilDiv(length, partsInRow), math.constant(longest));
  Value granules =
      math.max(math.ceilDiv(partLength, math.constant(limits.granule)), one);
  if (getConstantIntValue(granules).value_or(0) * limits.granule >= known)
    return std::nullopt;
  return PartLength{granules, limits.granule};
}

/// Returns the types of the totals of all parts but the last.
static SmallVector<Type> getTotalsTypes(ScanOp op, PartLength part) {
  auto shape = llvm::to_vector(Scan(op).getType().getShape());
  int64_t &length = shape[op.getDimension()];
  std::optional<int64_t> granules = getConstantIntValue(part.granules);
  length = granules && ShapedType::isStatic(length)
               ? (length - 1) / (*granules * part.granule)
               : ShapedType::kDynamic;
  return llvm::map_to_vector(op.getResultTypes(), [&](Type type) -> Type {
    return cast<RankedTensorType>(type).clone(shape);
  });
}

static void split(ScanOp op, PartLength part) {
  noteWrittenName(op);
  OpBuilder builder(op);
  Location loc = op.getLoc();
  SmallVector<Type> types = getTotalsTypes(op, part);
  auto totals = ScanPartsOp::create(
      builder, loc, types, copyProducers(builder, op, op.getInputs()),
      /*inits=*/ValueRange(), op.getDimension(), /*exclusive=*/false,
      op.getReverse(),
      /*carries=*/ValueRange(), part.granules, part.granule, /*totals=*/true);
  auto carries = ScanOp::create(builder, loc, types, totals.getResults(),
                                op.getInits(), op.getDimension());
  auto parts = ScanPartsOp::create(
      builder, loc, op.getResultTypes(), op.getInputs(), op.getInits(),
      op.getDimension(), op.getExclusive(), op.getReverse(),
      carries.getResults(), part.granules, part.granule);
  for (Region *merge :
       {&totals.getMerge(), &carries.getMerge(), &parts.getMerge()}) {
    IRMapping mapping;
    op.getMerge().cloneInto(merge, mapping);
  }
  op.replaceAllUsesWith(parts.getResults());
  op.erase();
}

namespace {
struct SplitScansPass : tospirv::impl::SplitScansPassBase<SplitScansPass> {
  void runOnOperation() override {
    auto scans =
        llvm::filter_to_vector(getHostOps(getOperation()), [](Operation *op) {
          return isa<ScanOp>(op) && Scan(op).mayRegroup() &&
                 !op->hasAttr(StrategyAttr::kAttrName);
        });
    if (scans.empty())
      return markAllAnalysesPreserved();
    for (Operation *op : scans) {
      OpBuilder builder(op);
      ShapeResolver shapes;
      SizeBuilder sizes(builder, op, shapes);
      if (std::optional<PartLength> part =
              planParts(Scan(op), sizes, getTarget(op)))
        split(cast<ScanOp>(op), *part);
    }
    eraseDeadOps(getOperation());
  }
};
} // namespace
