//===- StagedStrategies.cpp - Strategies for contractions on GPUs ---------===//
//
// On a GPU, a matmul is fastest if each workgroup first copies blocks of both
// factors to workgroup memory, which is called *staging* (StagedLayout.h). This
// views the op as a matmul (MatmulView.h), and estimates (StagedCosts.h) each
// combination of
//
//   - the invocations along the two sides of a block, and the tile of each,
//   - scalar code, or one of the target's cooperative matrices,
//   - the depth of a slab, and the number of buffers.
//
// It offers the best one for each size of block and kind of arithmetic.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Products.h"
#include "Compiler/Strategy/EpilogueSize.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/StagedCosts.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "mlir/Analysis/SliceAnalysis.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// A workgroup's block of a matmul's result: along each of its sides, the
/// number of invocations and the tile of each.
struct Blocking {
  std::array<int64_t, 2> invocations, tile;

  int64_t getExtent(size_t side) const {
    return invocations[side] * tile[side];
  }
};
} // namespace

/// Blocks from 128 x 128 results down to 32 x 32 cover the range that
/// hand-written Vulkan matmuls use. Those with 32 invocations along the first
/// axis fill a cache line even if each stores one word. The smallest tiles let
/// a small product fill the device, and the last two are for a side that is
/// short. No GPU was measured.
static constexpr Blocking kBlockings[] = {
    {{16, 16}, {8, 8}}, {{32, 8}, {4, 16}}, {{32, 16}, {4, 8}},
    {{16, 8}, {8, 8}},  {{8, 16}, {8, 8}},  {{32, 4}, {4, 16}},
    {{16, 16}, {4, 8}}, {{32, 8}, {4, 8}},  {{8, 8}, {8, 8}},
    {{16, 8}, {4, 8}},  {{16, 16}, {4, 4}}, {{32, 8}, {2, 8}},
    {{32, 4}, {4, 8}},  {{16, 8}, {4, 4}},  {{8, 16}, {4, 4}},
    {{32, 4}, {2, 8}},  {{8, 8}, {4, 4}},   {{8, 16}, {4, 2}},
    {{32, 4}, {1, 8}},  {{32, 4}, {4, 4}},  {{16, 8}, {4, 2}},
    {{32, 4}, {1, 4}},  {{16, 16}, {4, 2}}, {{16, 16}, {2, 4}},
    {{4, 32}, {4, 4}},  {{4, 16}, {4, 4}}};
/// The least M and N, the fewest results and the least K of a product that is
/// staged. Anything less leaves most of the smallest block or slab empty.
static constexpr int64_t kMinSide = 8, kMinResults = 1024, kMinLength = 16;
/// The fewest iterations in a slab, which leave a barrier some work to pay for
/// it. The most are those that fill a cache line of a factor.
static constexpr int64_t kMinDepth = 8;

namespace {
class Lister {
public:
  Lister(Search &search, const MatmulView &view)
      : search(search), machine(search.machine), view(view),
        costs(search, view) {}

  void run();

private:
  int64_t chooseSubgroupSize() const;
  int64_t getMaxDepth() const;
  void tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix);

  Search &search;
  const Machine &machine;
  const MatmulView &view;
  StagedCosts costs;

  struct Candidate {
    double time = INFINITY;
    StrategyAttr strategy;
  };
  /// The best strategy, by the extents of its block and by whether it has
  /// matrices.
  std::map<std::tuple<int64_t, int64_t, bool>, Candidate> best;
};
} // namespace

/// Unaligned halves and bytes are loaded one to a lane. A subgroup must then
/// not be wider than expected, or it would span several rows. Otherwise this
/// returns 0, which leaves the choice to the driver.
int64_t Lister::chooseSubgroupSize() const {
  bool hasNarrowLoads =
      llvm::any_of(view.sides, [&](const MatmulView::Side &side) {
        return side.stretch.run * side.stretch.elementBytes < machine.wordBytes;
      });
  bool hasChoice = search.target.subgroupSize == 0 &&
                   search.target.getDefaultSubgroupSize() != 0;
  return hasNarrowLoads && hasChoice ? machine.lanes : 0;
}

