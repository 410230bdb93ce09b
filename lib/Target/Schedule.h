//===- Schedule.h - Host functions as manifest data -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_TARGET_SCHEDULE_H
#define CONVERTTOSPIRV_LIB_TARGET_SCHEDULE_H

#include "Target/Constants.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Restates a function that has been through `linalg-to-spirv` as a schedule.
/// `kernels` gives the number of each kernel in its variant.
FailureOr<bundle::Function>
exportFunction(func::FuncOp function, const llvm::StringMap<uint32_t> &kernels,
               ConstantPool &constants);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_TARGET_SCHEDULE_H
