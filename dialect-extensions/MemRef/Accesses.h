//===- Accesses.h - Accesses to flat variables ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_ACCESSES_H
#define CONVERTTOSPIRV_MEMREF_ACCESSES_H

#include "Layouts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// The memref operand of a load, a store or an atomic; null for any other op.
OpOperand *getAccessedOperand(Operation *op);

/// The bytes that an element takes in a buffer; nothing for an unknown type.
std::optional<int64_t> getNaturalSize(Type type);

/// Whether `access` can stay as it is, given a variable of its element type.
bool isDirectAccess(Operation *access, spirv::StorageClass storage,
                    const spirv::TargetEnv &targetEnv);

/// Emits an error if `access` is an atomic that is wider than any that the
/// target has.
LogicalResult checkAtomic(Operation *access, spirv::StorageClass storage,
                          const spirv::TargetEnv &targetEnv);

/// The element type for a variable of `declared` elements that serves all of
/// `accesses`. A logical pointer cannot be cast, so it is the finest type that
/// any of them needs. Null if there is none.
Type chooseElementType(Type declared, bool keepDeclared,
                       ArrayRef<Operation *> accesses,
                       spirv::StorageClass storage,
                       const spirv::TargetEnv &targetEnv);

/// Does to the flat `variable` what `access` does to a memref of `layout`,
/// whose offset and strides are known. Returns the value read, if any.
Value buildAccess(LayoutBuilder &b, Operation *access,
                  const StridedView &layout, Value variable,
                  const spirv::TargetEnv &targetEnv);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_ACCESSES_H
