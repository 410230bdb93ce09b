//===- AccessTracer.h - The arrays behind a tensor --------------*- C++ -*-===//
//
// An operand of a kernel's op may be computed by fused ops. This follows it
// back to the arrays that its elements are loaded from, and expresses their
// indices in the loops of the kernel's root. It serves Workload.h, and so may
// approximate.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSTRACER_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSTRACER_H

#include "Compiler/Strategy/Workload.h"

namespace mlir::tospirv {

/// The cost model needs a number for each dynamic size. A power of two would
/// make every tile divide it, and so hide what a large tile wastes at the edge
/// of a real array. 504 is 8 * 63: small tiles divide it, and those from 16 on
/// do not.
constexpr int64_t kTypicalDynamicSize = 504;
/// A cache line has at most about this many elements, so a greater alignment
/// gains nothing.
constexpr int64_t kMaxAlignment = 128;

class AccessTracer {
public:
  using Dim = ArrayAccess::Dim;
  /// The index of each dimension of a tensor, or of each loop of an op.
  using Dims = SmallVector<Dim, 4>;

  AccessTracer(const Workload &kernel, SmallVectorImpl<ArrayAccess> &accesses)
      : kernel(kernel), numLoops(kernel.sizes.size()), accesses(accesses) {}
  /// Records in `accesses` only what `earlier` has not recorded.
  AccessTracer(const AccessTracer &earlier,
               SmallVectorImpl<ArrayAccess> &accesses)
      : kernel(earlier.kernel), numLoops(earlier.numLoops), accesses(accesses),
        traced(earlier.traced) {}

  /// Returns the index that is each loop's own counter.
  Dims getLoops() const;
  Dims apply(AffineMap map, const Dims &loops) const;
  /// Returns where the element at `dims` of its source is in a reshape's
  /// result.
  Dims renumber(Operation *reshape, const Dims &dims) const;

  /// Records the accesses that computing `tensor` at the indices `dims` takes.
  void trace(Value tensor, const Dims &dims, int64_t alignment = kMaxAlignment);
  /// Records a store of `tensor`.
  void addStore(Value tensor, const Dims &dims);

  /// The ops that are evaluated on the way.
  DenseSet<Operation *> visited;

private:
  Dim apply(AffineExpr expr, const Dims &loops) const;
  Dim getDistances(Value tensor, const Dims &dims) const;
  void addArray(Value tensor, const Dims &dims, int64_t alignment);
  void traceReshape(Operation *reshape, const Dims &dims, int64_t alignment);
  Dims enterGroups(Value tensor, AffineMap map, Dims dims);
  std::optional<Dims> regroup(Operation *reshape, const Dims &dims) const;

  const Workload &kernel;
  unsigned numLoops;
  SmallVectorImpl<ArrayAccess> &accesses;
  DenseMap<Value, SmallVector<Dims, 1>> traced;
  /// `ArrayAccess::repeats` for the tensor that is being traced.
  SmallVector<int64_t, 8> repeats;
};

/// Returns a number that is known to divide dimension `dim` of `tensor`. Only a
/// specialization knows one for a dynamic size, from the op that states it.
int64_t getDivisorOfSize(Value tensor, unsigned dim);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSTRACER_H
