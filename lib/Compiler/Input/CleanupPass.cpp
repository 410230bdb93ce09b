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

/// Upstream takes a copy from one diagonal to another for a copy of the whole.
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
    // Later, a tensor may be a view of a memref, and then its copies matter.
    takeCanonicalizations<linalg::GenericOp>(
        patterns, {"EraseIdentityLinalgOp"}, accessesWholeOperands);
    rewriteGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace
