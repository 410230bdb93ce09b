//===- Passes.td - Workarounds for drivers -----------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD

include "Compiler/IR/PassBase.td"

def CutLongReductionsPass
    : CompilerPass<"tospirv-cut-long-reductions", "func::FuncOp"> {
  let summary = "Run a reduction in pieces if it is too long for the driver";
  let description = [{
    For a target with `max_loop_iterations`. The host launches the pieces one
    after another, so the iterations keep their order.
  }];
}

def AssertLoopsRanPass : CompilerPass<"tospirv-assert-loops-ran", "KernelOp"> {
  let summary = "End a kernel with an assertion that no loop was cut short";
  let description = [{
    For a target with `max_loop_iterations`, and only in a kernel that may reach
    that limit.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD
