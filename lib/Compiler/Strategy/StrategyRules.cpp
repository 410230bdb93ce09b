//===- StrategyRules.cpp - Whether a strategy can be applied --------------===//
//
// A `#tospirv.strategy` may come from the user or from a tuning file, and the
// code that applies it takes it on trust. So all that this code assumes is
// checked here. Each check may rely on those before it. docs/strategies.md
// explains the fields.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StrategyRules.h"

#include "Bundle/Manifest.h"
#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Products.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;
using llvm::formatv;
using Problem = std::optional<std::string>;

/// A whole tile becomes straight-line code, so this bounds a kernel's size.
static constexpr int64_t kMaxUnrolling = 16384;

static Problem checkTile(linalg::GenericOp root, ArrayRef<int64_t> tile) {
  if (tile.size() != root.getNumLoops())
    return formatv("'tile' needs an entry for each of the op's {0} loops",
                   root.getNumLoops());
  int64_t unrolling = 1;
  for (int64_t size : tile)
    if (size < 1 || size > kMaxUnrolling || (unrolling *= size) > kMaxUnrolling)
      return formatv("'tile' must be positive, with a product of at most {0}",
                     kMaxUnrolling);
  return std::nullopt;
}

/// Checks `axes`, `reducers`, `shared_loop` and `subgroup_size`.
static Problem checkWorkgroup(linalg::GenericOp root, StrategyAttr strategy,
                              const TargetDescription &target) {
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  // Returns whether `loop` is a parallel loop that has not been named before.
  auto take = [&](int64_t loop) {
    bool isFree = llvm::is_contained(parallel, loop);
    llvm::erase(parallel, loop);
    return isFree;
  };
  int64_t limit = std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  int64_t size = 1;
  // Multiplies the workgroup's size, and returns whether it is still allowed.
  auto grow = [&](int64_t factor) {
    return factor >= 1 && factor <= limit && (size *= factor) <= limit;
  };
  bool fits = grow(strategy.getReducers());
  for (AxisAttr axis : strategy.getAxes()) {
    if (!llvm::all_of(axis.getLoops(), take))
      return "axes take parallel loops, each at most once";
    fits = fits && grow(axis.getInvocations());
  }
  if (!fits)
    return formatv("a workgroup has 1 to {0} invocations on this target",
                   limit);
  if (int64_t lanes = strategy.getSubgroupSize();
      lanes != 0 && !target.allowsSubgroups(lanes, size))
    return "'subgroup_size' must be one of the target's, and divide the "
           "workgroup into no more subgroups than the target allows";

  if (strategy.getReducers() > 1 &&
      (!llvm::isPowerOf2_64(strategy.getReducers()) || !canShareRows(root)))
    return "'reducers' must be a power of two, and the op a reduction that may "
           "be reordered";
  std::optional<int64_t> loop = strategy.getSharedLoop();
  if (!loop)
    return std::nullopt;
  int64_t width = getShuffleWidth(target, strategy);
  if (width == 0)
    return "'shared_loop' needs subgroup shuffles, and whole subgroups of a "
           "fixed size";
  if (!take(*loop) || strategy.getReducers() > 1 ||
      strategy.getTile()[*loop] % width != 0 ||
      (ShapedType::isStatic(root.getStaticLoopRanges()[*loop]) &&
       root.getStaticLoopRanges()[*loop] < strategy.getTile()[*loop]))
    return formatv("'shared_loop' excludes 'reducers', and takes a parallel "
                   "loop on no axis, with a tile that it fills and that is a "
                   "multiple of {0}",
                   width);
  return std::nullopt;
}

