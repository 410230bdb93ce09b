//===- ScatterOps.td - Updates at computed places ----------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_TD

include "Compiler/IR/Base.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ToSPIRV_ScatterOp : ToSPIRV_Op<"scatter", [
    AllTypesMatch<["dest", "result"]>, NoMemoryEffect, SingleBlock,
    ToSPIRV_Public]> {
  let summary = "Combines updates with the elements at computed indices";
  let description = [{
    There is one tensor of `indices` for each of `dims`, which are dimensions of
    `dest` in ascending order. Those tensors have one shape, the *batch*. The
    other dimensions of `dest` make up a *slice*, and `updates` has the sizes of
    the batch followed by those of a slice. The region takes an old element and
    an update, and yields the new element.

    ```mlir
    %r = tospirv.scatter %updates into %dest[%i, %j] dims = [0, 2]
        : tensor<20x6xf32> into tensor<9x6x3xf32>[tensor<20xi64>, tensor<20xi32>] {
    ^bb0(%old: f32, %update: f32):
      %sum = arith.addf %old, %update : f32
      tospirv.yield %sum : f32
    }
    ```

    That gives what this loop leaves in a copy of `dest`:

    ```
    for n in 0..20:  for s in 0..6:  dest[i[n], s, j[n]] += updates[n, s]
    ```

    The updates of one element are applied in the row-major order of the batch,
    unless the region is a combiner that a reduction could reorder. `unique`
    promises that no two updates have the same indices. An index that is
    negative or too large fails the call.
  }];
  let arguments = (ins
    AnyRankedTensor:$updates,
    AnyRankedTensor:$dest,
    Variadic<RankedTensorOf<[AnySignlessIntegerOrIndex]>>:$indices,
    DenseI64ArrayAttr:$dims,
    UnitAttr:$unique);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`unique` $unique^)? $updates `into` $dest `[` $indices `]` `dims` `=` $dims
    attr-dict `:` type($updates) `into` type($dest) `` `[` type($indices) `]`
    $region
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    int64_t getBatchRank() {
      return ::llvm::cast<ShapedType>(getIndices()[0].getType()).getRank();
    }
  }];
}

def ToSPIRV_UpdateOp : ToSPIRV_Op<"update", [
    AttrSizedOperandSegments, SingleBlock]> {
  let summary = "One launch of a scatter, which changes a memref";
  let description = [{
    `updates`, `dims` and the region are those of a `tospirv.scatter` whose
    batch has one dimension. A *key* numbers the slices of `target` in row-major
    order. An update whose key is negative is skipped. If there is an `order`,
    the update that goes with `keys[n]` is `updates[order[n]]`.

    Whoever builds the op must see to it that no two invocations update the same
    element. Each element of a slice has invocations of its own, and these share
    the updates in one of four ways:

    | The op has | An invocation applies |
    | --- | --- |
    | Nothing more | One update |
    | `lanes` | Every `lanes`-th update, in order |
    | `runs` | All updates of one key, in order. They must be adjacent. |
    | `atomic` | One update, so keys may repeat. The region must ignore the old element, and yields the operand of a `memref.atomic_rmw` of that kind. |
  }];
  let arguments = (ins
    AnyRankedTensor:$updates,
    Arg<AnyMemRef, "", [MemRead, MemWrite]>:$target,
    1DTensorOf<[I32]>:$keys,
    Optional<1DTensorOf<[I32]>>:$order,
    DenseI64ArrayAttr:$dims,
    Optional<Index>:$lanes,
    UnitAttr:$runs,
    OptionalAttr<AtomicRMWKindAttr>:$atomic);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $updates `into` $target `[` $keys `]` `dims` `=` $dims (`lanes` $lanes^)?
    (`order` `(` $order^ `:` type($order) `)`)? attr-dict `:` type($updates)
    `into` type($target) `` `[` type($keys) `]` $region
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_TD
