//===- Passes.td - From any program to a normal form -------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD

include "Compiler/IR/PassBase.td"

def NoteNamesPass : Pass<"tospirv-note-names", "ModuleOp"> {
  let summary = "Note the names of ops in their locations";
  let description = [{
    An error at run time then names the op that the program wrote, such as
    `tosa.gather`, and not what that op was lowered to.
  }];
}

def LowerFrontEndsPass : CompilerPass<"tospirv-lower-front-ends", "ModuleOp"> {
  let summary = "Let each dialect in the program lower the program as a whole";
  let description = [{
    Calls `DecompositionInterface::lowerProgram`. For TOSA, that infers shapes
    and applies upstream's conversion patterns without folding. Average pooling,
    resizing and transposed convolution have lowerings of our own, which take
    images of dynamic size.
  }];
}

def AdoptGPUModulesPass
    : CompilerPass<"tospirv-adopt-gpu-modules", "ModuleOp"> {
  let summary = "Take in ready-made kernels";
  let description = [{
    A `gpu.launch_func` becomes a `gpu.launch`. A kernel that nothing launches
    becomes a `tospirv.kernel` that keeps its name and its argument order.
  }];
}

def FinishInliningPass : Pass<"tospirv-finish-inlining", "ModuleOp"> {
  let summary = "Inline the calls that upstream's inliner leaves";
  let description = [{
    These are calls inside a `gpu.launch`, and those marked `no_inline`.
  }];
}

def PrepareInputPass : CompilerPass<"tospirv-prepare-input", "ModuleOp"> {
  let summary = "Refuse what cannot be compiled, and make signatures arrays";
  let description = [{
    Runs after inlining. Scalar arguments and results become 0-d tensors, memref
    arguments get the identity layout, and `ml_program` globals become constants
    or `memref.global`s. Integer types lose their signs, and the LLVM dialect's
    constants become those of `arith`.
  }];
}

def DecomposePass : CompilerPass<"tospirv-decompose", "func::FuncOp"> {
  let summary = "Replace ops with others, as their dialects say";
  let description = [{
    Applies the patterns of every dialect's `DecompositionInterface` until none
    matches. Upstream's softmax, pack, gather and their kin go this way.
  }];
}

def LocalizeMemoryPass
    : CompilerPass<"tospirv-localize-memory", "func::FuncOp"> {
  let summary = "Move workgroup and private memory into the launches that use it";
}

def CheckShapesPass : CompilerPass<"tospirv-check-shapes", "func::FuncOp"> {
  let summary = "Assert what ops assume of their dynamic sizes";
  let description = [{
    Runs before any rewriting, which takes these assumptions for granted.
  }];
}

def NormalizePass : CompilerPass<"tospirv-normalize", "func::FuncOp"> {
  let summary = "Reduce Linalg and tensor ops to a few kinds";
  let description = [{
    What remains is `linalg.generic`, slices, pads, concatenations and reshapes.
    A generic's loop is parallel only if each iteration has its own outputs.
  }];
}

def CleanupPass : CompilerPass<"tospirv-cleanup", "func::FuncOp"> {
  let summary = "Fold constants into ops, types and control flow";
  let description = [{
    This takes the place of MLIR's canonicalizer, some of whose patterns and
    folders change results. It runs only those that have been read and tested.
  }];
}

def VerifyNormalFormPass
    : Pass<"tospirv-verify-normal-form", "func::FuncOp"> {
  let summary = "Check what the Input stage leaves";
  let description = [{
    - There is no call, and no Linalg op but `linalg.generic`.
    - Each parallel loop of a generic indexes all of its outputs.
    - On the host, there is no `to_tensor` or `to_buffer`, and an op that makes a
      tensor has the element or the kernel-root interface, unless it is a
      constant, `tensor.from_elements` or control flow.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD
