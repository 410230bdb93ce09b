//===- LogOps.td - The host's part of printing -------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_TD

include "Compiler/IR/Dialect.td"

def ToSPIRV_Log : MemRefRankOf<[I32], [1]>;

def ToSPIRV_ClearLogOp : ToSPIRV_Op<"clear_log", [MemoryEffects<[MemWrite]>]> {
  let summary = "Empties the array into which a kernel prints";
  let arguments = (ins ToSPIRV_Log:$log);
  let assemblyFormat = "$log attr-dict `:` type($log)";
}

def ToSPIRV_PrintLogOp : ToSPIRV_Op<"print_log", [
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Shows what a kernel has printed";
  let description = [{
    Each record in the log names one of the `formats`, and has its values.
    Bundle/PrintLog.h gives the layout.
  }];
  let arguments = (ins ToSPIRV_Log:$log, StrArrayAttr:$formats);
  let assemblyFormat = "$log $formats attr-dict `:` type($log)";
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_TD
