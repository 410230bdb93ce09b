//===- Workload.h - What a kernel reads and computes ------------*- C++ -*-===//
//
// A summary of a kernel that is cheap enough to try thousands of strategies on.
// It only steers the choice of one, so it may approximate.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

struct TargetDescription;

/// How an array is accessed, in terms of the loops of the kernel's root.
struct ArrayAccess {
  /// The factor of each loop in one dimension's index.
  using Dim = SmallVector<int64_t, 8>;

  /// The last one has a stride of one element.
  SmallVector<Dim, 4> dims;
  int64_t elementBytes = 0;
  double arrayBytes = 0;
  /// A power of two that divides the position of every row's first element.
  int64_t alignment = 1;
  bool isStore = false;

  bool dependsOn(unsigned loop) const;
  /// Returns how many indices of a dimension a block of iterations uses.
  int64_t countIndices(size_t dim, ArrayRef<int64_t> block) const;
};

struct Workload {
  Workload(linalg::GenericOp root, const TargetDescription &target);

  /// A dynamic size is replaced by a typical one.
  SmallVector<int64_t> sizes;
  llvm::SmallBitVector isDynamic;
  SmallVector<unsigned, 4> parallelLoops, reductionLoops;
  bool reusesInputs;
  /// The accesses in each iteration, and those made once for each row.
  SmallVector<ArrayAccess, 0> inputs, perRow;
  /// The same for arithmetic, in instructions.
  int64_t opsPerIteration = 0, opsPerRow = 0;
  /// Whether those count the emulation of f64.
  bool emulatesF64 = false;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H
