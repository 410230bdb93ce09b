//===- Passes.td - From GPU code to a target's modules -----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_TARGET_PASSES_TD
#define CONVERTTOSPIRV_LIB_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

def SetTargetPass : Pass<"tospirv-set-target", "ModuleOp"> {
  let summary = "Record the target that later passes compile for";
  let options = [
    Option<"target", "target", "std::string", [{"vulkan-minimal"}],
           "A preset or a JSON file">
  ];
  let dependentDialects = ["tospirv::ToSPIRVDialect"];
}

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

def DemoteF64Pass : Pass<"tospirv-demote-f64", "KernelOp"> {
  let summary = "Compute a kernel's f64 values in f32";
  let description = [{
    Arguments and memory keep their types. A value is rounded to f32 after it is
    loaded, and extended before it is stored.
  }];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect"];
}

def TranslatePass : Pass<"tospirv-translate", "KernelOp"> {
  let summary = "Run the pipeline of the target's back end on a kernel";
  let options = [
    Option<"validate", "validate", "bool", "true",
           "Validate the result; off only where serialization follows">
  ];
}

def MergeViewsPass : Pass<"tospirv-merge-views", "KernelOp"> {
  let summary = "Keep a kernel's buffer variables within the limit on bindings";
  let description = [{
    For OpenGL, which counts each variable of a binding. Where there are too
    many, those of one binding become a single array of words.
  }];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

def PrepareForSourcePass : Pass<"tospirv-prepare-for-source"> {
  let summary = "Expand the SPIR-V ops that SPIRV-Cross mistranslates";
  let dependentDialects = ["spirv::SPIRVDialect"];
}

#endif // CONVERTTOSPIRV_LIB_TARGET_PASSES_TD
