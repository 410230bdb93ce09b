//===- SourceNames.h - Keep the names of SSA values -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DRIVER_SOURCENAMES_H
#define CONVERTTOSPIRV_LIB_DRIVER_SOURCENAMES_H

#include "mlir/IR/Operation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tospirv {

/// MLIR's parser forgets what values are called. This looks them up in the main
/// buffer of `sources`, which `root` was parsed from, and puts them in the
/// values' locations: `%x` gets `loc("x"(...))`. Numbers such as `%0` are left
/// out.
void nameValuesAsInSource(Operation *root, llvm::SourceMgr &sources);

/// Has `pm` do the same before its first pass, for IR that was parsed from
/// `file`, which must outlive it.
void nameValuesBeforePasses(PassManager &pm, llvm::MemoryBufferRef file);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DRIVER_SOURCENAMES_H
