//===- StagedCosts.cpp - How long a staged product would take -------------===//
//
// No GPU was measured. The constants were chosen on AMD's machine code
// (docs/gpus.md).
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StagedCosts.h"

#include "Compiler/Analysis/Products.h"
#include "Compiler/Strategy/EpilogueSize.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// The instructions for the address of a load from a matrix, and from a
/// convolution's windows, which take divisions and tests for padding.
static constexpr double kAddressOps = 1, kWindowOps = 10;
/// The registers for a load of one element. It keeps an address beside its
/// value, and in a window also the coordinates that are tested for padding.
static constexpr double kElementRegisters = 2, kWindowElementRegisters = 3;
/// The 32 banks of workgroup memory serve a quarter of the 128 lanes that a
/// unit computes in a cycle. A kernel that does little else than read them
/// therefore pays this many times the usual price for a word.
static constexpr double kBankSlowdown = 2;
/// The registers for one matrix of a factor. That is its size on RDNA 3, where
/// each half of a subgroup holds all of it.
static constexpr double kFactorRegisters = 8;

/// An access that fills only part of its cache lines counts on the rest staying
/// in a cache that all workgroups of a unit compete for. A strategy with one is
/// taken to be this much slower, for each halving of that part.
static constexpr double kPartialLinePenalty = 1.75;
/// With less workgroup memory than this, slabs of whole lines would leave only
/// small blocks, which is worse. So that penalty does not apply.
static constexpr uint32_t kRoomForWholeLines = 32768;
/// Two small blocks on a unit hide each other's waits, which one of twice the
/// size cannot. So blocks that are too few for all units count as this much
/// slower.
static constexpr double kIdleUnitPenalty = 1.4;
/// The same holds if there is no subgroup for each of a unit's SIMDs.
static constexpr int64_t kSubgroupsPerUnit = 4;
/// Matrix instructions finish a slab too soon to hide the loads of the next, so
/// a unit needs this many times more invocations to be busy.
static constexpr int64_t kMatrixOccupancy = 2;
/// Tables that leave no room for so many count as this much slower, even if the
/// grid is small: a dynamic size may make it large.
static constexpr double kCrowdingPenalty = 1.25;
/// The workgroups that a unit should have memory for, so that one computes
/// while the others wait.
static constexpr int64_t kWantedResidents = 3;

/// Returns the dimension of the block for the side with this number.
static const BlockDim &getDim(const StagedLayout &layout, size_t side) {
  return layout.dims[layout.dims.size() - 1 - side];
}

/// Returns the results of one invocation.
static int64_t countRows(const StagedLayout &layout) {
  return getDim(layout, 0).tile * getDim(layout, 1).tile;
}

static bool hasMatrices(StrategyAttr strategy) {
  return !strategy.getMatrix().empty();
}

StagedCosts::StagedCosts(const Search &search, const MatmulView &view)
    : root(search.root), target(search.target), kernel(search.kernel),
      machine(search.machine), view(view),
      epilogueOps(countEpilogueOps(root, target)),
      mayUseMatrices(!getMatrixShapes(root, target).empty()) {}

/// Adds the accesses in which each invocation moves `elements` of an array,
/// `run` at a time. Neighbouring lanes cover `span` elements of its `stretch`.
/// Returns their *waste*: how many times more cache lines that touches than it
/// could, at least 1.
double StagedCosts::addAccesses(Work &work, double elements,
                                const Stretch &stretch, int64_t span,
                                int64_t run) const {
  int64_t bytes = stretch.elementBytes;
  if (bytes == 0)
    return 1;
  int64_t wanted = std::min(
      {machine.lineBytes, stretch.length * bytes, machine.lanes * run * bytes});
  double lines = elements * double(machine.lanes * bytes) /
                 double(std::min(span * bytes, machine.lineBytes));
  work.add(elements / double(run),
           machine.access + machine.word * double(countRegisters(run * bytes)));
  work.time += lines * (machine.request + machine.fetch);
  return std::max(double(wanted) / double(span * bytes), 1.0);
}

