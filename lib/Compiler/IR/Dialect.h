//===- Dialect.h - The tospirv dialect --------------------------*- C++ -*-===//
//
// The ops and attributes that Dispatch, Codegen and Target pass between them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H

#include "Bundle/TargetDescription.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Compiler/IR/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/Attributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/Ops.h.inc"

namespace mlir::tospirv {

/// Records on `module` the target that it is compiled for.
void setTarget(Operation *module, const TargetDescription &target);

/// Returns the target recorded on `op` or around it, or else `vulkan-minimal`.
TargetDescription getTarget(Operation *op);

/// On a module: a dictionary from the keys of kernels to their strategies.
constexpr StringLiteral kTuningAttrName = "tospirv.tuning";

/// On an argument or result of a public function: its integers were unsigned.
constexpr StringLiteral kUnsignedAttrName = "tospirv.unsigned";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H
