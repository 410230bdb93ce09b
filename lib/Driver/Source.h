//===- Source.h - What comes before MLIR's parser ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DRIVER_SOURCE_H
#define CONVERTTOSPIRV_LIB_DRIVER_SOURCE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tospirv {

/// Returns `source`, which is MLIR text or bytecode, without any byte-order
/// mark. Writes to `errors` and returns null if it is a bundle instead, or is
/// nested so deeply that MLIR's parser might overflow the stack.
std::unique_ptr<llvm::MemoryBuffer>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> source, raw_ostream &errors);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DRIVER_SOURCE_H
