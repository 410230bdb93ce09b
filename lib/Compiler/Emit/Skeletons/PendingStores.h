//===- PendingStores.h - Stores that follow all loads -----------*- C++ -*-===//
//
// A skeleton computes a batch of results before it stores any of them. An op
// may work in place, so that a store overwrites an input. And since a driver
// cannot rule that out, it issues the loads of several iterations together only
// if they come before all stores.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PENDINGSTORES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PENDINGSTORES_H

#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tospirv {

/// Elements that have been computed, but not yet stored.
class PendingStores {
public:
  explicit PendingStores(ElementEmitter &elements) : elements(elements) {}

  /// Adds a store to `memref`, which happens if `condition` is null or holds.
  void add(Value element, Value memref, ArrayRef<Index> indices,
           Value condition);
  /// The same for a position in a flat memref.
  void addFlat(Value element, Value flat, const Index &position,
               Value condition);

  /// Emits the stores. Those with the same condition share an `scf.if`, so that
  /// neighbours are in one block and can be merged.
  void flush();

private:
  struct Store {
    Value element, flat;
    Index position;
  };

  ElementEmitter &elements;
  llvm::MapVector<Value, SmallVector<Store, 1>> byCondition;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PENDINGSTORES_H
