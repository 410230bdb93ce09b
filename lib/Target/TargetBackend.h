//===- TargetBackend.h - How kernels reach one graphics API -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_TARGET_TARGETBACKEND_H
#define CONVERTTOSPIRV_LIB_TARGET_TARGETBACKEND_H

#include "Bundle/Manifest.h"
#include "Dialect/Dialect.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tospirv {

class TargetBackend {
public:
  virtual ~TargetBackend() = default;

  /// Returns the `backend` of the targets that this one serves.
  virtual StringRef getName() const = 0;

  /// Adds the passes that take a `tospirv.kernel` from a `gpu.module` with its
  /// ABI to a `spirv.module`. Called once, whatever the targets.
  virtual void buildTranslationPipeline(OpPassManager &pm,
                                        bool validate) const = 0;

  /// Returns the validated file of a translated kernel, and fills in what
  /// `entry` says about that file.
  virtual FailureOr<std::vector<std::byte>>
  serialize(KernelOp kernel, bundle::Kernel &entry) const = 0;
};

ArrayRef<const TargetBackend *> getTargetBackends();

/// Returns the back end of `target`, or emits an error and returns null.
const TargetBackend *lookupTargetBackend(const TargetDescription &target,
                                         Location loc);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_TARGET_TARGETBACKEND_H
