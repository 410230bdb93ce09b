//===- Elementwise.h - The arrays of an elementwise kernel ------*- C++ -*-===//
//
// A kernel without a reduction does little but load and store, so its speed
// depends on the order in which it visits its arrays. `#tospirv.flat` and
// `#tospirv.transpose` both go by that order. This has what their searches and
// their skeletons share, and the rules for `#tospirv.flat`.
//
// An *order* is a list of the root's loops, the slowest-varying first.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ELEMENTWISE_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ELEMENTWISE_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

using LoopOrder = SmallVector<unsigned, 4>;

/// A tensor of which each iteration of the root reads one element.
struct Source {
  Value tensor;
  /// From the root's loops to the indices of that element.
  AffineMap map;

  bool operator==(const Source &) const = default;
};

/// Returns the map of the root's first result, whose order the kernel follows.
AffineMap getResultMap(linalg::GenericOp root);
LoopOrder getResultOrder(linalg::GenericOp root);

/// Returns what `root` reads, looking through the generics that are fused into
/// it as far as they only permute or broadcast. Unlike a `Workload`, this is
/// exact. If a map is a permutation, its tensor has the sizes of the loops.
SmallVector<Source> findSources(linalg::GenericOp root);

/// If each element of `source` lies at the same position of a flat memref as
/// the element of the first result that is computed from it, returns that
/// memref.
Value getArrayInStep(const Source &source, linalg::GenericOp root);

/// Returns why neither of the two strategies suits `root` with workgroups of
/// `invocations`, if that is so.
std::optional<std::string>
findElementwiseProblem(linalg::GenericOp root, int64_t invocations,
                       const TargetDescription &target);

/// Returns why `strategy` does not fit `root` on `target`, if it does not.
std::optional<std::string> findStrategyProblem(linalg::GenericOp root,
                                               FlatAttr strategy,
                                               const TargetDescription &target);

/// The elements of one invocation are straight-line code, so this bounds the
/// size of a kernel.
constexpr int64_t kMaxElementsPerInvocation = 256;

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ELEMENTWISE_H
