//===- StagedStrategies.cpp - Strategies for contractions on GPUs ---------===//
//
// On a GPU, a matmul is fastest if each workgroup first copies blocks of both
// factors to workgroup memory, which is called *staging*. Few shapes of block
// are worth trying, so this does not search. It views the op as a matmul, fits
// each entry of a table to it, and offers those that are valid.
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// A workgroup's block of a matmul's result: along each of two axes, the number
/// of invocations and the tile of each. The first axis is the one along which
/// the result is contiguous.
struct Blocking {
  std::array<int64_t, 2> invocations, tile;
};
} // namespace

/// From 128 x 128 results down to 32 x 32, the range that hand-written Vulkan
/// matmuls use. No GPU was measured.
static constexpr Blocking kBlockings[] = {{{16, 16}, {8, 8}}, {{16, 8}, {8, 8}},
                                          {{16, 16}, {4, 8}}, {{16, 8}, {4, 8}},
                                          {{16, 16}, {4, 4}}, {{8, 16}, {4, 4}},
                                          {{8, 8}, {4, 4}}};
/// The least M and N, and the least K, of a product that is staged. The
/// smallest blocking is 32 x 32, and in a short reduction the barriers are
/// expected to cost more than staging saves.
static constexpr int64_t kMinSide = 32, kMinLength = 32;
/// The most iterations in a slab (WorkgroupLayout.h), for scalar code and for
/// cooperative matrices. Each takes a line of workgroup memory for each input.
static constexpr int64_t kScalarDepth = 16, kMatrixDepth = 32;
/// Scalar code unrolls this many iterations of a slab (Staging.cpp).
static constexpr double kSlabUnrolling = 4;

namespace {
class Lister {
public:
  explicit Lister(Search &search)
      : search(search), root(search.root), target(search.target),
        kernel(search.kernel), machine(search.machine) {}

  void run();

private:
  bool findSides();
  int64_t countIterations(ArrayRef<unsigned> loops) const;
  double estimate(StrategyAttr strategy, double workgroups) const;
  void tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix);

  Search &search;
  linalg::GenericOp root;
  const TargetDescription &target;
  const Workload &kernel;
  const Machine &machine;
  /// The matmul's M and N: for each factor, the parallel loops that index it
  /// and not the other. They are ordered as the axes of a `Blocking`.
  std::array<SmallVector<unsigned>, 2> sides;
  /// The product of the sizes of the other parallel loops.
  double batch = 1;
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
  SmallVector<AffineMap> factors;
  for (OpOperand *input : root.getDpsInputOperands())
    if (AffineMap map = root.getMatchingIndexingMap(input);
        llvm::any_of(kernel.reductionLoops,
                     [&](unsigned loop) { return map.isFunctionOfDim(loop); }))
      factors.push_back(map);
  if (factors.size() < 2)
    return false;
  for (unsigned loop : kernel.parallelLoops) {
    bool inSecond = factors[1].isFunctionOfDim(loop);
    if (factors[0].isFunctionOfDim(loop) == inSecond)
      batch *= double(kernel.sizes[loop]);
    else if (kernel.sizes[loop] > 1)
      sides[inSecond].push_back(loop);
  }
  if (countIterations(sides[0]) < kMinSide ||
      countIterations(sides[1]) < kMinSide)
    return false;
  if (sides[0].back() < sides[1].back())
    std::swap(sides[0], sides[1]);
  return countIterations(kernel.reductionLoops) >= kMinLength;
}

