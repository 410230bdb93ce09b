//===- CopyProducers.h - Producers for a second kernel ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_COPYPRODUCERS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_COPYPRODUCERS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Returns copies of `inputs`, as far as they are computed for `op` alone. This
/// is for an op that becomes two kernels which read its inputs. Fusion would
/// store a producer that both read, which takes longer than for each to compute
/// it.
SmallVector<Value> copyProducers(OpBuilder &builder, Operation *op,
                                 ValueRange inputs);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_COPYPRODUCERS_H
