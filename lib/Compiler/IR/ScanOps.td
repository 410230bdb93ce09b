//===- ScanOps.td - Running reductions ---------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_TD

include "Compiler/IR/Base.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ToSPIRV_ScanningAttr : ToSPIRV_Attr<"Scanning", "scanning"> {
  let summary = "How a scan is spread over a device";
  let description = [{
    A workgroup has `invocations`. A `team` of them goes through a row together,
    and each takes a `tile` of consecutive elements at a time. They load that
    many `rounds` of tiles before they exchange their sums.

    If the scan is not along the last dimension, neighbouring rows are
    neighbours in memory. A team can then take `width` of them at once, and
    `stride` teams can alternate, so that neighbouring invocations do too.
  }];
  let parameters = (ins "int64_t":$invocations,
                        DefaultValuedParameter<"int64_t", "1">:$team,
                        DefaultValuedParameter<"int64_t", "1">:$tile,
                        DefaultValuedParameter<"int64_t", "1">:$rounds,
                        DefaultValuedParameter<"int64_t", "1">:$width,
                        DefaultValuedParameter<"int64_t", "1">:$stride);
}

class ToSPIRV_ScanningOp<string mnemonic, list<Trait> traits>
    : ToSPIRV_Op<mnemonic, !listconcat(traits, [
        AttrSizedOperandSegments, RecursiveMemoryEffects,
        RecursivelySpeculatable, SingleBlock])> {
  dag rows = (ins Variadic<AnyRankedTensor>:$inputs,
                  Variadic<AnyRankedTensor>:$inits,
                  I64Attr:$dimension, UnitAttr:$exclusive, UnitAttr:$reverse);
  string rowsFormat = [{
    $inputs (`from` `(` $inits^ `:` type($inits) `)`)?
    `dimension` `=` $dimension
  }];
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$merge);
  let hasRegionVerifier = 1;
}

def ToSPIRV_ScanOp : ToSPIRV_ScanningOp<"scan", [
    ToSPIRV_Public,
    RangedTypesMatchWith<"the results have the types of the inputs",
                         "inputs", "results", "$_self">]> {
  let summary = "A running reduction along one dimension";
  let description = [{
    The inputs have the same shape, and their elements at one position make up a
    *state*. The region merges an earlier state and a later one. Each result is
    the merge of the states of its row along `dimension`, up to and including
    its own.

    ```mlir
    %sums = tospirv.scan %x dimension = 1 : tensor<8x?xf32> {
    ^bb0(%earlier: f32, %later: f32):
      %sum = arith.addf %earlier, %later : f32
      tospirv.yield %sum : f32
    }
    ```

    `from` gives each row a state that comes before its first. Those tensors lack
    `dimension`. An `exclusive` scan needs them, and leaves out each result's
    own state. A `reverse` one goes from the end of a row to its start.

    The op promises that the merge is associative, unless it is `sequential`. It
    need not be commutative, nor have an identity. The region has no effects,
    and may use values from outside.
  }];
  let arguments = !con(rows, (ins UnitAttr:$sequential));
  let assemblyFormat = [{
    oilist(`exclusive` $exclusive | `reverse` $reverse
           | `sequential` $sequential)
  }] # rowsFormat # "attr-dict `:` type($inputs) $merge";
}

def ToSPIRV_ScanPartsOp : ToSPIRV_ScanningOp<"scan_parts", []> {
  let summary = "A step of a scan that takes several kernels";
  let description = [{
    Cuts each row into *parts* of `granules` times `granule` states, of which the
    last may be shorter. Parts are numbered in the direction of the scan.

    With `totals`, the results have the merge of each part but the last.
    Otherwise they are those of a `tospirv.scan`, and `carries` has, for each
    part but the first, the merge of all that comes before it.
  }];
  let arguments = !con(rows, (ins
    Variadic<AnyRankedTensor>:$carries, Index:$granules,
    ConfinedAttr<I64Attr, [IntPositive]>:$granule, UnitAttr:$totals));
  let assemblyFormat = [{
    oilist(`exclusive` $exclusive | `reverse` $reverse | `totals` $totals)
  }] # rowsFormat # [{
    `length` `=` $granules `times` $granule
    (`carries` `(` $carries^ `:` type($carries) `)`)?
    attr-dict `:` type($inputs) `->` type($results) $merge
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_TD
