//===- StagedLayout.cpp - The workgroup memory of a staged kernel ---------===//

#include "Compiler/Strategy/StagedLayout.h"

#include "Bundle/Manifest.h"
#include "Compiler/Analysis/Products.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "Compiler/Strategy/Workload.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// Returns `count` rounded up to an odd number of accesses. Rows that are so
/// far apart start in different banks of workgroup memory.
static int64_t padToOdd(int64_t count) {
  return (llvm::divideCeilSigned(count, kWordsPerAccess) | 1) * kWordsPerAccess;
}

static SmallVector<BlockDim, 4> listDims(linalg::GenericOp root,
                                         StrategyAttr strategy) {
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  SmallVector<BlockDim, 4> dims;
  for (unsigned loop : parallel)
    if (llvm::none_of(strategy.getAxes(), [&](AxisAttr axis) {
          return llvm::is_contained(axis.getLoops(), loop);
        }))
      dims.push_back({{loop}, 1, strategy.getTile()[loop]});
  for (AxisAttr axis : llvm::reverse(strategy.getAxes())) {
    dims.push_back({llvm::to_vector_of<unsigned, 4>(axis.getLoops()),
                    axis.getInvocations(), 1});
    for (int64_t loop : axis.getLoops())
      dims.back().tile *= strategy.getTile()[loop];
  }
  return dims;
}

/// Returns the largest divisor of `number` that is sure to divide the
/// iterations of `loops` too.
static int64_t findCommonDivisor(linalg::GenericOp root,
                                 ArrayRef<unsigned> loops, int64_t number) {
  int64_t common = 1;
  for (unsigned loop : loops)
    common *= std::gcd(number / common, getDivisorOfLoop(root, loop));
  return common;
}

StagedLayout::StagedLayout(linalg::GenericOp root, StrategyAttr strategy)
    : strategy(strategy), dims(listDims(root, strategy)) {
  SmallVector<unsigned> reduction;
  root.getReductionDims(reduction);
  for (unsigned loop : reduction)
    depth *= strategy.getTile()[loop];
  bool hasMatrices = !strategy.getMatrix().empty();
  auto variesAlong = [&](OpOperand *input, ArrayRef<unsigned> loops) {
    AffineMap map = root.getMatchingIndexingMap(input);
    return llvm::any_of(
        loops, [&](unsigned loop) { return map.isFunctionOfDim(loop); });
  };
  auto liesAlong = [&](OpOperand *input, ArrayRef<unsigned> loops) {
    AffineExpr last = root.getMatchingIndexingMap(input).getResults().back();
    return llvm::any_of(
        loops, [&](unsigned loop) { return last.isFunctionOfDim(loop); });
  };
  bool isOrderFree =
      hasMatrices || matchWideningProduct(root) == FactorType::I8;

  for (OpOperand *input : root.getDpsInputOperands()) {
    Type type = getElementTypeOrSelf(input->get());
    if (!type.isIntOrFloat() || !variesAlong(input, reduction) ||
        !root.payloadUsesValueFromOperand(input) ||
        llvm::all_of(dims, [&](const BlockDim &dim) {
          return dim.invocations == 1 || variesAlong(input, dim.loops);
        }))
      continue;

    SlabTable table{input, {}, 1, getWordType(type), 1, 0};
    for (auto [number, dim] : llvm::enumerate(dims)) {
      // Matrices give one sum for each pair of slots, so a dimension along
      // which neither factor varies counts as one of the first.
      bool isAdopted = hasMatrices && input->getOperandNumber() == 0 &&
                       !variesAlong(&root->getOpOperand(1), dim.loops);
      if (dim.getExtent() > 1 && (variesAlong(input, dim.loops) || isAdopted)) {
        table.dims.push_back(number);
        table.numSlots *= dim.getExtent();
      }
    }
    int64_t wordBytes = getStorageSize(table.wordType);
    table.linesPerWord = std::gcd(wordBytes / getStorageSize(type), depth);
    // A lane would load the parts of an unaligned word one by one, with gaps
    // between the lanes, unless the iterations may be reordered (Staging.cpp).
    if (table.linesPerWord > 1 && !isOrderFree && liesAlong(input, reduction))
      table.linesPerWord =
          findCommonDivisor(root, reduction, table.linesPerWord);
    int64_t words = depth / table.linesPerWord;
    // Scalar code gets room to shift each line against the one before.
    int64_t shift = kWidestAccessBytes / wordBytes;
    table.numWords =
        hasMatrices
            ? table.numSlots * padToOdd(words)
            : int64_t(llvm::alignTo(words * (table.numSlots + shift), shift));
    tables.push_back(table);
  }
}

/// Tries the grids in which `rows` and `columns` are the tables for those.
static std::optional<MatrixGrid> arrange(const StagedLayout &layout,
                                         unsigned rows, unsigned columns,
                                         int64_t subgroupSize) {
  ArrayRef<int64_t> shape = layout.strategy.getMatrix();
  int64_t count = layout.strategy.getWorkgroupSize() / subgroupSize;
  int64_t height = layout.tables[rows].numSlots;
  int64_t width = layout.tables[columns].numSlots;
  std::optional<MatrixGrid> best;
  int64_t fewestLoads = INT64_MAX;
  // Of grids with as many loads, the first has the narrowest strips.
  for (int64_t down : llvm::seq_inclusive<int64_t>(1, count)) {
    int64_t across = count / down;
    std::array share = {height / down, width / across};
    int64_t loads = share[0] / shape[0] + share[1] / shape[1];
    if (count % down != 0 || height % (down * shape[0]) != 0 ||
        width % (across * shape[1]) != 0 ||
        shape[0] * share[1] % subgroupSize != 0 || loads >= fewestLoads)
      continue;
    int64_t stride = padToOdd(share[1]);
    best = {{rows, columns}, {down, across}, share, stride, shape[0] * stride};
    fewestLoads = loads;
  }
  return best;
}

std::optional<MatrixGrid>
StagedLayout::arrangeMatrices(int64_t subgroupSize) const {
  // Neighbouring lanes get neighbouring columns of a strip, so the columns
  // should lie along the first axis.
  unsigned columns =
      llvm::is_contained(tables[0].dims, dims.size() - 1) ? 0 : 1;
  std::optional<MatrixGrid> grid =
      arrange(*this, 1 - columns, columns, subgroupSize);
  return grid ? grid : arrange(*this, columns, 1 - columns, subgroupSize);
}

int64_t StagedLayout::countWords(const MatrixGrid &grid) const {
  return std::max(strategy.getStaging() *
                      (tables[0].numWords + tables[1].numWords),
                  grid.subgroups[0] * grid.subgroups[1] * grid.stripWords);
}

int64_t StagedLayout::countMatrixBytes(const MatrixGrid &grid) const {
  return static_cast<int64_t>(
      llvm::alignTo(countWords(grid) * getStorageSize(tables[0].wordType),
                    bundle::kArrayPadding));
}

int64_t StagedLayout::countTableBytes() const {
  uint64_t bytes = 0;
  for (const SlabTable &table : tables)
    bytes += llvm::alignTo(strategy.getStaging() * table.numWords *
                               getStorageSize(table.wordType),
                           bundle::kArrayPadding);
  return static_cast<int64_t>(bytes);
}

bool StagedLayout::usesDotProducts(linalg::GenericOp root,
                                   const TargetDescription &target) const {
  return target.hasCapability("DotProductInput4x8BitPacked") &&
         matchWideningProduct(root) == FactorType::I8 && tables.size() == 2 &&
         tables[0].linesPerWord == getStorageSize(tables[0].wordType);
}
