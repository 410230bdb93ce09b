//===- WorkgroupLayout.cpp - What a workgroup exchanges, and where --------===//

#include "Compiler/Strategy/WorkgroupLayout.h"

#include "Compiler/IR/Types.h"

using namespace mlir;
using namespace mlir::tospirv;

int64_t tospirv::getShuffleWidth(const TargetDescription &target, int64_t size,
                                 int64_t chosen) {
  int64_t width = chosen != 0 ? chosen : target.getDefaultSubgroupSize();
  bool isUsable = width > 1 && target.allowsSubgroups(width, size) &&
                  target.hasCapability("GroupNonUniformShuffle");
  return isUsable ? width : 0;
}

Type tospirv::getWordType(Type type) {
  return type.getIntOrFloatBitWidth() < 32
             ? IntegerType::get(type.getContext(), 32)
             : type;
}

int64_t tospirv::padLine(int64_t count, Type type) {
  return count + kWidestAccessBytes / getStorageSize(type);
}

int64_t tospirv::getSlabDepth(linalg::GenericOp root, StrategyAttr strategy) {
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  int64_t depth = 1;
  for (unsigned loop : loops)
    depth *= strategy.getTile()[loop];
  return depth;
}

SmallVector<StagedInput, 2> tospirv::getStagedInputs(linalg::GenericOp root,
                                                     StrategyAttr strategy) {
  SmallVector<unsigned> parallel, reduction;
  root.getParallelDims(parallel);
  root.getReductionDims(reduction);
  SmallVector<StagedInput, 2> inputs;
  for (OpOperand *operand : root.getDpsInputOperands()) {
    AffineMap map = root.getMatchingIndexingMap(operand);
    auto indexes = [&](int64_t loop) { return map.isFunctionOfDim(loop); };
    SmallVector<int64_t> sizes;
    for (AxisAttr axis : llvm::reverse(strategy.getAxes()))
      sizes.push_back(
          llvm::any_of(axis.getLoops(), indexes) ? axis.getInvocations() : 1);
    Type type = getElementTypeOrSelf(operand->get());
    if (llvm::product_of(sizes) == strategy.getWorkgroupSize() ||
        llvm::none_of(reduction, indexes) || !type.isIntOrFloat() ||
        !root.payloadUsesValueFromOperand(operand))
      continue;

    for (unsigned loop : parallel)
      sizes.push_back(indexes(loop) ? strategy.getTile()[loop] : 1);
    // A narrower store may have to be emulated with atomics.
    Type stored = strategy.getMatrix().empty() ? getWordType(type) : type;
    int64_t slots = llvm::product_of(sizes);
    inputs.push_back({operand, stored, sizes, slots, padLine(slots, stored)});
  }
  return inputs;
}

std::optional<std::array<int64_t, 2>>
tospirv::arrangeSubgroups(ArrayRef<StagedInput> inputs, StrategyAttr strategy,
                          int64_t subgroupSize) {
  ArrayRef<int64_t> shape = strategy.getMatrix();
  int64_t count = strategy.getWorkgroupSize() / subgroupSize;
  std::optional<std::array<int64_t, 2>> best;
  int64_t fewestLoads = INT64_MAX;
  for (int64_t down : llvm::seq_inclusive<int64_t>(1, count)) {
    int64_t across = count / down;
    int64_t height = down * shape[0], width = across * shape[1];
    int64_t loads = inputs[0].numSlots / height + inputs[1].numSlots / width;
    if (count % down == 0 && inputs[0].numSlots % height == 0 &&
        inputs[1].numSlots % width == 0 && loads < fewestLoads) {
      best = {down, across};
      fewestLoads = loads;
    }
  }
  return best;
}
