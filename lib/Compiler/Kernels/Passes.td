//===- Passes.td - Which ops share a kernel ----------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD

include "Compiler/IR/PassBase.td"

def SplitReductionsPass
    : CompilerPass<"tospirv-split-reductions", "func::FuncOp"> {
  let summary = "Cut long reductions into stages";
  let description = [{
    A reduction with few results is computed as partial results first, if its
    body allows another order or is a search such as argmax.
  }];
}

def FormKernelsPass : CompilerPass<"tospirv-form-kernels", "ModuleOp"> {
  let summary = "Fuse tensor ops, and outline each group and launch as a kernel";
  let description = [{
    Identical kernels are kept once.
  }];
}

def LowerHostPass : CompilerPass<"tospirv-lower-host", "func::FuncOp"> {
  let summary = "Restate what is left of a function with the ops of a schedule";
}

def VerifySchedulePass
    : Pass<"tospirv-verify-schedule", "func::FuncOp"> {
  let summary = "Check what the Kernels stage leaves";
  let description = [{
    A function has only ops that a bundle's schedule has: integer arithmetic,
    `scf.if` and `scf.while`, assertions, launches, and ops that make, reshape,
    read or write whole arrays.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD
