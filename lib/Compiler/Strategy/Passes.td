//===- Passes.td - How a kernel is spread over a device ----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD

include "Compiler/IR/PassBase.td"

def MergeOffsetsPass : Pass<"tospirv-merge-offsets", "ModuleOp"> {
  let summary = "Make one kernel of those that differ only in constant offsets";
  let description = [{
    The offsets of slices and views, and the constant terms of indices into
    arrays, become arguments where they differ. An argument counts units that
    keep the alignment which wide accesses need, so offsets of different
    alignment stay in different kernels. A kernel that has an entry in the
    module's `tospirv.tuning` is left alone.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "linalg::LinalgDialect"
  ];
}

def SelectStrategyPass : Pass<"tospirv-select-strategy", "KernelOp"> {
  let summary = "Choose how a kernel's loops are spread over the device";
  let description = [{
    The *root* of a kernel is the op that supplies its loops, and a *strategy*
    says which invocation runs which of their iterations. This pass finds the
    root of a kernel on tensors, and gives it a `tospirv.strategy`.

    A strategy that is on the op already is kept. Otherwise the pass takes the
    kernel's entry in the module's `tospirv.tuning`, or else the strategy that
    the root expects to be fastest, and records it in the kernel's `choice`. A
    strategy that does not suit the op or the target is an error.
  }];
  let options = [
    Option<"generic", "generic", "bool", "false",
           "Give each result one invocation, with no tiling or unrolling">,
    Option<"rank", "rank", "unsigned", "0",
           "Pass over this many strategies that are expected to be faster">,
    Option<"demoteF64", "demote-f64", "bool", "false",
           "Expect f64 to be computed in f32, and so not to be emulated">
  ];
  let dependentDialects = [
    "bufferization::BufferizationDialect", "linalg::LinalgDialect",
    "tensor::TensorDialect"
  ];
}

def SpecializePass : CompilerPass<"tospirv-specialize", "ModuleOp"> {
  let summary = "Give kernels copies for classes of their dynamic sizes";
  let description = [{
    A *specialization* is a copy of a kernel that assumes something of each
    dynamic size: that it is 1, is in some range, or is a multiple of the width
    of an access. It has the strategy that suits such sizes. The pass adds those
    that the cost model expects to gain much, and has each launch test the sizes
    and take the first that suits them, or else the kernel itself.

    The `tospirv.sizes` of a function's arguments and its assertions say which
    sizes are likely. A kernel is left alone if its root is not a
    `linalg.generic`, or if the program or a tuning file gave it its strategy.
  }];
  let options = [
    Option<"limit", "limit", "unsigned", "20",
           "The most specializations of one kernel">,
    Option<"rank", "rank", "unsigned", "0",
           "Pass over this many strategies that are expected to be faster">,
    Option<"demoteF64", "demote-f64", "bool", "false",
           "Expect f64 to be computed in f32, and so not to be emulated">
  ];
}

def AddFallbacksPass : Pass<"tospirv-add-fallbacks", "ModuleOp"> {
  let summary = "Give kernels copies for sizes beyond the limits of a device";
  let description = [{
    A *fallback* is a copy of a kernel for sizes that the kernel itself cannot
    take. If an array may be larger than a binding can cover, there is one that
    the ABI stage launches several times, each on a part of the arrays. If a
    reduction of dynamic length may pass the driver's limit on loop iterations,
    there is one that shares the reduction among a whole workgroup. The host
    chooses among them by the sizes of each call. Specializations share the
    fallbacks of their general kernel.

    The pass does nothing unless the module's target has `fallbacks`.
  }];
  let dependentDialects = ["arith::ArithDialect", "func::FuncDialect"];
}

def VerifyStrategiesPass
    : Pass<"tospirv-verify-strategies", "KernelOp"> {
  let summary = "Check what the Strategy stage leaves";
  let description = [{
    Checks that a kernel on tensors has exactly one op with a strategy, its
    root. Whether a strategy suits its op is checked when it is chosen.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD
