//===- Passes.td - Bindings and push constants -------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD

include "Compiler/IR/PassBase.td"

def AssignABIPass : Pass<"tospirv-assign-abi", "ModuleOp"> {
  let summary = "Turn kernel arguments into bindings and push constants";
  let description = [{
    Each array gets a binding and each integer a push constant. To keep within
    the target's limits, integers spill to a buffer, small arrays are copied
    into one binding, and a large array takes several. Assertions in a kernel
    set a status word. Each `tospirv.launch` becomes a `tospirv.dispatch`, with
    its workgroup counts.

    If a kernel has a fallback, the host tests the sizes first. For those that
    the kernel cannot take, it calls a private function that launches the
    fallback many times, binding only a window of each large array.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "func::FuncDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "spirv::SPIRVDialect"
  ];
}

def VerifyABIPass
    : Pass<"tospirv-verify-abi", "ModuleOp"> {
  let summary = "Check what the ABI stage leaves";
  let description = [{
    Each kernel has an ABI that is within the target's limits, and holds no
    assertion. Each launch is a `tospirv.dispatch`, which the verifier of that
    op ensures.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD
