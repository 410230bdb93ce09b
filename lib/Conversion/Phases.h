//===- Phases.h - The conversion of one root --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_PHASES_H
#define CONVERTTOSPIRV_CONVERSION_PHASES_H

#include "Conversion/Inventory.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"

#include <array>

namespace mlir::tospirv {

/// The phases before Convert.
enum class Phase { Prepare, Expand, Flatten, Shape, Emulate };
inline constexpr std::array kPhaseNames = {"PreparePhase", "ExpandPhase",
                                           "FlattenPhase", "ShapePhase",
                                           "EmulatePhase"};

/// An op that is converted as a unit, and what the phases must know of it.
struct Root {
  /// Whether the hooks of the named dialect run.
  bool isConverted(StringRef dialect) const;
  /// Those of `interfaces` whose hooks run.
  Interfaces filter(Interfaces interfaces) const;
  /// The ops directly inside the root.
  SmallVector<Operation *> getChildren() const;

  Operation *op;
  /// Whether Convert replaces `op` itself, and not just its contents.
  bool isReplaced;
  spirv::TargetEnv targetEnv;
  const ConvertToSPIRVPassOptions &options;
  /// Calls the function, and has the pass manager see that as the phase.
  function_ref<LogicalResult(Phase, function_ref<LogicalResult()>)> runPhase;
};

/// Runs all phases. Emits an error when it fails.
LogicalResult convertRoot(const Root &root);

/// The Shape phase. Returns whether it changed the IR.
FailureOr<bool> shapeVectors(const Root &root, const Inventory &inventory);

/// The Emulate phase: runs the first of its steps that has work to do, and
/// returns whether there was one. Emits an error when it fails.
FailureOr<bool> emulateTypes(const Root &root, const Inventory &inventory);

/// The Convert phase. Without a filter, whatever it leaves is an error.
LogicalResult convertOps(const Root &root, const Inventory &inventory);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_PHASES_H
