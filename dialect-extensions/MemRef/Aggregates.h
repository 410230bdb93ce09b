//===- Aggregates.h - Memory that holds aggregates --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_AGGREGATES_H
#define CONVERTTOSPIRV_MEMREF_AGGREGATES_H

#include "ConvertToSPIRV/TypeEmulator.h"

namespace mlir::tospirv {

/// In the Aggregates step, adds the patterns for memrefs of a dialect's types.
void populateAggregateMemoryPatterns(const TypeEmulator &emulator,
                                     RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_AGGREGATES_H
