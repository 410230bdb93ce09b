//===- Passes.td - From any program to a normal form -------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD

include "Compiler/IR/PassBase.td"

def NoteNamesPass : Pass<"tospirv-note-names", "ModuleOp"> {
  let summary = "Note the names of ops in their locations";
  let description = [{
    Records the name of an op in its location, which the ops that replace it
    inherit. An error at run time can then name the op that the program wrote,
    such as `tosa.gather`, and not what that op was lowered to.
  }];
}

def RefuseInternalOpsPass : Pass<"tospirv-refuse-internal-ops", "ModuleOp"> {
  let summary = "Refuse a program that has the compiler's own ops";
  let description = [{
    Each of them is valid only between certain stages, and the later passes
    count on having made it. Only `tospirv.combine` is for programs to write.
  }];
}

def LowerFrontEndsPass : CompilerPass<"tospirv-lower-front-ends", "ModuleOp"> {
  let summary = "Let each dialect in the program lower the program as a whole";
  let description = [{
    Calls `DecompositionInterface::lowerProgram` for each dialect that has an op
    in the program, and repeats while that changes which dialects there are.

    For TOSA, the hook infers shapes and applies upstream's conversion patterns
    without folding. Average pooling, resizing and transposed convolution have
    lowerings of our own, which take images of dynamic size.
  }];
}

def AdoptGPUModulesPass
    : CompilerPass<"tospirv-adopt-gpu-modules", "ModuleOp"> {
  let summary = "Take in ready-made kernels";
  let description = [{
    Removes the `gpu.module`s at the top of the program. A `gpu.launch_func`
    becomes a `gpu.launch` of a copy of its kernel. A kernel that nothing
    launches becomes a `tospirv.kernel` that keeps its name and the order of its
    arguments.
  }];
}

def FinishInliningPass : Pass<"tospirv-finish-inlining", "ModuleOp"> {
  let summary = "Inline the calls that upstream's inliner leaves";
  let description = [{
    Upstream's inliner leaves the calls inside a `gpu.launch`, and those marked
    `no_inline`. This pass inlines them if the callee has one block. Recursive
    calls stay, and `tospirv-prepare-input` refuses them.
  }];
}

def PrepareInputPass : CompilerPass<"tospirv-prepare-input", "ModuleOp"> {
  let summary = "Refuse what cannot be compiled, and make signatures arrays";
  let description = [{
    Runs after inlining. Makes prints of the calls to the CPU runner's library.
    Reports the other calls that remain, prints that cannot be formatted, and
    arrays (tensors and memrefs) that a device cannot hold.

    Callers pass only dense arrays, so in the signature of a public function a
    scalar becomes a 0-d tensor, and a memref gets the identity layout. Also,
    `ml_program` globals become constants or `memref.global`s, integer types
    lose their signs, and the LLVM dialect's constants become those of `arith`.
  }];
}

def DecomposePass : CompilerPass<"tospirv-decompose", "func::FuncOp"> {
  let summary = "Replace ops with others, as their dialects say";
  let description = [{
    Applies the patterns of every dialect's `DecompositionInterface` until none
    matches, and folds nothing. Among upstream's ops, this replaces
    `linalg.softmax`, `pack` and `unpack`, and `tensor.gather`, `scatter`,
    `generate`, `splat`, `insert`, `bitcast` and `reshape`.
  }];
}

def LocalizeMemoryPass
    : CompilerPass<"tospirv-localize-memory", "func::FuncOp"> {
  let summary =
      "Move workgroup and private memory into the launches that use it";
  let description = [{
    Workgroup or private memory that is allocated before a `gpu.launch` would be
    one array on the host, shared by all workgroups. This pass clones the
    allocation and its views into each launch that uses them. It is an error if
    the host accesses such memory, or if a launch reads it but never writes it.
  }];
}

def CheckShapesPass : CompilerPass<"tospirv-check-shapes", "func::FuncOp"> {
  let summary = "Assert what ops assume of their dynamic sizes";
  let description = [{
    Adds a `cf.assert` on the host for each assumption that an op makes of
    dynamic sizes, such as that its operands agree or that a slice is in bounds.
    This must run before any folding, which takes the assumptions for granted
    and may remove the op that makes them.
  }];
}

def NormalizePass : CompilerPass<"tospirv-normalize", "func::FuncOp"> {
  let summary = "Reduce Linalg and tensor ops to a few kinds";
  let description = [{
    Named Linalg ops, arithmetic on tensors, and copies and fills of memrefs
    become `linalg.generic`. A loop of a generic stays parallel only if each
    iteration has its own outputs. `bufferization.to_tensor` and `to_buffer`
    become copies, the index dialect becomes `arith`, and deallocations are
    erased. `tospirv-verify-normal-form` says what the result must satisfy.
  }];
}

def CleanupPass : CompilerPass<"tospirv-cleanup", "func::FuncOp"> {
  let summary = "Fold constants into ops, types and control flow";
  let description = [{
    Moves constant sizes into types, and removes the branches, loops and
    assertions whose outcome is known. This takes the place of MLIR's
    canonicalizer, some of whose patterns and folders change results: it runs
    only those that have been read and tested.
  }];
}

def BufferizeTilesPass
    : CompilerPass<"tospirv-bufferize-tiles", "func::FuncOp"> {
  let summary = "Restate tiled and vectorized code on memrefs";
  let description = [{
    Runs upstream's bufferization on each `scf.forall` that computes tensors, and
    on each write of a vector to a tensor, with the loops around it. A loop
    that only inserts single elements counts as such a write. Such code
    can then become one kernel. The tensors that it takes are not changed, and
    the rest of the function stays on tensors. An `scf.forall` with an op that
    needs a kernel of its own becomes a sequential loop on tensors.
  }];
}

def RecognizeAttentionPass
    : CompilerPass<"tospirv-recognize-attention", "func::FuncOp"> {
  let summary = "Make a product, a softmax and a product one tospirv.attention";
  let description = [{
    It sees through reshapes, transposes and broadcasts, and applies only where
    the scores and the weights have no other use, and the softmax and the sums
    are in f32. What computes the scores from the first product moves into the
    op's region, and so do cheap masks. Keys and values that are repeated for a
    group of heads become broadcast operands.

    A `tospirv.attention` of the program is rebuilt likewise, unless it has a
    strategy. One whose head sizes have no kernel is decomposed into generics.
  }];
}

def VerifyNormalFormPass
    : Pass<"tospirv-verify-normal-form", "func::FuncOp"> {
  let summary = "Check what the Input stage leaves";
  let description = [{
    Fails unless the function is in the normal form that later stages rely on:

    - There is no call, and no structured Linalg op but `linalg.generic`.
    - Each parallel loop of a generic indexes all of its outputs.
    - No `tospirv.combine` has a result of type `index`.
    - Outside kernels, there is no `to_tensor` or `to_buffer`. An op there that
      makes a tensor has the element or the kernel-root interface and at most
      one block, unless it is a constant, `tensor.from_elements`,
      `tospirv.as_tensor` or control flow.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD
