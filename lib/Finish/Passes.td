//===- Passes.td - Make SPIR-V modules ready to run --------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_FINISH_PASSES_TD
#define CONVERTTOSPIRV_LIB_FINISH_PASSES_TD

include "mlir/Pass/PassBase.td"

def FinishSPIRVPass : Pass<"finish-spirv"> {
  let summary = "Lower the ABI of SPIR-V modules, deduce their requirements "
                "and validate them";
  let description = [{
    Runs on any op, and finishes every `spirv.module` in it, whoever made it.
    Writes the entry points, turns their arguments into variables, erases dead
    code, keeps the driver from folding floats, and states the least version,
    capabilities and extensions. It can run twice.
  }];
  // The public header declares this function and the struct of options by hand.
  // The struct must have a field for each option below.
  let constructor = "mlir::tospirv::createFinishSPIRVPass()";
  let options = [
    Option<"validate", "validate", "bool", "true",
           "Check each module with SPIRV-Tools">,
    Option<"debugInfo", "debug-info", "bool", "false",
           "Mark each module to be serialized with names and source lines">
  ];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

#endif // CONVERTTOSPIRV_LIB_FINISH_PASSES_TD
