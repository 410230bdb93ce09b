//===- DynamicSizes.h - What a kernel may assume of its sizes ---*- C++ -*-===//
//
// A kernel takes each dynamic size as an argument, and so its code must allow
// for any value. If the host tests a size before the launch, a copy of the
// kernel may assume the outcome. The copy states that in its own IR, so that
// the code generator needs no other channel:
//
//   %n is 1                       %n becomes a constant, and tensor<?x8xf32>
//                                 becomes tensor<1x8xf32>
//   %n is a multiple of 4,        %n becomes min(max(%n / 4, 32), ...) * 4,
//   and at least 128              which is %n again, but shows both facts
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_DYNAMICSIZES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_DYNAMICSIZES_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// The multiples of `divisor` from `min` to `max`. By default, every size.
struct SizeSet {
  static constexpr int64_t kMaxSize = INT32_MAX;
  int64_t min = 0, max = kMaxSize, divisor = 1;

  static SizeSet only(int64_t size) { return {size, size, 1}; }
  bool operator==(const SizeSet &) const = default;
  bool isSingle() const { return min == max; }
  bool contains(int64_t size) const {
    return min <= size && size <= max && size % divisor == 0;
  }

  /// Builds whether the host's `size` is in the set.
  Value buildTest(OpBuilder &builder, Location loc, Value size) const;
};

/// One dynamic size of a kernel. Each operand brings its own arguments, but the
/// host has asserted that those which index the same loop are equal.
struct DynamicSize {
  /// The numbers of those arguments.
  SmallVector<unsigned, 2> arguments;
  /// The value of the size, if a static dimension shares a loop with it.
  std::optional<int64_t> constant;
  /// The loops of the root whose sizes are computed from it.
  SmallVector<unsigned, 2> loops;
  /// Whether it is the size of a tensor that is padded.
  bool isPadded = false;
};

/// A copy of a kernel that is to be made for some of its sizes.
struct Specialization {
  /// What it assumes of each dynamic size.
  SmallVector<SizeSet, 4> sets;
  Attribute strategy;
};

/// Returns the dynamic sizes of `kernel`, whose root is a `linalg.generic`.
/// Those of the root's loops come first, in the order of the loops. Also makes
/// the kernel use only the first of the arguments of each.
SmallVector<DynamicSize, 0> unifyDynamicSizes(KernelOp kernel);

/// Has `kernel` assume that each of `sizes` is in its entry of `sets`. Fails,
/// without a diagnostic, if its ops cannot have such sizes. The kernel is then
/// no longer valid.
LogicalResult assumeSizes(KernelOp kernel, ArrayRef<DynamicSize> sizes,
                          ArrayRef<SizeSet> sets);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_DYNAMICSIZES_H
