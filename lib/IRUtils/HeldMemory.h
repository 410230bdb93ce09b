//===- HeldMemory.h - Memory that waits for a later run ---------*- C++ -*-===//
//
// With `filter-dialects`, some memory must stay as it is, because an op that is
// not converted uses it: lib/Conversion/Filter.cpp says which. While the phases
// run, the memory space of such a *held* memref is wrapped in a dictionary, so
// that no phase can mistake it for a storage class:
//
//   memref<8xf16, 3>  =>  memref<8xf16, {tospirv.held = 3}>
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_HELDMEMORY_H
#define CONVERTTOSPIRV_LIB_IRUTILS_HELDMEMORY_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// The key of the dictionary. Its value is a unit for the default space.
inline constexpr StringLiteral kHeldSpaceName = "tospirv.held";

/// Whether `type` is that of a held memref.
inline bool isHeldMemory(Type type) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  auto space = memref
                   ? dyn_cast_or_null<DictionaryAttr>(memref.getMemorySpace())
                   : DictionaryAttr();
  return space && space.contains(kHeldSpaceName);
}

/// Whether an operand or a result of `op` is a held memref. If one is, so is
/// every other memref among them.
inline bool usesHeldMemory(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isHeldMemory) ||
         llvm::any_of(op->getResultTypes(), isHeldMemory);
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_HELDMEMORY_H
