//===- Splitter.h - A reduction as two --------------------------*- C++ -*-===//
//
// A kernel gives each result of a reduction at most a workgroup. If there are
// few results and many iterations, most of the device would idle. So the long
// loop is cut into parts, which are a new parallel loop:
//
//   %sum = reduce %x : 1000000        %x2 = reshape (pad %x) : 1024 x 977
//                                =>   %parts = reduce %x2 : to 1024
//                                     %sum = reduce %parts
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Replaces `op`, which has combiners, with a reduction over each of `numParts`
/// consecutive parts of `loop`, and a reduction of their results. Returns the
/// first of the two. The length of a part is a multiple of `granule`.
linalg::GenericOp splitReduction(linalg::GenericOp op, unsigned loop,
                                 int64_t numParts, int64_t granule = 1);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H
