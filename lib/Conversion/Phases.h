//===- Phases.h - The conversion of one root --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_PHASES_H
#define CONVERTTOSPIRV_CONVERSION_PHASES_H

#include "Conversion/Inventory.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"

namespace mlir::tospirv {

/// The phases of the conversion, in order. ToSPIRVInterface.h says what each
/// one does.
enum class Phase { Prepare, Expand, Split, Flatten, Shape, Emulate, Convert };

/// Returns the name of `phase` as the manual spells it, such as "Expand".
StringRef getPhaseName(Phase phase);

/// An op whose contents are converted together, for one target: a `gpu.module`,
/// for example, or the op that the pass runs on.
struct ConversionRoot {
  /// Whether the hooks of the named dialect run, given `filter-dialects`.
  bool isConverted(StringRef dialect) const;
  /// Whether `op` is of such a dialect, and is not held.
  bool isConverted(Operation *op) const;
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
  /// With a filter, the kernels that the host launches: see Filter.h.
  const DenseSet<Operation *> &exported;
  /// With a filter, the ops that stay whatever their dialect: see Filter.cpp.
  DenseSet<Operation *> held;
};

/// Notes whether a dialect conversion changed anything, which its driver does
/// not say.
struct ChangeListener final : RewriterBase::Listener {
  void notifyOperationModified(Operation *) override { changed = true; }
  void notifyOperationErased(Operation *) override { changed = true; }

  bool changed = false;
};

/// Returns the first type that `matches` among those of the operands, results
/// and block arguments of `op`, and those that it declares; or null.
Type findType(Operation *op, function_ref<bool(Type)> matches);

/// Takes `root` through all phases. Emits an error when it fails.
LogicalResult convertRoot(ConversionRoot root);

/// Whether the Split phase could have anything to do.
bool hasDialectTypes(const Inventory &inventory);

/// A hook may convert its type to several whose conversion it does not know,
/// such as two `index`. This makes `converter`, which has the conversions of
/// all hooks, go on to convert those.
void convertMembersToo(TypeConverter &converter);

/// The Split phase. Returns whether it changed the IR, or emits an error.
FailureOr<bool> splitAggregates(const ConversionRoot &root,
                                const Inventory &inventory);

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
