//===- Emulate.h - Buffers of emulated elements -----------------*- C++ -*-===//
//
// The MemRef extension's share of the Emulate phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_EMULATE_H
#define CONVERTTOSPIRV_MEMREF_EMULATE_H

#include "ConvertToSPIRV/TypeEmulator.h"

namespace mlir::tospirv {

void populateMemRefEmulation(const TypeEmulator &emulator,
                             RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_EMULATE_H
