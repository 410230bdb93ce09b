//===- Dialect.h - The tospirv dialect --------------------------*- C++ -*-===//
//
// The ops and attributes that the stages of the compiler pass between them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H

#include "ConvertToSPIRV/ABIPolicy.h"
#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"
#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::tospirv {
/// Returns the type of a tensor with the shape and the elements of `memref`.
Type getTensorTypeOf(Type memref);

/// The op may be in a program. Any other is made by the compiler alone.
template <typename ConcreteType>
struct PublicOp : OpTrait::TraitBase<ConcreteType, PublicOp> {};
} // namespace mlir::tospirv

#include "Compiler/IR/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/Attributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/Ops.h.inc"

namespace mlir::tospirv {

/// The width of an `index` in a kernel. No other is supported.
constexpr unsigned kKernelIndexBitwidth = 32;

/// Returns the target recorded on `op` or around it, or else `vulkan-minimal`.
TargetAttr getTargetAttr(Operation *op);

/// Returns the description in that attribute.
const TargetDescription &getTarget(Operation *op);

/// On a module: a dictionary from the keys of kernels to their strategies.
constexpr StringLiteral kTuningAttrName = "tospirv.tuning";

/// On an argument or result of a public function: its integers were unsigned.
constexpr StringLiteral kUnsignedAttrName = "tospirv.unsigned";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_DIALECT_H
