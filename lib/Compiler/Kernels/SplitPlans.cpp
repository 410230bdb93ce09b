//===- SplitPlans.cpp - Whether and how to split a reduction --------------===//
//
// This runs before kernels are formed, so it cannot ask the cost model. It
// views the op as a batch of M x N results, counts the most workgroups that a
// good strategy could give those, and compares that with the compute units.
// The figures for GPUs are estimates: no GPU was measured.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/SplitPlans.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Products.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Quirks/LoopLimit.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the loops of `op` that may be cut into parts, outermost first.
static SmallVector<unsigned> getSplittableLoops(linalg::GenericOp op) {
  // If the order of iterations matters, only the outermost will do.
  SmallVector<unsigned> loops = getLongLoops(op);
  if (!mayReorder(op))
    loops.truncate(std::min<size_t>(loops.size(), 1));
  llvm::erase_if(loops, [&](unsigned loop) { return !isSplittable(op, loop); });
  return loops;
}

/// Returns the fewest parts of which none is longer than the driver's limit on
/// loops allows.
static int64_t getFewestParts(linalg::GenericOp op,
                              const TargetDescription &target) {
  int64_t length =
      countIterations(op, utils::IteratorType::reduction).value_or(1);
  return llvm::bit_ceil<uint64_t>(
      llvm::divideCeilSigned(length, getLongestReduction(target)));
}

//===----------------------------------------------------------------------===//
// CPUs
//===----------------------------------------------------------------------===//

/// A reduction up to this long is not worth a second kernel.
static constexpr int64_t kLongReductionOnCPU = 8192;
/// Nor is a split into fewer parts than this, which gains little parallelism.
static constexpr int64_t kMinPartsOnCPU = 4;
/// How many results are taken to keep a CPU busy.
static constexpr int64_t kWantedResultsOnCPU = 256;

static std::optional<SplitPlan> planForCPU(linalg::GenericOp op,
                                           const TargetDescription &target) {
  auto results = countIterations(op, utils::IteratorType::parallel);
  auto length = countIterations(op, utils::IteratorType::reduction);
  if (!results || (length && *length <= kLongReductionOnCPU))
    return std::nullopt;
  int64_t parts = llvm::bit_floor<uint64_t>(kWantedResultsOnCPU / *results);
  SmallVector<unsigned> loops = getSplittableLoops(op);
  if (parts < kMinPartsOnCPU || loops.empty())
    return std::nullopt;
  parts = std::max(parts, getFewestParts(op, target));
  // An outer loop leaves each part the longest contiguous runs of memory.
  if (int64_t size = op.getStaticLoopRanges()[loops.front()];
      ShapedType::isStatic(size))
    parts = std::min(parts, size);
  return SplitPlan{loops.front(), parts};
}

//===----------------------------------------------------------------------===//
// GPUs
//===----------------------------------------------------------------------===//

/// A compute unit needs about this many invocations to keep its share of the
/// memory busy.
static constexpr int64_t kInvocationsPerUnit = 1024;
/// A split aims at this many workgroups for each compute unit, so that the last
/// ones to finish keep the others waiting only briefly. A product has fewer,
/// since each of its workgroups stores a whole tile of partial results.
static constexpr int64_t kWorkgroupsPerUnit = 4, kProductWorkgroupsPerUnit = 3;
/// A split saves the share of the time for which units would idle. With several
/// workgroups, a unit also works while one waits, so it saves at least this.
static constexpr double kLeastGain = 0.25;

/// A workgroup that reduces columns takes at least a cache line of them.
static constexpr int64_t kLineBytes = 128;
/// What one compute unit reads in the time that a launch takes. A split must
/// save each workgroup at least this.
static constexpr int64_t kBytesPerLaunch = 64 << 10;
/// The launches that the split of a softmax adds, where one kernel would
/// otherwise make all passes.
static constexpr int64_t kLaunchesForPasses = 4;
/// With less to read than this, a workgroup spends its time on starting and on
/// merging.
static constexpr int64_t kMinPartBytes = 16 << 10;

/// With at least this M and N, a product is limited by arithmetic and not by
/// memory, and is computed in tiles of about this side.
static constexpr int64_t kMinProductSide = 32, kTileSide = 64;
/// The K for which such a tile takes as long as a launch and the trip of the
/// partial results through memory. Cooperative matrices multiply that much
/// faster.
static constexpr int64_t kProductLength = 512, kMatrixSpeedup = 4;

/// With a dynamic number of results, a split may not be needed. A part is then
/// at least this long, so that its partial result costs little in comparison.
static constexpr int64_t kMinPartIfUnsure = 2048;
/// With a dynamic length, a split may not pay. It is made only if the op could
/// use no more than one compute unit in this many.
static constexpr int64_t kIdleShareIfUnsure = 4;
/// Parts whose length is a multiple of this start at whole cache lines, and
/// divide into the slabs of a staged product.
static constexpr int64_t kGranule = 32;
/// A row that is shorter than this is best left to one invocation.
static constexpr int64_t kShortRow = 64;

