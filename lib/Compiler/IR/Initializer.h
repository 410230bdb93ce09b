//===- Initializer.h - The function that runs at loading --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_INITIALIZER_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_INITIALIZER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tospirv {

/// On one public function, without arguments or results: it is the program's
/// *initializer*, which the runtime calls once, as it loads the program.
constexpr StringLiteral kInitializerAttrName = "tospirv.initializer";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_INITIALIZER_H
