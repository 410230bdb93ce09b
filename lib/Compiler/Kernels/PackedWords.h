//===- PackedWords.h - Tensors of narrow elements in words ------*- C++ -*-===//
//
// Several elements of fewer than 32 bits can share a *word*, an i32, with the
// first in its lowest bits. An element of 32 bits is a word as it is.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PACKEDWORDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PACKEDWORDS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds a tensor of words with this `shape`. Each of `sources` maps a word's
/// indices to those of one of its elements in `tensor`.
Value buildPacking(OpBuilder &builder, Location loc, Value tensor,
                   ArrayRef<AffineMap> sources, ArrayRef<int64_t> shape);

/// Builds a tensor of `type` from `words`. `map` gives the word of each
/// element. For narrow elements it leaves out one dimension, which is the
/// position in the word.
Value buildUnpacking(OpBuilder &builder, Location loc, Value words,
                     AffineMap map, RankedTensorType type);

/// Builds a reshape of `tensor` to a static `shape`.
Value buildStaticReshape(OpBuilder &builder, Location loc, Value tensor,
                         ArrayRef<int64_t> shape);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PACKEDWORDS_H
