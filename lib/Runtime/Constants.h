//===- Constants.h - Uploading a program's constants ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_CONSTANTS_H
#define CONVERTTOSPIRV_LIB_RUNTIME_CONSTANTS_H

#include "Bundle/Reader.h"
#include "Runtime/Interpreter.h"

namespace mlir::tospirv::runtime {

/// Sets `resources.constants` to those of `constants` that the functions of
/// `variant` use, and runs its initializer. `code` owns `variant` and
/// `resources`, for the sake of work in flight.
void loadConstants(Executor &executor, const bundle::Reader &reader,
                   std::span<const bundle::Constant> constants,
                   const bundle::Variant &variant, Resources &resources,
                   const std::shared_ptr<const void> &code);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_CONSTANTS_H
