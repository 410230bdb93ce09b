//===- ElementTypes.h - One type for each variable --------------*- C++ -*-===//
//
// The part of the Flatten phase that deals with elements. A logical pointer
// cannot be cast, so a variable has one element type, even if views access its
// bytes as several. These functions choose that type, and restate each access
// in terms of it. If a buffer is read both as i32 and as f32, it becomes a
// buffer of i32, and
//
//   %x = memref.load %floats[%i] : memref<4xf32>
//
// becomes
//
//   %bits = memref.load %buffer[%i] : memref<4xi32>
//   %x = arith.bitcast %bits : i32 to f32
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_ELEMENTTYPES_H
#define CONVERTTOSPIRV_MEMREF_ELEMENTTYPES_H

#include "Access.h"
#include "Layouts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// Whether SPIR-V has an instruction for `access`, given a variable of its
/// element type in `storage`. Only an atomic may lack one. It
/// then is done on integers, or is a load and a store if one invocation
/// owns the memory.
bool isDirectAccess(Operation *access, spirv::StorageClass storage,
                    const spirv::TargetEnv &targetEnv);

/// Emits an error if `access` is an atomic that is wider than any that the
/// target has.
LogicalResult checkAtomic(Operation *access, spirv::StorageClass storage,
                          const spirv::TargetEnv &targetEnv);

/// Returns the element type for a variable of `declared` elements such that
/// each of `accesses` covers a whole number of elements. With `keepDeclared`,
/// it must also suit an access of the declared type. Null if there is no such
/// type.
Type chooseElementType(Type declared, bool keepDeclared,
                       ArrayRef<Operation *> accesses,
                       spirv::StorageClass storage,
                       const spirv::TargetEnv &targetEnv);

/// Builds the equivalent of `access` on the one-dimensional `variable`.
/// `layout` is that of the accessed memref, and its offset and strides must be
/// known. Returns the results. The caller erases `access`.
SmallVector<Value> buildAccess(LayoutBuilder &b, const Access &access,
                               const StridedView &layout, Value variable,
                               const spirv::TargetEnv &targetEnv);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_ELEMENTTYPES_H
