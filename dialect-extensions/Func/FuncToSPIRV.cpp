//===- FuncToSPIRV.cpp - The func extension -------------------------------===//
//
// Attaches the hooks of `func`. Upstream's patterns convert functions of at
// most one result, which is all that a SPIR-V function can have. The patterns
// here return several results as one struct:
//
//   %r:2 = func.call @f() : () -> (i32, f32)
//
// becomes
//
//   %both = spirv.FunctionCall @f() : () -> !spirv.struct<(i32, f32)>
//   %r0 = spirv.CompositeExtract %both[0]
//   %r1 = spirv.CompositeExtract %both[1]
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Func/FuncToSPIRV.h"

#include "Calls.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/Signatures.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/FuncToSPIRV/FuncToSPIRV.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;

/// The struct for several `results`; null for fewer, or if one has no SPIR-V
/// type.
static Type getResultStruct(const TypeConverter &converter, TypeRange results) {
  SmallVector<Type> members;
  if (results.size() < 2 || failed(converter.convertTypes(results, members)))
    return {};
  // MLIR cannot parse the type of a struct that holds a vector of 8 or 16.
  for (Type &member : members)
    if (auto vector = dyn_cast<VectorType>(member);
        vector && vector.getNumElements() > 4)
      member = spirv::ArrayType::get(vector.getElementType(),
                                     vector.getNumElements());
  return spirv::StructType::get(members);
}

/// Returns the elements of `value` as a value of `type`, where one is a vector
/// and the other its array in the struct of results.
static Value regroup(OpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  SmallVector<Value> elements;
  for (unsigned index :
       llvm::seq(cast<spirv::CompositeType>(type).getNumElements()))
    elements.push_back(spirv::CompositeExtractOp::create(
        builder, value.getLoc(), value, static_cast<int32_t>(index)));
  return spirv::CompositeConstructOp::create(builder, value.getLoc(), type,
                                             elements);
}

namespace {

struct ConvertFuncWithResults final : OpConversionPattern<func::FuncOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::FuncOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const TypeConverter &converter = *getTypeConverter();
    Type result = getResultStruct(converter, op.getResultTypes());
    SmallVector<Type> inputs;
    if (!result ||
        failed(converter.convertTypes(op.getArgumentTypes(), inputs)))
      return failure();
    auto function =
        spirv::FuncOp::create(rewriter, op.getLoc(), op.getName(),
                              rewriter.getFunctionType(inputs, result));
    // One by one, so that `linkage_attributes` becomes the inherent attribute.
    for (NamedAttribute attribute : op->getDiscardableAttrs())
      function->setAttr(attribute.getName(), attribute.getValue());
    function.setArgAttrsAttr(op.getArgAttrsAttr());
    function.setVisibility(op.getVisibility());
    rewriter.inlineRegionBefore(op.getBody(), function.getBody(),
                                function.end());
    if (failed(rewriter.convertRegionTypes(&function.getBody(), converter)))
      return failure();
    rewriter.eraseOp(op);
    return success();
  }
};

struct ConvertReturnOfResults final : OpConversionPattern<func::ReturnOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::ReturnOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = getResultStruct(*getTypeConverter(), op.getOperandTypes());
    if (!type)
      return failure();
    SmallVector<Value> members;
    for (auto [value, member] :
         llvm::zip_equal(adaptor.getOperands(),
                         cast<spirv::StructType>(type).getElementTypes()))
      members.push_back(regroup(rewriter, value, member));
    Value results = spirv::CompositeConstructOp::create(rewriter, op.getLoc(),
                                                        type, members);
    rewriter.replaceOpWithNewOp<spirv::ReturnValueOp>(op, results);
    return success();
  }
};

struct ConvertCallWithResults final : OpConversionPattern<func::CallOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(func::CallOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = getResultStruct(*getTypeConverter(), op.getResultTypes());
    if (!type)
      return failure();
    auto call = spirv::FunctionCallOp::create(
        rewriter, op.getLoc(), type, adaptor.getOperands(),
        rewriter.getNamedAttr("callee", op.getCalleeAttr()));
    SmallVector<Value> results;
    for (int32_t index : llvm::seq(static_cast<int32_t>(op.getNumResults())))
      results.push_back(
          regroup(rewriter,
                  spirv::CompositeExtractOp::create(
                      rewriter, op.getLoc(), call.getReturnValue(), index),
                  getTypeConverter()->convertType(op.getType(index))));
    rewriter.replaceOp(op, results);
    return success();
  }
};

struct FuncToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    tospirv::loadSupportDialects(context);
    // The memref extension looks after the buffers among the arguments.
    context->loadDialect<memref::MemRefDialect, spirv::SPIRVDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    return tospirv::prepareCalls(root);
  }

  void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const override {
    tospirv::addSignatureConversion(typeConverter, patterns,
                                    func::FuncOp::getOperationName());
    populateCallOpTypeConversionPattern(patterns, typeConverter);
    populateReturnOpTypeConversionPattern(patterns, typeConverter);
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    tospirv::addEntryPointExpansion(targetEnv, patterns,
                                    func::FuncOp::getOperationName());
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    tospirv::addSignatureConversion(emulator, patterns,
                                    func::FuncOp::getOperationName());
    emulator.addForwardingPatterns<func::CallOp, func::ReturnOp>(patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateBuiltinFuncToSPIRVPatterns(typeConverter, patterns);
    populateFuncToSPIRVPatterns(typeConverter, patterns);
    patterns.add<ConvertFuncWithResults, ConvertReturnOfResults,
                 ConvertCallWithResults>(typeConverter, patterns.getContext());
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (isa<func::ConstantOp, func::CallIndirectOp>(op))
      return "a shader has no function pointers; call the function by name";
    return {};
  }
};

} // namespace

void mlir::registerConvertFuncToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<func::FuncDialect, FuncToSPIRVInterface>(registry);
}
