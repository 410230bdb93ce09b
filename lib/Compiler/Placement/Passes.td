//===- Passes.td - What runs on the host and the device ----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD

include "Compiler/IR/PassBase.td"

def LaunchLoopsPass : CompilerPass<"tospirv-launch-loops", "func::FuncOp"> {
  let summary = "Move code that touches memref elements to the device";
  let description = [{
    The host cannot access the elements of an array. A parallel loop becomes a
    `gpu.launch` with an invocation for each iteration, or with a workgroup if
    it is an `scf.forall` over large tiles. Other code that accesses a memref
    becomes a launch of one invocation. Control flow that has launches in it
    stays on the host. A `linalg.generic` on memrefs is restated on tensors, so
    that it is fused and tiled like any other.
  }];
}

def SimplifyGenericsPass
    : CompilerPass<"tospirv-simplify-generics", "func::FuncOp"> {
  let summary = "Remove what would stand in the way of fusion";
  let description = [{
    Drops the unit dimensions and unused operands of each `linalg.generic`, and
    reshapes that undo each other. A splat constant becomes a generic, and an
    output whose elements are not read becomes a `tensor.empty`.
  }];
}

def CarryArraysPass : CompilerPass<"tospirv-carry-arrays", "func::FuncOp"> {
  let summary =
      "Have the host's control flow carry only whole arrays and integers";
  let description = [{
    The host holds only integers and whole arrays. So any other scalar crosses
    a loop or a branch of the host in a 0-d tensor, and a memref view crosses as
    its storage, offset, sizes and strides.
  }];
}

def PlaceScalarsPass : CompilerPass<"tospirv-place-scalars", "func::FuncOp"> {
  let summary = "Decide where each scalar outside a kernel is computed";
  let description = [{
    The host computes with integers alone. If it needs one for control flow or
    a size, and that depends on the contents of an array, it reads it back with
    `tospirv.read`. The scalars that it cannot compute are computed again in
    each kernel that uses them. `tensor.from_elements` becomes a `tospirv.write`
    if the host has all the elements, and otherwise a generic.
  }];
}

def CheckExtentsPass : CompilerPass<"tospirv-check-extents", "func::FuncOp"> {
  let summary = "Assert that arrays fit in an index, and views in their storage";
  let description = [{
    Adds the host's assertions that an array of dynamic shape has at most
    2^31 - 1 elements, that a `memref.reinterpret_cast` stays in its storage,
    and that the source of a `memref.cast` has the stated layout. It must follow
    `tospirv-carry-arrays`, after which the storage of every view is known.
  }];
}

def WidenIndexTensorsPass
    : CompilerPass<"tospirv-widen-index-tensors", "func::FuncOp"> {
  let summary =
      "Pass indices that may not fit in 32 bits between generics as i64";
  let description = [{
    An `index` in an array has 32 bits. A tensor of indices that only goes from
    one generic into others becomes a tensor of `i64` if its elements may need
    more. It must precede `tospirv-guard-faults`, whose proofs assume that the
    elements of a tensor of indices fit.
  }];
}

def GuardFaultsPass : CompilerPass<"tospirv-guard-faults", "func::FuncOp"> {
  let summary = "Guard accesses to single elements, and integer divisions";
  let description = [{
    Makes an access out of bounds or a division by zero fail the call. An index
    that is proved to be in bounds gets no check. One that is linear in the
    counters of loops is checked once, by the host. The kernel tests any other
    and skips the access: a write then fails at once, and the result of a read
    is marked with `tospirv.checked`, so that it fails only if it is used. A
    divisor that may be zero is marked likewise.
  }];
}

def WidenIndicesPass : CompilerPass<"tospirv-widen-indices", "func::FuncOp"> {
  let summary = "Compute in i64 the indices that may not fit in 32 bits";
  let description = [{
    `index` has 64 bits in a program and 32 in a kernel. Device arithmetic that
    may give another result in 32 bits is restated in `i64`, or in `i32` if only
    its low bits are used. Storing an index that does not fit fails the call.
    It must follow `tospirv-guard-faults`, since it assumes that every address
    is in bounds.
  }];
}

def VerifyPlacementPass
    : Pass<"tospirv-verify-placement", "func::FuncOp"> {
  let summary = "Check what the Placement stage leaves";
  let description = [{
    Checks that the host has no parallel or affine loop, no access to an element
    of a memref and no generic on memrefs, and that its loops and branches carry
    no strided view, and no scalar but an integer.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD
