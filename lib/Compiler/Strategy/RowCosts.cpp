//===- RowCosts.cpp - The time of a strategy with runs --------------------===//

#include "Compiler/Strategy/RowCosts.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// The edges of a row touch its first and last cache line again. That is minor
/// if it has at least this many runs.
static constexpr int64_t kMinAlignedRuns = 32;
/// An input of this many bytes for each unit is read at the speed of memory,
/// which takes all units. Leaving one without a workgroup is charged this
/// factor, and so is leaving them too few invocations to be busy.
static constexpr double kStreamedBytes = 4 << 10, kIdleUnitFactor = 1.25;
/// A pass computes again what it needs of the earlier ones, unless the row
/// stays in registers. That is taken to add this share to the arithmetic.
static constexpr double kRecomputedShare = 0.5;
/// The instructions that merge two partial results, and that drop an iteration
/// which a reducer does not own.
static constexpr double kOpsPerMerge = 2, kOpsPerDroppedRun = 3;
/// The most quantized elements in a word: those of 2 bits.
static constexpr int64_t kMaxPackedRun = 16;

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

const ArrayAccess *tospirv::findLargestInput(const Workload &kernel) {
  const ArrayAccess *largest = nullptr;
  for (const ArrayAccess &access : kernel.inputs)
    if ((!largest || access.arrayBytes > largest->arrayBytes) &&
        llvm::any_of(kernel.reductionLoops,
                     [&](unsigned loop) { return access.dependsOn(loop); }))
      largest = &access;
  return largest;
}

RowCosts::RowCosts(const Search &search)
    : search(search), machine(search.machine), kernel(search.kernel),
      last(kernel.reductionLoops.back()) {
  for (auto op : search.root->getBlock()->getOps<linalg::GenericOp>()) {
    if (isReduction(op) && !mayReorder(op)) {
      orderedOps += std::ssize(op.getBody()->getOperations()) - 1;
      ++numOrdered;
    }
  }
  if (flatten())
    align();
}

/// Returns the accesses that `kernel` makes in each iteration.
template <typename Kernel>
static auto getAccesses(Kernel &kernel) {
  using Access = std::remove_reference_t<decltype(kernel.inputs.front())>;
  return llvm::concat<Access>(kernel.inputs, kernel.laterPasses);
}

/// Makes one loop of those that the reducers share. Returns whether the largest
/// input is contiguous along all of it.
bool RowCosts::flatten() {
  const ArrayAccess &largest = *findLargestInput(kernel);
  bool isContiguous = largest.strides[last] == 1;
  ArrayRef<unsigned> shared =
      ArrayRef(kernel.reductionLoops).take_back(countSharedLoops(search.root));
  for (unsigned loop : llvm::reverse(shared.drop_back())) {
    int64_t &length = kernel.sizes[last];
    isContiguous &= kernel.sizes[loop] == 1 || largest.strides[loop] == length;
    // If the loop goes on in memory where those inside it end, only whole lines
    // need to be aligned.
    for (ArrayAccess &access : getAccesses(kernel))
      if (access.strides[loop] == length && !kernel.isDynamic[loop] &&
          uint64_t(access.alignment) == llvm::MinAlign(length, 0))
        access.alignment = llvm::MinAlign(length * kernel.sizes[loop], 0);
    length *= std::exchange(kernel.sizes[loop], 1);
    kernel.isDynamic[last] = kernel.isDynamic[loop];
  }
  return isContiguous;
}

/// Runs that start at an aligned address make the accesses to the root's input
/// wide, and those to arrays of its shape. Any other access becomes unaligned.
void RowCosts::align() {
  const ArrayAccess *largest = findLargestInput(kernel);
  int64_t width = machine.accessBytes / largest->elementBytes;
  // A slice or a pad shifts the addresses by an amount of its own.
  auto shifts = [](Operation &op) {
    return hasIndependentElements(&op) && !isTensorReshape(&op) &&
           !isa<linalg::GenericOp, tensor::EmptyOp>(op);
  };
  if (!findRowInput(search.root) ||
      kernel.sizes[last] < kMinAlignedRuns * width ||
      (largest->alignment >= width && kernel.sizes[last] % width == 0) ||
      llvm::any_of(*search.root->getBlock(), shifts))
    return;
  aligned = kernel;
  aligned->sizes[last] = llvm::alignTo(kernel.sizes[last], width);
  bool hasOneRow = llvm::all_of(kernel.parallelLoops, [&](unsigned loop) {
    return kernel.sizes[loop] == 1;
  });
  for (ArrayAccess &access : getAccesses(*aligned)) {
    if (access.strides == largest->strides)
      access.alignment = std::max(access.alignment, width);
    else if (access.dependsOn(last) && !hasOneRow)
      access.alignment = 1;
  }
}

/// The rows of a tile start at different addresses, and a relay's rounds start
/// with its row.
bool RowCosts::mayAlign(const Candidate &candidate) const {
  return aligned && candidate.countRows() == 1 && !hasRelays();
}

int64_t RowCosts::getLongestRun(const Candidate &candidate) const {
  std::optional<int64_t> longest;
  for (const ArrayAccess &access :
       getAccesses(mayAlign(candidate) ? *aligned : kernel)) {
    if (access.strides[last] != 1)
      continue;
    int64_t width = access.mayMerge
                        ? std::min(access.alignment,
                                   machine.accessBytes / access.elementBytes)
                        : 1;
    width *= access.getRepeats(last);
    longest = std::min(longest.value_or(width), width);
  }
  // A reducer should have all the weights in a word that it loads, even if it
  // takes several accesses for the elements that those are multiplied with.
  const ArrayAccess &largest = *findLargestInput(kernel);
  int64_t perWord = largest.getRepeats(last);
  if (perWord > 1 && largest.strides[last] == 1)
    perWord *= std::max<int64_t>(sizeof(uint32_t) / largest.elementBytes, 1);
  return llvm::bit_floor<uint64_t>(
      std::max(longest.value_or(1), std::min(perWord, kMaxPackedRun)));
}

StrategyAttr RowCosts::toAttribute(const Candidate &candidate) const {
  MLIRContext *context = search.root->getContext();
  SmallVector<int64_t, 8> tile = candidate.tile;
  tile[last] = candidate.slots * candidate.run;
  SmallVector<AxisAttr, 1> axes;
  if (candidate.teams > 1)
    axes.push_back(AxisAttr::get(
        context, llvm::to_vector_of<int64_t>(candidate.axis), candidate.teams));
  return StrategyAttr::get(context, tile, axes, candidate.reducers,
                           /*sharedLoop=*/std::nullopt, /*staging=*/0,
                           /*matrix=*/{}, candidate.run, candidate.areLast,
                           /*subgroupSize=*/0);
}

//===----------------------------------------------------------------------===//
// The time of a candidate
//===----------------------------------------------------------------------===//

int64_t RowCosts::countInOneSubgroup(const Candidate &candidate) const {
  return countInSubgroup(
      candidate.reducers, candidate.areLast ? candidate.teams : 1,
      getShuffleWidth(search.target, candidate.teams * candidate.reducers));
}

double RowCosts::countWorkgroups(const Candidate &candidate) const {
  double onAxis = 1, elsewhere = 1;
  for (unsigned loop : kernel.parallelLoops)
    (llvm::is_contained(candidate.axis, loop) ? onAxis : elsewhere) *=
        std::ceil(double(kernel.sizes[loop]) / double(candidate.tile[loop]));
  return elsewhere * std::ceil(onAxis / double(candidate.teams));
}

/// Adds the work of Emit/Merger.h.
void RowCosts::addMerges(const Candidate &candidate, double rows,
                         Usage &usage) const {
  int64_t numMerges = kernel.numReductions - numOrdered;
  if (numMerges == 0)
    return;
  int64_t inSubgroup = countInOneSubgroup(candidate);
  int64_t left = candidate.reducers / inSubgroup;
  double values = rows * double(kernel.resultRegisters * numMerges) /
                  double(kernel.numReductions);
  double shuffles = llvm::Log2_64(inSubgroup), loads = 0;
  if (left > 1) {
    FinalMerge how = chooseFinalMerge(left, inSubgroup);
    bool takesTwo = how == FinalMerge::InTwoSteps;
    if (how == FinalMerge::InSubgroup) {
      shuffles += llvm::Log2_64(left);
      loads = 1;
    } else {
      loads = takesTwo ? 2 * std::sqrt(double(left)) : double(left);
    }
    // Rows that do not fit in workgroup memory together are merged in batches.
    double bytes = 4 * values / double(numMerges) *
                   double(usage.workgroupSize) / double(inSubgroup);
    double batches = std::ceil(bytes / double(getMergeMemory(search.target)));
    usage.once.add(values, machine.workgroupWord);
    usage.once.barriers += double(numMerges) * batches * (takesTwo ? 2 : 1);
    usage.workgroupMemory += static_cast<int64_t>(
        bytes / batches * (double(numMerges) * batches > 1 ? 2 : 1));
  }
  usage.once.add(values * shuffles, machine.shuffle);
  usage.once.add(values * loads, machine.workgroupWord);
  usage.once.add(values * (shuffles + loads) * kOpsPerMerge, machine.op);
}

