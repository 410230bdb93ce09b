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

def LowerTosaPass : Pass<"tospirv-lower-tosa", "ModuleOp"> {
  let summary = "Lower TOSA to Linalg, if the program has any";
  let description = [{
    Infers shapes, and applies upstream's conversion patterns without folding or
    canonicalizing. Average pooling, resizing and transposed convolution have
    lowerings of their own, which take images of dynamic size.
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

def CheckExtentsPass : CompilerPass<"tospirv-check-extents", "func::FuncOp"> {
  let summary = "Assert that arrays fit in an index, and views in their storage";
  let description = [{
    Runs once the host's control flow carries only whole arrays, so that every
    view's storage is known.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_PASSES_TD
