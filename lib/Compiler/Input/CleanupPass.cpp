//===- CleanupPass.cpp - Fold constants into a program --------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/Rewrites/Cleanup.h"
#include "IRUtils/Rewriting.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CLEANUPPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether each indexing map of `op`, a generic, is a permutation. Upstream's
/// `EraseIdentityLinalgOp` does not ask, and so mistakes a copy from one
/// diagonal to another, with the map `(i) -> (i, i)`, for a copy of the whole
/// tensor.
static bool accessesWholeOperands(Operation *op) {
  return llvm::all_of(cast<linalg::GenericOp>(op).getIndexingMapsArray(),
                      [](AffineMap map) { return map.isPermutation(); });
}

namespace {
struct CleanupPass : tospirv::impl::CleanupPassBase<CleanupPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateShapeCleanupPatterns(patterns);
    populateControlFlowCleanupPatterns(patterns);
    // Only this pass erases copies. Once ops on memrefs have been restated on
    // tensors, a tensor may share its storage with a memref, and its copies
    // matter.
    takeCanonicalizations<linalg::GenericOp>(
        patterns, {"EraseIdentityLinalgOp"}, accessesWholeOperands);
    rewriteGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace
