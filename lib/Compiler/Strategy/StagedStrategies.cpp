//===- StagedStrategies.cpp - Strategies for contractions on GPUs ---------===//
//
// On a GPU, a matmul is fastest if each workgroup first copies blocks of both
// factors to workgroup memory, which is called *staging*. This views the op as
// a matmul (StagedLayout.h), and estimates each combination of
//
//   - the invocations along the two sides of a block, and the tile of each,
//   - scalar code, or one of the target's cooperative matrices,
//   - the depth of a slab, and the number of buffers.
//
// It offers the best one for each size of block and kind of arithmetic.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Products.h"
#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/EpilogueSize.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/StagedLayout.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

#include <cmath>
#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// A workgroup's block of a matmul's result: along each of two axes, the number
/// of invocations and the tile of each. The first axis is the one along which
/// the result is contiguous.
struct Blocking {
  std::array<int64_t, 2> invocations, tile;

  int64_t getExtent(size_t side) const {
    return invocations[side] * tile[side];
  }
};

/// How an array lies along some flattened loops.
struct Stretch {
  /// The elements that follow each other without a gap, and how many of those
  /// one access can take.
  int64_t length = 1, run = 1;
  int64_t elementBytes = 0;
};

/// An input of the product.
struct Factor {
  /// Whether it is contiguous along the reduction, or else along its side.
  bool isAlongLines = true;
  Stretch stretch;
  /// The instructions that find the address of one access.
  double addressOps = 0;
};
} // namespace

/// Blocks from 128 x 128 results down to 32 x 32 cover the range that
/// hand-written Vulkan matmuls use. Those with 32 invocations along the first
/// axis fill a cache line even if each stores one word. The last few are for a
/// side that is short. No GPU was measured.
static constexpr Blocking kBlockings[] = {
    {{16, 16}, {8, 8}}, {{32, 8}, {4, 16}}, {{32, 16}, {4, 8}},
    {{16, 8}, {8, 8}},  {{8, 16}, {8, 8}},  {{32, 4}, {4, 16}},
    {{16, 16}, {4, 8}}, {{32, 8}, {4, 8}},  {{8, 8}, {8, 8}},
    {{16, 8}, {4, 8}},  {{16, 16}, {4, 4}}, {{32, 8}, {2, 8}},
    {{32, 4}, {4, 8}},  {{16, 8}, {4, 4}},  {{8, 16}, {4, 4}},
    {{32, 4}, {2, 8}},  {{8, 8}, {4, 4}},   {{8, 16}, {4, 2}},
    {{32, 4}, {1, 8}},  {{32, 4}, {4, 4}},  {{16, 8}, {4, 2}},
    {{32, 4}, {1, 4}},  {{4, 32}, {4, 4}},  {{4, 16}, {4, 4}}};
/// The least M and N, the fewest results and the least K of a product that is
/// staged. Anything less leaves most of the smallest block or slab empty.
static constexpr int64_t kMinSide = 8, kMinResults = 1024, kMinLength = 16;
/// The fewest iterations in a slab, which leave a barrier some work to pay for
/// it. The most are those that fill a cache line of a factor.
static constexpr int64_t kMinDepth = 8;
/// The instructions for the address of a load from a matrix, and from a
/// convolution's windows, which take divisions and tests for padding.
static constexpr double kAddressOps = 1, kWindowOps = 10;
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
/// The 32 banks of workgroup memory serve a quarter of the 128 lanes that a
/// unit computes in a cycle. A kernel that does little else than read them
/// therefore pays this many times the usual price for a word.
static constexpr double kBankSlowdown = 2;
/// The registers for one matrix of a factor. That is its size on RDNA 3, where
/// each half of a subgroup holds all of it.
static constexpr double kFactorRegisters = 8;
/// Matrix instructions finish a slab too soon to hide the loads of the next, so
/// a unit needs this many times more invocations to be busy.
static constexpr int64_t kMatrixOccupancy = 2;
/// Tables that leave no room for so many count as this much slower, even if the
/// grid is small: a dynamic size may make it large.
static constexpr double kCrowdingPenalty = 1.25;
/// The workgroups that a unit should have memory for, so that one computes
/// while the others wait.
static constexpr int64_t kWantedResidents = 3;

