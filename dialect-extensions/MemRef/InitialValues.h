//===- InitialValues.h - The contents of globals ----------------*- C++ -*-===//
//
// The initial value of a `memref.global` may be a dense, sparse or resource
// attribute. These functions bring it into one form, and restate it when the
// global's type changes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_INITIALVALUES_H
#define CONVERTTOSPIRV_MEMREF_INITIALVALUES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tospirv {

/// Gives each initialized global in `root` dense elements, in the order that
/// they have in memory. The other functions here rely on that.
LogicalResult densifyInitialValues(Operation *root);

/// Returns the bits of each scalar in an initial value, in memory order. A
/// complex number gives two.
SmallVector<APInt> getScalarBits(Attribute value);

/// Returns the initial value `value` with the shape and the element type of
/// `flatType`. Null if it is empty, or if its scalars have another width.
Attribute flattenInitialValue(Attribute value, MemRefType flatType);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_INITIALVALUES_H
