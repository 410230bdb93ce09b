//===- Passes.td - Which ops share a kernel ----------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD

include "Compiler/IR/PassBase.td"

def RelaxNarrowSumsPass : Pass<"tospirv-relax-narrow-sums", "func::FuncOp"> {
  let summary = "Let the terms of 16-bit sums be added in any order";
  let description = [{
    For `--fast-math`. Where a reduction adds to an accumulator of f16 or bf16,
    the addition gets the flags `reassoc` and `contract`. So does a product that
    is its term.
  }];
}

def PackConstantsPass
    : CompilerPass<"tospirv-pack-constants", "func::FuncOp"> {
  let summary = "Store a constant of 4-bit elements with eight in a word";
  let description = [{
    The constant becomes one of `i32`, and a `linalg.generic` that unpacks it,
    which is later fused into its readers. It stays as it is if an op reads it
    that cannot be fused with that generic, such as a `gpu.launch`.
  }];
}

def HoistConstantWorkPass
    : CompilerPass<"tospirv-hoist-constant-work", "ModuleOp"> {
  let summary = "Move work on constants alone to a function that runs at loading";
  let description = [{
    That function, the *initializer*, stores each result in a global. An op stays
    if it may fault, if it only moves, widens or dequantizes data, or if it has
    independent elements and a result that is larger than the constants behind
    it.
  }];
}

def ExpandScattersPass
    : CompilerPass<"tospirv-expand-scatters", "func::FuncOp"> {
  let summary = "Restate a scatter as a copy and updates of that copy";
  let description = [{
    Each `tospirv.update` will be one launch. Which are needed depends on the
    region, the sizes and the kind of device, unless the scatter names a method
    as its `tospirv.strategy`. An index out of bounds is marked as a fault, and
    its update is skipped.
  }];
}

def InsertInPlacePass
    : CompilerPass<"tospirv-insert-in-place", "func::FuncOp"> {
  let summary = "Restate an insertion as a copy and a store of its slice";
  let description = [{
    That is done where the result must be stored whole, and the destination is
    carried by control flow, is read from a memref, is a writable argument, or
    takes many insertions in a row. A loop that carries it starts with a copy.
    `tospirv-form-kernels` elides the copies that are needless. A concatenation
    of many tensors of dynamic size becomes a store of each.
  }];
}

def PlanAttentionPass : CompilerPass<"tospirv-plan-attention", "func::FuncOp"> {
  let summary = "Cut the keys of attention into parts, or let it skip some";
  let description = [{
    A `tospirv.attention` with few queries and many keys would leave most of the
    device idle. It gets `parts`, and a generic merges their results. One with
    many queries and a mask that differs between them gets a `bound`, with which
    its kernel skips masked keys. Where the sizes are dynamic, the host chooses
    among those forms. For a GPU without shuffles, an op with few scores is
    decomposed. An op that has a `tospirv.strategy` is left alone.
  }];
}

def SplitReductionsPass
    : CompilerPass<"tospirv-split-reductions", "func::FuncOp"> {
  let summary = "Reduce a long loop in parts, and then reduce the parts";
  let description = [{
    A reduction with few results and many iterations would leave most of the
    device idle. It becomes two: one computes partial results in parallel, and
    the other merges them. That needs an associative body, or a search such as
    argmax. An op that has a `tospirv.strategy` is left alone.
  }];
}

def SplitScansPass : CompilerPass<"tospirv-split-scans", "func::FuncOp"> {
  let summary = "Scan a long row in parts";
  let description = [{
    A scan of a few long rows would leave most of the device idle. It becomes
    three ops: one merges each part of a row, one scans those totals, and one
    scans each part from there. With dynamic sizes, the host chooses the length
    of a part. A scan that is sequential or has a `tospirv.strategy` is left
    alone.
  }];
}

def SplitSortsPass : CompilerPass<"tospirv-split-sorts", "func::FuncOp"> {
  let summary = "Restate each sort and top-k with ops of one kernel each";
  let description = [{
    A row that is too long for one kernel, or of dynamic length, is sorted in
    runs, which a loop of the host then merges. A top-k of such a row first rules
    out most of it. A sort of which only slices are used becomes a top-k.
  }];
}

def FormKernelsPass : CompilerPass<"tospirv-form-kernels", "ModuleOp"> {
  let summary = "Fuse tensor ops, and outline each group and launch as a kernel";
  let description = [{
    Each reduction, or other root of a kernel, takes the consumers that it
    accepts. Elementwise and data-movement ops are recomputed in the kernels
    that read them, where that is cheap. Each group, and each `gpu.launch`,
    becomes a `tospirv.kernel` and a `tospirv.launch`, with a new array for each
    result. Identical kernels are kept once, and a copy of a whole array is
    elided where its source can serve.
  }];
}

def LowerHostPass : CompilerPass<"tospirv-lower-host", "func::FuncOp"> {
  let summary = "Restate what is left of a function with the ops of a schedule";
  let description = [{
    A schedule is the host's part of a program. Casts and reshapes become
    `tospirv.reshape`, `scf.for` becomes `scf.while`, `scf.index_switch` becomes
    `scf.if`, rounding divisions become plain ones, and `tospirv.checked`
    becomes assertions.
  }];
}

def VerifySchedulePass
    : Pass<"tospirv-verify-schedule", "func::FuncOp"> {
  let summary = "Check what the Kernels stage leaves";
  let description = [{
    A function has only ops that a bundle's schedule has: integer arithmetic,
    `scf.if` and `scf.while`, assertions, launches, and ops that make, reshape,
    read or write whole arrays.
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_TD
