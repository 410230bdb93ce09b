//===- Words.h - Narrow values between invocations --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H

#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Widens `value` to the type in which invocations exchange it (`getWordType`),
/// keeping its bits.
Value buildWord(OpBuilder &builder, Location loc, Value value);
/// Recovers the value of `type` that `buildWord` was given.
Value buildFromWord(OpBuilder &builder, Location loc, Value word, Type type);

/// Packs `values` into one word, the first in its lowest bits. Each takes the
/// bytes that it has in an array.
Value buildPackedWord(OpBuilder &builder, Location loc, ValueRange values);
/// Recovers the value of `type` that was at `position` among those.
Value buildFromPackedWord(IndexBuilder &math, Value word, Type type,
                          const Index &position);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
