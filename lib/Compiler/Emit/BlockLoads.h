//===- BlockLoads.h - One load for a whole subgroup -------------*- C++ -*-===//
//
// Lavapipe gathers the elements of a load one lane at a time, even if they are
// neighbours. A load whose lanes all have the same address is far cheaper. So
// where lane `l` wants the element after that of lane `l - 1`, each lane loads
// the *block* of all those elements, and keeps its own:
//
//   %x = load %m[%i + %lane]   =>   %x0 = load %m[%i]
//                                   ...
//                                   %x7 = load %m[%i + 7]
//                                   %x = select %lane == 7, %x7, (select ...)
//
// The driver knows each lane's number as it compiles, and makes one vector load
// of all that.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_BLOCKLOADS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_BLOCKLOADS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Rewrites each `tospirv.load_element` in a loop of `launch` that suits a
/// block. All subgroups must be full, and have this many `lanes`.
void formBlockLoads(gpu::LaunchOp launch, int64_t lanes);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_BLOCKLOADS_H
