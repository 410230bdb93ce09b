//===- Passes.td - From GPU code to a target's modules -----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD

include "Compiler/IR/PassBase.td"

def SetTargetPass : Pass<"tospirv-set-target", "ModuleOp"> {
  let summary = "Record the target that later passes compile for";
  let description = [{
    Sets `tospirv.target` on the module: the description of the device, and the
    ABI policy of its back end. Without it, passes compile for `vulkan-minimal`.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"vulkan-minimal"}],
           "A preset or a JSON file">
  ];
  let dependentDialects = ["tospirv::ToSPIRVDialect"];
}

def TranslatePass : Pass<"tospirv-translate", "KernelOp"> {
  let summary = "Run the pipeline of the target's back end on a kernel";
  let description = [{
    Replaces the kernel's `gpu.module` with a `spirv.module` that has one entry
    point. Records how much workgroup memory that uses, and fails if the target
    has less.
  }];
  let options = [
    Option<"validate", "validate", "bool", "true",
           "Validate the result; off only where serialization follows">
  ];
}

def MergeViewsPass : Pass<"tospirv-merge-views", "KernelOp"> {
  let summary = "Keep a kernel's buffer variables within the limit on bindings";
  let description = [{
    Arrays that share a binding have a variable each. Vulkan
    limits only the bindings, but OpenGL counts every variable. Where there are
    too many, those of one binding become a single array of 32-bit words.
  }];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

def PrepareForSourcePass : Pass<"tospirv-prepare-for-source"> {
  let summary = "Expand the SPIR-V ops that SPIRV-Cross mistranslates";
  let description = [{
    For the back ends that write source code. Restates ordered `!=` and
    unordered `==` of floats, `frexp`, signed atomic minima and maxima, and
    extended multiplications. Marks tests of floats `NoContraction`, so that a
    shader compiler does not assume that they meet no NaN.
  }];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_TD
