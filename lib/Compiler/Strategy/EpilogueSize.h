//===- EpilogueSize.h - How much code follows a reduction -------*- C++ -*-===//
//
// The *epilogue* of a kernel is what it computes from each result of its root,
// such as the bias and the activation after a matmul. An invocation has a whole
// tile of results, and a copy of a large epilogue for each of them would make
// the kernel slow to compile, and too long for an instruction cache. So such an
// epilogue is emitted as a loop (Emit/Skeletons/Epilogue.h). This file decides
// when.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_EPILOGUESIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_EPILOGUESIZE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

struct TargetDescription;

/// Whether `root` is the only reduction in its kernel, and each op that follows
/// it has one element for each of its results.
bool hasOnlyEpilogue(linalg::GenericOp root);

/// Returns about how many instructions the epilogue takes for each result.
int64_t countEpilogueOps(linalg::GenericOp root,
                         const TargetDescription &target);

/// Returns how often an epilogue of `ops` is emitted for a tile of `rows`
/// results. That divides `rows`, and is less only if there is a loop.
int64_t countEpilogueCopies(int64_t ops, int64_t rows);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_EPILOGUESIZE_H
