//===- Passes.td - Workarounds for drivers -----------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD

include "Compiler/IR/PassBase.td"

def CutLongReductionsPass
    : CompilerPass<"tospirv-cut-long-reductions", "func::FuncOp"> {
  let summary = "Run a reduction in pieces if it is too long for the driver";
  let description = [{
    Some drivers stop an invocation after a number of loop iterations, which a
    target states as `max_loop_iterations`. A reduction that is longer becomes a
    loop of the host over slices of its inputs, so the iterations keep their
    order. One of dynamic length is cut only if that order matters.
  }];
}

def AssertLoopsRanPass : CompilerPass<"tospirv-assert-loops-ran", "KernelOp"> {
  let summary = "End a kernel with an assertion that no loop was cut short";
  let description = [{
    A driver with `max_loop_iterations` leaves loops silently once an invocation
    has reached that limit. A kernel that may reach it gets a last, short loop,
    and an assertion that this one ran whole.
  }];
}

def RotateLoopsPass : CompilerPass<"tospirv-rotate-loops", "KernelOp"> {
  let summary = "Make the loops of a kernel for a CPU test at their end";
  let description = [{
    Lavapipe runs the body of a loop that tests first one more time, with all
    lanes masked off. This puts an `scf.for` in a branch that is taken if it has
    an iteration, and has it test last, unless the target has
    `max_loop_iterations`.
  }];
}

def GroupBranchesPass : Pass<"tospirv-group-branches", "KernelOp"> {
  let summary = "Keep SwiftShader from following every path through a loop";
  let description = [{
    The time and memory that SwiftShader takes to compile a loop double with each
    branch in a row. This cuts a long row of them into groups, and encloses each
    group in a branch that is always taken, which ends the doubling. It works on
    the `spirv.module` of a kernel, before `finish-spirv`.
  }];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_TD
