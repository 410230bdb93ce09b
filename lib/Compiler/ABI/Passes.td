//===- Passes.td - Bindings and push constants -------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD

include "Compiler/IR/PassBase.td"

def AssignABIPass : Pass<"tospirv-assign-abi", "ModuleOp"> {
  let summary = "Turn kernel arguments into bindings and push constants";
  let description = [{
    Keeps within the target's limits: integers spill to a buffer, small arrays
    are copied into one binding, and a large array takes several. Assertions in
    a kernel set a status word. Each launch gets its workgroup counts. A
    kernel's fallbacks are launched by a private function, window by window,
    which the schedule calls for sizes that the kernel cannot take.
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
    Each kernel has an ABI that is within the target's limits, and holds neither
    an assertion nor a `tospirv.view`. Each launch is a `tospirv.dispatch`, which
    the verifier of that op ensures.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_PASSES_TD
