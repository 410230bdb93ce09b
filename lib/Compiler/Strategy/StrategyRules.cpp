//===- StrategyRules.cpp - Whether a strategy can be applied --------------===//
//
// A `#tospirv.strategy` may come from the user or from a tuning file, and the
// code that applies it takes it on trust. So all that this code assumes is
// checked here. Each check may rely on those before it. docs/strategies.md
// explains the fields.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StrategyRules.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Products.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/EpilogueSize.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/StagedLayout.h"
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
      (!llvm::isPowerOf2_64(strategy.getReducers()) ||
       (strategy.getRun() == 0 && !canShareRows(root))))
    return "'reducers' must be a power of two, and the op a reduction that may "
           "be reordered, unless there is a 'run'";
  if (Problem problem = findRunProblem(root, strategy, target))
    return problem;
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

/// Checks that the staged inputs form two matrices that the target can
/// multiply.
static Problem checkMatrix(linalg::GenericOp root, StrategyAttr strategy,
                           const StagedLayout &layout,
                           const TargetDescription &target) {
  std::optional<FactorType> type = matchMatrixProduct(root);
  if (!type)
    return "'matrix' needs a sum of products of f16 in f32, or of i8 in i32, "
           "or of f16 in f16 with the fastmath flags reassoc and contract";
  ArrayRef<int64_t> shape = strategy.getMatrix();
  if (llvm::none_of(getMatrixShapes(root, target),
                    [&](const MatrixShape &offered) {
                      return llvm::equal(offered.size, shape);
                    }))
    return "'matrix' is not among the target's matrices for this type; a "
           "compiler whose SPIRV-Tools cannot validate them takes none";
  int64_t width = getShuffleWidth(target, strategy);
  if (width == 0)
    return "'matrix' needs whole subgroups of a fixed size";
  ArrayRef<SlabTable> tables = layout.tables;
  if (tables.size() != 2 || llvm::any_of(tables[0].dims, [&](unsigned dim) {
        return llvm::is_contained(tables[1].dims, dim);
      }))
    return "'matrix' needs both inputs staged, and no axis or tile along which "
           "both vary";
  // A matrix must also start with a word of its table.
  if (layout.depth % shape[2] != 0 ||
      shape[2] < getStorageSize(tables[0].wordType) /
                     (type == FactorType::F16 ? 2 : 1) ||
      !layout.arrangeMatrices(width))
    return "a workgroup's tile must divide into whole matrices, as many for "
           "each subgroup";
  return std::nullopt;
}

/// Whether an index can count the iterations of all reduction loops together.
/// It can if they are static and few enough, or no more than an array's
/// elements.
static bool hasCountableIterations(linalg::GenericOp root) {
  SmallVector<unsigned> loops = getLongLoops(root);
  return loops.size() <= 1 ||
         countIterations(root, utils::IteratorType::reduction)
                 .value_or(INT64_MAX) <= INT32_MAX ||
         llvm::any_of(root.getDpsInputOperands(), [&](OpOperand *input) {
           return llvm::all_of(loops, [&](unsigned loop) {
             return findDim(root, input, loop).has_value();
           });
         });
}

static Problem checkStaging(linalg::GenericOp root, StrategyAttr strategy,
                            const TargetDescription &target) {
  bool hasMatrix = !strategy.getMatrix().empty();
  if (strategy.getStaging() == 0)
    return hasMatrix ? Problem("'matrix' needs 'staging'") : std::nullopt;
  if (strategy.getStaging() < 0 || strategy.getStaging() > 2 ||
      strategy.getReducers() > 1 || strategy.getSharedLoop())
    return "'staging' is 1 or 2, and excludes 'reducers' and 'shared_loop'";
  StagedLayout layout(root, strategy);
  if (layout.tables.empty() || !hasOnlyEpilogue(root))
    return "'staging' needs an input of a reduction that is the same along an "
           "axis, and no other reduction in the kernel";
  if (!hasCountableIterations(root))
    return "'staging' needs fewer than 2^31 iterations for each result, or an "
           "input that has a dimension for each reduction loop";

  int64_t bytes = layout.countTableBytes();
  if (hasMatrix) {
    if (Problem problem = checkMatrix(root, strategy, layout, target))
      return problem;
    bytes = layout.countMatrixBytes(
        *layout.arrangeMatrices(getShuffleWidth(target, strategy)));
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
