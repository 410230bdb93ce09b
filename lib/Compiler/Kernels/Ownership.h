//===- Ownership.h - Storage that nothing else refers to --------*- C++ -*-===//
//
// Once kernels are formed, every array of the host, tensor or memref, is a
// reference to storage on the device. A value *owns* its storage if no other
// value in use refers to it, apart from its own views. An allocation does, and
// so does an argument that the caller gives up, but no other argument and no
// constant. Ownership is *handed over* at the last use, also to what a loop or
// a branch carries:
//
//   %a = memref.alloc()
//   scf.for ... iter_args(%b = %a) {    // %b owns it, unless %a is used again
//     ...
//     scf.yield %c                      // and if %c is handed over here
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OWNERSHIP_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OWNERSHIP_H

#include "mlir/IR/Value.h"

namespace mlir::tospirv {

/// Whether `array` is a tensor argument that the function may overwrite.
bool isGivenUp(Value array);

/// Whether `use` is of an array, and neither takes a view nor asks for a size.
bool needsElements(OpOperand &use);

/// Returns the uses of `storage` and of its views that need its elements.
SmallVector<OpOperand *> getStorageUses(Value storage);

/// Whether the op of `use` may make another value refer to that array.
bool handsOn(OpOperand &use);

/// Answers questions on a function that does not change meanwhile.
class Ownership {
public:
  /// Whether `use` is the last of an array that owns its storage.
  bool isHandedOver(OpOperand &use);

  /// Whether a positive answer so far has relied on `array` owning its storage.
  bool hasReliedOn(Value array) const { return owners.lookup(array); }

private:
  bool owns(Value storage);

  DenseMap<Value, bool> owners;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OWNERSHIP_H
