//===- Inventory.h - What a root contains -----------------------*- C++ -*-===//
//
// Each phase must know whether it has anything to do, and which dialects to
// ask. To save each of them a walk over the IR, one walk lists the ops, the
// types and the dialects of a root. The list is out of date once the IR
// changes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_CONVERSION_INVENTORY_H
#define CONVERTTOSPIRV_CONVERSION_INVENTORY_H

#include "ConvertToSPIRV/ToSPIRVInterface.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <vector>

namespace mlir::tospirv {

using Interfaces = SmallVector<const ConvertToSPIRVPatternInterface *, 16>;

/// The ops, types and dialects that occur in `root`.
struct Inventory {
  explicit Inventory(Operation *root);

  /// Adds the dialects of the attributes that ops hold as properties. The
  /// constructor sees only discardable attributes, because turning properties
  /// into attributes costs more than all the rest of its walk.
  void addInherentAttributes();

  /// Returns the interfaces of `dialects`, in the order of their names.
  Interfaces getInterfaces() const;

  /// The ops inside the root, in pre-order.
  std::vector<Operation *> ops;
  /// Each type that a value has, with the first op that defines such a value,
  /// as a place for an error.
  llvm::MapVector<Type, Operation *> types;
  /// The dialects of the ops, and of the types and attributes at any depth.
  llvm::SmallPtrSet<Dialect *, 16> dialects;

private:
  void addDialectsOf(ArrayRef<Attribute> attributes);

  Operation *root;
};

/// Returns the interfaces of all loaded dialects, in the order of their names.
Interfaces getLoadedInterfaces(MLIRContext *context);

/// Returns the interface of the dialect of `op`, or null.
const ConvertToSPIRVPatternInterface *getInterface(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_INVENTORY_H
