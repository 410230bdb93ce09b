//===- Passes.td - What runs on the host and the device ----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD

include "Compiler/IR/PassBase.td"

def LaunchLoopsPass : CompilerPass<"tospirv-launch-loops", "func::FuncOp"> {
  let summary = "Move code that touches memref elements to the device";
  let description = [{
    A parallel loop becomes a `gpu.launch` with an invocation per iteration, and
    other code a launch of one invocation. A generic on memrefs is restated on
    tensors, so that it gets the same strategies.
  }];
}

def SimplifyGenericsPass
    : CompilerPass<"tospirv-simplify-generics", "func::FuncOp"> {
  let summary = "Remove what would stand in the way of fusion";
  let description = [{
    Drops unit dimensions, unused operands and splat constants.
  }];
}

def CarryArraysPass : CompilerPass<"tospirv-carry-arrays", "func::FuncOp"> {
  let summary = "Have the host's control flow carry only whole arrays and integers";
  let description = [{
    Any other number crosses a loop or a branch as a 0-d tensor, and a view as
    its storage, offset, sizes and strides.
  }];
}

def PlaceScalarsPass : CompilerPass<"tospirv-place-scalars", "func::FuncOp"> {
  let summary = "Decide where each scalar outside a kernel is computed";
  let description = [{
    The host computes with integers alone. One that it needs for control flow or
    a size, but that depends on data, is read back with `tospirv.read`. Other
    scalars are recomputed in each kernel that uses them.
  }];
}

def CheckExtentsPass : CompilerPass<"tospirv-check-extents", "func::FuncOp"> {
  let summary = "Assert that arrays fit in an index, and views in their storage";
  let description = [{
    Runs once the host's control flow carries only whole arrays, so that every
    view's storage is known.
  }];
}

def GuardFaultsPass : CompilerPass<"tospirv-guard-faults", "func::FuncOp"> {
  let summary = "Guard accesses to single elements, and integer divisions";
  let description = [{
    A bound that is proved costs nothing, and one that is linear in the counters
    of loops is checked once by the host. For any other, the kernel skips the op
    and marks its result with `tospirv.checked`.
  }];
}

def WidenIndicesPass : CompilerPass<"tospirv-widen-indices", "func::FuncOp"> {
  let summary = "Compute in i64 the indices that may not fit in 32 bits";
  let description = [{
    Afterwards every `index` in device code fits in 32 bits, so the conversion
    to SPIR-V gives the results that 64 bits would.
  }];
}

def VerifyPlacementPass
    : Pass<"tospirv-verify-placement", "func::FuncOp"> {
  let summary = "Check what the Placement stage leaves";
  let description = [{
    On the host there is no parallel or affine loop, no access to an element of a
    memref, and no generic on memrefs. Its control flow carries no view, and no
    number but an integer.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_TD
