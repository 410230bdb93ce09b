//===- KnownSizes.h - What is known of a size -------------------*- C++ -*-===//
//
// A skeleton has better code for a size that is a multiple of its tile, or at
// least a tile. That need not be a constant: a specialization knows such things
// of its dynamic sizes (Strategy/DynamicSizes.h).
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_KNOWNSIZES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_KNOWNSIZES_H

#include "ConvertToSPIRV/Compiler/Emit/Index.h"

#include <numeric>

namespace mlir::tospirv {

/// Returns the largest divisor of `tile` that is known to divide `size` too.
inline int64_t getCommonDivisor(const Index &size, int64_t tile) {
  tile = std::gcd(tile, size.constant);
  for (const Index::Term &term : size.terms)
    tile = std::gcd(tile, term.second);
  return tile;
}

/// Whether `size` is known to be at least `bound`.
inline bool isAtLeast(IndexBuilder &math, const Index &size, int64_t bound) {
  return math.min(size, bound) == bound;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_KNOWNSIZES_H