/// Returns how `access` lies along `loops`.
static Stretch findStretch(const Workload &kernel, const ArrayAccess &access,
                           ArrayRef<unsigned> loops, int64_t maxRun) {
  Stretch stretch{1, access.mayMerge ? maxRun : 1, access.elementBytes};
  SmallVector<int64_t, 8> strides = access.strides;
  for (unsigned loop : llvm::reverse(loops)) {
    if (kernel.sizes[loop] > 1 && strides[loop] != stretch.length)
      break;
    stretch.length *= kernel.sizes[loop];
    strides[loop] = kernel.isDynamic[loop] ? 1 : 0;
  }
  stretch.run = std::gcd(stretch.run, stretch.length);
  for (auto [stride, size] : llvm::zip_equal(strides, kernel.sizes))
    stretch.run = std::gcd(stretch.run, size > 1 ? stride : 0);
  return stretch;
}

namespace {
class Lister {
public:
  explicit Lister(Search &search)
      : search(search), root(search.root), target(search.target),
        kernel(search.kernel), machine(search.machine),
        epilogueOps(countEpilogueOps(root, target)) {}

  void run();
  double estimate(StrategyAttr strategy);

private:
  bool findSides();
  void describeArrays();
  int64_t countIterations(ArrayRef<unsigned> loops) const;
  double addAccesses(Work &work, double elements, const Stretch &stretch,
                     int64_t span, int64_t run) const;
  void addArithmetic(Usage &usage, const StagedLayout &layout) const;
  double addStores(Usage &usage, const Blocking &blocking,
                   bool hasMatrices) const;
  double addFetches(Usage &usage, const Blocking &blocking,
                    const StagedLayout &layout) const;
  double estimate(const Blocking &blocking, StrategyAttr strategy) const;
  void tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix);

  Search &search;
  linalg::GenericOp root;
  const TargetDescription &target;
  const Workload &kernel;
  const Machine &machine;
  int64_t epilogueOps;
  /// The shapes of the target's matrices that can compute this product.
  SmallVector<SmallVector<int64_t, 3>> matrices;
  /// The matmul's M and N: for each factor, the parallel loops that index it
  /// and not the other. These arrays are ordered as the axes of a `Blocking`.
  std::array<SmallVector<unsigned>, 2> sides;
  std::array<OpOperand *, 2> operands = {};
  std::array<Factor, 2> factors;
  /// How the stored tensor lies along the first side.
  Stretch stored;
  /// The product of the sizes of the other parallel loops.
  double batch = 1;
  /// The best strategy with its time, by the extents of the block and by
  /// whether it has matrices.
  std::map<std::tuple<int64_t, int64_t, bool>, std::pair<double, StrategyAttr>>
      best;
};
} // namespace

int64_t Lister::countIterations(ArrayRef<unsigned> loops) const {
  uint64_t count = 1;
  for (unsigned loop : loops)
    count = llvm::SaturatingMultiply<uint64_t>(count, kernel.sizes[loop]);
  return static_cast<int64_t>(std::min<uint64_t>(count, INT32_MAX));
}

/// Views the root as a matmul of the first two inputs that a reduction loop
/// indexes. Returns whether that is large enough to be staged.
bool Lister::findSides() {
  auto indexes = [&](OpOperand *input, unsigned loop) {
    return root.getMatchingIndexingMap(input).isFunctionOfDim(loop);
  };
  SmallVector<OpOperand *> inputs =
      llvm::filter_to_vector(root.getDpsInputOperands(), [&](OpOperand *input) {
        return llvm::any_of(kernel.reductionLoops, [&](unsigned loop) {
          return indexes(input, loop);
        });
      });
  if (inputs.size() < 2)
    return false;
  operands = {inputs[0], inputs[1]};
  for (unsigned loop : kernel.parallelLoops) {
    bool inSecond = indexes(operands[1], loop);
    if (indexes(operands[0], loop) == inSecond)
      batch *= double(kernel.sizes[loop]);
    else if (kernel.sizes[loop] > 1 || kernel.isDynamic[loop])
      sides[inSecond].push_back(loop);
  }
  int64_t first = countIterations(sides[0]), second = countIterations(sides[1]);
  return std::min(first, second) >= kMinSide && first * second >= kMinResults &&
         countIterations(kernel.reductionLoops) >= kMinLength;
}

