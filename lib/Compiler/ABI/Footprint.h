//===- Footprint.h - The bytes that some workgroups access ------*- C++ -*-===//
//
// The host can bound the addresses of a kernel by running its arithmetic on
// intervals in place of numbers. For workgroups 10 to 19 of 64 invocations:
//
//   %group = gpu.block_id x                [10, 19]
//   %base = arith.muli %group, %c64        [640, 1216]
//   %at = arith.addi %base, %thread        [640, 1279]
//
// The bounds are safe, but not always tight. An address that comes from memory
// may be anywhere.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_FOOTPRINT_H
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_FOOTPRINT_H

#include "Compiler/ABI/LaunchArguments.h"

namespace mlir::tospirv {

/// Some workgroups of a launch: `count` of them along x, from `first` on. All
/// members are values of the host.
struct WorkgroupRun {
  std::array<Value, 3> grid, first;
  Value count;
};

/// Builds the windows of the arguments `arrays` that `run` accesses. `kernel`
/// has no ABI yet, and `arguments` are the host's values for its arguments.
Windows buildFootprint(OpBuilder &builder, KernelOp kernel,
                       ValueRange arguments, const WorkgroupRun &run,
                       ArrayRef<unsigned> arrays);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_FOOTPRINT_H
