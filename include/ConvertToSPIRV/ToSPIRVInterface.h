//===- ToSPIRVInterface.h - Conversion to SPIR-V interface ------*- C++ -*-===//
//
// The interface through which a dialect joins `convert-to-spirv`.
//
// The pass converts one *root* at a time: an op, such as a `gpu.module`, whose
// contents share a target. SPIR-V lacks much that other dialects take for
// granted, so a root goes through phases, each of which removes one obstacle:
//
//   Prepare  checks and rewrites that need the whole root, such as inlining
//   Expand   ops without a SPIR-V form become simpler ops
//   Split    a dialect's aggregate types become their members, where they must
//   Flatten  views of memory become index arithmetic on a variable
//   Shape    vectors are cut to the sizes that SPIR-V has
//   Emulate  scalar types that the target lacks become integers that it has
//   Convert  the remaining ops become SPIR-V ops
//
// docs/adding-a-dialect.md is a tutorial.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOSPIRVINTERFACE_H
#define CONVERTTOSPIRV_TOSPIRVINTERFACE_H

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/DialectRegistry.h"

#include <string>

namespace mlir {
namespace tospirv {
class TypeEmulator;
} // namespace tospirv

/// Says how a dialect's ops reach SPIR-V. The hooks are listed in the order of
/// the phases that call them. Each is optional: most dialects need only Convert
/// or only Expand. The phases before Convert repeat until none of them changes
/// the IR, so each may create ops of any dialect that implements this
/// interface. Convert runs once, so its patterns may create only ops that need
/// none of the other phases. Roots can be converted on several threads at once:
/// keep state in patterns, never in the interface.
class ConvertToSPIRVPatternInterface
    : public DialectInterface::Base<ConvertToSPIRVPatternInterface> {
public:
  ConvertToSPIRVPatternInterface(Dialect *dialect) : Base(dialect) {}

  /// Loads the dialects whose ops the other hooks create, apart from `spirv`,
  /// which the pass loads. No other hook may load one.
  virtual void loadDependentDialects(MLIRContext *context) const {}

  /// Find roots: whether `op`, an op of this dialect, is converted as a unit,
  /// for a target of its own.
  virtual bool isConversionRoot(Operation *op) const { return false; }

  /// Prepare: checks and rewrites that need to see all of `root`. It runs again
  /// whenever a later phase changes the IR, and must then leave its earlier
  /// work alone. `isConverted` tells whether the hooks of a named dialect run
  /// too. Emits an error when it fails.
  virtual LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const {
    return success();
  }

  /// Expand: adds rewrites of ops that have no SPIR-V form on `targetEnv` into
  /// ops that have one, or that can be expanded further. `targetEnv` outlives
  /// the patterns.
  virtual void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                         RewritePatternSet &patterns) const {}

  /// Flatten: a shader's pointers cannot be offset, cast or selected. So once
  /// nothing is left to expand, this makes each memory access in `root` name a
  /// variable directly. Returns whether it created ops, or emits an error.
  virtual FailureOr<bool>
  flattenMemory(Operation *root, const spirv::TargetEnv &targetEnv) const {
    return false;
  }

  /// Shape: adds conversion patterns for ops on vectors that `typeConverter`
  /// cuts into several native vectors or scalars, in row-major order.
  /// Elementwise and constant-like ops need none.
  virtual void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const {}

  /// Emulate: adds conversion patterns for ops on scalars and buffers that the
  /// target lacks, in the step that `emulator` stands for. An op that expands
  /// to those of other dialects needs none. `emulator` outlives the patterns.
  virtual void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const {}

  /// Convert: adds the dialect's patterns, type conversions and legality. A
  /// type may become a struct, an array or several values. The Split phase
  /// calls this hook too, to learn that: see docs/dialect-types.md.
  virtual void
  populateConvertToSPIRVConversionPatterns(ConversionTarget &target,
                                           SPIRVTypeConverter &typeConverter,
                                           RewritePatternSet &patterns) const {}

  /// For an op of this dialect that is left after Convert: the cause and the
  /// remedy, which follow "cannot convert 'op' to SPIR-V: " in the error. Empty
  /// if the dialect has nothing to add to the generic explanation.
  virtual std::string explainFailure(Operation *op,
                                     const spirv::TargetEnv &targetEnv) const {
    return {};
  }
};

/// Calls the Convert hook of each dialect whose ops, types or attributes occur
/// in `root`, in the order of their names. No other phase runs, so the caller
/// must have removed the ops and types that need one.
void populateConversionTargetFromOperation(Operation *root,
                                           ConversionTarget &target,
                                           SPIRVTypeConverter &typeConverter,
                                           RewritePatternSet &patterns);

namespace tospirv {

/// Attaches `InterfaceT` to `DialectT` when that loads, and then loads the
/// dialects that the interface depends on.
template <typename DialectT, typename InterfaceT>
void attachInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, DialectT *dialect) {
    dialect->template addInterfaces<InterfaceT>();
    cast<ConvertToSPIRVPatternInterface>(static_cast<Dialect *>(dialect))
        ->loadDependentDialects(context);
  });
}

/// On a buffer argument of a kernel: the kernel never writes through it.
inline constexpr StringLiteral kReadOnlyAttrName = "tospirv.read_only";
/// On a buffer argument of a kernel: its memory may be another such argument's.
inline constexpr StringLiteral kAliasedAttrName = "tospirv.aliased";
/// On a scalar argument of a kernel: its offset in bytes in the push constants.
inline constexpr StringLiteral kPushConstantOffsetAttrName =
    "tospirv.push_constant_offset";

/// Starts the error for an `op` that cannot be converted. The caller streams in
/// the cause and the remedy.
inline InFlightDiagnostic emitConversionError(Operation *op) {
  return emitError(op->getLoc())
         << "cannot convert '" << op->getName() << "' to SPIR-V: ";
}

/// Whether the target computes with scalars of `type` without emulation.
bool isNativeScalar(Type type, const spirv::TargetEnv &targetEnv);

/// Whether `type` is a vector that the Shape phase leaves whole: one dimension
/// of two to four native scalars, or with Vector16 also of 8 or 16.
bool isNativeVector(Type type, const spirv::TargetEnv &targetEnv);

} // namespace tospirv
} // namespace mlir

#endif // CONVERTTOSPIRV_TOSPIRVINTERFACE_H