/// Adds the multiplications of a slab, and their reads of its tables.
void StagedCosts::addScalarProducts(Usage &usage,
                                    const StagedLayout &layout) const {
  auto rows = double(countRows(layout)), depth = double(layout.depth);
  auto perWord = double(layout.tables.front().linesPerWord);
  auto reads = double(getDim(layout, 0).tile + getDim(layout, 1).tile);
  double products = layout.usesDotProducts(root, target)
                        ? depth / perWord
                        : depth * double(kernel.opsPerIteration);
  // Workgroup memory works beside the arithmetic, and the slower one counts.
  double words = reads * depth / perWord;
  usage.step.add(words / kWordsPerAccess, machine.op);
  usage.step.size += rows * products;
  usage.step.time += std::max(rows * products * machine.op,
                              words * kBankSlowdown * machine.workgroupWord);
  usage.carriedRegisters = rows * double(kernel.resultRegisters) + reads;
  usage.workgroupMemory = layout.countTableBytes();
}

/// The same for cooperative matrices, whose sums also pass through strips.
void StagedCosts::addMatrixProducts(Usage &usage,
                                    const StagedLayout &layout) const {
  auto rows = double(countRows(layout)), depth = double(layout.depth);
  auto perWord = double(layout.tables.front().linesPerWord);
  ArrayRef<int64_t> shape = layout.strategy.getMatrix();
  MatrixGrid grid =
      *layout.arrangeMatrices(getShuffleWidth(target, layout.strategy));
  double words = double(grid.share[0] + grid.share[1]) * depth / perWord /
                 double(machine.lanes);
  usage.step.time += rows * depth * machine.matrixOp;
  usage.step.add(words / kWordsPerAccess,
                 kWordsPerAccess * machine.workgroupWord);
  int64_t strips = grid.share[0] / shape[0];
  int64_t matrices = strips + grid.share[1] / shape[1];
  usage.carriedRegisters = rows + double(matrices) * kFactorRegisters;
  usage.workgroupMemory = layout.countMatrixBytes(grid);
  usage.once.time += 2 * rows * machine.workgroupWord;
  usage.once.barriers += 2 * double(strips);
}

/// Adds the epilogue. Returns the waste of its stores.
double StagedCosts::addStores(Usage &usage, const StagedLayout &layout) const {
  const BlockDim &dim = getDim(layout, 0);
  int64_t run = std::min(view.stored.run, dim.tile), span = dim.getExtent();
  if (!hasMatrices(layout.strategy)) {
    // In scalar code, all arrays along the first side have one length of run.
    if (const MatmulView::Side &first = view.sides[0]; !first.isAlongReduction)
      run = std::min(run, first.stretch.run);
    span = dim.invocations * run;
  }
  int64_t rows = countRows(layout);
  double waste = addAccesses(usage.once, double(rows), view.stored, span, run);
  usage.once.time +=
      machine.subgroupStart + double(rows * kernel.opsPerRow) * machine.op;
  usage.once.size +=
      double(epilogueOps * countEpilogueCopies(epilogueOps, rows));
  // For the first slab, and for the operands of the epilogue.
  usage.once.waits = 2;
  return waste;
}

/// Adds the filling of the tables. Returns the greatest waste of its loads.
double StagedCosts::addFetches(Usage &usage, const StagedLayout &layout) const {
  double waste = 1;
  Work &step = usage.step;
  bool takesWords =
      hasMatrices(layout.strategy) || layout.usesDotProducts(root, target);
  int64_t perWord = layout.tables.front().linesPerWord;
  for (auto [number, side] : llvm::enumerate(view.sides)) {
    const Stretch &stretch = side.stretch;
    int64_t extent = getDim(layout, number).getExtent();
    // The elements that each invocation fetches.
    double share = double(extent * layout.depth) / double(usage.workgroupSize);
    double loads = share / double(stretch.run);
    double words = share * double(stretch.elementBytes) / 4;
    // The parts of an unaligned word come from different parts of the slab.
    int64_t along =
        layout.depth / (takesWords && stretch.run < perWord ? perWord : 1);
    waste = std::max(waste, addAccesses(step, share, stretch,
                                        side.isAlongReduction ? along : extent,
                                        stretch.run));
    step.add(loads * (side.hasWindows ? kWindowOps : kAddressOps), machine.op);
    step.add(words / kWordsPerAccess, kWordsPerAccess * machine.workgroupWord);
    if (stretch.run > 1)
      step.loadedRegisters += std::max(words, loads);
    else
      step.loadedRegisters += loads * (side.hasWindows ? kWindowElementRegisters
                                                       : kElementRegisters);
  }
  return waste;
}

