//===- OpInterfaces.td - How an op joins a kernel ----------*- tablegen -*-===//
//
// An op on tensors joins the compiler through one of three hooks. The first is
// in Decomposition.h. This file has the other two, and the base that they
// share. An op can declare them in ODS, or get them as external models.
// docs/extending.md has an example of each.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_TD
#define CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_TD

include "mlir/IR/OpBase.td"

def ToSPIRV_ArrayOpInterface : OpInterface<"ArrayOpInterface"> {
  let cppNamespace = "::mlir::tospirv";
  let description = [{
    An op on whole arrays, which are tensors or memrefs. The host allocates a
    result before the kernel that computes it runs, and a fused result is never
    allocated at all. So its sizes must follow from the op's operands.
  }];
  let methods = [
    InterfaceMethod<[{
        Builds an `index` for each dimension of `result`. This is called only if
        one of them is dynamic.
      }],
      "::llvm::SmallVector<::mlir::Value>", "buildResultSizes",
      (ins "::mlir::OpResult":$result,
           "::mlir::tospirv::SizeBuilder &":$sizes)>,
    InterfaceMethod<[{
        Calls `sizes.require` for whatever the op assumes of dynamic sizes and
        of its integer operands. The host checks that before the op runs.
        Nothing else keeps the op's code from reading out of bounds.
      }],
      "void", "buildSizeChecks", (ins "::mlir::tospirv::SizeBuilder &":$sizes),
      "", [{ return; }]>,
    InterfaceMethod<[{
        Whether a result may have more elements than any operand. If so, the
        host checks that it does not have more than a kernel can address.
      }],
      "bool", "mayGrow", (ins), "", [{ return true; }]>,
    InterfaceMethod<[{
        Says how the op reads `operand`, a tensor. Fusion goes by this to decide
        whether the producer of that tensor joins the op's kernel.
      }],
      "::mlir::tospirv::OperandReads", "getOperandReads",
      (ins "::mlir::OpOperand &":$operand), "", [{ return {}; }]>
  ];
}

def ToSPIRV_ElementOpInterface
    : OpInterface<"ElementOpInterface", [ToSPIRV_ArrayOpInterface]> {
  let cppNamespace = "::mlir::tospirv";
  let description = [{
    An op on tensors of which each element can be computed on its own, such as a
    pad, a slice or an addition. Such an op needs no kernel and no memory: a
    kernel that reads its result computes the elements that it needs, where it
    needs them. If the result must be stored, the compiler supplies the kernel.
  }];
  let methods = [
    InterfaceMethod<[{
        Whether this op is of that kind. `linalg.generic` is, unless it reduces.
      }],
      "bool", "hasIndependentElements", (ins), "", [{ return true; }]>,
    InterfaceMethod<[{
        Emits the element of `result` at `indices`, which are in bounds. It gets
        the elements of its operands from `emitter`, at indices that must be in
        bounds too. Scalar operands can be used as they are.
      }],
      "::mlir::Value", "emitElement",
      (ins "::mlir::OpResult":$result,
           "::llvm::ArrayRef<::mlir::tospirv::Index>":$indices,
           "::mlir::tospirv::ElementEmitter &":$emitter)>,
    InterfaceMethod<[{
        Says what an element costs, and so how often it may be computed again
        in preference to being stored.
      }],
      "::mlir::tospirv::ElementCost", "getElementCost", (ins), "",
      [{ return ::mlir::tospirv::ElementCost::Computes; }]>,
    InterfaceMethod<[{
        Says roughly which elements one of `result` is computed from. This only
        steers the choice of a strategy. Without an answer, the result counts as
        an array in memory.
      }],
      "::std::optional<::llvm::SmallVector<::mlir::tospirv::ElementSource, 2>>",
      "estimateSources", (ins "::mlir::OpResult":$result), "",
      [{ return ::std::nullopt; }]>
  ];
}

def ToSPIRV_KernelRootOpInterface
    : OpInterface<"KernelRootOpInterface", [ToSPIRV_ArrayOpInterface]> {
  let cppNamespace = "::mlir::tospirv";
  let description = [{
    An op on tensors whose elements must be computed together, such as a
    reduction or a scan. It is the *root* of a kernel: it supplies the kernel's
    loops and exchanges, its *skeleton*, and other ops are fused into that.

    A *strategy* is an attribute of the op's own choosing that holds whatever
    may vary in its code, such as tile sizes. A user can put one on the op as
    `tospirv.strategy`, and `tospirv-run --tune` measures those that it offers.
  }];
  let methods = [
    InterfaceMethod<[{
        Whether this op is of that kind. `linalg.generic` is if it reduces.
      }],
      "bool", "needsOwnKernel", (ins), "", [{ return true; }]>,
    InterfaceMethod<[{
        Returns the start of the kernel's name, which profiles show.
      }],
      "::llvm::StringRef", "getKernelName", (ins), "",
      [{ return $_op->getName().stripDialect(); }]>,
    InterfaceMethod<[{
        Says whether `candidate` may join the kernel, which so far has
        `members`: this op, and then those that have joined. The candidate is
        the first other user of a member, or else an independent root that comes
        before that user. The default suits `KernelBuilder::storeResult`.
      }],
      "::mlir::tospirv::Joining", "mayJoin",
      (ins "::mlir::Operation *":$candidate,
           "::llvm::ArrayRef<::mlir::Operation *>":$members,
           "::mlir::tospirv::SizeBuilder &":$sizes), "",
      [{ return ::mlir::tospirv::joinIfElementwise(candidate, members); }]>,
    InterfaceMethod<[{
        Returns the strategy at `rank` in the order of expected speed. Every
        rank past the last gives the simplest strategy.
      }],
      "::mlir::Attribute", "selectStrategy",
      (ins "const ::mlir::tospirv::TargetDescription &":$target,
           "unsigned":$rank)>,
    InterfaceMethod<[{
        Checks that `strategy`, which may be any attribute, suits the op and
        `target`. If not, says why through `emitError`.
      }],
      "::llvm::LogicalResult", "verifyStrategy",
      (ins "::mlir::Attribute":$strategy,
           "const ::mlir::tospirv::TargetDescription &":$target,
           "::llvm::function_ref<::mlir::InFlightDiagnostic()>":$emitError)>,
    InterfaceMethod<[{
        Emits the kernel with a verified strategy: calls `kernel.launch` once,
        reads the operands with `kernel.emit`, and has each element of each
        result stored by one invocation.
      }],
      "void", "emitKernel",
      (ins "::mlir::Attribute":$strategy,
           "::mlir::tospirv::KernelBuilder &":$kernel)>
  ];
}

#endif // CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_TD
