//===- Combination.h - Reductions that may be reordered ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_COMPILER_IR_COMBINATION_H
#define CONVERTTOSPIRV_COMPILER_IR_COMBINATION_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds one state from two, `lhs` and `rhs`. A *state* is the tuple of the
/// accumulators of a reduction, such as a count, a mean and a sum of squares.
using MergeFn = function_ref<SmallVector<Value>(
    OpBuilder &builder, ValueRange lhs, ValueRange rhs)>;

/// Builds a `tospirv.combine`, for the body of a `linalg.generic` that reduces.
/// Yield its results. `accumulators` are the body's arguments for them, and
/// `terms` is the state of the present iteration alone.
///
/// This promises that `merge` is associative, that `identity` is its identity,
/// and, unless `isOrdered`, that it is commutative. The compiler may then
/// reduce parts of the loop separately, and merge their states. `merge` must
/// use no value from outside.
ValueRange buildCombination(OpBuilder &builder, Location loc,
                            ValueRange accumulators, ValueRange terms,
                            ArrayRef<Attribute> identity, MergeFn merge,
                            bool isOrdered = false);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_IR_COMBINATION_H
