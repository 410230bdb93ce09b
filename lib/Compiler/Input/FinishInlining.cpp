//===- FinishInlining.cpp - The calls that upstream's inliner leaves ------===//
//
// The later stages handle no calls, but upstream's inliner leaves those inside
// a `gpu.launch` and those marked `no_inline`. This pass inlines them from the
// leaves of the call graph upwards. A recursive function never becomes a leaf,
// so the pass ends, and tospirv-prepare-input reports the calls that remain.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/HostOps.h"
#include "IRUtils/Blocks.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_FINISHINLININGPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct FinishInliningPass
    : tospirv::impl::FinishInliningPassBase<FinishInliningPass> {
  /// Inlines `call` if its callee has one block and calls nothing itself.
  /// Returns whether it did.
  static bool inlineLeaf(func::CallOp call, SymbolTableCollection &symbols) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || !callee.getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(callee.front().back()) ||
        contains(callee, llvm::IsaPred<func::CallOp>))
      return false;
    inlineCall(call, callee.front());
    return true;
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    for (bool changed = true; changed;) {
      changed = false;
      for (auto function : getOperation().getOps<func::FuncOp>())
        function.walk(
            [&](func::CallOp call) { changed |= inlineLeaf(call, symbols); });
    }
  }
};
} // namespace
