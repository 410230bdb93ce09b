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
// On a GPU the lanes take the keys of a row in turns, so no order can be kept.
// There the winner's position joins the state, and decides between equal keys.
// If a NaN ends the search, an earlier pass finds the position of the first.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// What a search looks for.
struct Search {
  /// The name of the op of `arith` that gives the better of two keys, such as
  /// `arith.maximumf` for the greatest float.
  StringRef better;
  /// The number of the result that holds the bound.
  unsigned bound;
  /// What a key that is NaN does.
  enum class NaN : uint8_t {
    /// Nothing. This is also the case for integers.
    Loses,
    /// It becomes the bound without winning, so that no later key can win.
    Ends,
    /// It wins, unless the bound is NaN already. TOSA's argmax does that.
    Wins
  } nan;
  /// The key, in the body of the op.
  Value key;
};

/// Describes `op` if all that it does is a search.
std::optional<Search> matchSearch(linalg::GenericOp op);

/// Replaces `op` with a generic that has one more result, the winner's key, and
/// an ordered `tospirv.combine`.
linalg::GenericOp restateSearch(linalg::GenericOp op, const Search &search);

/// Replaces `op` with generics whose iterations may run in any order. It must
/// have the ordered combiner of `restateSearch`, as have the two reductions
/// into which such an op is split, and its iterations must fit in an i32.
void unorderSearch(linalg::GenericOp op, const Search &search);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H
