//===- Runs.h - Accesses to consecutive scalars -----------------*- C++ -*-===//
//
// A *run* is a `vector.load` or `vector.store` of one dimension, whose scalars
// are consecutive in memory. A device can move a run in one instruction if it
// is aligned, but that shows only once views have become index arithmetic. So
// the vector and memref extensions share the work:
//
//   Expand   vector  cuts each access into runs         Vector/Memory.cpp
//   Flatten  memref  moves them to the flat variables   MemRef/ElementTypes.cpp
//            memref  makes the aligned ones wide        MemRef/WideLayout.cpp
//            vector  cuts the rest into scalars         Vector/Memory.cpp
//
// On OpenCL, Vector/PointerRuns.cpp keeps runs whole, in place of WideLayout.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_RUNS_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_RUNS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::tospirv {

/// The longest vector that every shader has.
inline constexpr int64_t kMaxLanes = 4;

/// Whether the last dimension of `type` has consecutive numbers.
bool canHaveRuns(MemRefType type);

/// Whether `op` is a run of at least two scalars.
bool isRun(Operation *op);

/// Finds the powers of two that divide integers, from the arithmetic and the
/// control flow that compute them. Overflow drops only high bits, and so does
/// no harm. Results are cached, so no op may be erased while this is in use.
class Divisibility {
public:
  /// Returns a power of two that divides `value`.
  int64_t getDivisor(Value value) {
    return int64_t(1) << countZeros(value, /*depth=*/0);
  }

private:
  /// Returns how many low bits of `value` are known to be zero.
  int countZeros(Value value, int depth);
  int countZerosOfResult(Operation *op, int depth);
  int countZerosOfSources(Value value, int depth);

  DenseMap<Value, int> zeros;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_RUNS_H
