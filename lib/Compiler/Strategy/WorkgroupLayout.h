//===- WorkgroupLayout.h - What a workgroup exchanges -----------*- C++ -*-===//
//
// The check of a strategy and the code that applies it must agree on how
// invocations exchange values, and on how much workgroup memory that takes.
// Both get it from here.
//
// With `staging`, a reduction runs one *slab* at a time: one tile of its
// reduction loops. For each input that invocations have in common, workgroup
// memory holds a table of the slab's elements. The table has a *line* for each
// iteration of the slab, and in each line a *slot* for each element that the
// workgroup reads in that iteration. If a workgroup computes 64 x 32 results of
// C[m, n] += A[m, k] * B[k, n], and the tile of k is 8:
//
//   A: 8 lines of 64 slots    [line][slot] = A[m0 + slot, k0 + line]
//   B: 8 lines of 32 slots    [line][slot] = B[k0 + line, n0 + slot]
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the size of the subgroups through which a workgroup of `size` can
/// exchange values, or 0 if it cannot. `chosen` is the strategy's
/// `subgroup_size`, and 0 asks for the target's default.
int64_t getShuffleWidth(const TargetDescription &target, int64_t size,
                        int64_t chosen = 0);
inline int64_t getShuffleWidth(const TargetDescription &target,
                               StrategyAttr strategy) {
  return getShuffleWidth(target, strategy.getWorkgroupSize(),
                         strategy.getSubgroupSize());
}

/// Returns the type in which invocations exchange values of `type`. Narrow ones
/// travel in 32 bits, which needs no feature of the device.
Type getWordType(Type type);

/// The table of one input in workgroup memory.
struct StagedInput {
  OpOperand *operand;
  Type storedType;
  /// A slot's number is a row-major position under these sizes. Its digits are
  /// an invocation's place along each axis, slowest first, and then a place in
  /// that invocation's tile along each parallel loop. A size is 1 where the
  /// input does not vary, so that those who read the same element share a slot.
  SmallVector<int64_t> slotSizes;
  int64_t numSlots;
  /// The distance between lines, in elements. See `padLine`.
  int64_t stride;
};

/// Returns the inputs that are worth staging: those that vary along a reduction
/// loop, and are the same for several invocations.
SmallVector<StagedInput, 2> getStagedInputs(linalg::GenericOp root,
                                            StrategyAttr strategy);

/// Returns the number of iterations in a slab.
int64_t getSlabDepth(linalg::GenericOp root, StrategyAttr strategy);

/// Returns the distance between lines of `count` elements. It includes padding,
/// so that the same slot of successive lines falls in different memory banks.
int64_t padLine(int64_t count, Type type);

/// For cooperative matrices, the subgroups of a workgroup form a grid over its
/// results. Returns the grid's size along M and N that takes the fewest loads,
/// or nothing if no grid gives each subgroup the same number of whole matrices.
std::optional<std::array<int64_t, 2>>
arrangeSubgroups(ArrayRef<StagedInput> inputs, StrategyAttr strategy,
                 int64_t subgroupSize);

/// The widest load or store of a GPU, four words. Lines are padded by this
/// much, so that padding does not spoil their alignment for such accesses.
constexpr int64_t kWidestAccessBytes = 16;

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
