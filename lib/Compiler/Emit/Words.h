//===- Words.h - Narrow values between invocations --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Widens `value` to the type in which invocations exchange it (`getWordType`),
/// keeping its bits.
Value buildWord(OpBuilder &builder, Location loc, Value value);
/// Recovers the value of `type` that `buildWord` was given.
Value buildFromWord(OpBuilder &builder, Location loc, Value word, Type type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
