//===- Phases.h - The conversion of one root --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_PHASES_H
#define CONVERTTOSPIRV_CONVERSION_PHASES_H

#include "Conversion/Inventory.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"

namespace mlir::tospirv {

/// The phases of the conversion, in order. ToSPIRVInterface.h says what each
/// one does.
enum class Phase { Prepare, Expand, Flatten, Shape, Emulate, Convert };

/// Returns the name of `phase` as the manual spells it, such as "Expand".
StringRef getPhaseName(Phase phase);

/// An op whose contents are converted together, for one target: a `gpu.module`,
/// for example, or the op that the pass runs on.
struct ConversionRoot {
  /// Whether the hooks of the named dialect run, given `filter-dialects`.
  bool isConverted(StringRef dialect) const;
  /// Returns those of `interfaces` whose hooks run.
  Interfaces filter(Interfaces interfaces) const;
  /// Returns the ops directly inside the root.
  SmallVector<Operation *> getChildren() const;

  Operation *op;
  /// Whether Convert replaces `op` itself, as it turns a `gpu.module` into a
  /// `spirv.module`. Otherwise it converts only the contents.
  bool isReplaced;
  spirv::TargetEnv targetEnv;
  const ConvertToSPIRVPassOptions &options;
  /// Calls the function from a nested pass that is named after the phase: see
  /// PhasePass.h.
  function_ref<LogicalResult(Phase, function_ref<LogicalResult()>)> runAsPass;
};

/// Takes `root` through all phases. Emits an error when it fails.
LogicalResult convertRoot(const ConversionRoot &root);

/// The Shape phase. Returns whether it changed the IR.
FailureOr<bool> shapeVectors(const ConversionRoot &root,
                             const Inventory &inventory);

/// The Emulate phase. Runs the first of its steps that has work to do, and
/// returns whether there was one. Emits an error when it fails.
FailureOr<bool> emulateTypes(const ConversionRoot &root,
                             const Inventory &inventory);

/// The Convert phase. Unless `filter-dialects` is set, every op that it cannot
/// convert is an error.
LogicalResult convertOps(const ConversionRoot &root,
                         const Inventory &inventory);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_PHASES_H
