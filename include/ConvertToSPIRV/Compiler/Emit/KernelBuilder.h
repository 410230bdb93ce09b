//===- KernelBuilder.h - What a skeleton builds on --------------*- C++ -*-===//
//
// A *skeleton* is the part of a kernel that its root supplies: which invocation
// computes what, in which loops, and through which exchanges. The simplest one
// gives each element of a 1-d result a workgroup of its own:
//
//   Index count = kernel.getSizes(result)[0];
//   Workgroup &workgroup = kernel.launch(count, /*size=*/1);
//   Value element = ... kernel.emit(operand, indices) ...;
//   kernel.storeResult(result, workgroup.getId(), element);
//
// Producers are fused through `emit`, and consumers through `storeResult`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_EMIT_KERNELBUILDER_H
#define CONVERTTOSPIRV_COMPILER_EMIT_KERNELBUILDER_H

#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"
#include "ConvertToSPIRV/TargetDescription.h"

namespace mlir::tospirv {

/// Emits one kernel, for `KernelRootOpInterface::emitKernel`.
class KernelBuilder : public ElementEmitter {
public:
  /// The builder of `math` is at the end of the body that `root` is in.
  KernelBuilder(Operation *root, IndexBuilder &math, ShapeResolver &shapes);

  const TargetDescription &getTarget() const;

  /// Starts the code that `count` workgroups of `size` invocations run. With
  /// `usesSubgroups`, they exchange values by shuffles if the target allows.
  /// Until then, only sizes and indices may be computed.
  Workgroup &launch(const Index &count, int64_t size,
                    bool usesSubgroups = false);

  /// Returns the workgroup, or null before the launch.
  Workgroup *getWorkgroup() { return workgroup ? &*workgroup : nullptr; }

  /// Takes an element of a result of the root, and stores what the kernel has
  /// to store of it: the element itself, and those of the consumers that have
  /// joined by `joinIfElementwise`.
  void storeResult(OpResult result, ArrayRef<Index> indices, Value element);

private:
  Operation *root;
  std::optional<Workgroup> workgroup;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_EMIT_KERNELBUILDER_H
