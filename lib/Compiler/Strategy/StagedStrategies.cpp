//===- StagedStrategies.cpp - Strategies for contractions on GPUs ---------===//
//
// On a GPU, a matmul is fastest if each workgroup first copies blocks of both
// factors to workgroup memory, which is called *staging*. Few shapes of block
// are worth trying, so this does not search. It views the op as a matmul, fits
// each entry of a table to it, and orders those by a rough estimate of time.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StagedStrategies.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Strategy/CostModel.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "Compiler/Strategy/Workload.h"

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
/// The estimated time, in multiplications, to read an element from workgroup
/// memory, and to copy one there from a buffer.
static constexpr double kReadCost = 2, kFillCost = 16;
/// How many times faster cooperative matrices are estimated to multiply than
/// scalar code.
static constexpr double kMatrixSpeedup = 8;

namespace {
class Lister {
public:
  Lister(linalg::GenericOp root, const TargetDescription &target)
      : root(root), target(target), kernel(root, target),
        machine(Machine::get(target)) {}

  SmallVector<StrategyAttr> run();

private:
  bool findSides();
  int64_t countIterations(ArrayRef<unsigned> loops) const;
  void tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix);

  linalg::GenericOp root;
  const TargetDescription &target;
  Workload kernel;
  Machine machine;
  /// The matmul's M and N: for each factor, the parallel loops that index it
  /// and not the other. They are ordered as the axes of a `Blocking`.
  std::array<SmallVector<unsigned>, 2> sides;
  /// The product of the sizes of the other parallel loops.
  double batch = 1;
  std::multimap<double, StrategyAttr> byTime;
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

/// Adds a strategy with `blocking` to the list, if a valid one exists. An empty
/// `matrix` asks for scalar code.
void Lister::tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix) {
  MLIRContext *context = root.getContext();
  SmallVector<int64_t> tile(kernel.sizes.size(), 1);
  SmallVector<AxisAttr> axes;
  double workgroups = batch, results = 1, reads = 0, fills = 0;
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
    results *= double(rows * invocations);
    reads += 1 / double(rows);
    fills += 1 / double(rows * invocations);
  }
  // Each element that is read or copied serves a whole side of a tile or block,
  // so `reads` and `fills` are the numbers of those for each multiplication.
  double perProduct =
      fills * kFillCost +
      (matrix.empty() ? 1 + reads * kReadCost : 1 / kMatrixSpeedup);
  double time = std::max(workgroups, double(machine.wantedWorkgroups)) *
                results * perProduct;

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
      byTime.emplace(time, strategy);
      return;
    }
  }
}

SmallVector<StrategyAttr> Lister::run() {
  // Staging saves loads at the price of longer code. With emulated f64 the time
  // goes to arithmetic, and the code is long already.
  if (kernel.emulatesF64)
    return {};
  // Only the root is staged, but all reductions of a kernel share its tile. Any
  // other would be unrolled by the whole depth of a slab.
  if (llvm::count_if(*root->getBlock(),
                     [](Operation &op) { return isReduction(&op); }) != 1 ||
      !findSides())
    return {};
  for (const Blocking &blocking : kBlockings) {
    tryBlocking(blocking, {});
    for (const MatrixShape &shape : target.matrices)
      tryBlocking(blocking, llvm::to_vector_of<int64_t>(shape.size));
  }
  SetVector<StrategyAttr, SmallVector<StrategyAttr>> distinct(
      llvm::from_range, llvm::make_second_range(byTime));
  return distinct.takeVector();
}

SmallVector<StrategyAttr>
tospirv::listStagedStrategies(linalg::GenericOp root,
                              const TargetDescription &target) {
  return Lister(root, target).run();
}
