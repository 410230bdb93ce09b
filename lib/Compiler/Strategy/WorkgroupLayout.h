//===- WorkgroupLayout.h - What a workgroup exchanges ---------*- C++
//-*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the size of the subgroups through which a workgroup of `size` can
/// exchange values, or 0 if it cannot.
int64_t getShuffleWidth(const TargetDescription &target, int64_t size);

/// Returns the type in which invocations exchange values of `type`. Narrow ones
/// travel in 32 bits, which needs no feature of the device.
Type getWordType(Type type);

/// An input's place in workgroup memory: a line for each iteration of a stage,
/// with a *slot* for each element that the workgroup's rows read then.
struct StagedInput {
  OpOperand *operand;
  Type storedType;
  /// A slot is numbered by the invocation's place along each axis, slowest
  /// first, and then by the row's along each parallel loop. These are the
  /// extents: 1 wherever the input does not vary.
  SmallVector<int64_t> slotSizes;
  int64_t numSlots;
  /// The distance between lines, which padding spreads over the memory's banks.
  int64_t stride;
};

/// Returns the inputs that `strategy` lets invocations share.
SmallVector<StagedInput, 2> getStagedInputs(linalg::GenericOp root,
                                            StrategyAttr strategy);

/// Returns the iterations in a stage.
int64_t getStageDepth(linalg::GenericOp root, StrategyAttr strategy);

/// Returns the padded length of a line of `count` elements.
int64_t padLine(int64_t count, Type type);

/// Returns how many subgroups lie along M and along N, or nothing unless the
/// staged inputs divide evenly into matrices, and those among the subgroups.
std::optional<std::array<int64_t, 2>>
arrangeSubgroups(ArrayRef<StagedInput> inputs, StrategyAttr strategy,
                 int64_t subgroupSize);

/// The widest access of a GPU. As padding, it keeps lines aligned for those.
constexpr int64_t kWidestAccessBytes = 16;

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
