//===- Launches.h - Launches over a line of workgroups ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H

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

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H
