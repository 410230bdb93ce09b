//===- Passes.td - The generic pass ------------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_CONVERSION_PASSES_TD
#define CONVERTTOSPIRV_LIB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertToSPIRVPass : Pass<"convert-to-spirv"> {
  let summary = "Convert to SPIR-V through each dialect's interface";
  let description = [{
    Runs on any op, and converts what it holds with the hooks of each dialect
    that implements `ConvertToSPIRVPatternInterface`. Each `gpu.module`, and
    each nested `module` that states a target, is converted for its own target.
    Without a filter, the result is all SPIR-V or the pass fails.

    The arguments of kernels stay arguments, with upstream's ABI attributes.
    Either `finish-spirv` or `spirv-lower-abi-attrs` can then turn them into
    variables.
  }];
  // The public header declares this function and the struct of options by hand.
  // The struct must have a field for each option below.
  let constructor = "mlir::createConvertToSPIRVPass()";
  let options = [
    ListOption<"filterDialects", "filter-dialects", "std::string",
               "Run only these dialects' hooks; casts bridge the rest">,
    Option<"runSignatureConversion", "run-signature-conversion", "bool", "true",
           "Cut the vectors in function signatures to native sizes">,
    Option<"runVectorUnrolling", "run-vector-unrolling", "bool", "true",
           "Cut the vectors in function bodies to native sizes">,
    Option<"convertGPUModules", "convert-gpu-modules", "bool", "false",
           "Convert a copy of each GPU module, and nothing else">,
    Option<"nestInGPUModule", "nest-in-gpu-module", "bool", "false",
           "Put each SPIR-V module inside its GPU module">,
    Option<"listDialects", "list-dialects", "bool", "false",
           "First print the dialects that implement the interface">,
    Option<"verifyPhases", "verify-phases", "bool", "false",
           "Verify the IR after each phase, to find a faulty hook">,
    Option<"indexBitwidth", "index-bitwidth", "unsigned", "0",
           "The width of an index, 32 or 64; 0 is 64 for OpenCL with Int64, "
           "and otherwise 32">
  ];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

#endif // CONVERTTOSPIRV_LIB_CONVERSION_PASSES_TD
