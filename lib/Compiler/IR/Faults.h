//===- Faults.h - Errors that count only if their value is used -*- C++ -*-===//
//
// A read out of bounds or a division by zero is a *fault*. Front ends often
// compute such a value and then discard it:
//
//   %q = arith.divsi %a, %b
//   %r = arith.select %bIsZero, %zero, %q
//
// So a fault is not reported where it happens. The op is made harmless, and its
// result is marked with a `tospirv.checked`. Such an op is pure, so it is fused
// and moved like any arithmetic. Once the code has its last form, the marks
// become assertions at the places where a faulty value would have an effect.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_FAULTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_FAULTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Returns `value`, marked as faulty unless `condition` holds. The message
/// names `cause`, as the program wrote it, and `problem`.
Value buildChecked(OpBuilder &builder, Operation *cause, Value value,
                   Value condition, const Twine &problem);

/// Marks each result of `op` in that way, for all its present users.
void markResults(Operation *op, Operation *cause, Value condition,
                 const Twine &problem);

/// Moves `op` into an `scf.if` on `condition`, whose results replace those of
/// `op`, and returns that. If the condition is false, they are `fallback`, or
/// zeros if none is given.
scf::IfOp runOnlyIf(Operation *op, Value condition, ValueRange fallback = {});

/// Whether `op` is an `and` or an `or` of booleans. Either operand may decide
/// the result alone, and so discard a fault in the other.
bool isLogic(Operation *op);

/// Whether the owner of `use` may ignore that operand, as a select ignores the
/// value that it does not choose.
bool mayDiscard(OpOperand &use);

/// Returns `value`, and the values in its block that are sure to be faulty if
/// it is. The search is cut short, so there may be more.
SetVector<Value> followFault(Value value);

/// Whether `op` is, or is inside, a `memref.generic_atomic_rmw` or a
/// `gpu.all_reduce`. Their regions must stay free of effects, and so can hold
/// no assertion.
bool isSealed(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_FAULTS_H
