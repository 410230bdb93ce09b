//===- Inventory.h - What a root contains -----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_INVENTORY_H
#define CONVERTTOSPIRV_CONVERSION_INVENTORY_H

#include "ConvertToSPIRV/ToSPIRVInterface.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <vector>

namespace mlir::tospirv {

using Interfaces = SmallVector<const ConvertToSPIRVPatternInterface *, 16>;

/// The ops, types and dialects that occur in an op, from one walk.
struct Inventory {
  explicit Inventory(Operation *root);

  /// Adds the dialects of the attributes that ops hold as properties. Reading
  /// those costs more than all the rest of the walk.
  void addInherentAttributes();

  /// The interfaces of `dialects`, in the order of their names.
  Interfaces getInterfaces() const;

  /// The ops inside the root, in pre-order.
  std::vector<Operation *> ops;
  /// The type of each value, with the first op that defines such a value.
  llvm::MapVector<Type, Operation *> types;
  llvm::SmallPtrSet<Dialect *, 16> dialects;

private:
  void addDialectsOf(ArrayRef<Attribute> attributes);

  Operation *root;
};

/// The interfaces of all loaded dialects, in the order of their names.
Interfaces getLoadedInterfaces(MLIRContext *context);

/// The interface of the dialect of `op`, or null.
const ConvertToSPIRVPatternInterface *getInterface(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_INVENTORY_H
