//===- Base.td - What all definitions of the dialect use ---*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_BASE_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def ToSPIRV_Dialect : Dialect {
  let name = "tospirv";
  let cppNamespace = "::mlir::tospirv";
  let summary = "Kernels, and the host schedule that launches them";
  let description = [{
    On the host, a tensor or memref is an *array*: a reference to dense storage
    on the device. This dialect has the operations on arrays that upstream
    dialects lack. Most are internal. A program may contain the public ones.
  }];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
    void registerAttentionOps();
    void registerScanOps();
    void registerScatterOps();
    void registerSortOps();
  }];
}

class ToSPIRV_Attr<string name, string attrMnemonic>
    : AttrDef<ToSPIRV_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class ToSPIRV_Op<string mnemonic, list<Trait> traits = []>
    : Op<ToSPIRV_Dialect, mnemonic, traits>;

// The op may be in a program. Any other is made by the compiler alone.
def ToSPIRV_Public : NativeOpTrait<"PublicOp"> {
  let cppNamespace = "::mlir::tospirv";
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_BASE_TD
