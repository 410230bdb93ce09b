//===- MatmulView.cpp - A product as the search sees it -------------------===//

#include "Compiler/Strategy/MatmulView.h"

#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/StagedLayout.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;
using Side = MatmulView::Side;

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

/// Returns the stores of `kernel` as one access: with the strides of the first,
/// and the narrowest elements of any.
static ArrayAccess describeStores(const Workload &kernel) {
  auto stores = llvm::make_filter_range(
      kernel.perRow, [](const ArrayAccess &each) { return each.isStore; });
  ArrayAccess access = *stores.begin();
  for (const ArrayAccess &store : stores) {
    access.elementBytes = std::min(access.elementBytes, store.elementBytes);
    access.mayMerge &= store.mayMerge;
  }
  return access;
}

//===----------------------------------------------------------------------===//
// Sides
//===----------------------------------------------------------------------===//

static int64_t multiplySizes(const Workload &kernel, ArrayRef<unsigned> loops) {
  uint64_t count = 1;
  for (unsigned loop : loops)
    count = llvm::SaturatingMultiply<uint64_t>(count, kernel.sizes[loop]);
  return static_cast<int64_t>(std::min<uint64_t>(count, INT32_MAX));
}

static bool isIndexedBy(OpOperand *input, unsigned loop) {
  return cast<linalg::GenericOp>(input->getOwner())
      .getMatchingIndexingMap(input)
      .isFunctionOfDim(loop);
}

/// Returns the inputs that a reduction loop indexes.
static SmallVector<OpOperand *> getFactors(linalg::GenericOp root,
                                           const Workload &kernel) {
  return llvm::filter_to_vector(
      root.getDpsInputOperands(), [&](OpOperand *input) {
        return llvm::any_of(kernel.reductionLoops, [&](unsigned loop) {
          return isIndexedBy(input, loop);
        });
      });
}

/// Returns how `access` lies along `loops`.
static Stretch findStretch(const Workload &kernel, const ArrayAccess &access,
                           ArrayRef<unsigned> loops, int64_t maxRun) {
  Stretch stretch{1, access.mayMerge ? maxRun : 1, access.elementBytes};
  // A run must divide the stretch, and the strides of all loops outside it.
  SmallVector<int64_t, 8> strides = access.strides;
  for (unsigned loop : llvm::reverse(loops)) {
    if (kernel.sizes[loop] > 1 && strides[loop] != stretch.length)
      break;
    // All that is known of a dynamic size is a divisor.
    strides[loop] =
        kernel.isDynamic[loop] ? stretch.length * kernel.divisors[loop] : 0;
    stretch.length *= kernel.sizes[loop];
  }
  stretch.run = std::gcd(stretch.run, stretch.length);
  for (auto [stride, size] : llvm::zip_equal(strides, kernel.sizes))
    stretch.run = std::gcd(stretch.run, size > 1 ? stride : 0);
  return stretch;
}

/// Fills in the rest of a side that has its factor and its loops.
static void describeSide(linalg::GenericOp root, const Workload &kernel,
                         Side &side) {
  side.size = multiplySizes(kernel, side.loops);
  AffineMap map = root.getMatchingIndexingMap(side.factor);
  side.hasWindows = !map.isProjectedPermutation(/*allowZeroInResults=*/true);
  SmallVector<ArrayAccess, 1> accesses = kernel.trace(side.factor->get(), map);
  if (accesses.empty())
    return;
  // Of several arrays, such as weights and their scales, the largest counts.
  const ArrayAccess &access = *llvm::max_element(
      accesses, [](const ArrayAccess &lhs, const ArrayAccess &rhs) {
        return lhs.arrayBytes < rhs.arrayBytes;
      });
  side.stretch = findStretch(
      kernel, access, kernel.reductionLoops,
      std::max<int64_t>(kWidestAccessBytes / access.elementBytes, 1));
  // Along a convolution's stride there are gaps, but short ones.
  side.isAlongReduction = side.stretch.length > 1 &&
                          access.strides[side.loops.back()] >=
                              std::min(side.stretch.length, kWordsPerAccess);
  if (!side.isAlongReduction)
    side.stretch = findStretch(kernel, access, side.loops, kWordsPerAccess);
}

/// Returns the view with these sides, of which the factors and loops are set.
static MatmulView describe(linalg::GenericOp root, const Workload &kernel,
                           std::array<Side, 2> sides,
                           const ArrayAccess &stores) {
  SmallVector<unsigned, 4> batch = kernel.parallelLoops;
  for (Side &side : sides) {
    describeSide(root, kernel, side);
    for (unsigned loop : side.loops)
      llvm::erase(batch, loop);
  }
  Stretch stored = findStretch(kernel, stores, sides[0].loops, kWordsPerAccess);
  return {std::move(sides), stored, multiplySizes(kernel, batch),
          multiplySizes(kernel, kernel.reductionLoops)};
}

std::optional<MatmulView> MatmulView::match(linalg::GenericOp root,
                                            const Workload &kernel) {
  SmallVector<OpOperand *> factors = getFactors(root, kernel);
  if (factors.size() < 2)
    return std::nullopt;
  std::array<Side, 2> sides;
  for (auto [number, side] : llvm::enumerate(sides)) {
    side.factor = factors[number];
    for (unsigned loop : kernel.parallelLoops)
      if (isIndexedBy(side.factor, loop) &&
          !isIndexedBy(factors[1 - number], loop) &&
          (kernel.sizes[loop] > 1 || kernel.isDynamic[loop]))
        side.loops.push_back(loop);
    if (side.loops.empty())
      return std::nullopt;
  }
  ArrayAccess stores = describeStores(kernel);
  if (stores.strides[sides[0].loops.back()] >
      stores.strides[sides[1].loops.back()])
    std::swap(sides[0], sides[1]);
  return describe(root, kernel, std::move(sides), stores);
}

MatmulView MatmulView::get(linalg::GenericOp root, const Workload &kernel,
                           StrategyAttr strategy) {
  SmallVector<OpOperand *> factors = getFactors(root, kernel);
  std::array<Side, 2> sides;
  for (auto [side, axis] : llvm::zip_equal(sides, strategy.getAxes())) {
    side.loops = llvm::to_vector_of<unsigned>(axis.getLoops());
    side.factor = factors[isIndexedBy(factors[0], side.loops.back()) ? 0 : 1];
  }
  return describe(root, kernel, std::move(sides), describeStores(kernel));
}
