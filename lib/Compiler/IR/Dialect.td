//===- Dialect.td - The tospirv dialect --------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ToSPIRV_Dialect : Dialect {
  let name = "tospirv";
  let cppNamespace = "::mlir::tospirv";
  let summary = "Kernels, and the host schedule that launches them";
  let description = [{
    On the host, a tensor or memref is an *array*: a reference to dense storage
    on the device. This dialect has the operations on arrays that upstream
    dialects lack.
  }];
  let dependentDialects = ["arith::ArithDialect", "complex::ComplexDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

class ToSPIRV_Attr<string name, string attrMnemonic>
    : AttrDef<ToSPIRV_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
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
    - `shared_loop` names a parallel loop that is on no axis. The inputs that
      the whole workgroup reads alike are loaded once, a different iteration of
      that loop by each invocation, and exchanged by subgroup shuffles.
    - `staging` is the number of buffers in workgroup memory through which the
      inputs that invocations share pass, a tile of the reduction at a time.
    - `matrix` gives M, N and K of the cooperative matrices that multiply the
      staged inputs.
  }];
  let parameters = (ins
    OptionalArrayRefParameter<"int64_t">:$tile,
    OptionalArrayRefParameter<"AxisAttr">:$axes,
    DefaultValuedParameter<"int64_t", "1">:$reducers,
    OptionalParameter<"std::optional<int64_t>">:$sharedLoop,
    DefaultValuedParameter<"int64_t", "0">:$staging,
    OptionalArrayRefParameter<"int64_t">:$matrix);
  let assemblyFormat = [{
    `<` `tile` `=` `[` (`]`) : ($tile^ `]`)?
    (` ` `axes` `=` `[` $axes^ `]`)?
    (`reducers` `=` $reducers^)?
    (`shared_loop` `=` $sharedLoop^)?
    (`staging` `=` $staging^)?
    (`matrix` `=` `[` $matrix^ `]`)? `>`
  }];
  let extraClassDeclaration = [{
    /// The name of the attribute on the op that it describes.
    static constexpr ::llvm::StringLiteral attrName = "tospirv.strategy";

    int64_t getWorkgroupSize() const;
  }];
}

def ToSPIRV_BindingAttr : ToSPIRV_Attr<"Binding", "binding"> {
  let summary = "A kernel's use of a storage buffer";
  let description = [{
    The binding covers `size` bytes of an array from byte `offset` on, or all
    the rest if `size` is 0. If it is `movable`, each launch adds an offset of
    its own.
  }];
  let parameters = (ins
    DefaultValuedParameter<"bool", "false">:$read,
    DefaultValuedParameter<"bool", "false">:$write,
    DefaultValuedParameter<"int64_t", "0">:$offset,
    DefaultValuedParameter<"int64_t", "0">:$size,
    DefaultValuedParameter<"bool", "false">:$movable);
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

class ToSPIRV_Op<string mnemonic, list<Trait> traits = []>
    : Op<ToSPIRV_Dialect, mnemonic, traits>;

def ToSPIRV_Array : AnyTypeOf<[AnyRankedTensor, AnyMemRef], "array">;

def ToSPIRV_KernelOp : ToSPIRV_Op<"kernel", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol,
    SymbolTable]> {
  let summary = "One kernel, at any stage of its compilation";
  let description = [{
    Dispatch puts a `func.func @body` here. Codegen replaces it with a
    `gpu.module`, and a `func.func @workgroups` that maps the same arguments to
    the three workgroup counts. The ABI pass sets the attributes, which mirror
    the manifest, and translation leaves one `spirv.module`. If the compiler
    chose the `strategy`, then `key` names the kernel in a tuning file. An
    `unguarded` kernel has accesses that the compiler could not check. The
    `fallback` is another kernel that takes the same arguments and computes the
    same, for sizes that exceed the limits of a device. If rows may be too long
    for this kernel, a `func.func @rows_fit` of those arguments tells whether
    they are not.
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    UnitAttr:$unguarded,
    OptionalAttr<FlatSymbolRefAttr>:$fallback,
    OptionalAttr<StrAttr>:$key,
    OptionalAttr<ToSPIRV_StrategyAttr>:$strategy,
    OptionalAttr<TypedArrayAttrBase<ToSPIRV_BindingAttr, "bindings">>:$bindings,
    OptionalAttr<TypeArrayAttr>:$push_constants,
    OptionalAttr<StrArrayAttr>:$assertions,
    OptionalAttr<DenseI32ArrayAttr>:$workgroup_size,
    DefaultValuedOptionalAttr<I32Attr, "0">:$workgroup_memory,
    DefaultValuedOptionalAttr<I32Attr, "0">:$subgroup_size);
  let regions = (region SizedRegion<1>:$contents);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $contents";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral bodyName = "body";
    static constexpr ::llvm::StringLiteral workgroupsName = "workgroups";
    static constexpr ::llvm::StringLiteral rowsFitName = "rows_fit";
  }];
}

def ToSPIRV_LaunchOp : ToSPIRV_Op<"launch", [
    AttrSizedOperandSegments, MemoryEffects<[MemRead, MemWrite]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel";
  let description = [{
    At first the arguments are those of the kernel's `@body`. Once the kernel
    has an ABI there are three workgroup counts, and the arguments are an array
    for each binding, an integer for each push constant, and an offset in bytes
    for each movable binding.
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Variadic<Index>:$workgroups,
    Variadic<AnyTypeOf<[ToSPIRV_Array, AnySignlessIntegerOrIndex]>>:$arguments);
  let assemblyFormat = [{
    $kernel (`[` $workgroups^ `]`)? `(` $arguments `)` attr-dict
    (`:` type($arguments)^)?
  }];
}

def ToSPIRV_ReshapeOp : ToSPIRV_Op<"reshape", [Pure]> {
  let summary = "The same storage with other sizes";
  let arguments = (ins ToSPIRV_Array:$source, Variadic<Index>:$sizes);
  let results = (outs ToSPIRV_Array:$result);
  let assemblyFormat = [{
    $source `[` $sizes `]` attr-dict `:` type($source) `to` type($result)
  }];
}

def ToSPIRV_ReadOp : ToSPIRV_Op<"read", [MemoryEffects<[MemRead]>]> {
  let summary = "Waits for the device, and reads one integer from it";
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
  let assemblyFormat = "$values attr-dict `:` functional-type($values, $result)";
}

def ToSPIRV_CopyOp : ToSPIRV_Op<"copy", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Copies bytes between arrays";
  let arguments = (ins ToSPIRV_Array:$source, Index:$source_offset,
                       ToSPIRV_Array:$target, Index:$target_offset,
                       Index:$length);
  let assemblyFormat = [{
    $length `from` $source `[` $source_offset `]` `to` $target
    `[` $target_offset `]` attr-dict `:` type($source) `,` type($target)
  }];
}

def ToSPIRV_ViewOp : ToSPIRV_Op<"view", [Pure]> {
  let summary = "A kernel's buffer argument with another element type";
  let description = [{
    Logical SPIR-V cannot cast pointers, so each view becomes one more argument
    on the same binding.
  }];
  let arguments = (ins MemRefRankOf<[AnyType], [1]>:$source);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def ToSPIRV_BufferRangeOp : ToSPIRV_Op<"buffer_range", [Pure]> {
  let summary = "The bytes that one binding covers on the device at hand";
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

    A kernel may repeat a computation of the host so that it can discard the
    fault. The host's mark is `on_host`, which keeps CSE from merging the two.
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

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_TD