/// Adds the work of Emit/Skeletons/Relay.h to a round.
void RowCosts::addRelays(const Candidate &candidate, double rows,
                         Usage &usage) const {
  if (numOrdered == 0)
    return;
  int64_t span = candidate.getSpan();
  double all = rows * double(span), own = all / double(candidate.reducers);
  double repeated = (all - own) * double(orderedOps);
  if (countInOneSubgroup(candidate) == candidate.reducers) {
    // A shuffle moves a word of elements, and costs as much as loading that
    // from workgroup memory, since the reducers all read the same lane.
    double words = all * double(findLargestInput(kernel)->elementBytes) / 4;
    usage.step.add(words * double(numOrdered), machine.workgroupWord);
    usage.step.add(repeated, machine.op);
    // Each reducer loads all that is left after the last round.
    if (int64_t left = kernel.sizes[last] % span) {
      usage.once.waits += 1;
      usage.once.time += rows * double(left) / double(candidate.run) *
                         machine.request * double(machine.lanes) /
                         double(candidate.reducers);
    }
    return;
  }
  // The reducers of a row read the same words, four at a time, in a loop.
  usage.workgroupMemory += countRelayBytes(search.root, toAttribute(candidate));
  usage.step.add(own * double(numOrdered), machine.workgroupWord);
  usage.step.time += all / 4 * double(numOrdered) * machine.workgroupWord +
                     repeated * machine.op;
  usage.step.barriers += 2 * double(numOrdered);
}

Usage RowCosts::describe(const Candidate &candidate) const {
  Usage usage;
  usage.workgroups = countWorkgroups(candidate);
  usage.workgroupSize = candidate.teams * candidate.reducers;
  // A *line* is what the reducers share. The other reduction loops repeat it.
  double rows = double(candidate.countRows()), lines = 1;
  for (unsigned loop : ArrayRef(kernel.reductionLoops).drop_back())
    lines *= double(kernel.sizes[loop]);

  // What a subgroup does in one slot.
  int64_t length = kernel.sizes[last];
  bool isAligned = mayAlign(candidate) && length >= 2 * candidate.run;
  const Workload &view = isAligned ? *aligned : kernel;
  SmallVector<int64_t, 8> tile = candidate.tile;
  tile[last] = candidate.run;
  SubgroupTile subgroup(view, tile, machine);
  if (candidate.areLast)
    subgroup.spread(candidate.axis, candidate.teams);
  subgroup.spread(last, candidate.reducers);
  if (!candidate.areLast)
    subgroup.spread(candidate.axis, candidate.teams);

  // A static row of fewer than two rounds needs no loop, and stays in
  // registers.
  int64_t numRuns = length / candidate.run;
  int64_t numSlots = llvm::divideCeilSigned(numRuns, candidate.reducers);
  bool isHeld = !kernel.isDynamic[last] && lines == 1 && numOrdered == 0 &&
                numRuns < 2 * candidate.slots * candidate.reducers;
  double slots = double(isHeld ? numSlots : candidate.slots);
  bool repeats = kernel.numPasses > 1 && !isHeld;
  double ops = rows * double(kernel.opsPerIteration) *
               (repeats ? 1 + kRecomputedShare : 1);
  Work slot, later;
  slot.add(ops * double(candidate.run), machine.op);
  for (const ArrayAccess &access : view.inputs)
    subgroup.addAccess(access, slot, /*isRootInput=*/true);
  for (const ArrayAccess &access : view.laterPasses)
    if (!access.isReload || !isHeld)
      subgroup.addAccess(access, later);
  // The passes run one after another, and so share their registers.
  slot.waits += repeats ? double(kernel.numPasses - 1) : later.waits;
  later.loadedRegisters = 0;
  slot.add(1, later);
  usage.step.add(slots, slot);
  usage.steps =
      lines * (numOrdered > 0
                   ? std::ceil(double(length) / double(candidate.getSpan()))
                   : double(numSlots) / std::max(slots, 1.0));
  usage.carriedRegisters =
      rows * double(kernel.resultRegisters) +
      (isHeld && kernel.numPasses > 1 ? rows * slots * double(candidate.run)
                                      : 0);

  // What follows the last whole round: slots of which some reducers may have
  // none, and the edges.
  if (int64_t left = isHeld ? 0 : numSlots % candidate.slots) {
    usage.once.waits +=
        slot.waits * (kernel.isDynamic[last] ? double(left) : 1);
    usage.once.size += slot.size * double(left);
  }
  if (numRuns % candidate.reducers != 0)
    usage.once.add(lines * rows * kOpsPerDroppedRun, machine.op);
  if (candidate.run > 1 && (isAligned || length % candidate.run != 0)) {
    double edges = std::ceil(double((isAligned ? 2 : 1) * (candidate.run - 1)) /
                             double(candidate.reducers));
    usage.once.time += lines * edges * slot.time / double(candidate.run);
    usage.once.size += edges * slot.size / double(candidate.run);
  }

  subgroup.addWorkPerRow(usage.once);
  addMerges(candidate, rows, usage);
  addRelays(candidate, rows, usage);
  return usage;
}

double RowCosts::estimate(const Usage &usage) const {
  double time = estimateTime(usage, machine), units = double(machine.units);
  if (findLargestInput(kernel)->arrayBytes < kStreamedBytes * units)
    return time;
  if (usage.workgroups < units)
    time *= kIdleUnitFactor;
  if (usage.workgroups * double(usage.workgroupSize) <
      units * double(machine.busyInvocations))
    time *= kIdleUnitFactor;
  return time;
}