/// Whether a unit has the registers and the memory that `usage` asks for.
bool StagedCosts::fits(const Usage &usage, StrategyAttr strategy) const {
  double registers = countLiveRegisters(usage, machine);
  if (registers > double(machine.registers) ||
      (machine.unitRegisters > 0 &&
       registers * double(usage.workgroupSize) > double(machine.unitRegisters)))
    return false;
  // A second buffer saves only a barrier, which is not worth a workgroup less.
  return strategy.getStaging() == 1 || machine.unitMemory == 0 ||
         usage.workgroupMemory * kWantedResidents <= machine.unitMemory;
}

/// Returns the cost model's time for `usage`, with the penalties above.
double StagedCosts::estimate(const Usage &usage, StrategyAttr strategy,
                             double waste) const {
  Machine device = machine;
  // Scalar code that competes with matrices is held to their occupancy, or it
  // would win wherever the loads take most of the time.
  device.busyInvocations *= mayUseMatrices ? kMatrixOccupancy : 1;
  // Barriers keep the subgroups in step, so none is left to finish alone.
  device.tail = 0;
  // A block that has a unit to itself runs faster than one of several, so the
  // last round of blocks takes less than a whole one. This takes the mean of
  // counting it whole and counting only its share.
  double whole = estimateTime(usage, device);
  device.knowsUnits = false;
  double time = std::sqrt(whole * estimateTime(usage, device));

  if (target.limits.workgroupMemory >= kRoomForWholeLines)
    time *= std::pow(kPartialLinePenalty, std::log2(waste));
  if (machine.knowsUnits &&
      (usage.workgroups < double(machine.units) ||
       usage.workgroups * double(usage.workgroupSize) <
           double(machine.units * kSubgroupsPerUnit * machine.lanes)))
    time *= kIdleUnitPenalty;
  if (hasMatrices(strategy) && usage.workgroupMemory * device.busyInvocations >
                                   machine.unitMemory * usage.workgroupSize)
    time *= kCrowdingPenalty;
  return time;
}

double StagedCosts::estimate(StrategyAttr strategy) const {
  StagedLayout layout(root, strategy);
  // A subgroup with one matrix would use nothing that it loads twice.
  ArrayRef<int64_t> shape = strategy.getMatrix();
  if (hasMatrices(strategy) &&
      countRows(layout) * getShuffleWidth(target, strategy) <=
          shape[0] * shape[1])
    return INFINITY;

  Usage usage;
  usage.workgroups = double(view.batch);
  for (auto [number, side] : llvm::enumerate(view.sides))
    usage.workgroups *= double(
        llvm::divideCeilSigned(side.size, getDim(layout, number).getExtent()));
  usage.workgroupSize = strategy.getWorkgroupSize();
  usage.steps = double(llvm::divideCeilSigned(view.length, layout.depth));
  if (hasMatrices(strategy))
    addMatrixProducts(usage, layout);
  else
    addScalarProducts(usage, layout);
  double waste = addStores(usage, layout);
  waste = std::max(waste, addFetches(usage, layout));

  Work &step = usage.step;
  // The loads of the next slab are under way while the workgroup computes.
  double computing =
      step.time * double(usage.workgroupSize) / double(machine.lanes);
  step.waits = std::max(0.0, 1 - computing / std::max(machine.latency, 1.0));
  step.barriers = strategy.getStaging() == 2 ? 1 : 2;
  // The skeleton bounds the length of a slab's code itself.
  step.size = std::min(step.size, double(machine.maxBodySize));
  return fits(usage, strategy) ? estimate(usage, strategy, waste) : INFINITY;
}
