//===- Models.h - The op interfaces for upstream's ops ----------*- C++ -*-===//
//
// The compiler finds the sizes of an op on arrays, fuses it and emits its code
// through the interfaces of OpInterfaces.td. Upstream's ops get those as any
// other dialect's would, from the external models in this folder:
//
//   ArrayModels.cpp     sizes of results, and the checks that they need
//   ElementModels.cpp   elements of reshapes, pads, slices and concatenations
//   GenericModels.cpp   all interfaces for `linalg.generic`
//   RowConsumers.cpp    which ops may join the kernel of a generic that reduces
//   ScanModels.cpp      the scans of ScanOps.td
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
void attachAttentionModels(MLIRContext &context);
void attachElementModels(MLIRContext &context);
void attachGenericModels(MLIRContext &context);
void attachScanModels(MLIRContext &context);
void attachScatterModels(MLIRContext &context);
void attachSortModels(MLIRContext &context);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_MODELS_MODELS_H
