//===- InitialValues.h - The contents of globals ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_INITIALVALUES_H
#define CONVERTTOSPIRV_MEMREF_INITIALVALUES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tospirv {

/// Gives each initialized global in `root` dense elements, in the order that
/// they have in memory. The other functions here rely on that.
LogicalResult densifyInitialValues(Operation *root);

/// Returns the bits of each scalar in an initial value.
SmallVector<APInt> getScalarBits(Attribute value);

/// Returns `value` as the contents of `flatType`; null if its scalars have
/// another size.
Attribute flattenInitialValue(Attribute value, MemRefType flatType);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_INITIALVALUES_H
