//===- Atomics.h - Atomic updates that have no instruction ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// Builds an atomic update for which SPIR-V has no instruction, as a
/// compare-and-exchange loop on the integer at `pointer`:
///
///   expected = atomic load of pointer
///   loop:
///     found = atomicCompareExchange(pointer, expected, update(expected))
///     if found == expected: return found
///     expected = found
///
/// `update` builds its ops in the block that it is given. The exchange that
/// succeeds has the memory semantics `semantics`; the other accesses are
/// relaxed. Returns the value that was replaced.
Value buildExchangeLoop(OpBuilder &builder, Location loc, Value pointer,
                        spirv::Scope scope, spirv::MemorySemantics semantics,
                        function_ref<Value(Block *, Value)> update);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H