/// Checks that the staged `inputs` form two matrices that the target can
/// multiply.
static Problem checkMatrix(linalg::GenericOp root, StrategyAttr strategy,
                           ArrayRef<StagedInput> inputs,
                           const TargetDescription &target) {
  std::optional<FactorType> type = matchWideningProduct(root);
  if (!type)
    return "'matrix' needs a sum of products of f16 in f32, or of i8 in i32";
  ArrayRef<int64_t> shape = strategy.getMatrix();
  if (llvm::none_of(target.matrices, [&](const MatrixShape &offered) {
        return offered.type == type && llvm::equal(offered.size, shape);
      }))
    return "'matrix' is not among the target's matrices for this type; a "
           "compiler whose SPIRV-Tools cannot validate them takes none";
  int64_t width = getShuffleWidth(target, strategy);
  if (width == 0)
    return "'matrix' needs whole subgroups of a fixed size";
  if (inputs.size() != 2 ||
      !llvm::all_of_zip(
          inputs[0].slotSizes, inputs[1].slotSizes,
          [](int64_t lhs, int64_t rhs) { return lhs == 1 || rhs == 1; }))
    return "'matrix' needs both inputs staged, and no axis or tile along which "
           "both vary";
  if (getSlabDepth(root, strategy) % shape[2] != 0 ||
      !arrangeSubgroups(inputs, strategy, width))
    return "a workgroup's tile must divide into whole matrices, as many for "
           "each subgroup";
  return std::nullopt;
}

static Problem checkStaging(linalg::GenericOp root, StrategyAttr strategy,
                            const TargetDescription &target) {
  bool hasMatrix = !strategy.getMatrix().empty();
  if (strategy.getStaging() == 0)
    return hasMatrix ? Problem("'matrix' needs 'staging'") : std::nullopt;
  if (strategy.getStaging() < 0 || strategy.getStaging() > 2 ||
      strategy.getReducers() > 1 || strategy.getSharedLoop())
    return "'staging' is 1 or 2, and excludes 'reducers' and 'shared_loop'";
  SmallVector<StagedInput, 2> inputs = getStagedInputs(root, strategy);
  if (inputs.empty())
    return "'staging' needs an input of a reduction that is the same along an "
           "axis";

  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  // The iterations run slab by slab (WorkgroupLayout.h). If a slab had several
  // iterations of an outer loop but only part of an inner one, that would not
  // be their original order.
  bool isInsideTile = false;
  for (unsigned loop : loops) {
    int64_t size = root.getStaticLoopRanges()[loop];
    int64_t tile = strategy.getTile()[loop];
    if (isInsideTile && (ShapedType::isDynamic(size) || tile < size))
      return "to keep the order of iterations, 'staging' needs each reduction "
             "loop inside a tiled one to be static and to fit in its tile";
    isInsideTile |= tile > 1;
  }

  auto getBytes = [](int64_t count, Type type) {
    return llvm::alignTo(count * getStorageSize(type), bundle::kArrayPadding);
  };
  int64_t lines = strategy.getStaging() * getSlabDepth(root, strategy);
  uint64_t bytes = 0;
  for (const StagedInput &input : inputs)
    bytes += getBytes(lines * input.stride, input.storedType);
  if (hasMatrix) {
    if (Problem problem = checkMatrix(root, strategy, inputs, target))
      return problem;
    // The sums pass through workgroup memory too.
    Type type = getElementTypeOrSelf(root.getResult(0));
    bytes +=
        getBytes(inputs[0].numSlots * padLine(inputs[1].numSlots, type), type);
  }
  if (bytes > target.limits.workgroupMemory)
    return formatv("'staging' takes {0} bytes of workgroup memory, but the "
                   "target has {1}",
                   bytes, target.limits.workgroupMemory);
  return std::nullopt;
}

Problem tospirv::findStrategyProblem(linalg::GenericOp root,
                                     StrategyAttr strategy,
                                     const TargetDescription &target) {
  if (Problem problem = checkTile(root, strategy.getTile()))
    return problem;
  if (Problem problem = checkWorkgroup(root, strategy, target))
    return problem;
  return checkStaging(root, strategy, target);
}
