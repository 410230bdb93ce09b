//===- AccessPlugin.cpp - A dialect whose ops are indexed accesses --------===//
//
// The dialect has a Convert pattern for each op and no other hook. Whatever
// else works for its ops comes from the IndexedAccessOpInterface.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/IndexedAccess.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include "AccessDialect.h.inc"
#define GET_OP_CLASSES
#include "AccessOps.h.inc"

#include "AccessDialect.cpp.inc"
#define GET_OP_CLASSES
#include "AccessOps.cpp.inc"

using namespace mlir;
using namespace access_test;

void AccessDialect::initialize() {
  addOperations<LoadOp, StoreOp, DecrementOp, RawLoadOp>();
}

namespace {
template <typename Op>
struct ConvertAccess final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value pointer = spirv::getElementPtr(
        *this->template getTypeConverter<SPIRVTypeConverter>(),
        op.getMemref().getType(), adaptor.getMemref(), adaptor.getIndices(),
        op.getLoc(), rewriter);
    if (!pointer)
      return failure();
    auto isVolatile = rewriter.getAttr<spirv::MemoryAccessAttr>(
        spirv::MemoryAccess::Volatile);
    if constexpr (llvm::is_one_of<Op, LoadOp, RawLoadOp>::value)
      rewriter.replaceOpWithNewOp<spirv::LoadOp>(op, pointer, isVolatile);
    else if constexpr (std::is_same_v<Op, StoreOp>)
      rewriter.replaceOpWithNewOp<spirv::StoreOp>(
          op, pointer, adaptor.getValue(), isVolatile, IntegerAttr());
    else
      rewriter.replaceOpWithNewOp<spirv::AtomicIDecrementOp>(
          op, op.getType(), pointer, spirv::Scope::Device,
          spirv::MemorySemantics::None);
    return success();
  }
};

struct AccessToSPIRV final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    patterns.add<ConvertAccess<LoadOp>, ConvertAccess<StoreOp>,
                 ConvertAccess<DecrementOp>, ConvertAccess<RawLoadOp>>(
        typeConverter, patterns.getContext());
  }
};
} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Access", "1",
          [](DialectRegistry *registry) {
            registry->insert<AccessDialect>();
            tospirv::attachInterface<AccessDialect, AccessToSPIRV>(*registry);
          }};
}
