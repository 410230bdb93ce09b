//===- HookOps.td - Ops that try the compiler's hooks ------*- tablegen -*-===//

include "ConvertToSPIRV/Compiler/IR/OpInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Hook_Dialect : Dialect {
  let name = "hook";
  let cppNamespace = "::hook";
}

class Hook_Op<string mnemonic, list<Trait> traits = []>
    : Op<Hook_Dialect, mnemonic, traits # [Pure]> {
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

class Hook_UnaryOp<string mnemonic, list<Trait> traits = []> : Hook_Op<mnemonic, traits> {
  let arguments = (ins AnyRankedTensor:$input);
  let results = (outs AnyRankedTensor:$result);
}

defvar Sizes = DeclareOpInterfaceMethods<ToSPIRV_ArrayOpInterface>;
defvar CheckedSizes = DeclareOpInterfaceMethods<ToSPIRV_ArrayOpInterface, ["buildSizeChecks"]>;
defvar Elements = DeclareOpInterfaceMethods<ToSPIRV_ElementOpInterface>;
defvar KernelRoot = DeclareOpInterfaceMethods<ToSPIRV_KernelRootOpInterface>;

def Hook_ScaleOp : Hook_UnaryOp<"scale", [Sizes, Elements]> {
  let summary = "Each element times a scalar";
  let arguments = (ins AnyRankedTensor:$input, F32:$factor);
}

def Hook_WindowOp : Hook_UnaryOp<"window", [CheckedSizes, Elements]> {
  let summary = "Consecutive elements of a vector";
  let arguments = (ins AnyRankedTensor:$input, Index:$start, Index:$length);
}

def Hook_MapOp : Hook_UnaryOp<"map", [Sizes, Elements]> {
  let summary = "A function of each element of a vector, and of its index";
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results) $body";
}

def Hook_YieldOp : Hook_Op<"yield", [Terminator]> {
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Hook_UnzipOp : Hook_UnaryOp<"unzip", [Sizes, Elements]> {
  let summary = "The elements of a vector at even indices, and those at odd ones";
  let results = (outs AnyRankedTensor:$even, AnyRankedTensor:$odd);
}

def Hook_CenterOp : Hook_Op<"center", [Sizes, KernelRoot]> {
  let summary = "Each row less its total, and the totals, which begin at `start`";
  let arguments = (ins AnyRankedTensor:$input, F32:$start);
  let results = (outs AnyRankedTensor:$centered, AnyRankedTensor:$totals);
}

def Hook_FaultyElementsOp : Hook_UnaryOp<"faulty_elements", [Sizes, Elements]> {
  let summary = "Misuses the emitter";
  let arguments = (ins AnyRankedTensor:$input, StrAttr:$fault);
}

def Hook_FaultyRootOp : Hook_UnaryOp<"faulty_root", [Sizes, KernelRoot]> {
  let summary = "Misuses the builder of its kernel";
  let arguments = (ins AnyRankedTensor:$input, StrAttr:$fault);
}

def Hook_AbsOp : Hook_UnaryOp<"abs"> {
  let summary = "Absolute values, by way of TOSA";
}

def Hook_LastOp : Hook_UnaryOp<"last"> {
  let summary = "The last element of a vector of i32 that is not zero, or else zero";
}

def Hook_EndlessOp : Hook_UnaryOp<"endless"> {
  let summary = "Decomposes into itself";
}

def Hook_BareOp : Hook_UnaryOp<"bare"> {
  let summary = "Has no hook";
}
