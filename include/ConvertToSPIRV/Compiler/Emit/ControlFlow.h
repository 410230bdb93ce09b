//===- ControlFlow.h - Branches and loops on indices ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_COMPILER_EMIT_CONTROLFLOW_H
#define CONVERTTOSPIRV_COMPILER_EMIT_CONTROLFLOW_H

#include "ConvertToSPIRV/Compiler/Emit/Index.h"

namespace mlir::tospirv {

using Values = SmallVector<Value>;

/// Builds an `scf.if`, or the first branch alone if `condition` is null, which
/// stands for one that is known to hold. The builder of `math` is inside each
/// branch while its function runs. Without a second branch there are no
/// results.
Values emitIf(IndexBuilder &math, Value condition, TypeRange types,
              function_ref<Values()> thenBranch,
              function_ref<Values()> elseBranch = nullptr);

/// Builds a loop from `start` up to `end`, neither of which is negative.
/// `iteration` gets the counter, and updates the `carried` values.
void emitFor(IndexBuilder &math, const Index &start, const Index &end,
             int64_t step, Values &carried,
             function_ref<void(const Index &, Values &)> iteration);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_EMIT_CONTROLFLOW_H
