//===- Passes.td - From GPU code to a target's modules -----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD

include "Compiler/IR/PassBase.td"

def SetTargetPass : Pass<"tospirv-set-target", "ModuleOp"> {
  let summary = "Record the target that later passes compile for";
  let options = [
    Option<"target", "target", "std::string", [{"vulkan-minimal"}],
           "A preset or a JSON file">
  ];
  let dependentDialects = ["tospirv::ToSPIRVDialect"];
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

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD
