//===- Types.h - The types that arrays and the host hold --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_TYPES_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_TYPES_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tospirv {

/// Whether an array can have elements of this type.
bool isStorable(Type elementType);

/// Returns the bytes that an element takes in an array.
int64_t getStorageSize(Type elementType);

/// Returns the bytes that an array of this type takes. Its shape is static.
int64_t getStorageBytes(ShapedType type);

/// Whether `type` is an integer or a float of 4 bits.
bool isNibble(Type type);

/// Whether the host can compute with values of `type`.
bool isHostInteger(Type type);

/// Whether `type` is a memref in the memory that a workgroup shares.
bool isWorkgroupMemory(Type type);
/// Whether `type` is a memref in the memory of one invocation.
bool isPrivateMemory(Type type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_TYPES_H
