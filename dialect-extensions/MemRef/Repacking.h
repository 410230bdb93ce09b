//===- Repacking.h - Words that are taken apart and rejoined ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_REPACKING_H
#define CONVERTTOSPIRV_MEMREF_REPACKING_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Replaces each word under `root` that is only put together from the parts of
/// another by that other word.
void foldRepackedWords(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_REPACKING_H
