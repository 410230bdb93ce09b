//===- UBToSPIRV.cpp - The ub extension -----------------------------------===//

#include "ConvertToSPIRV/UB/UBToSPIRV.h"

#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/UBToSPIRV/UBToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

/// Replaces poison of a narrow emulated type by zero. Such a value is kept in a
/// wider integer, its carrier, whose upper bits must be zero. If the whole
/// carrier were undefined, storing it could change the neighboring elements
/// that share its word in memory.
static LogicalResult emulateNarrowPoison(const TypeConverter &converter,
                                         Operation *op,
                                         ConversionPatternRewriter &rewriter) {
  SmallVector<Type> carriers;
  if (failed(converter.convertTypes(op->getResultTypes(), carriers)))
    return failure();
  SmallVector<Value> zeros;
  for (Type carrier : carriers)
    zeros.push_back(arith::ConstantOp::create(rewriter, op->getLoc(),
                                              rewriter.getZeroAttr(carrier)));
  rewriter.replaceOpWithMultiple(op, {zeros});
  return success();
}

/// Restates an undefined member of an aggregate as poison, which can have a
/// type that the target lacks.
static LogicalResult restateUndef(Operation *op, ArrayRef<ValueRange>,
                                  ConversionPatternRewriter &rewriter) {
  Type type = op->getResult(0).getType();
  if (!isa<IntegerType, FloatType, ComplexType, VectorType>(type))
    return failure();
  rewriter.replaceOpWithNewOp<ub::PoisonOp>(op, type);
  return success();
}

namespace {

struct UBToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, spirv::SPIRVDialect>();
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    if (emulator.getStep() == tospirv::TypeEmulator::Step::Aggregates)
      tospirv::addConversions<spirv::UndefOp>(emulator, patterns, restateUndef);
    if (emulator.getStep() != tospirv::TypeEmulator::Step::Narrow)
      return emulator.addPiecewisePatterns<ub::PoisonOp>(patterns);
    tospirv::addConversions<ub::PoisonOp>(
        emulator, patterns,
        [&emulator](Operation *op, ArrayRef<ValueRange>,
                    ConversionPatternRewriter &rewriter) {
          return emulateNarrowPoison(emulator, op, rewriter);
        });
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    ub::populateUBToSPIRVConversionPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::ub::registerConvertUBToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<ub::UBDialect, UBToSPIRVInterface>(registry);
}
