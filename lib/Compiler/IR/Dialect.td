//===- Dialect.td - The tospirv dialect --------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD

include "Compiler/IR/Base.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

def ToSPIRV_TargetAttr : AttrDef<ToSPIRV_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "What a module is compiled for";
  let description = [{
    The description has the fields of a target file, and those that are left
    out are as in `vulkan-minimal`. `index_bitwidth` is the width of an `index`
    in a kernel. The keywords after it are the back end's `ABIPolicy`:
    `fallbacks` if kernels may have fallbacks, and `clamps` if the accesses of
    an `unguarded` kernel are clamped to their arrays.

    ```mlir
    #tospirv.target<{name = "small", limits = {storage_buffers = 8}},
                    index_bitwidth = 32, fallbacks, clamps>
    ```
  }];
  let parameters = (ins
    AttrParameter<"TargetDescription", "",
                  "const TargetDescription &">:$description,
    "unsigned":$indexBitwidth,
    "ABIPolicy":$policy);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The name of the attribute on a module.
    static constexpr ::llvm::StringLiteral kAttrName = "tospirv.target";
  }];
}

def ToSPIRV_AxisAttr : ToSPIRV_Attr<"Axis", "axis"> {
  let summary = "An axis of a workgroup";
  let description = [{
    The tiles of the parallel `loops`, in row-major order, are dealt out to
    `invocations` neighbouring invocations at a time.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$loops,
                        "int64_t":$invocations);
  let assemblyFormat = [{
    `<` `loops` `=` `[` $loops `]` `,` `invocations` `=` $invocations `>`
  }];
}

def ToSPIRV_StrategyAttr : ToSPIRV_Attr<"Strategy", "strategy"> {
  let summary = "How the loops of a Linalg op are spread over a device";
  let description = [{
    - `tile` has an entry for each loop. An invocation computes that many
      consecutive iterations of a parallel loop, in registers, and unrolls a
      reduction loop that many times.
    - `axes` lays out the invocations of a workgroup, fastest-varying first.
      Along a parallel loop that is on no axis, a workgroup has one tile.
    - `reducers` invocations share the last reduction loop of each tile.
    - `run`, unless it is 0, cuts a reducer's tile into runs of that many
      consecutive iterations, which alternate with those of the other reducers.
    - `reducers_last` numbers the reducers after the axes instead of before.
    - `shared_loop` names a parallel loop that is on no axis. The inputs that
      the whole workgroup reads alike are loaded once, a different iteration of
      that loop by each invocation, and exchanged by subgroup shuffles.
    - `staging` is the number of buffers in workgroup memory through which the
      inputs that invocations share pass, a tile of the reduction at a time.
    - `matrix` gives M, N and K of the cooperative matrices that multiply the
      staged inputs.
    - `subgroup_size` is the one of the target's subgroup sizes that the kernel
      requires. Without it, a kernel that uses subgroups gets the target's
      default, and any other leaves the choice to the driver.
  }];
  let parameters = (ins
    OptionalArrayRefParameter<"int64_t">:$tile,
    OptionalArrayRefParameter<"AxisAttr">:$axes,
    DefaultValuedParameter<"int64_t", "1">:$reducers,
    OptionalParameter<"std::optional<int64_t>">:$sharedLoop,
    DefaultValuedParameter<"int64_t", "0">:$staging,
    OptionalArrayRefParameter<"int64_t">:$matrix,
    DefaultValuedParameter<"int64_t", "0">:$run,
    DefaultValuedParameter<"bool", "false">:$reducersLast,
    DefaultValuedParameter<"int64_t", "0">:$subgroupSize);
  let builders = [
    AttrBuilder<(ins "::llvm::ArrayRef<int64_t>":$tile,
                     "::llvm::ArrayRef<AxisAttr>":$axes, "int64_t":$reducers,
                     "std::optional<int64_t>":$sharedLoop, "int64_t":$staging,
                     "::llvm::ArrayRef<int64_t>":$matrix), [{
      return $_get($_ctxt, tile, axes, reducers, sharedLoop, staging, matrix,
                   /*run=*/0, /*reducersLast=*/false, /*subgroupSize=*/0);
    }]>
  ];
  let assemblyFormat = [{
    `<` `tile` `=` `[` (`]`) : ($tile^ `]`)?
    (` ` `axes` `=` `[` $axes^ `]`)?
    (`reducers` `=` $reducers^)?
    (`run` `=` $run^)?
    (`reducers_last` `=` $reducersLast^)?
    (`shared_loop` `=` $sharedLoop^)?
    (`staging` `=` $staging^)?
    (`matrix` `=` `[` $matrix^ `]`)?
    (`subgroup_size` `=` $subgroupSize^)? `>`
  }];
  let extraClassDeclaration = [{
    /// The name of the attribute on the op that it describes.
    static constexpr ::llvm::StringLiteral kAttrName = "tospirv.strategy";

    int64_t getWorkgroupSize() const;
  }];
}

def ToSPIRV_FlatAttr : ToSPIRV_Attr<"Flat", "flat"> {
  let summary = "A strategy that takes an elementwise op as one long loop";
  let description = [{
    The iterations are numbered as the elements of the first result lie in
    memory, and cut into runs of `length`. The `invocations` of a workgroup take
    consecutive runs, and do so `rounds` times.
  }];
  let parameters = (ins "int64_t":$length, "int64_t":$rounds,
                        "int64_t":$invocations);
  let assemblyFormat = "`<` struct(params) `>`";
}

def ToSPIRV_TransposeAttr : ToSPIRV_Attr<"Transpose", "transpose"> {
  let summary = "A strategy that reorders elements in workgroup memory";
  let description = [{
    A workgroup of `invocations` computes a `block` of an elementwise op, which
    has an entry for each loop. Inputs that lie in memory in another order than
    the first result are read in their own order, into workgroup memory.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$block,
                        "int64_t":$invocations);
  let assemblyFormat = [{
    `<` `block` `=` `[` $block `]` `,` `invocations` `=` $invocations `>`
  }];
}

def ToSPIRV_BindingAttr : ToSPIRV_Attr<"Binding", "binding"> {
  let summary = "A kernel's use of a storage buffer";
  let description = [{
    The binding covers `size` bytes of an array from byte `offset` on, or all
    the rest if `size` is 0. If it is `movable`, each launch adds an offset of
    its own. If it is `addressed`, the kernel also gets the device address of
    its first byte, after the push constants.
  }];
  let parameters = (ins
    DefaultValuedParameter<"bool", "false">:$read,
    DefaultValuedParameter<"bool", "false">:$write,
    DefaultValuedParameter<"int64_t", "0">:$offset,
    DefaultValuedParameter<"int64_t", "0">:$size,
    DefaultValuedParameter<"bool", "false">:$movable,
    DefaultValuedParameter<"bool", "false">:$addressed);
}

def ToSPIRV_ABIAttr : ToSPIRV_Attr<"ABI", "abi"> {
  let summary = "What a kernel takes, as the manifest of a bundle states it";
  let description = [{
    If there are `assertions`, the runtime adds one more binding, for a status
    word. A kernel that fails writes the number of its message there.
  }];
  let parameters = (ins
    "DenseI32ArrayAttr":$workgroup_size,
    OptionalArrayRefParameter<"BindingAttr">:$bindings,
    OptionalArrayRefParameter<"Type">:$push_constants,
    OptionalArrayRefParameter<"StringAttr">:$assertions);
  let assemblyFormat = [{
    `<` `workgroup_size` `=` $workgroup_size
    (` ` `bindings` `=` `[` $bindings^ `]`)?
    (` ` `push_constants` `=` `[` $push_constants^ `]`)?
    (` ` `assertions` `=` `[` $assertions^ `]`)? `>`
  }];
}

def ToSPIRV_ChoiceAttr : ToSPIRV_Attr<"Choice", "choice"> {
  let summary = "The strategy that the compiler has chosen for a kernel";
  let description = [{
    A tuning file can replace it, and names the kernel by `key` to do so.
  }];
  let parameters = (ins "StringAttr":$key, "Attribute":$strategy);
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

def ToSPIRV_Array : AnyTypeOf<[AnyRankedTensor, AnyMemRef], "array">;

def ToSPIRV_KernelOp : ToSPIRV_Op<"kernel", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol,
    SymbolTable, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "One kernel, at any stage of its compilation";
  let description = [{
    What a kernel holds shows how far it has come:

    | After | It holds | And may have |
    | --- | --- | --- |
    | Kernels | `func.func @body`, with ops on tensors or a `gpu.launch` | `unguarded` |
    | Strategy | The same, and perhaps `func.func @rows_fit` | `choice`, `fallback` |
    | Emit | A `gpu.module` and `func.func @workgroups`, in place of `@body` | `subgroup_size` |
    | ABI | The `gpu.module` alone | `abi`, always |
    | Backends | A `spirv.module` | `workgroup_memory` |

    The three functions take the same arguments. `@workgroups` gives the three
    workgroup counts, and `@rows_fit` whether the rows are short enough for a
    driver that limits loops. Both are for the host, which gets copies of them.

    An `unguarded` kernel has accesses that the compiler could not check. The
    `fallback` is another kernel that takes the same arguments and computes the
    same, for sizes that exceed the limits of a device.
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    UnitAttr:$unguarded,
    OptionalAttr<ToSPIRV_ChoiceAttr>:$choice,
    OptionalAttr<FlatSymbolRefAttr>:$fallback,
    DefaultValuedOptionalAttr<I32Attr, "0">:$subgroup_size,
    OptionalAttr<ToSPIRV_ABIAttr>:$abi,
    DefaultValuedOptionalAttr<I32Attr, "0">:$workgroup_memory);
  let regions = (region SizedRegion<1>:$contents);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $contents";
  let hasRegionVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kBodyName = "body";
    static constexpr ::llvm::StringLiteral kWorkgroupsName = "workgroups";
    static constexpr ::llvm::StringLiteral kRowsFitName = "rows_fit";

    /// Returns `@body`, or null once the kernel has none.
    ::mlir::func::FuncOp getBodyFunction();
    /// Returns the kernel function of the `gpu.module`, or null.
    ::mlir::gpu::GPUFuncOp getEntryPoint();
    /// Returns the op in `@body` that has the kernel's strategy, or null.
    KernelRootOpInterface getRoot();
  }];
}

def ToSPIRV_LaunchOp : ToSPIRV_Op<"launch", [
    MemoryEffects<[MemRead, MemWrite]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel that has no ABI yet";
  let description = [{
    The arguments are those of the kernel's `@body`, except that an array of any
    shape may be given for a flat memref. The ABI stage replaces this op with
    `tospirv.dispatch`.
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Variadic<AnyTypeOf<[ToSPIRV_Array, AnySignlessIntegerOrIndex]>>:$arguments);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` attr-dict (`:` type($arguments)^)?
  }];
}

def ToSPIRV_DispatchOp : ToSPIRV_Op<"dispatch", [
    AttrSizedOperandSegments, MemoryEffects<[MemRead, MemWrite]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel through its ABI";
  let description = [{
    Takes three workgroup counts, an array for each binding, an integer for each
    push constant, and an offset in bytes for each movable binding.

    ```mlir
    tospirv.dispatch @add[%n, %c1, %c1](%x, %y : tensor<?xf32>, memref<?xf32>)
        push(%size : index)
    ```
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Variadic<Index>:$workgroups,
    Variadic<ToSPIRV_Array>:$bindings,
    Variadic<AnySignlessIntegerOrIndex>:$push_constants,
    Variadic<Index>:$offsets);
  let assemblyFormat = [{
    $kernel `[` $workgroups `]` `(` ($bindings^ `:` type($bindings))? `)`
    (`push` `(` $push_constants^ `:` type($push_constants) `)`)?
    (`offsets` `(` $offsets^ `)`)? attr-dict
  }];
}

def ToSPIRV_DescribeOp : ToSPIRV_Op<"describe", [MemoryEffects<[MemWrite]>]> {
  let summary = "Says what the launches that follow do, for profiles";
  let description = [{
    It covers every launch up to the next such op. `sizes` has the value of each
    `?` in `shapes`. A count that is not known is 0.
  }];
  let arguments = (ins StrAttr:$position, StrAttr:$ops, StrAttr:$shapes,
                       Index:$flops, Index:$bytes, Variadic<Index>:$sizes);
  let assemblyFormat = [{
    $position $ops $shapes `[` $sizes `]` `flops` $flops `bytes` $bytes attr-dict
  }];
}

def ToSPIRV_AsTensorOp : ToSPIRV_Op<"as_tensor", [
    TypesMatchWith<"the tensor has the shape and elements of the memref",
                   "source", "result", "getTensorTypeOf($_self)">]> {
  let summary = "The contents of a memref as a tensor, with no copy";
  let description = [{
    The memref must not change while the tensor is in use. The op that a program
    writes, `bufferization.to_tensor`, has no such rule, and so needs a copy.
  }];
  let arguments = (ins Arg<AnyMemRef, "", [MemReadAt<0, FullEffect>]>:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
  let hasFolder = 1;
}

def ToSPIRV_AsMemRefOp : ToSPIRV_Op<"as_memref", [
    Pure,
    TypesMatchWith<"the tensor has the shape and elements of the memref",
                   "result", "source", "getTensorTypeOf($_self)">]> {
  let summary = "The storage of a tensor";
  let description = [{
    It may be written only where the tensor is handed over (Kernels/Ownership.h),
    so that nothing reads the tensor again.
  }];
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
  let hasFolder = 1;
}

def ToSPIRV_ReshapeOp : ToSPIRV_Op<"reshape", [Pure]> {
  let summary = "The same storage with other sizes";
  let description = [{
    `sizes` has a value for each dimension of the result. The elements keep
    their row-major order. Whoever builds the op must check that their number is
    the same.
  }];
  let arguments = (ins ToSPIRV_Array:$source, Variadic<Index>:$sizes);
  let results = (outs ToSPIRV_Array:$result);
  let assemblyFormat = [{
    $source `[` $sizes `]` attr-dict `:` type($source) `to` type($result)
  }];
  let hasVerifier = 1;
}

def ToSPIRV_ReadOp : ToSPIRV_Op<"read", [MemoryEffects<[MemRead]>]> {
  let summary = "Waits for the device, and reads one integer from it";
  let description = [{
    `position` counts the elements of the array in row-major order.
  }];
  let arguments = (ins ToSPIRV_Array:$source, Index:$position);
  let results = (outs AnySignlessIntegerOrIndex:$result);
  let assemblyFormat = [{
    $source `[` $position `]` attr-dict `:` type($result) `from` type($source)
  }];
}

def ToSPIRV_WriteOp : ToSPIRV_Op<"write", [Pure]> {
  let summary = "Makes an array of integers that the host has";
  let arguments = (ins Variadic<AnySignlessIntegerOrIndex>:$values);
  let results = (outs 1DTensorOf<[AnySignlessIntegerOrIndex]>:$result);
  let assemblyFormat =
      "$values attr-dict `:` functional-type($values, $result)";
  let hasVerifier = 1;
}

def ToSPIRV_CopyOp : ToSPIRV_Op<"copy", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Copies bytes between arrays";
  let description = [{
    The offsets and the length are in bytes. The ABI stage uses this to gather
    several arrays into one binding.
  }];
  let arguments = (ins ToSPIRV_Array:$source, Index:$source_offset,
                       ToSPIRV_Array:$target, Index:$target_offset,
                       Index:$length);
  let assemblyFormat = [{
    $length `from` $source `[` $source_offset `]` `to` $target
    `[` $target_offset `]` attr-dict `:` type($source) `,` type($target)
  }];
}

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

def ToSPIRV_BufferRangeOp : ToSPIRV_Op<"buffer_range", [Pure]> {
  let summary = "The bytes that one binding covers on the device at hand";
  let description = [{
    Most devices have a larger range than the target promises. With this op the
    schedule asks, and so avoids a fallback that the device does not need.
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def ToSPIRV_CheckedOp : ToSPIRV_Op<"checked", [
    Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A value that is an error to use unless a condition holds";
  let description = [{
    If `condition` is false, the call fails with `message` as soon as the result
    has an effect, such as through a store. It does not fail if the result is
    discarded, as by an `arith.select`. A vector may have a condition for each
    element.

    A kernel that may discard such a value repeats the host's computation of it.
    The host's own copy of this op is then `on_host`, which keeps CSE from
    merging the two.
  }];
  let arguments = (ins AnyType:$value, BoolLike:$condition, StrAttr:$message,
                       UnitAttr:$on_host);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $value `,` $condition `,` $message attr-dict `:` type($value) `,`
    type($condition)
  }];
}

def ToSPIRV_InductionOp : ToSPIRV_Op<"induction", [Pure]> {
  let summary = "The counter of a parallel loop, in one invocation";
  let description = [{
    Its value is `lower_bound + iteration * step`. Unlike that arithmetic, the
    op says that the value is below `upper_bound`, and that the block which it
    is in runs once for each iteration.
  }];
  let arguments = (ins Index:$iteration, Index:$lower_bound, Index:$upper_bound,
                       Index:$step);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    $iteration `of` $lower_bound `to` $upper_bound `step` $step attr-dict
  }];
}

def ToSPIRV_CombineOp : ToSPIRV_Op<"combine", [
    IsolatedFromAbove, Pure, SameVariadicOperandSize, SingleBlock,
    ToSPIRV_Public,
    RangedTypesMatchWith<"both states have the types of the results",
                         "results", "lhs", "$_self">,
    RangedTypesMatchWith<"both states have the types of the results",
                         "results", "rhs", "$_self">]> {
  let summary = "Merges two states of a reduction";
  let description = [{
    Gives what its region yields for the values of `lhs` and then `rhs`. It also
    promises that this merge is associative, that `identity` is its identity,
    and, unless it is `ordered`, that it is commutative. So where it updates the
    accumulators of a `linalg.generic`, parts of the loop can be reduced apart.

    ```mlir
    %max, %at = tospirv.combine (%acc, %acc_at), (%x, %i) : f32, i32
        identity [0xFF800000 : f32, 2147483647 : i32] {
    ^bb0(%a: f32, %a_at: i32, %b: f32, %b_at: i32):
      ...
      tospirv.yield %larger, %its_index : f32, i32
    }
    ```
  }];
  let arguments = (ins
    Variadic<AnyTypeOf<[AnySignlessIntegerOrIndex, AnyFloat]>>:$lhs,
    Variadic<AnyTypeOf<[AnySignlessIntegerOrIndex, AnyFloat]>>:$rhs,
    ArrayAttr:$identity,
    UnitAttr:$ordered);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$merge);
  let assemblyFormat = [{
    (`ordered` $ordered^)? ` ` `(` $lhs `)` `,` `(` $rhs `)` `:` type($results)
    `identity` $identity attr-dict-with-keyword $merge
  }];
  let hasRegionVerifier = 1;
}

def ToSPIRV_YieldOp : ToSPIRV_Op<"yield", [
    ToSPIRV_Public, Pure, Terminator,
    PredOpTrait<"its parent is an op of this dialect",
                CPred<"$_op.getParentOp() && "
                      "$_op.getParentOp()->getDialect() == $_op.getDialect()">>]> {
  let summary = "What a region of one of this dialect's ops gives";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

class ToSPIRV_AccessOp<string mnemonic, list<Trait> traits>
    : ToSPIRV_Op<mnemonic, traits> {
  let description = [{
    The element is at `base + offset` in a flat memref, or at `offset` if there
    is no base. `alignment` is a power of two that divides the base. The element
    emitter knows these from its symbolic indices, and `groupAccesses` needs
    them to merge neighbours. No such op outlives `tospirv-generate-code`.
  }];
  dag address =
      (ins Optional<Index>:$base, I64Attr:$offset, I64Attr:$alignment);
  string addressFormat = [{
    $memref `[` ($base^ `+`)? $offset `]` attr-dict `:` type($memref)
  }];
}

class ToSPIRV_IsElement<string value>
    : TypesMatchWith<"the value is an element of the memref", "memref", value,
                     "::llvm::cast<MemRefType>($_self).getElementType()">;

def ToSPIRV_LoadElementOp
    : ToSPIRV_AccessOp<"load_element", [ToSPIRV_IsElement<"result">]> {
  let summary = "A load whose address is still in parts";
  let arguments =
      !con((ins Arg<MemRefRankOf<[AnyType], [1]>, "", [MemRead]>:$memref),
           address);
  let results = (outs AnyType:$result);
  let assemblyFormat = addressFormat;
}

def ToSPIRV_StoreElementOp
    : ToSPIRV_AccessOp<"store_element", [ToSPIRV_IsElement<"value">]> {
  let summary = "A store whose address is still in parts";
  let arguments =
      !con((ins AnyType:$value,
                Arg<MemRefRankOf<[AnyType], [1]>, "", [MemWrite]>:$memref),
           address);
  let assemblyFormat = "$value `,`" # addressFormat;
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD
