//===- ToSPIRVInterface.h - Conversion to SPIR-V interface ------*- C++ -*-===//
//
// The interface through which a dialect joins `convert-to-spirv`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOSPIRVINTERFACE_H
#define CONVERTTOSPIRV_TOSPIRVINTERFACE_H

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/DialectInterface.h"

namespace mlir {

/// Says how a dialect's ops reach SPIR-V. The hooks are listed in the order of
/// the phases that call them, and only the last one is required.
class ConvertToSPIRVPatternInterface
    : public DialectInterface::Base<ConvertToSPIRVPatternInterface> {
public:
  ConvertToSPIRVPatternInterface(Dialect *dialect) : Base(dialect) {}

  /// Loads the dialects whose ops the other hooks create. No other hook may
  /// load one.
  virtual void loadDependentDialects(MLIRContext *context) const {}

  /// Expand: adds rewrites of ops that have no SPIR-V form on `targetEnv` into
  /// ops of any dialect that implements this interface.
  virtual void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                         RewritePatternSet &patterns) const {}

  /// Convert: adds the dialect's patterns, type conversions and legality.
  virtual void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const = 0;
};

/// Calls the Convert hook of each dialect that `root` uses.
void populateConversionTargetFromOperation(Operation *root,
                                           ConversionTarget &target,
                                           SPIRVTypeConverter &typeConverter,
                                           RewritePatternSet &patterns);

} // namespace mlir

#endif // CONVERTTOSPIRV_TOSPIRVINTERFACE_H