/// Returns the time of `strategy`. A step is one slab.
double Lister::estimate(StrategyAttr strategy, double workgroups) const {
  ArrayRef<int64_t> tile = strategy.getTile();
  bool hasMatrices = !strategy.getMatrix().empty();
  int64_t depth = getSlabDepth(root, strategy);
  Usage usage;
  usage.workgroups = workgroups;
  usage.workgroupSize = strategy.getWorkgroupSize();
  for (unsigned loop : kernel.reductionLoops)
    usage.steps *=
        double(llvm::divideCeilSigned(kernel.sizes[loop], tile[loop]));
  double rows = 1, reads = 0;
  for (ArrayRef<unsigned> loops : sides) {
    rows *= double(tile[loops.back()]);
    reads += double(tile[loops.back()]);
  }
  usage.carriedRegisters = rows * double(kernel.resultRegisters) + reads;

  Work &step = usage.step;
  step.time = double(depth) *
              (hasMatrices ? rows * machine.matrixOp
                           : rows * machine.op + reads * machine.workgroupWord);
  step.size = kSlabUnrolling * (rows + reads);
  // The inputs are taken to be fetched in whole cache lines.
  double perByte = double(machine.lanes) / double(machine.lineBytes) *
                   (machine.request + machine.fetch);
  for (const StagedInput &input : getStagedInputs(root, strategy)) {
    double share = double(input.numSlots * depth) / double(usage.workgroupSize);
    double bytes =
        double(getStorageSize(getElementTypeOrSelf(input.operand->get())));
    step.add(share, machine.word + machine.workgroupWord + bytes * perByte);
    step.loadedRegisters += share;
    usage.workgroupMemory += strategy.getStaging() * depth * input.stride *
                             getStorageSize(input.storedType);
  }
  // With two buffers, the loads overlap with the arithmetic.
  step.waits = strategy.getStaging() == 2 ? 0 : 1;
  step.barriers = strategy.getStaging() == 2 ? 1 : 2;

  Work &once = usage.once;
  once.time = machine.subgroupStart;
  once.waits = 1;
  once.add(rows * double(kernel.opsPerRow), machine.op);
  for (const ArrayAccess &access : kernel.perRow)
    once.add(rows, machine.word + double(access.elementBytes) * perByte);
  return estimateTime(usage, machine);
}

/// Offers a strategy with `blocking`, if a valid one exists. An empty
/// `matrix` asks for scalar code.
void Lister::tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix) {
  MLIRContext *context = root.getContext();
  SmallVector<int64_t> tile(kernel.sizes.size(), 1);
  SmallVector<AxisAttr> axes;
  double workgroups = batch;
  for (auto [loops, invocations, wanted] :
       llvm::zip_equal(sides, blocking.invocations, blocking.tile)) {
    int64_t size = kernel.sizes[loops.back()];
    int64_t rows = std::min<int64_t>(wanted, llvm::PowerOf2Ceil(size));
    tile[loops.back()] = rows;
    axes.push_back(AxisAttr::get(context, llvm::to_vector_of<int64_t>(loops),
                                 invocations));
    workgroups *= double(
        llvm::divideCeilSigned(countIterations(ArrayRef(loops).drop_back()) *
                                   llvm::divideCeilSigned(size, rows),
                               invocations));
  }

  // Take the first that is valid, which mostly means that it fits in workgroup
  // memory. Two shallow buffers come before a single one, since they let loads
  // overlap with arithmetic.
  int64_t deepest = matrix.empty() ? kScalarDepth : kMatrixDepth;
  for (auto [staging, depth] :
       {std::pair(2, deepest), {2, deepest / 2}, {1, deepest / 2}}) {
    bool isWhole = true;
    for (unsigned loop : llvm::reverse(kernel.reductionLoops)) {
      int64_t size = kernel.isDynamic[loop] ? INT64_MAX : kernel.sizes[loop];
      tile[loop] = isWhole ? std::min(size, depth) : 1;
      isWhole &= tile[loop] == size;
      depth /= tile[loop];
    }
    auto strategy = StrategyAttr::get(context, tile, axes, /*reducers=*/1,
                                      std::nullopt, staging, matrix);
    if (!findStrategyProblem(root, strategy, target)) {
      search.offer(strategy, estimate(strategy, workgroups));
      return;
    }
  }
}

void Lister::run() {
  // Staging saves loads at the price of longer code. With emulated f64 the time
  // goes to arithmetic, and the code is long already.
  if (kernel.emulatesF64 || search.mayFault)
    return;
  // Only the root is staged, but all reductions of a kernel share its tile. Any
  // other would be unrolled by the whole depth of a slab.
  if (kernel.numReductions != 1 || !findSides())
    return;
  for (const Blocking &blocking : kBlockings) {
    tryBlocking(blocking, {});
    for (const MatrixShape &shape : target.matrices)
      tryBlocking(blocking, llvm::to_vector_of<int64_t>(shape.size));
  }
}

void tospirv::offerStagedStrategies(Search &search) { Lister(search).run(); }
