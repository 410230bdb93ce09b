//===- Interpreter.h - The oracle for the analyses --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_COMPILER_INTERPRETER_H
#define CONVERTTOSPIRV_TEST_UNIT_COMPILER_INTERPRETER_H

#include "RandomFunction.h"

namespace mlir::tospirv::test {

/// What each value holds at one moment. An `index` has 64 bits, a tensor is its
/// size, and a memref is a number that identifies its array.
using State = DenseMap<Value, APInt>;

/// Runs `function` on every combination of arguments, and calls `observe` each
/// time that a run reaches a terminator. The `i3` takes all its values; the
/// `index` and the tensor's size take those near zero, and their extremes.
void interpret(RandomFunction &function,
               function_ref<void(Operation *point, const State &)> observe);

} // namespace mlir::tospirv::test

#endif // CONVERTTOSPIRV_TEST_UNIT_COMPILER_INTERPRETER_H
