//===- Searches.h - Argmax and its kin as combiners -------------*- C++ -*-===//
//
// A *search*, such as argmax, is a reduction that keeps a bound. Whenever the
// key of an iteration strictly beats the bound, the other accumulators take
// that iteration's *payloads*. torch-mlir writes argmax so:
//
//   %wins = arith.cmpf ogt, %key, %bound
//   %next_bound = arith.maximumf %key, %bound
//   %next_at = arith.select %wins, %i, %at
//
// To be reduced in parts, a reduction needs a *combiner*: an associative way to
// merge the states of two parts. Bound and payloads are not enough for that. A
// NaN takes over the bound without winning, so after the keys [5, NaN] the
// payload is that of 5, but the bound no longer tells whether 5 beats an
// earlier part. So the key of the winner becomes one more accumulator. The
// first of equal keys wins, so the parts must be merged in order.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// The parts of a search, in the body of its op.
struct Search {
  /// Compares `key` with the bound.
  Operation *test;
  Value key;
  /// The number of the result that holds the bound.
  unsigned bound;
};

/// Returns the parts of `op` if all that it does is a search.
std::optional<Search> matchSearch(linalg::GenericOp op);

/// Replaces `op` with a generic that has one more result, the winner's key, and
/// an ordered `tospirv.combine`.
linalg::GenericOp restateSearch(linalg::GenericOp op, const Search &search);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H
