//===- MatmulView.h - A product as the search sees it -----------*- C++ -*-===//
//
// The search for a staged strategy treats each product as a matmul. Its two
// *factors* are the first two inputs that a reduction loop indexes. Each has a
// *side*: the parallel loops that index it, and not the other factor. The other
// parallel loops are the *batch*. For a convolution,
//
//   O[n, f, h, w] += I[n, c, h + r, w + s] * W[f, c, r, s]
//
// the side of I is (n, h, w), that of W is (f), and there is no batch.
//
// The view also says how the arrays lie along those loops. It only steers a
// choice among valid strategies, so it may approximate.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_MATMULVIEW_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_MATMULVIEW_H

#include "Compiler/IR/Dialect.h"
#include "Compiler/Strategy/Workload.h"

#include <array>
#include <optional>

namespace mlir::tospirv {

/// How an array lies along some flattened loops.
struct Stretch {
  /// The elements that follow each other without a gap, and how many of those
  /// one access can take.
  int64_t length = 1, run = 1;
  /// This is 0 if there is no array, because the elements are computed.
  int64_t elementBytes = 0;
};

struct MatmulView {
  /// A factor and its side.
  struct Side {
    OpOperand *factor = nullptr;
    SmallVector<unsigned> loops;
    /// The iterations of those loops.
    int64_t size = 1;
    /// Whether the factor has an index such as a convolution's `h + r`.
    bool hasWindows = false;
    /// Whether the factor is contiguous along the reduction, or else along this
    /// side, and how it lies in that direction.
    bool isAlongReduction = true;
    Stretch stretch;
  };

  /// Returns nothing if `root` lacks a factor or a side.
  static std::optional<MatmulView> match(linalg::GenericOp root,
                                         const Workload &kernel);
  /// Returns the view whose sides are the two axes of `strategy`. That must
  /// have been chosen for the same op, though perhaps with other sizes.
  static MatmulView get(linalg::GenericOp root, const Workload &kernel,
                        StrategyAttr strategy);

  /// The first is the side along which the stored tensor is more contiguous.
  std::array<Side, 2> sides;
  /// How the stored tensor lies along that side.
  Stretch stored;
  /// The iterations of the batch, and those of the reduction.
  int64_t batch = 1, length = 1;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_MATMULVIEW_H
