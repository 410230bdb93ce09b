//===- RecordOps.td - A type that holds other types --------*- tablegen -*-===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Record_Dialect : Dialect {
  let name = "record";
  let cppNamespace = "::record";
  let useDefaultTypePrinterParser = 1;
}

def Record_Type : TypeDef<Record_Dialect, "Record", [MemRefElementTypeInterface]> {
  let summary = "Values of several types, as in !record.of<\"struct\", tuple<f32, i8>>";
  let description = [{
    The form says what the type is converted to:

      struct   a struct, with the offsets if there are any
      buffer   the same, but the hook also converts storage buffers of it
      array    an array, with the one offset as its stride
      vector   a vector
      values   the values of the members
      unknown  the same, but the hook does not convert the members' types
  }];
  let mnemonic = "of";
  let parameters = (ins StringRefParameter<>:$form, "::mlir::TupleType":$members,
                        OptionalArrayRefParameter<"uint32_t">:$offsets);
  let assemblyFormat = "`<` $form `,` $members (`at` $offsets^)? `>`";
}

class Record_Op<string mnemonic, dag inputs, list<Trait> traits = [Pure]>
    : Op<Record_Dialect, mnemonic, traits> {
  let arguments = inputs;
  let results = (outs AnyType:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Record_MakeOp : Record_Op<"make", (ins Variadic<AnyType>:$members)>;
def Record_GetOp : Record_Op<"get", (ins Record_Type:$whole, I64Attr:$at)>;
def Record_ZeroOp : Record_Op<"zero", (ins)>;

// These reach into nested composites with one instruction.
def Record_PickOp : Record_Op<"pick", (ins Record_Type:$whole, DenseI32ArrayAttr:$path)>;
def Record_PutOp
    : Record_Op<"put", (ins AnyType:$value, Record_Type:$whole, DenseI32ArrayAttr:$path)>;

// These add floats, member by member: one with arith ops, and one with SPIR-V's.
def Record_AddOp : Record_Op<"add", (ins Record_Type:$lhs, Record_Type:$rhs)>;
def Record_DirectAddOp : Record_Op<"direct_add", (ins Record_Type:$lhs, Record_Type:$rhs)>;

// This has no pattern.
def Record_StuckOp : Record_Op<"stuck", (ins Variadic<AnyType>:$inputs), []>;
