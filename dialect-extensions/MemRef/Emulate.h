//===- Emulate.h - Buffers of emulated elements -----------------*- C++ -*-===//
//
// The memref extension's patterns for the Emulate phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_EMULATE_H
#define CONVERTTOSPIRV_MEMREF_EMULATE_H

#include "ConvertToSPIRV/TypeEmulator.h"

namespace mlir::tospirv {

/// Adds the patterns that access a buffer of elements which the target cannot
/// load or store as a buffer of integers. Only the Buffers step has any.
void populateMemRefEmulation(const TypeEmulator &emulator,
                             RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_EMULATE_H
