//===- Temporaries.h - Memory that a kernel allocates -----------*- C++ -*-===//
//
// Bufferization and promotion allocate memory inside a tile, for a padded
// operand or an intermediate result. We call such an allocation a *temporary*.
// A kernel cannot allocate: it has variables of fixed size, and the arrays that
// the host binds. So a temporary becomes a view of memory that is large enough
// for any size that it may have, as at the edge of an array:
//
//   %t = memref.alloc(%n)        %memory = memref.alloca() : memref<32xf32>
//     where %n <= 32        =>   %t = memref.reinterpret_cast %memory
//                                       to sizes: [%n]
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_TEMPORARIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_TEMPORARIES_H

#include "Compiler/Analysis/Ranges.h"

namespace mlir::tospirv {

/// The largest allocation that a kernel makes in an invocation's own memory.
/// Vulkan states no limit for that, so this stays far below what drivers take.
constexpr int64_t kMaxPrivateBytes = 16384;

/// Whether `op` is a `memref.alloc` or a `memref.alloca`.
bool isAllocation(Operation *op);

/// Builds, before `owner`, a number of elements that `allocation` in its region
/// never exceeds. Returns null if none is found.
Value buildCapacity(Operation *allocation, Operation *owner, Ranges &ranges);

/// Whether `allocation` can start at an offset in other memory. It cannot if
/// one of its views counts positions from the start of the storage.
bool canTakeOffset(Operation *allocation);

/// Replaces `allocation` with a view of the one-dimensional `memory`, which may
/// be in another memory space. The view starts at `offset`, if that is given.
void placeIn(Operation *allocation, Value memory, Value offset = {});

/// Moves `allocation` to the memory space `space`, which may be null.
void setMemorySpace(Operation *allocation, Attribute space);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_TEMPORARIES_H