/// Returns the distances between neighbours along each dimension of `tensor`.
static SmallVector<int64_t> getStrides(Value tensor) {
  // Any odd size will do for a dynamic one, which is not known to be aligned.
  constexpr int64_t kDynamicSize = 511;
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  SmallVector<int64_t> strides(shape.size());
  int64_t stride = 1;
  for (auto [size, own] : llvm::reverse(llvm::zip_equal(shape, strides))) {
    own = stride;
    stride = std::min<int64_t>(
        stride * (ShapedType::isDynamic(size) ? kDynamicSize : size),
        INT32_MAX);
  }
  return strides;
}

/// Returns the stores of the kernel as one access: with the strides of the
/// first, along the loops of `root`, and the narrowest elements of any.
static ArrayAccess describeStores(linalg::GenericOp root,
                                  const Workload &kernel) {
  ArrayAccess access = *llvm::find_if(
      kernel.perRow, [](const ArrayAccess &each) { return each.isStore; });
  // For each op that numbers the rows, and each parallel loop: the coordinate
  // that a step of the loop advances, and by how much.
  using Steps = SmallVector<std::pair<unsigned, int64_t>>;
  DenseMap<Operation *, Steps> steps;
  for (unsigned coordinate : llvm::seq(kernel.parallelLoops.size()))
    steps[root].emplace_back(coordinate, 1);
  RowTracker tracker(root);
  auto getDistances = [&](Value tensor) {
    const RowTracker::RowMap &rowMap = *tracker.lookup(tensor);
    SmallVector<int64_t> strides = getStrides(tensor);
    return llvm::map_to_vector(steps[rowMap.numbering], [&](auto step) {
      return step.first < rowMap.positions.size()
                 ? std::min<int64_t>(strides[rowMap.positions[step.first]] *
                                         step.second,
                                     INT32_MAX)
                 : 0;
    });
  };

  bool isFirst = true;
  for (Operation *op = root->getNextNode(); op; op = op->getNextNode()) {
    if (auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op)) {
      Type type = getElementTypeOrSelf(store.getSource());
      if (std::exchange(isFirst, false)) {
        access.elementBytes = getStorageSize(type);
        for (auto [loop, distance] : llvm::zip_equal(
                 kernel.parallelLoops, getDistances(store.getSource())))
          access.strides[loop] = distance;
      }
      access.elementBytes = std::min(access.elementBytes, getStorageSize(type));
      access.mayMerge &= mayMergeAccesses(type);
    } else if (std::optional<RowTracker::RowMap> rowMap = tracker.place(op)) {
      tracker.track(op, *rowMap);
      if (!isTensorReshape(op))
        continue;
      // A reshape keeps distances, so a step is along the outermost dimension
      // whose stride it reaches.
      SmallVector<int64_t> strides = getStrides(op->getResult(0));
      Steps renumbered;
      for (int64_t distance : getDistances(op->getOperand(0))) {
        const int64_t *stride = llvm::find_if(strides, [&](int64_t each) {
          return 0 < each && each <= distance;
        });
        renumbered.emplace_back(stride - strides.begin(),
                                stride == strides.end() ? 0
                                                        : distance / *stride);
      }
      steps[op] = std::move(renumbered);
    }
  }
  return access;
}

void Lister::describeArrays() {
  stored = findStretch(kernel, describeStores(root, kernel), sides[0],
                       kWordsPerAccess);

  for (auto [factor, operand, side] :
       llvm::zip_equal(factors, operands, sides)) {
    AffineMap map = root.getMatchingIndexingMap(operand);
    factor.addressOps = map.isProjectedPermutation(/*allowZeroInResults=*/true)
                            ? kAddressOps
                            : kWindowOps;
    // Of several arrays, such as weights and their scales, the largest counts.
    SmallVector<ArrayAccess, 1> accesses = kernel.trace(operand->get(), map);
    if (accesses.empty())
      continue;
    const ArrayAccess &access = *llvm::max_element(
        accesses, [](const ArrayAccess &lhs, const ArrayAccess &rhs) {
          return lhs.arrayBytes < rhs.arrayBytes;
        });
    Stretch alongLines = findStretch(
        kernel, access, kernel.reductionLoops,
        std::max<int64_t>(kWidestAccessBytes / access.elementBytes, 1));
    // Along a convolution's stride there are gaps, but short ones.
    factor.isAlongLines = access.strides[side.back()] >=
                              std::min(alongLines.length, kWordsPerAccess) &&
                          alongLines.length > 1;
    factor.stretch = factor.isAlongLines
                         ? alongLines
                         : findStretch(kernel, access, side, kWordsPerAccess);
  }
}

