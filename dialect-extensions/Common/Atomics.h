//===- Atomics.h - Atomic updates that have no instruction ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// Builds a loop that replaces the integer at `pointer` by what `update` makes
/// of it, until a compare-and-exchange finds it unchanged. `update` fills the
/// block that it is given. Returns the old value. The exchange that succeeds
/// has `semantics`.
Value buildExchangeLoop(OpBuilder &builder, Location loc, Value pointer,
                        spirv::Scope scope, spirv::MemorySemantics semantics,
                        function_ref<Value(Block *, Value)> update);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_ATOMICS_H
