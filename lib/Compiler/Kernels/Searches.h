//===- Searches.h - Argmax and its kin as combiners -------------*- C++ -*-===//
//
// A *search* keeps a bound. Whenever the key of an iteration strictly beats it,
// the other accumulators take that iteration's *payloads*. torch-mlir writes
// argmax so:
//
//   %wins = arith.cmpf ogt, %key, %bound
//   %next_bound = arith.maximumf %key, %bound
//   %next_at = arith.select %wins, %i, %at
//
// That is not a combiner yet, because a NaN takes over the bound without
// winning, and so the bound of a part does not tell whether its payloads would
// win. With the key of its winner as one more accumulator, it is. The first of
// equal keys wins, so the parts must be merged in order.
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

std::optional<Search> matchSearch(linalg::GenericOp op);

/// Replaces `op` with a generic that has one more result, the winner's key, and
/// an ordered `tospirv.combine`.
linalg::GenericOp restateSearch(linalg::GenericOp op, const Search &search);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SEARCHES_H
