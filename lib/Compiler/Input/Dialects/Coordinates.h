//===- Coordinates.h - The indices of another dialect's scatter -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_COORDINATES_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_COORDINATES_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Other dialects keep all indices of an update along the last dimension of one
/// tensor, `coordinates`. Returns the tensor of the index in `column`, as
/// `tospirv.scatter` takes it.
Value extractCoordinate(OpBuilder &builder, Location loc, Value coordinates,
                        int64_t column);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_COORDINATES_H
