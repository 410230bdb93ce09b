//===- Aliasing.h - Whether arrays overlap ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H

#include "mlir/IR/Value.h"

namespace mlir::tospirv {

/// Whether two memrefs on the host may have elements in common.
bool mayAlias(Value lhs, Value rhs);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H
