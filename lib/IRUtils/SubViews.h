//===- SubViews.h - Subviews that upstream misreads -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_SUBVIEWS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_SUBVIEWS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tospirv {

/// A subview may drop some of its dimensions of size 1. Upstream finds out
/// which by comparing the strides in the types, and where those are dynamic it
/// takes the first. So it reads this view of 1x5 elements as one of 5x1:
///
///   memref.subview %m[0, 0, 2] [1, 5, 1] [1, 1, 1]
///     : memref<?x?x?xf32, strided<[?, ?, ?]>> to memref<1x5xf32, ...>
///
/// If the subview has strides other than 1, the comparison can crash instead.
///
/// In either case this restates `op` as a subview that drops nothing and a
/// `memref.collapse_shape`. It fails, and changes nothing, for any other `op`.
LogicalResult restateMisreadSubView(memref::SubViewOp op,
                                    PatternRewriter &rewriter);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_SUBVIEWS_H
