//===- IndexedAccess.td - Ops that access one element ------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_INDEXEDACCESS_TD
#define CONVERTTOSPIRV_INDEXEDACCESS_TD

include "mlir/IR/OpBase.td"

def ToSPIRV_IndexedAccessOpInterface : OpInterface<"IndexedAccessOpInterface"> {
  let cppNamespace = "::mlir::tospirv";
  let description = [{
    An op that accesses the one element `memref[indices]`, as `memref.load`
    does. Its meaning must not depend on the memref's shape or layout, because
    it may be given any other memref and indices that name the same element.

    That lets the op work on views, and on memrefs that control flow chooses:
    by the Convert phase, its memref is a whole variable. The Linalg compiler
    also checks its bounds.

    An op with operands named `$memref` and `$indices` has the first two methods
    already. The other two say that it only moves the element's bits, which
    frees it from the element's type as well. Such an op works on a buffer that
    has to be kept in another type, as one of f16 is on many targets. It must
    then accept a memref of any scalar or vector, and bear being repeated for
    each part of an element.
  }];
  let methods = [
    InterfaceMethod<"Returns the operand that is the memref.",
      "::mlir::OpOperand &", "getMemrefMutable">,
    InterfaceMethod<"Returns an `index` operand for each dimension.",
      "::mlir::MutableOperandRange", "getIndicesMutable">,
    InterfaceMethod<[{
        Whether all that the op does is to give the element, unchanged, as its
        only result.
      }],
      "bool", "isPlainLoad", (ins), "", [{ return false; }]>,
    InterfaceMethod<[{
        If all that the op does is to overwrite the element with an operand,
        returns that operand. An element that shares a word with its neighbors
        is written with atomics, in place of the op.
      }],
      "::mlir::OpOperand *", "getPlainlyStoredOperand", (ins), "",
      [{ return nullptr; }]>
  ];
}

#endif // CONVERTTOSPIRV_INDEXEDACCESS_TD