/// Adds the accesses in which each invocation moves `elements` of an array,
/// `run` at a time. Neighbouring lanes cover `span` elements of its `stretch`.
/// Returns their *waste*: how many times more cache lines that touches than it
/// could, at least 1.
double Lister::addAccesses(Work &work, double elements, const Stretch &stretch,
                           int64_t span, int64_t run) const {
  if (stretch.elementBytes == 0)
    return 1;
  int64_t bytes = stretch.elementBytes;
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
void Lister::addArithmetic(Usage &usage, const StagedLayout &layout) const {
  StrategyAttr strategy = layout.strategy;
  std::array tile = {layout.dims.back().tile, layout.dims.end()[-2].tile};
  auto rows = double(tile[0] * tile[1]), depth = double(layout.depth);
  auto perWord = double(layout.tables.front().linesPerWord);
  if (strategy.getMatrix().empty()) {
    double reads = double(tile[0] + tile[1]);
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
    return;
  }
  ArrayRef<int64_t> shape = strategy.getMatrix();
  MatrixGrid grid = *layout.arrangeMatrices(getShuffleWidth(target, strategy));
  double reads = double(grid.share[0] + grid.share[1]) * depth / perWord /
                 double(machine.lanes);
  usage.step.time += rows * depth * machine.matrixOp;
  usage.step.add(reads / kWordsPerAccess,
                 kWordsPerAccess * machine.workgroupWord);
  int64_t strips = grid.share[0] / shape[0];
  int64_t matrices = strips + grid.share[1] / shape[1];
  usage.carriedRegisters = rows + double(matrices) * kFactorRegisters;
  usage.workgroupMemory = layout.countMatrixBytes(grid);
  usage.once.time += 2 * rows * machine.workgroupWord;
  usage.once.barriers += 2 * double(strips);
}

/// Adds the epilogue. Returns the waste of its stores.
double Lister::addStores(Usage &usage, const Blocking &blocking,
                         bool hasMatrices) const {
  // In scalar code, all arrays along the first side have one length of run.
  int64_t run = std::min(stored.run, blocking.tile[0]);
  if (!hasMatrices && !factors[0].isAlongLines)
    run = std::min(run, factors[0].stretch.run);
  auto rows = double(blocking.tile[0] * blocking.tile[1]);
  double waste = addAccesses(
      usage.once, rows, stored,
      hasMatrices ? blocking.getExtent(0) : blocking.invocations[0] * run, run);
  usage.once.time +=
      machine.subgroupStart + rows * double(kernel.opsPerRow) * machine.op;
  usage.once.size +=
      double(epilogueOps * countEpilogueCopies(epilogueOps, int64_t(rows)));
  // For the first slab, and for the operands of the epilogue.
  usage.once.waits = 2;
  return waste;
}

/// Adds the filling of the tables. Returns the greatest waste of its loads.
double Lister::addFetches(Usage &usage, const Blocking &blocking,
                          const StagedLayout &layout) const {
  double waste = 1;
  Work &step = usage.step;
  bool takesWords = !layout.strategy.getMatrix().empty() ||
                    layout.usesDotProducts(root, target);
  for (auto [side, factor] : llvm::enumerate(factors)) {
    const Stretch &stretch = factor.stretch;
    double share = double(blocking.getExtent(side) * layout.depth) /
                   double(usage.workgroupSize);
    double words = share * double(stretch.elementBytes) / 4;
    // The parts of an unaligned word come from different parts of the slab.
    int64_t perWord = layout.tables.front().linesPerWord;
    int64_t along =
        layout.depth / (takesWords && stretch.run < perWord ? perWord : 1);
    waste = std::max(
        waste,
        addAccesses(step, share, stretch,
                    factor.isAlongLines ? along : blocking.getExtent(side),
                    stretch.run));
    step.add(share / double(stretch.run) * factor.addressOps, machine.op);
    step.add(words / kWordsPerAccess, kWordsPerAccess * machine.workgroupWord);
    // A load of one element also keeps an address of its own, and in a window
    // the coordinates that are tested for padding.
    double kept = factor.addressOps > kAddressOps ? 3 : 2;
    step.loadedRegisters += stretch.run == 1
                                ? kept * share
                                : std::max(words, share / double(stretch.run));
  }
  return waste;
}

/// Returns the time of `strategy`, or infinity if it should not be used. A step
/// is one slab.
double Lister::estimate(const Blocking &blocking, StrategyAttr strategy) const {
  StagedLayout layout(root, strategy);
  bool hasMatrices = !strategy.getMatrix().empty();
  // A subgroup with one matrix would use nothing that it loads twice.
  ArrayRef<int64_t> shape = strategy.getMatrix();
  if (hasMatrices &&
      blocking.tile[0] * blocking.tile[1] * getShuffleWidth(target, strategy) <=
          shape[0] * shape[1])
    return INFINITY;
  Usage usage;
  usage.workgroups = batch;
  for (size_t side : {0, 1})
    usage.workgroups *= double(llvm::divideCeilSigned(
        countIterations(sides[side]), blocking.getExtent(side)));
  usage.workgroupSize = strategy.getWorkgroupSize();
  usage.steps = double(llvm::divideCeilSigned(
      countIterations(kernel.reductionLoops), layout.depth));
  addArithmetic(usage, layout);

  double waste = addStores(usage, blocking, hasMatrices);
  waste = std::max(waste, addFetches(usage, blocking, layout));

  Work &step = usage.step;
  // The loads of the next slab are under way while the workgroup computes.
  double computing =
      step.time * double(usage.workgroupSize) / double(machine.lanes);
  step.waits = std::max(0.0, 1 - computing / std::max(machine.latency, 1.0));
  step.barriers = strategy.getStaging() == 2 ? 1 : 2;
  // The skeleton bounds the length of a slab's code itself.
  step.size = std::min(step.size, double(machine.maxBodySize));

  double registers = countLiveRegisters(usage, machine);
  if (registers > double(machine.registers) ||
      (machine.unitRegisters > 0 &&
       registers * double(usage.workgroupSize) > double(machine.unitRegisters)))
    return INFINITY;
  // A second buffer saves only a barrier, which is not worth a workgroup less.
  if (strategy.getStaging() == 2 && machine.unitMemory > 0 &&
      usage.workgroupMemory * kWantedResidents > machine.unitMemory)
    return INFINITY;
  Machine device = machine;
  // Scalar code that competes with matrices is held to the same, or it would
  // win wherever the loads take most of the time.
  device.busyInvocations *= matrices.empty() ? 1 : kMatrixOccupancy;
  // Barriers keep the subgroups in step, so none is left to finish alone.
  device.tail = 0;
  bool hasRoom = target.limits.workgroupMemory >= kRoomForWholeLines;
  bool crowdsOutOthers =
      hasMatrices && usage.workgroupMemory * device.busyInvocations >
                         machine.unitMemory * usage.workgroupSize;
  bool leavesUnitsIdle =
      machine.knowsUnits &&
      (usage.workgroups < double(machine.units) ||
       usage.workgroups * double(usage.workgroupSize) <
           double(machine.units * kSubgroupsPerUnit * machine.lanes));
  // A block that has a unit to itself runs faster than one of several, so the
  // last round of blocks takes less than a whole one. This takes the mean of
  // counting it whole and counting only its share.
  double whole = estimateTime(usage, device);
  device.knowsUnits = false;
  return std::sqrt(whole * estimateTime(usage, device)) *
         (hasRoom ? std::pow(kPartialLinePenalty, std::log2(waste)) : 1) *
         (leavesUnitsIdle ? kIdleUnitPenalty : 1) *
         (crowdsOutOthers ? kCrowdingPenalty : 1);
}

/// Tries `blocking` with each depth and number of buffers. An empty `matrix`
/// asks for scalar code.
void Lister::tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix) {
  MLIRContext *context = root.getContext();
  SmallVector<int64_t> tile(kernel.sizes.size(), 1);
  SmallVector<AxisAttr> axes;
  int64_t narrowest = machine.wordBytes;
  for (size_t side : {0, 1}) {
    tile[sides[side].back()] = blocking.tile[side];
    axes.push_back(AxisAttr::get(context,
                                 llvm::to_vector_of<int64_t>(sides[side]),
                                 blocking.invocations[side]));
    if (int64_t bytes = factors[side].stretch.elementBytes)
      narrowest = std::min(narrowest, bytes);
  }

  // Unaligned halves and bytes are loaded one to a lane. A subgroup must then
  // not be wider than expected, or it would span several rows.
  int64_t lanes = 0;
  if (llvm::any_of(factors,
                   [&](const Factor &factor) {
                     return factor.stretch.run * factor.stretch.elementBytes <
                            machine.wordBytes;
                   }) &&
      target.subgroupSize == 0 && target.getDefaultSubgroupSize() != 0)
    lanes = machine.lanes;

  int64_t least = matrix.empty() ? kMinDepth : matrix[2];
  int64_t most = std::min<int64_t>(
      machine.lineBytes / narrowest,
      llvm::PowerOf2Ceil(countIterations(kernel.reductionLoops)));
  for (int64_t depth = least; depth <= std::max(least, most); depth *= 2) {
    tile[kernel.reductionLoops.back()] = depth;
    for (int64_t buffers : {1, 2}) {
      auto strategy = StrategyAttr::get(
          context, tile, axes, /*reducers=*/1, std::nullopt, buffers, matrix,
          /*run=*/0, /*reducersLast=*/false, lanes);
      if (findStrategyProblem(root, strategy, target))
        break;
      double time = estimate(blocking, strategy);
      auto &[bestTime, bestStrategy] =
          best.try_emplace({blocking.getExtent(0), blocking.getExtent(1),
                            !matrix.empty()},
                           INFINITY, nullptr)
              .first->second;
      if (time < bestTime) {
        bestTime = time;
        bestStrategy = strategy;
      }
    }
  }
}

void Lister::run() {
  if (!findSides())
    return;
  ArrayAccess store = describeStores(root, kernel);
  if (store.strides[sides[0].back()] > store.strides[sides[1].back()]) {
    std::swap(sides[0], sides[1]);
    std::swap(operands[0], operands[1]);
  }
  describeArrays();
  std::optional<FactorType> type = matchMatrixProduct(root);
  for (const MatrixShape &shape : target.matrices)
    if (shape.type == type)
      matrices.push_back(llvm::to_vector_of<int64_t, 3>(shape.size));
  for (const Blocking &blocking : kBlockings) {
    tryBlocking(blocking, {});
    for (ArrayRef<int64_t> matrix : matrices)
      tryBlocking(blocking, matrix);
  }
  for (auto [time, strategy] : llvm::make_second_range(best))
    if (strategy)
      search.offer(strategy, time);
}

/// Returns the time of a strategy that `run` has offered for other sizes.
double Lister::estimate(StrategyAttr strategy) {
  if (findStrategyProblem(root, strategy, target))
    return INFINITY;
  // With these sizes, the sides may have other loops than the strategy's axes.
  findSides();
  Blocking blocking;
  for (auto [side, axis] : llvm::enumerate(strategy.getAxes())) {
    sides[side].assign(axis.getLoops().begin(), axis.getLoops().end());
    blocking.invocations[side] = axis.getInvocations();
    blocking.tile[side] = strategy.getTile()[sides[side].back()];
  }
  if (!root.getMatchingIndexingMap(operands[0])
           .isFunctionOfDim(sides[0].back()))
    std::swap(operands[0], operands[1]);
  batch = 1;
  for (unsigned loop : kernel.parallelLoops)
    if (!llvm::is_contained(llvm::concat<unsigned>(sides[0], sides[1]), loop))
      batch *= double(kernel.sizes[loop]);
  describeArrays();
  return estimate(blocking, strategy);
}

double tospirv::estimateStagedStrategy(Search &search, StrategyAttr strategy) {
  return Lister(search).estimate(strategy);
}

/// Whether an element of an input of `root` may be a fault, which staging would
/// hand to other invocations. A fault in the epilogue stays where it arises.
static bool mayStageFaults(linalg::GenericOp root) {
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> producers;
  for (Value input : root.getDpsInputs())
    if (failed(getBackwardSlice(input, &producers, options)))
      return true;
  return llvm::any_of(producers, [](Operation *op) {
    return op->walk([](CheckedOp) { return WalkResult::interrupt(); })
        .wasInterrupted();
  });
}

void tospirv::offerStagedStrategies(Search &search) {
  // Staging saves loads at the price of longer code. With emulated f64 the time
  // goes to arithmetic, and the code is long already.
  if (!search.kernel.emulatesF64 &&
      !(search.mayFault && mayStageFaults(search.root)) &&
      search.kernel.reusesInputs && hasOnlyEpilogue(search.root))
    Lister(search).run();
}
