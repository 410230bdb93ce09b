//===- Words.h - Narrow values between invocations --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// These convert between a value and the type that `getWordType` gives for it.
Value buildWord(OpBuilder &builder, Location loc, Value value);
Value buildFromWord(OpBuilder &builder, Location loc, Value word, Type type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_WORDS_H
