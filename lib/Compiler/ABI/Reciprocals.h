//===- Reciprocals.h - Divisions that the host prepares ---------*- C++ -*-===//
//
// An invocation finds its place by dividing its number by sizes. A driver makes
// a multiplication of that if the size is static. Otherwise it takes some
// thirty instructions on a GPU, and a scalar division for each lane on a CPU.
// But such a divisor is the same throughout a launch, so the host can pass its
// *reciprocal* m = (2^32 - 1) / d, and the kernel computes x / d as
//
//   q = the high half of x * m
//   q + 1 if x - q * d >= d, or else q
//
// Since m >= 2^32 / d - 1 and x < 2^32, x * m / 2^32 is above x / d - 1. So q
// is the quotient or one less.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_RECIPROCALS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_RECIPROCALS_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Gives the entry point of `kernel` one more argument for each reciprocal that
/// it can use and has a push constant for. Returns a function that computes
/// those from the old arguments, or null if there are none.
OwningOpRef<func::FuncOp> takeReciprocals(KernelOp kernel,
                                          const TargetLimits &limits);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_RECIPROCALS_H
