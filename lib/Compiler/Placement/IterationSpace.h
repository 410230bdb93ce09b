//===- IterationSpace.h - Numbering the iterations of a loop ----*- C++ -*-===//
//
// A parallel loop may have several counters, with any bounds and steps, but a
// launch has only a number for each workgroup and invocation. So the iterations
// are numbered from 0, with the last counter changing fastest.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_ITERATIONSPACE_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_ITERATIONSPACE_H

#include "ConvertToSPIRV/IndexArithmetic.h"
#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Returns the product of `trips`, after asserting that it is below 2 to the
/// power `bits`. Replaces each with an equal value whose range shows that too.
Value buildIterationCount(IndexArithmetic &math, MutableArrayRef<Value> trips,
                          unsigned bits);

/// Returns the iteration of each loop of a nest with `trips`, for the iteration
/// `number` of the nest. If there is no such number, the first is out of range.
SmallVector<Value> splitIterationNumber(IndexArithmetic &math, Value number,
                                        ValueRange trips);

/// The iterations of a parallel loop of the host.
class IterationSpace {
public:
  /// Builds, before `loop`, the host's count of its iterations and the checks.
  explicit IterationSpace(scf::ParallelOp loop);

  Value getCount() const { return count; }

  /// Builds a launch with an invocation for each iteration. Leaves `builder`
  /// where the code of one goes, and returns its number.
  Value buildLaunch(OpBuilder &builder, const TargetLimits &limits) const;

  /// Builds the values of the loop's counters in the iteration `number`.
  SmallVector<Value> buildCounters(OpBuilder &builder, Value number);

private:
  scf::ParallelOp loop;
  SmallVector<Value> trips;
  Value count;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_ITERATIONSPACE_H
