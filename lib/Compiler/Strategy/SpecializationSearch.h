//===- SpecializationSearch.h - Which sizes get a kernel --------*- C++ -*-===//
//
// The best strategy for a batch of 1 is far from that for a batch of 512, and
// wide accesses need sizes that are multiples of their width. So a kernel with
// dynamic sizes gets *specializations*: copies that assume something of each
// size, and have a strategy to match. The original, the *general* kernel, takes
// the sizes that no copy does.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SPECIALIZATIONSEARCH_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SPECIALIZATIONSEARCH_H

#include "Compiler/Strategy/DynamicSizes.h"

namespace mlir::tospirv {

/// Returns at most `limit` specializations of `kernel`, whose root is a generic
/// with `sizes`. A call takes the first that suits it. `likely` has a set for
/// each size, and `rank` is as for `searchStrategy`. It changes only the
/// strategies, so that tuning finds the same specializations in each round.
SmallVector<Specialization, 0>
searchSpecializations(KernelOp kernel, const TargetDescription &target,
                      ArrayRef<DynamicSize> sizes, ArrayRef<SizeSet> likely,
                      size_t limit, size_t rank);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SPECIALIZATIONSEARCH_H