int64_t Lister::getMaxDepth() const {
  int64_t narrowest = machine.wordBytes;
  for (const MatmulView::Side &side : view.sides)
    if (side.stretch.elementBytes != 0)
      narrowest = std::min(narrowest, side.stretch.elementBytes);
  return std::min<int64_t>(machine.lineBytes / narrowest,
                           llvm::PowerOf2Ceil(view.length));
}

/// Tries `blocking` with each depth and number of buffers. An empty `matrix`
/// asks for scalar code.
void Lister::tryBlocking(const Blocking &blocking, ArrayRef<int64_t> matrix) {
  MLIRContext *context = search.root.getContext();
  SmallVector<int64_t> tile(search.kernel.sizes.size(), 1);
  SmallVector<AxisAttr> axes;
  for (auto [number, side] : llvm::enumerate(view.sides)) {
    tile[side.loops.back()] = blocking.tile[number];
    axes.push_back(AxisAttr::get(context,
                                 llvm::to_vector_of<int64_t>(side.loops),
                                 blocking.invocations[number]));
  }
  Candidate &candidate =
      best[{blocking.getExtent(0), blocking.getExtent(1), !matrix.empty()}];
  int64_t least = matrix.empty() ? kMinDepth : matrix[2];
  int64_t most = std::max(least, getMaxDepth());
  for (int64_t depth = least; depth <= most; depth *= 2) {
    tile[search.kernel.reductionLoops.back()] = depth;
    for (int64_t buffers : {1, 2}) {
      auto strategy = StrategyAttr::get(
          context, tile, axes, /*reducers=*/1, /*sharedLoop=*/std::nullopt,
          buffers, matrix, /*run=*/0, /*reducersLast=*/false,
          chooseSubgroupSize());
      if (findStrategyProblem(search.root, strategy, search.target))
        break;
      if (double time = costs.estimate(strategy); time < candidate.time)
        candidate = {time, strategy};
    }
  }
}

void Lister::run() {
  SmallVector<MatrixShape> shapes = getMatrixShapes(search.root, search.target);
  for (const Blocking &blocking : kBlockings) {
    tryBlocking(blocking, {});
    for (const MatrixShape &shape : shapes)
      tryBlocking(blocking, llvm::to_vector_of<int64_t, 3>(shape.size));
  }
  for (auto [time, strategy] : llvm::make_second_range(best))
    if (strategy)
      search.offer(strategy, time);
}

/// Whether an element of an input of `root` may be a fault (IR/Faults.h).
/// Staging would hand it to other invocations, and so make it an error even if
/// they discard it. Any other fault stays in the invocation where it arises.
static bool mayStageFaults(linalg::GenericOp root) {
  BackwardSliceOptions options;
  options.inclusive = options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> producers;
  for (Value input : root.getDpsInputs())
    if (isa<TensorType>(input.getType()) &&
        failed(getBackwardSlice(input, &producers, options)))
      return true;
  return llvm::any_of(producers, [](Operation *op) {
    return op->walk([](CheckedOp) { return WalkResult::interrupt(); })
        .wasInterrupted();
  });
}

static bool isLargeEnough(const MatmulView &view) {
  int64_t first = view.sides[0].size, second = view.sides[1].size;
  return std::min(first, second) >= kMinSide && first * second >= kMinResults &&
         view.length >= kMinLength;
}

void tospirv::offerStagedStrategies(Search &search) {
  // Staging saves loads at the price of longer code. With emulated f64 the time
  // goes to arithmetic, and the code is long already.
  if (search.kernel.emulatesF64 || !search.kernel.reusesInputs ||
      !hasOnlyEpilogue(search.root) ||
      (search.mayFault && mayStageFaults(search.root)))
    return;
  std::optional<MatmulView> view =
      MatmulView::match(search.root, search.kernel);
  if (view && isLargeEnough(*view))
    Lister(search, *view).run();
}

double tospirv::estimateStagedStrategy(Search &search, StrategyAttr strategy) {
  if (findStrategyProblem(search.root, strategy, search.target))
    return INFINITY;
  MatmulView view = MatmulView::get(search.root, search.kernel, strategy);
  return StagedCosts(search, view).estimate(strategy);
}
