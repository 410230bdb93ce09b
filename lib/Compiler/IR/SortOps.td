//===- SortOps.td - Sorting and selection ------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_TD

include "Compiler/IR/Base.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ToSPIRV_SortingAttr : ToSPIRV_Attr<"Sorting", "sorting"> {
  let summary = "How a sort is spread over a device";
  let description = [{
    A workgroup has `invocations`, each of which puts `tile` consecutive
    elements of the result in order. If it is `staged`, the elements pass
    through workgroup memory, where the invocations merge their tiles.
  }];
  let parameters = (ins "int64_t":$tile, "int64_t":$invocations,
                        DefaultValuedParameter<"bool", "false">:$staged);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns the most elements that one kernel can sort.
    int64_t getCapacity() const {
      return getStaged() ? getTile() * getInvocations() : getTile();
    }
  }];
}

// The ops that reorder the rows of `inputs` along `dimension`.
class ToSPIRV_SortingOp<string mnemonic, list<Trait> traits = []>
    : ToSPIRV_Op<mnemonic, !listconcat([Pure, SingleBlock], traits)> {
  dag rows = (ins Variadic<AnyRankedTensor>:$inputs, I64Attr:$dimension);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$comparator);
  let hasRegionVerifier = 1;
}

def ToSPIRV_KeepsTypes
    : RangedTypesMatchWith<"the results have the types of the inputs",
                           "inputs", "results", "$_self">;

def ToSPIRV_SortOp
    : ToSPIRV_SortingOp<"sort", [ToSPIRV_Public, ToSPIRV_KeepsTypes]> {
  let summary = "Sorts tensors together, stably";
  let description = [{
    The inputs have the same sizes, and their elements at one position make up
    an *entry*. The op reorders the entries of each row along `dimension`. The
    comparator takes the elements of one entry and then those of another, and
    yields whether the first goes before the second.

    ```mlir
    %sorted, %order = tospirv.sort %x, %iota dimension = 1
        : tensor<8x100xf32>, tensor<8x100xi64> {
    ^bb0(%a: f32, %a_at: i64, %b: f32, %b_at: i64):
      %less = arith.cmpf olt, %a, %b : f32
      tospirv.yield %less : i1
    }
    ```

    Two entries are *tied* if the comparator gives the same answer for both of
    their orders, and tied entries keep their order. So `ole` sorts as `olt`
    does. If the order or the ties are not transitive, as with NaN under either
    of those, the row's result is some permutation of its entries. To have NaN
    larger than all numbers, as PyTorch and numpy do, yield `%a < %b` or that
    `%b` is NaN; for a descending order, `%a > %b` or that `%a` is NaN.

    The comparator has no effects, and may use values from outside.
  }];
  let arguments = rows;
  let assemblyFormat = [{
    $inputs `dimension` `=` $dimension attr-dict `:` type($inputs) $comparator
  }];
}

def ToSPIRV_TopKOp : ToSPIRV_SortingOp<"top_k", [ToSPIRV_Public]> {
  let summary = "The first entries of a sort";
  let description = [{
    Gives the first `count` entries of each row that `tospirv.sort` would give.
    The call fails unless the count is from 0 to the length of a row, and equals
    the results' size in `dimension` where that is static.

    ```mlir
    %best, %at = tospirv.top_k %c50 of %x, %iota dimension = 0
        : tensor<?xf32>, tensor<?xi64> -> tensor<50xf32>, tensor<50xi64> {
    ^bb0(%a: f32, %a_at: i64, %b: f32, %b_at: i64):
      %greater = arith.cmpf ogt, %a, %b : f32
      tospirv.yield %greater : i1
    }
    ```
  }];
  let arguments = !con((ins Index:$count), rows);
  let assemblyFormat = [{
    $count `of` $inputs `dimension` `=` $dimension attr-dict `:` type($inputs)
    `->` type($results) $comparator
  }];
}

def ToSPIRV_SortRunsOp : ToSPIRV_SortingOp<"sort_runs", [ToSPIRV_KeepsTypes]> {
  let summary = "The first step of a sort that takes several kernels";
  let description = [{
    Cuts each row into *runs* of `run` entries, of which the last may be
    shorter, and sorts each. Only the first `count` entries of each run of the
    results are defined.
  }];
  let arguments = !con((ins Index:$count), rows,
                       (ins ConfinedAttr<I64Attr, [IntPositive]>:$run));
  let assemblyFormat = [{
    $count `of` $inputs `dimension` `=` $dimension `run` `=` $run attr-dict `:`
    type($inputs) $comparator
  }];
}

def ToSPIRV_MergeRunsOp : ToSPIRV_SortingOp<"merge_runs"> {
  let summary = "A later step of a sort that takes several kernels";
  let description = [{
    Each row consists of sorted runs of `run` times `scale` entries, of which
    only the first `count` are defined. The op merges each pair of them into
    such a run of twice the length. If it is the `last` step, a row has at most
    one pair, and the results have only the `count` entries that are defined.
  }];
  let arguments = !con((ins Index:$count, Index:$scale), rows,
                       (ins ConfinedAttr<I64Attr, [IntPositive]>:$run,
                            UnitAttr:$last));
  let assemblyFormat = [{
    (`last` $last^)? $count `of` $inputs `dimension` `=` $dimension
    `run` `=` $run `times` $scale attr-dict `:` type($inputs)
    `->` type($results) $comparator
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SORTOPS_TD
