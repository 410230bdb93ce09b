//===- Launches.h - Launches over a line of workgroups ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Builds a `gpu.launch` of `count` one-dimensional workgroups. A device limits
/// the workgroups along each axis, so they are spread over x and y if they may
/// be too many for x. Leaves `builder` where the code of a workgroup goes, and
/// returns that workgroup's number.
Value buildLinearLaunch(OpBuilder &builder, Location loc, Value count,
                        int64_t workgroupSize, const TargetLimits &limits);

/// Lets the host evaluate values that a kernel's `body` computes from its
/// arguments with `arith` ops alone, such as its workgroup counts. Puts a
/// function `name` before `body` that takes the same arguments and returns
/// `results`.
void buildHostFunction(func::FuncOp body, StringRef name, ValueRange results);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_LAUNCHES_H
