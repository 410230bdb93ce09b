//===- Aggregates.h - Vectors in aggregates ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_VECTOR_AGGREGATES_H
#define CONVERTTOSPIRV_VECTOR_AGGREGATES_H

#include "ConvertToSPIRV/TypeEmulator.h"

namespace mlir::tospirv {

/// For the Aggregates step: restates SPIR-V's composite ops on vectors that the
/// target lacks as `vector` ops, which can be cut and emulated.
void populateMemberVectorPatterns(const TypeEmulator &emulator,
                                  RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_AGGREGATES_H
