//===- PortableVariants.h - The variants of vulkan-portable -----*- C++ -*-===//
//
// The preset `vulkan-portable` stands for a list of targets. The user has not
// asked for any one of them, so a variant is left out if the program has no use
// for what sets it apart, or needs something that it lacks.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PORTABLEVARIANTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_PORTABLEVARIANTS_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Returns the targets of `vulkan-portable`, without the cooperative matrices
/// that this build cannot validate.
SmallVector<TargetDescription, 0> getUsablePortableTargets(ModuleOp program);

/// Erases each of the `variants` that differs from a later one only in features
/// for types that the program does not have, unless it has been tuned.
void eraseRedundantVariants(SmallVectorImpl<ModuleOp> &variants);

/// Calls `compile` on each of the `variants`. Those for which it fails are
/// erased, with a warning. If that is all of them, this fails with the errors
/// of the first.
LogicalResult
compileThoseThatCan(ArrayRef<ModuleOp> variants,
                    function_ref<LogicalResult(ModuleOp)> compile);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PORTABLEVARIANTS_H
