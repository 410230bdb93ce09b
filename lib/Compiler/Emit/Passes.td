//===- Passes.td - From a kernel's ops to GPU code ---------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_PASSES_TD

include "Compiler/IR/PassBase.td"

def GenerateCodePass : Pass<"tospirv-generate-code", "KernelOp"> {
  let summary = "Apply the strategy, giving a gpu.launch of scalar code";
  let description = [{
    Replaces a kernel's ops on tensors with a `gpu.launch`. The kernel's root,
    which must have a valid strategy, emits the loops. The other ops are fused
    into those: each of their elements is computed where it is needed, and no
    tensor in between is stored. Loads and stores of neighbouring elements are
    then merged into a `vector.load` or `vector.store`, with its alignment.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "gpu::GPUDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def ExtractKernelPass : Pass<"tospirv-extract-kernel", "KernelOp"> {
  let summary = "Split a kernel's gpu.launch into a gpu.func and its grid";
  let description = [{
    Replaces a kernel's `@body` with a `gpu.module`, for the device, and a
    function `@workgroups`, with which the host computes the size of the grid.
    The body must have at most one `gpu.launch`, with a constant workgroup size.

    Each `tospirv.checked` becomes assertions where its value has an effect.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "gpu::GPUDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def DemoteF64Pass : Pass<"tospirv-demote-f64", "KernelOp"> {
  let summary = "Compute a kernel's f64 values in f32";
  let description = [{
    Arguments and memory keep their types. A value is rounded to f32 after it is
    loaded, and extended before it is stored.
  }];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect"];
}

def UseNativeMathPass : Pass<"tospirv-use-native-math", "KernelOp"> {
  let summary = "Compute math functions with the device's own instructions";
  let description = [{
    For `--fast-math`. Restates exponentials, logarithms, roots, powers, circular
    functions and `tanh` on f32, f16 and bf16 with ops whose fastmath flags make
    each one instruction. Their results at 0, and `exp(-inf)`, are kept.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def VerifyGPUCodePass
    : Pass<"tospirv-verify-gpu-code", "KernelOp"> {
  let summary = "Check what the Emit stage leaves";
  let description = [{
    A kernel has a `gpu.module` in place of its `@body`. That has no op of the
    `tospirv` dialect, so that the conversion to SPIR-V gets upstream's dialects
    and the program's own, as from any other compiler.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_PASSES_TD
