//===- Descriptions.h - What a launch does, for profiles --------*- C++ -*-===//
//
// A profile should speak of the program that the user wrote. A kernel cannot
// say what it stands for: it may serve several places, each with its own sizes,
// and one place may choose among several kernels. So each *place* gets a
// `tospirv.describe` in the schedule, which covers the launches that follow:
//
//   %flops = arith.muli %rows, %c8192
//   tospirv.describe "model.mlir:7:8" "linalg.matmul"
//       "?x64xf32, 64x64xf32 -> ?x64xf32"[%rows, %rows]
//       flops %flops bytes %bytes
//
// The counts are those of the program's ops, whatever a strategy repeats or
// pads. docs/profiles.md defines them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_DESCRIPTIONS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_DESCRIPTIONS_H

#include "Compiler/Analysis/Shapes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Describes the kernel that `ops` are about to become, in front of the last of
/// them. It stores `results`, and is named by the location of `root`.
void describeGroup(ArrayRef<Operation *> ops, Operation *root,
                   ValueRange results, ShapeResolver &shapes);

/// Describes `launch`, in front of it.
void describeLaunch(gpu::LaunchOp launch, ShapeResolver &shapes);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_DESCRIPTIONS_H
