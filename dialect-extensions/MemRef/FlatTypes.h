//===- FlatTypes.h - The type that a variable gets --------------*- C++ -*-===//
//
// The part of the Flatten phase that decides, once all accesses to a variable
// are known, which one-dimensional type it gets: its elements (ElementTypes.h),
// their number, and whether they are wide (WideLayout.h).
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_FLATTYPES_H
#define CONVERTTOSPIRV_MEMREF_FLATTYPES_H

#include "WideLayout.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// Memory that becomes one SPIR-V variable.
struct Variable {
  /// A function argument or an allocation; or, for a global, one
  /// `memref.get_global` for each function that uses it.
  SmallVector<Value, 1> values = {};
  memref::GlobalOp global = {};
  MemRefType type;
  SmallVector<Operation *> accesses = {};
  /// Whether an access reaches it through a view or a merge.
  bool isIndirect = false;
  /// Whether an op that is not an access, a view or a merge uses it. Such an op
  /// may depend on the declared element type.
  bool hasForeignUser = false;
  /// Its new type; null if it stays as it is.
  MemRefType flatType = {};
  /// Set if that type has wide elements.
  std::optional<WideLayout> wide = {};
};

/// Returns the op whose result or block argument `value` is.
Operation *getOwner(Value value);

/// Sets the `flatType` of `variable`, unless the later phases can take the
/// variable and its accesses as they are. Emits an error if no type suits all
/// its accesses.
LogicalResult chooseFlatType(Variable &variable, Divisibility &divisibility,
                             unsigned indexBitwidth,
                             const spirv::TargetEnv &targetEnv);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_FLATTYPES_H
