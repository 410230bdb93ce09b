//===- ComplexToSPIRV.cpp - The complex extension -------------------------===//
//
// SPIR-V has no complex numbers. Once Expand.cpp has restated the arithmetic,
// all that is left is to build them and take them apart.
//
// If the target has the type of the parts, upstream's patterns make a complex
// number a vector of two. Otherwise the Emulate phase replaces it by two
// separate values: the integers that hold the bits of each part.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Complex/ComplexToSPIRV.h"

#include "Complex/Expand.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/ComplexToSPIRV/ComplexToSPIRV.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult emulateCreate(Operation *op, ArrayRef<ValueRange> operands,
                                   ConversionPatternRewriter &rewriter) {
  SmallVector<Value, 2> parts = {operands[0].front(), operands[1].front()};
  rewriter.replaceOpWithMultiple(op, {ValueRange(parts)});
  return success();
}

static LogicalResult emulatePart(Operation *op, ArrayRef<ValueRange> operands,
                                 ConversionPatternRewriter &rewriter) {
  rewriter.replaceOp(op, operands[0][isa<complex::ReOp>(op) ? 0 : 1]);
  return success();
}

namespace {

struct ComplexToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    loadSupportDialects(context);
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    populateComplexExpansions(targetEnv, patterns);
  }

  void
  populateTypeEmulationPatterns(const TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    if (emulator.getStep() != TypeEmulator::Step::Double &&
        emulator.getStep() != TypeEmulator::Step::Narrow)
      return;
    addConversions<complex::CreateOp>(emulator, patterns, emulateCreate);
    addConversions<complex::ReOp, complex::ImOp>(emulator, patterns,
                                                 emulatePart);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateComplexToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertComplexToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<complex::ComplexDialect, ComplexToSPIRVInterface>(
      registry);
}
