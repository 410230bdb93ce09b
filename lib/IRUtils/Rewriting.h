//===- Rewriting.h - Greedy rewriting with trusted folders ------*- C++ -*-===//
//
// MLIR's greedy driver runs the folder of every op that it visits, and some of
// upstream's folders change results: `complex.log` of `complex.exp` folds to
// the argument, for one. So this project never lets that driver fold. These
// functions run it with only the folders that are *trusted*, which means that
// they have been read and are covered by executed tests.
//
// docs/upstream-faults.md lists the faults that are known.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_REWRITING_H
#define CONVERTTOSPIRV_LIB_IRUTILS_REWRITING_H

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tospirv {

/// Applies `patterns` and the trusted folders to the ops under `root`, and
/// erases dead ones.
void rewriteGreedily(Operation *root, RewritePatternSet patterns);

/// Does the same to `ops` alone, and to those that `config` adds. Returns
/// whether anything changed, or fails if the rewriting does not end.
FailureOr<bool> rewriteGreedily(ArrayRef<Operation *> ops,
                                RewritePatternSet patterns,
                                GreedyRewriteConfig config = {});

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_REWRITING_H
