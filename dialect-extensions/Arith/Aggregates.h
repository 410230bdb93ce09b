//===- Aggregates.h - Selects and constants of aggregates -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_ARITH_AGGREGATES_H
#define CONVERTTOSPIRV_ARITH_AGGREGATES_H

#include "ConvertToSPIRV/TypeEmulator.h"

namespace mlir::tospirv {

/// Adds the Convert pattern of a select between vectors, structs, arrays or
/// matrices by one condition.
void populateCompositeSelectPattern(const TypeConverter &converter,
                                    RewritePatternSet &patterns);

/// For the Aggregates step: restates a `spirv.Constant` of a scalar or vector
/// that the target lacks as an `arith.constant`, which can be cut and emulated.
void populateMemberConstantPattern(const TypeEmulator &emulator,
                                   RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ARITH_AGGREGATES_H
