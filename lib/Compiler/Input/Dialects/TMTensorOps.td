//===- TMTensorOps.td - The tm_tensor dialect --------------*- tablegen -*-===//
//
// torch-mlir writes what Linalg cannot express in a dialect of its own, which
// upstream MLIR lacks. These definitions read that dialect's ops on tensors,
// also in the generic form. So their names, attributes and groups of operands
// must stay those of torch-mlir.
//
// TMTensor.cpp says what the ops mean.
//
//===----------------------------------------------------------------------===//

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TMTensor_Dialect : Dialect {
  let name = "tm_tensor";
  let cppNamespace = "::mlir::tospirv::tm_tensor";
  let summary = "torch-mlir's scans, sorts, scatters and attention";
}

class TMTensor_Op<string mnemonic, dag attributes>
    : Op<TMTensor_Dialect, mnemonic,
         [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let arguments = !con((ins Variadic<AnyRankedTensor>:$inputs,
                            Variadic<AnyRankedTensor>:$outputs), attributes);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let hasVerifier = 1;
}

// The format of an op that has a region. It starts with `attributesFormat`.
class TMTensor_RegionOp<string mnemonic, dag attributes, string attributesFormat>
    : TMTensor_Op<mnemonic, attributes> {
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = attributesFormat # [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?
  }];
}

def TMTensor_ScanOp : TMTensor_RegionOp<"scan",
    (ins I64Attr:$dimension, BoolAttr:$inclusive),
    "`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict">;

def TMTensor_ScatterOp : TMTensor_RegionOp<"scatter",
    (ins DenseI64ArrayAttr:$dimension_map,
         DefaultValuedAttr<BoolAttr, "true">:$unique_indices),
    "attr-dict `unique_indices` `(` $unique_indices `)`">;

def TMTensor_SortOp : TMTensor_RegionOp<"sort", (ins I64Attr:$dimension),
    "attr-dict `dimension` `(` $dimension `)`">;

def TMTensor_TopKOp : TMTensor_RegionOp<"topk", (ins I64Attr:$dimension),
    "attr-dict `dimension` `(` $dimension `)`">;

def TMTensor_AttentionOp
    : TMTensor_Op<"attention", (ins OptionalAttr<F64Attr>:$scale)> {
  let assemblyFormat = [{
    attr-dict `ins` `(` $inputs `:` type($inputs) `)`
    `outs` `(` $outputs `:` type($outputs) `)` (`->` type($results)^)?
  }];
}

def TMTensor_YieldOp : Op<TMTensor_Dialect, "yield", [
    ParentOneOf<["ScanOp", "ScatterOp", "SortOp", "TopKOp"]>, Pure,
    Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
