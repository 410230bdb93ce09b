//===- Access.h - One view of all ops that access memory --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_ACCESS_H
#define CONVERTTOSPIRV_MEMREF_ACCESS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// An op that accesses a memref at given indices: a load, a store or an atomic
/// of the `memref` dialect, a run (Common/Runs.h), a load or store of a
/// cooperative matrix, or an op with the `IndexedAccessOpInterface`.
struct Access {
  enum class Kind : uint8_t {
    /// These two only move bits, so they can be done in other types.
    Load,
    Store,
    /// An atomic update of the `memref` dialect.
    Atomic,
    /// Any other, which needs a memref of the element type that it has now.
    Opaque,
  };

  /// Returns nothing if `op` is no access.
  static std::optional<Access> get(Operation *op);

  /// Returns the element type of the memref, or the vector type of a run.
  Type getType() const;

  /// Builds a copy of the op that accesses the element `index` of the
  /// one-dimensional memref `flat`.
  Operation *clone(OpBuilder &builder, Value flat, Value index) const;
  /// Builds a load or a store of that element, whatever its type. It is of the
  /// op's own kind if that is another dialect's.
  Value buildLoad(OpBuilder &builder, Value flat, Value index) const;
  void buildStore(OpBuilder &builder, Value value, Value flat,
                  Value index) const;

  Operation *op;
  Kind kind;
  OpOperand *memref;
  MutableOperandRange indices;
  /// What a store writes. Null for the other kinds.
  OpOperand *stored = nullptr;
};

/// Returns the storage class of `type`, which must have been given one.
spirv::StorageClass getStorageClass(MemRefType type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_ACCESS_H
