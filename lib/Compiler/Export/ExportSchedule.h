//===- ExportSchedule.h - Host functions as manifest data -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EXPORT_EXPORTSCHEDULE_H
#define CONVERTTOSPIRV_LIB_COMPILER_EXPORT_EXPORTSCHEDULE_H

#include "Compiler/Export/Constants.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Restates the functions of a module that has been through `linalg-to-spirv`
/// as schedules. The public ones become functions of `variant`, and the private
/// ones its procedures. Kernels are numbered in their order in `module`.
LogicalResult exportSchedules(ModuleOp module, bundle::Variant &variant,
                              ConstantPool &constants);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EXPORT_EXPORTSCHEDULE_H
