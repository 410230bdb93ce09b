//===- Launches.h - What launches say of their kernels ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_GPU_LAUNCHES_H
#define CONVERTTOSPIRV_GPU_LAUNCHES_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tospirv {

/// Attaches `RootUsersInterface` to the `gpu` dialect.
void registerLaunchInterface(DialectRegistry &registry);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_GPU_LAUNCHES_H
