//===- AccessOps.td - Ops that are indexed accesses --------*- tablegen -*-===//

include "ConvertToSPIRV/IndexedAccess.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Access_Dialect : Dialect {
  let name = "access";
  let cppNamespace = "::access_test";
}

class Access_Op<string mnemonic>
    : Op<Access_Dialect, mnemonic, [ToSPIRV_IndexedAccessOpInterface]> {
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Access_LoadOp : Access_Op<"load"> {
  let summary = "A volatile load";
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let extraClassDeclaration = [{ bool isPlainLoad() { return true; } }];
}

def Access_StoreOp : Access_Op<"store"> {
  let summary = "A volatile store";
  let arguments = (ins Arg<AnyMemRef, "", [MemWrite]>:$memref, Variadic<Index>:$indices,
                       AnyType:$value);
  let extraClassDeclaration = [{
    ::mlir::OpOperand *getPlainlyStoredOperand() { return &getValueMutable(); }
  }];
}

def Access_DecrementOp : Access_Op<"decrement"> {
  let summary = "Subtracts 1 from an integer atomically, and gives its old value";
  let arguments = (ins Arg<AnyMemRef, "", [MemRead, MemWrite]>:$memref, Variadic<Index>:$indices);
  let results = (outs AnySignlessInteger:$result);
}

def Access_RawLoadOp : Op<Access_Dialect, "raw_load"> {
  let summary = "A volatile load that does not say that it is an indexed access";
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}
