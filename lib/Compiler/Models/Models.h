//===- Models.h - The op interfaces for upstream's ops ----------*- C++ -*-===//
//
// No stage of the compiler knows a pad from a slice. Upstream's ops join it as
// those of any other dialect would, through the external models in this folder.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_MODELS_MODELS_H
#define CONVERTTOSPIRV_LIB_COMPILER_MODELS_MODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tospirv {

/// Attaches `ArrayOpInterface`, and then the interfaces that derive from it.
void registerOpModels(DialectRegistry &registry);

// The parts of that. Each needs its dialects to be loaded.
void attachArrayModels(MLIRContext &context);
void attachElementModels(MLIRContext &context);
void attachGenericModels(MLIRContext &context);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_MODELS_MODELS_H
