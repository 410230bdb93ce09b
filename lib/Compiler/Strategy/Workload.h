//===- Workload.h - What a kernel reads and computes ------------*- C++ -*-===//
//
// The search tries thousands of strategies on a kernel, too many to inspect the
// IR for each. So the cost model works on this summary of the kernel's accesses
// and arithmetic. It only steers a choice among valid strategies, so it may
// approximate.
//
// A *row* is one iteration of the parallel loops of the kernel's root.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H

#include "Compiler/Analysis/Dequantization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

struct TargetDescription;

/// How an array is accessed, in terms of the loops of the kernel's root.
struct ArrayAccess {
  /// The index of one dimension, as a factor for each loop. With loops (i, j,
  /// k), the index `2 * i + k` is {2, 0, 1}.
  using Dim = SmallVector<int64_t, 8>;

  /// The index of each dimension whose size is not 1. There is at least one,
  /// and the last is contiguous in memory.
  SmallVector<Dim, 4> dims;
  /// The distance in memory, in elements, between two iterations that are
  /// neighbours along each loop.
  SmallVector<int64_t, 8> strides;
  /// How many neighbours along each loop read the same element, as 8 do a word
  /// of 4-bit weights. `dims` and `strides` then take those as one iteration.
  /// If this is empty, all are 1.
  SmallVector<int64_t, 8> repeats;
  /// The instructions that dequantize all that one element holds.
  int64_t opsPerElement = 0;
  int64_t elementBytes = 0;
  double arrayBytes = 0;
  /// A power of two that divides the position, in elements, at which each run
  /// of the last dimension starts.
  int64_t alignment = 1;
  /// Whether neighbouring elements of this type can be accessed as a vector.
  bool mayMerge = true;
  bool isStore = false;
  /// Whether this loads again what an earlier pass over the row has loaded.
  bool isReload = false;

  bool dependsOn(unsigned loop) const;
  int64_t getRepeats(unsigned loop) const {
    return repeats.empty() ? 1 : repeats[loop];
  }
  /// Returns how many different elements `extent` iterations of `loop` read.
  int64_t countSteps(unsigned loop, int64_t extent) const {
    return repeats.empty() ? extent
                           : llvm::divideCeilSigned(extent, repeats[loop]);
  }
  /// Returns how many different indices of dimension `dim` are used by a block
  /// of iterations, whose extent along each loop is in `block`.
  int64_t countIndices(size_t dim, ArrayRef<int64_t> block) const;
};

struct Workload {
  Workload(linalg::GenericOp root, const TargetDescription &target);

  /// Returns the accesses that computing `tensor` takes, where `map` gives its
  /// indices in terms of the root's loops.
  SmallVector<ArrayAccess, 1> trace(Value tensor, AffineMap map) const;

  /// The costs of a CPU are fitted to a coarser summary: one that does not look
  /// through reshapes, has only the accesses of the root, takes any elements to
  /// be mergeable, and leaves `resultRegisters` at 0.
  bool isCoarse;
  /// These ops are looked through even so. Their instructions are counted with
  /// the data that they read, since the rows of a tile may share them.
  Dequantizations dequantizations;
  /// The size of each loop. A dynamic one is replaced by a typical one.
  SmallVector<int64_t> sizes;
  llvm::SmallBitVector isDynamic;
  /// A number that is sure to divide the real size of each loop.
  SmallVector<int64_t> divisors;
  SmallVector<unsigned, 4> parallelLoops, reductionLoops;
  /// See `tospirv::reusesInputs`.
  bool reusesInputs;
  /// The accesses in each iteration, and those made once for each row. The
  /// latter end with the stores. If the kernel has none for each row, as a
  /// softmax does not, the root's results stand in for them.
  SmallVector<ArrayAccess, 0> inputs, perRow;
  /// How often the kernel passes over each row, as a softmax does three times,
  /// and the accesses in each iteration of the passes after the root's.
  int64_t numPasses = 1;
  SmallVector<ArrayAccess, 0> laterPasses;
  /// The instructions of arithmetic in each iteration, and once for each row.
  int64_t opsPerIteration = 0, opsPerRow = 0;
  /// Whether those count the emulation of f64.
  bool emulatesF64 = false;
  /// How many of the kernel's ops are reductions, and the registers that their
  /// results take for each row.
  int64_t numReductions = 0, resultRegisters = 0;
};

/// Returns a number that is sure to divide the size of `loop`, at least 1.
int64_t getDivisorOfLoop(linalg::GenericOp op, unsigned loop);

/// Returns the flat memref that holds just the elements of `tensor`, in
/// row-major order, or null if there is none.
Value getDenseArray(Value tensor);

/// Whether the code in `block` may compute a fault (IR/Faults.h).
bool hasCheckedOp(Block &block);

/// Whether GroupAccesses makes vectors of neighbouring elements of `type`.
bool mayMergeAccesses(Type type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKLOAD_H
