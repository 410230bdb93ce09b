//===- LaunchArguments.h - The host's side of a kernel's ABI ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_LAUNCHARGUMENTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_LAUNCHARGUMENTS_H

#include "Compiler/ABI/ArgumentPlan.h"

namespace mlir::tospirv {

/// The bytes of an array that one launch needs. `start` is a multiple of the
/// alignment of bindings.
struct Window {
  Value start, length;
};
/// By the numbers of a kernel's arguments. Any other array is needed whole.
using Windows = DenseMap<unsigned, Window>;

/// Builds the size of `array` in bytes.
Value buildByteSize(OpBuilder &builder, Location loc, Value array);

/// Builds whether each binding of `plan` covers what it must of
/// `arguments`.
Value buildArraysFit(OpBuilder &builder, Location loc, const ArgumentPlan &plan,
                     ValueRange arguments, const TargetLimits &limits,
                     const Windows &windows = Windows());

/// Builds a launch of `kernel`, given the `arguments` that it had before it got
/// `plan`.
void buildLaunch(OpBuilder &builder, Location loc, KernelOp kernel,
                 const ArgumentPlan &plan, ValueRange workgroups,
                 ValueRange arguments, const Windows &windows = Windows());

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_LAUNCHARGUMENTS_H
