//===- Passes.td - From a program to kernels ---------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_DISPATCH_PASSES_TD
#define CONVERTTOSPIRV_LIB_DISPATCH_PASSES_TD

include "mlir/Pass/PassBase.td"

class DispatchPass<string name, string anchor> : Pass<name, anchor> {
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "cf::ControlFlowDialect",
    "func::FuncDialect", "gpu::GPUDialect", "linalg::LinalgDialect",
    "math::MathDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "tospirv::ToSPIRVDialect", "vector::VectorDialect"
  ];
}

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
    : DispatchPass<"tospirv-adopt-gpu-modules", "ModuleOp"> {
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

def PrepareInputPass : DispatchPass<"tospirv-prepare-input", "ModuleOp"> {
  let summary = "Refuse what cannot be compiled, and make signatures arrays";
  let description = [{
    Runs after inlining. Scalar arguments and results become 0-d tensors, memref
    arguments get the identity layout, and `ml_program` globals become constants
    or `memref.global`s. Integer types lose their signs, and the LLVM dialect's
    constants become those of `arith`.
  }];
}

def LocalizeMemoryPass
    : DispatchPass<"tospirv-localize-memory", "func::FuncOp"> {
  let summary = "Move workgroup and private memory into the launches that use it";
}

def CheckShapesPass : DispatchPass<"tospirv-check-shapes", "func::FuncOp"> {
  let summary = "Assert what ops assume of their dynamic sizes";
  let description = [{
    Runs before any rewriting, which takes these assumptions for granted.
  }];
}

def NormalizePass : DispatchPass<"tospirv-normalize", "func::FuncOp"> {
  let summary = "Reduce Linalg and tensor ops to a few kinds";
  let description = [{
    What remains is `linalg.generic`, slices, pads, concatenations and reshapes.
    A generic's loop is parallel only if each iteration has its own outputs.
  }];
}

def CleanupPass : DispatchPass<"tospirv-cleanup", "func::FuncOp"> {
  let summary = "Fold constants into ops, types and control flow";
  let description = [{
    This takes the place of MLIR's canonicalizer, some of whose patterns and
    folders change results. It runs only those that have been read and tested.
  }];
}

def LaunchLoopsPass : DispatchPass<"tospirv-launch-loops", "func::FuncOp"> {
  let summary = "Move code that touches memref elements to the device";
  let description = [{
    A parallel loop becomes a `gpu.launch` with an invocation per iteration, and
    other code a launch of one invocation. A generic on memrefs is restated on
    tensors, so that it gets the same strategies.
  }];
}

def SimplifyPass : DispatchPass<"tospirv-simplify", "func::FuncOp"> {
  let summary = "Remove what would stand in the way of fusion";
  let description = [{
    Drops unit dimensions, unused operands and splat constants.
  }];
}

def PlaceScalarsPass : DispatchPass<"tospirv-place-scalars", "func::FuncOp"> {
  let summary = "Decide where each scalar outside a kernel is computed";
  let description = [{
    The host computes with integers alone. One that it needs for control flow or
    a size, but that depends on data, is read back with `tospirv.read`. Other
    scalars are recomputed in each kernel that uses them, and cross host control
    flow as 0-d tensors. A view crosses it as its storage and its layout.
  }];
}

def CheckExtentsPass : DispatchPass<"tospirv-check-extents", "func::FuncOp"> {
  let summary = "Assert that arrays fit in an index, and views in their storage";
  let description = [{
    Runs once the host's control flow carries only whole arrays, so that every
    view's storage is known.
  }];
}

def GuardFaultsPass : DispatchPass<"tospirv-guard-faults", "func::FuncOp"> {
  let summary = "Guard accesses to single elements, and integer divisions";
  let description = [{
    A bound that is proved costs nothing, and one that is linear in the counters
    of loops is checked once by the host. For any other, the kernel skips the op
    and marks its result with `tospirv.checked`.
  }];
}

def WidenIndicesPass : DispatchPass<"tospirv-widen-indices", "func::FuncOp"> {
  let summary = "Compute in i64 the indices that may not fit in 32 bits";
  let description = [{
    Afterwards every `index` in device code fits in 32 bits, so the conversion
    to SPIR-V gives the results that 64 bits would.
  }];
}

def SplitReductionsPass
    : DispatchPass<"tospirv-split-reductions", "func::FuncOp"> {
  let summary = "Cut long reductions into stages";
  let description = [{
    A reduction with few results is computed as partial results first, if its
    body allows another order or is a search such as argmax. One that is still
    too long for the target's loop limit runs in order, a piece for each launch.
  }];
}

def FormKernelsPass : DispatchPass<"tospirv-form-kernels", "ModuleOp"> {
  let summary = "Fuse tensor ops, and outline each group and launch as a kernel";
  let description = [{
    Identical kernels are kept once.
  }];
}

def LowerHostPass : DispatchPass<"tospirv-lower-host", "func::FuncOp"> {
  let summary = "Leave only ops that a bundle's schedule has, or say which is not";
}

#endif // CONVERTTOSPIRV_LIB_DISPATCH_PASSES_TD
