//===- LoopsToSCF.h - Restate loops in the scf dialect ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOOPSTOSCF_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOOPSTOSCF_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Replaces an `scf.forall` on memrefs with an `scf.parallel`.
scf::ParallelOp restateAsParallel(scf::ForallOp loop);

/// Turns affine loops and `scf.forall` into `scf.for` and `scf.parallel`. Does
/// the same to the generics that cannot be compiled as generics, such as one
/// whose body accesses memory. An `scf.forall` stays if it is the outermost
/// loop over tiles (LaunchTiles.h).
void lowerHostLoops(func::FuncOp function);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOOPSTOSCF_H
