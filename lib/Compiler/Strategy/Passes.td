//===- Passes.td - How a kernel is spread over a device ----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD

include "Compiler/IR/PassBase.td"

def SelectStrategyPass : Pass<"tospirv-select-strategy", "KernelOp"> {
  let summary = "Choose how a kernel's loops are spread over the device";
  let description = [{
    Puts a `tospirv.strategy` on the root of a kernel on tensors. One that is
    there already, or in the module's `tospirv.tuning`, is checked against the
    op and the target, and kept.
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

def AddFallbacksPass : Pass<"tospirv-add-fallbacks", "ModuleOp"> {
  let summary = "Give kernels copies for sizes beyond the limits of a device";
  let description = [{
    A kernel whose arrays may exceed the range of a binding gets a *fallback*
    that the ABI pass launches window by window. One whose rows may exceed the
    target's limit on loops gets a fallback that shares each row among a whole
    workgroup. The schedule chooses among them by the sizes of each call.
  }];
  let dependentDialects = ["arith::ArithDialect", "func::FuncDialect"];
}

def VerifyStrategiesPass
    : Pass<"tospirv-verify-strategies", "KernelOp"> {
  let summary = "Check what the Strategy stage leaves";
  let description = [{
    A kernel on tensors has one op with a strategy, its root, and the strategy
    suits that op and the target.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_TD