namespace {
/// A reduction as a batch of products. Dynamic sizes count as 1.
struct Outline {
  explicit Outline(linalg::GenericOp op);

  /// The iterations of the parallel loops that index the largest input alone,
  /// of those that do not index it, and of the others.
  double own = 1, foreign = 1, batch = 1;
  /// The size of an element of that input.
  int64_t elementBytes = 4;
  /// How many inputs are as large as it, itself included.
  int64_t numLargest = 1;
  /// The size of its last dimension, if a parallel loop indexes that, or 0.
  double columns = 0;

  double getResults() const { return own * foreign * batch; }
  bool isProduct() const { return std::min(own, foreign) >= kMinProductSide; }
  double countWorkgroups() const;
};
} // namespace

Outline::Outline(linalg::GenericOp op) {
  SmallVector<unsigned> parallel, reduction;
  op.getParallelDims(parallel);
  op.getReductionDims(reduction);
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  auto getSize = [&](unsigned loop) {
    return ShapedType::isDynamic(sizes[loop]) ? 1 : double(sizes[loop]);
  };
  auto indexes = [&](OpOperand *input, unsigned loop) {
    return op.getMatchingIndexingMap(input).isFunctionOfDim(loop);
  };
  SmallVector<OpOperand *> inputs =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *input) {
        return op.payloadUsesValueFromOperand(input) &&
               llvm::any_of(reduction, [&](unsigned loop) {
                 return indexes(input, loop);
               });
      });
  // The largest input is the one that the most results read differently.
  auto countReaders = [&](OpOperand *input) {
    double count = 1;
    for (unsigned loop : parallel)
      count *= indexes(input, loop) ? getSize(loop) : 1;
    return std::pair(count, op.getRank(input));
  };
  auto *found = llvm::max_element(inputs, [&](OpOperand *lhs, OpOperand *rhs) {
    return countReaders(lhs) < countReaders(rhs);
  });
  OpOperand *largest = found == inputs.end() ? nullptr : *found;
  for (unsigned loop : parallel) {
    bool isInAll = llvm::all_of(
        inputs, [&](OpOperand *input) { return indexes(input, loop); });
    (isInAll ? batch : indexes(largest, loop) ? own : foreign) *= getSize(loop);
  }
  if (!largest)
    return;
  elementBytes = getStorageSize(getElementTypeOrSelf(largest->get()));
  numLargest = llvm::count_if(inputs, [&](OpOperand *input) {
    return countReaders(input) == countReaders(largest);
  });
  AffineExpr last = op.getMatchingIndexingMap(largest).getResults().back();
  for (unsigned loop : parallel)
    if (last.isFunctionOfDim(loop))
      columns = getSize(loop);
}

double Outline::countWorkgroups() const {
  if (isProduct())
    return batch * std::ceil(own / kTileSide) * std::ceil(foreign / kTileSide);
  // One workgroup serves all results that read the same elements.
  double rows = own * batch;
  return columns == 0
             ? rows
             : rows / columns *
                   std::ceil(columns * double(elementBytes) / kLineBytes);
}

bool tospirv::isFollowedByPass(linalg::GenericOp op) {
  // Between the two there are ops with one element for each row, such as the
  // division that makes a mean of a sum.
  SetVector<Operation *> followers(llvm::from_range, op->getUsers());
  constexpr size_t kMaxFollowers = 16;
  for (size_t next = 0; next < std::min(followers.size(), kMaxFollowers);
       ++next) {
    Operation *user = followers[next];
    auto generic = dyn_cast<linalg::GenericOp>(user);
    if (generic && generic.getStaticLoopRanges() == op.getStaticLoopRanges())
      return !reusesInputs(op);
    if (isTensorReshape(user) || (generic && !isReduction(generic)))
      followers.insert_range(user->getUsers());
  }
  return false;
}

bool tospirv::shouldShareRows(linalg::GenericOp op,
                              const TargetDescription &target) {
  Outline outline(op);
  return countIterations(op, utils::IteratorType::reduction)
                 .value_or(kShortRow) >= kShortRow &&
         !outline.isProduct() &&
         (outline.columns == 0 ||
          outline.getResults() <
              double(Machine::get(target).units) * kInvocationsPerUnit);
}

/// Returns how many parts `op` should have, which is below 2 if none.
static double countParts(linalg::GenericOp op,
                         const TargetDescription &target) {
  Outline outline(op);
  double workgroups = outline.countWorkgroups();
  // What it takes to fill the device, and what a split aims at. `launch` is the
  // length that takes a workgroup as long as the split costs.
  double units = double(Machine::get(target).units), enough = units, wanted = 0;
  double launch = 0, shortest = 0;
  bool hasPasses = isFollowedByPass(op);
  if (outline.isProduct()) {
    std::optional<FactorType> type = matchWideningProduct(op);
    bool hasMatrices = llvm::any_of(
        target.matrices, [&](MatrixShape shape) { return shape.type == type; });
    wanted = units * kProductWorkgroupsPerUnit;
    launch = kProductLength * (hasMatrices ? kMatrixSpeedup : 1);
    shortest = launch / (hasMatrices ? kMatrixSpeedup : 2);
  } else {
    enough *= std::ceil(double(kInvocationsPerUnit) /
                        target.limits.workgroupInvocations);
    wanted = std::max(enough, units * kWorkgroupsPerUnit);
    // The bytes that a workgroup reads in each iteration.
    double bytes = std::min<double>(kLineBytes, std::max(outline.columns, 1.0) *
                                                    outline.elementBytes);
    launch = kBytesPerLaunch * (hasPasses ? kLaunchesForPasses : 1) / bytes;
    // Partial results must stay few next to the inputs, also where many results
    // read the same.
    shortest = std::max(kMinPartBytes / (bytes * double(outline.numLargest)),
                        outline.foreign * kGranule);
  }
  if (workgroups >= enough)
    return 1;

  double parts = std::ceil(wanted / workgroups);
  bool knowsResults =
      countIterations(op, utils::IteratorType::parallel).has_value();
  std::optional<int64_t> length =
      countIterations(op, utils::IteratorType::reduction);
  if (!length) {
    double share = kIdleShareIfUnsure * (hasPasses ? kLaunchesForPasses : 1);
    return knowsResults && workgroups * share <= units ? parts : 1;
  }
  if (!knowsResults) {
    // With two dynamic sides, a product may have far more results than inputs.
    if (reusesInputs(op) &&
        llvm::count_if(op.getStaticLoopRanges(), ShapedType::isDynamic) > 1)
      return 1;
    // With one, this keeps the partial results about as few as the inputs.
    shortest =
        std::max({shortest, double(kMinPartIfUnsure), outline.getResults()});
  }
  double gain = std::max(1 - workgroups / enough, kLeastGain);
  bool pays = double(*length) * gain >= launch;
  parts = std::min(parts, std::floor(double(*length) / shortest));
  // A row has one workgroup at most, so with fewer rows than units, some units
  // are sure to idle. Such rows are split if that leaves a part for each unit.
  pays |= knowsResults && !hasPasses && !outline.isProduct() &&
          outline.columns == 0 && workgroups < units &&
          workgroups * parts >= units;
  // The host would run a longer row in pieces, one after another.
  if (!pays && getFewestParts(op, target) == 1)
    return 1;
  return knowsResults ? std::max<double>(parts, getFewestParts(op, target))
                      : parts;
}

/// Returns a plan with about `parts` parts of a loop of `size`. `isInnermost`
/// says that the alignment of the parts is that of their accesses.
static SplitPlan fitParts(unsigned loop, int64_t size, int64_t parts,
                          bool isInnermost) {
  int64_t granule = isInnermost ? kGranule : 1;
  if (ShapedType::isDynamic(size))
    return {loop, parts, granule};
  // Padding makes loads narrow, so a number that divides the loop is better,
  // even if it is off by a factor of 2. It should leave the parts aligned.
  parts = std::min(parts, size);
  for (int64_t alignment = granule; alignment > 0; alignment /= 2)
    for (int64_t distance = 0; distance <= parts; ++distance)
      for (int64_t near : {parts + distance, parts - distance / 2})
        if (near > 1 && size % (near * alignment) == 0)
          return {loop, near};
  int64_t length = llvm::alignTo(llvm::divideCeilSigned(size, parts), granule);
  return {loop, llvm::divideCeilSigned(size, length), granule};
}

static std::optional<SplitPlan> planForGPU(linalg::GenericOp op,
                                           const TargetDescription &target) {
  auto parts = static_cast<int64_t>(countParts(op, target));
  SmallVector<unsigned> loops = getSplittableLoops(op);
  if (parts < 2 || loops.empty())
    return std::nullopt;
  // An outer loop leaves each part the longest contiguous runs of memory, so
  // this takes the first that is long enough, or else the longest.
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  auto getParts = [&](unsigned loop) {
    return ShapedType::isDynamic(sizes[loop]) ? parts
                                              : std::min(parts, sizes[loop]);
  };
  unsigned loop = *llvm::max_element(loops, [&](unsigned lhs, unsigned rhs) {
    return getParts(lhs) < getParts(rhs);
  });
  SplitPlan plan =
      fitParts(loop, sizes[loop], parts, loop == getLongLoops(op).back());
  return plan.numParts > 1 ? std::optional(plan) : std::nullopt;
}

std::optional<SplitPlan> tospirv::planSplit(linalg::GenericOp op,
                                            const TargetDescription &target) {
  return target.deviceKind == DeviceKind::CPU ? planForCPU(op, target)
                                              : planForGPU(op, target);
}
