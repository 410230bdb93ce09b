//===- Launches.h - Launches over a line of workgroups ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DIALECT_LAUNCHES_H
#define CONVERTTOSPIRV_LIB_DIALECT_LAUNCHES_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Builds a `gpu.launch` of `count` one-dimensional workgroups, spread over two
/// axes if one may be too short. Leaves `builder` where the code of a workgroup
/// goes, and returns that workgroup's number.
Value buildLinearLaunch(OpBuilder &builder, Location loc, Value count,
                        int64_t workgroupSize, const TargetLimits &limits);

/// Puts a function `name` before a kernel's `body`. It takes the same arguments
/// and returns `results`, which `body` computes from them with arithmetic.
void buildHostFunction(func::FuncOp body, StringRef name, ValueRange results);

/// Builds a copy of such a function for `arguments`, and returns its results.
SmallVector<Value> inlineHostFunction(OpBuilder &builder, func::FuncOp function,
                                      ValueRange arguments);

/// Returns how often `loop` runs, if its bounds are constants. Upstream's count
/// is 0 where their distance overflows, as from -100 to 100 in i8.
std::optional<uint64_t> countTrips(scf::ForOp loop);

/// Returns a bound on what one run of `op` takes from the budget described at
/// `TargetQuirks::maxLoopIterations`, or nothing if none is known.
std::optional<int64_t> countLoopIterations(Operation *op);
std::optional<int64_t> countLoopIterations(Region &region);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DIALECT_LAUNCHES_H
