//===- InPlace.h - Preparing to update a tensor in place --------*- C++ -*-===//
//
// An op that changes a few elements of a tensor, its *destination*, is restated
// as a copy of that tensor and stores to the copy. That costs only the stores
// if the copy is then elided (ElideCopies.h). These helpers make that likely.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_INPLACE_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_INPLACE_H

#include "mlir/IR/Value.h"

namespace mlir::tospirv {

/// Whether `dest` is in storage that an update could take over, and not
/// computed by a kernel that could as well compute the updated tensor.
bool isInMemory(Value dest);

/// Whether the elements of `dest` have a use besides its update. If so, the new
/// elements may be computed from the old. Fused into the store, that would read
/// `dest` after the copy, which would then have to stay. So they should be
/// stored first.
bool hasOtherReaders(Value dest);

/// A loop can update a tensor in place only if nothing else refers to its
/// storage. So each loop that carries a destination gets a copy to start with.
class InitialCopies {
public:
  void add(Value dest);

private:
  /// The operands that earlier destinations have been followed through.
  DenseSet<OpOperand *> seen;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_INPLACE_H
