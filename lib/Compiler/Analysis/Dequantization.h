//===- Dequantization.h - Wide tensors from narrow data ---------*- C++ -*-===//
//
// A model's weights are often *quantized*: stored with 4 or 8 bits each, and a
// scale for each group of them. The program *dequantizes* them with a chain of
// ops, whose form depends on the front end:
//
//   %low = arith.andi %bytes, %c15            %high = arith.shrui %bytes, %c4
//   %q = tensor.concat %low, %high            ...reshaped to N x G x 32
//   %f = arith.uitofp %q
//   %w = linalg.generic ins(%f, %scales)      (%f - 8) * scale
//
// Taken alone, most of those ops read as many bytes as they make. But the whole
// chain reads a seventh of what `%w` would take, so each kernel that needs an
// element of `%w` should compute it, and no part of the chain should be stored.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_DEQUANTIZATION_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_DEQUANTIZATION_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// The ops that are part of such chains.
class Dequantizations {
public:
  Dequantizations() = default;
  /// Looks among the host's ops in `function`, which may be a kernel's body.
  explicit Dequantizations(Operation *function);

  bool contains(Operation *op) const { return perWord.contains(op); }
  /// Returns how many elements of `tensor` come from 32 bits of quantized data,
  /// as a power of two. That is 1 if it is not dequantized.
  int64_t countPerWord(Value tensor) const {
    return perWord.lookup_or(tensor.getDefiningOp(), 1);
  }

private:
  DenseMap<Operation *, int64_t> perWord;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_DEQUANTIZATION_H
