//===- OpenCL.h - Finish kernels and libraries ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_OPENCL_H
#define CONVERTTOSPIRV_FINISH_OPENCL_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// Does what only a module for OpenCL needs, once it has its entry points.
/// Emits an error if it breaks a rule of OpenCL.
LogicalResult finishForOpenCL(spirv::ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_OPENCL_H
