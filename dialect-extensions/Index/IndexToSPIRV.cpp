//===- IndexToSPIRV.cpp - The index extension -----------------------------===//
//
// Upstream's patterns convert most `index` ops. Those that it gets wrong, or
// that need a type which the target may lack, are expanded to the `arith` op of
// the same meaning.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Index/IndexToSPIRV.h"

#include "Common/Indices.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/RestrictedPatterns.h"
#include "mlir/Conversion/IndexToSPIRV/IndexToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

template <typename IndexOp, typename ArithOp>
static LogicalResult expandBinary(IndexOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ArithOp>(op, op.getLhs(), op.getRhs());
  return success();
}

/// Expands a cast between `index` and an integer, unless both have 32 bits. It
/// may need emulation or a correction, which only the arith extension has.
template <typename IndexOp, typename ArithOp>
static LogicalResult expandCast(IndexOp op, PatternRewriter &rewriter) {
  Type integer =
      op.getType().isIndex() ? op.getInput().getType() : op.getType();
  if (!integer.isSignlessInteger() ||
      (integer.isInteger(32) && tospirv::getIndexBitwidth(op) == 32))
    return failure();
  rewriter.replaceOpWithNewOp<ArithOp>(op, op.getType(), op.getInput());
  return success();
}

/// Whether `op` is a constant that upstream's pattern would truncate.
static bool isWideConstant(Operation *op, unsigned width) {
  auto constant = dyn_cast<index::ConstantOp>(op);
  return constant && tospirv::hasWideIndex(constant.getValueAttr(), width);
}

namespace {

struct IndexToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, spirv::SPIRVDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    // Upstream's ceildivs negates the smallest integer, its floordivs swaps the
    // arms of a select, and its rems is an OpSRem, which Vulkan leaves
    // undefined for negative operands.
    patterns.add(expandBinary<index::CeilDivSOp, arith::CeilDivSIOp>);
    patterns.add(expandBinary<index::FloorDivSOp, arith::FloorDivSIOp>);
    patterns.add(expandBinary<index::RemSOp, arith::RemSIOp>);
    // Upstream converts these only to GLSL.std.450 instructions, which an
    // OpenCL kernel cannot use.
    if (!targetEnv.allows(spirv::Capability::Shader)) {
      patterns.add(expandBinary<index::MaxSOp, arith::MaxSIOp>);
      patterns.add(expandBinary<index::MaxUOp, arith::MaxUIOp>);
      patterns.add(expandBinary<index::MinSOp, arith::MinSIOp>);
      patterns.add(expandBinary<index::MinUOp, arith::MinUIOp>);
    }
    patterns.add(expandCast<index::CastSOp, arith::IndexCastOp>);
    patterns.add(expandCast<index::CastUOp, arith::IndexCastUIOp>);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    RewritePatternSet upstream(patterns.getContext());
    index::populateIndexToSPIRVPatterns(typeConverter, upstream);
    unsigned width = typeConverter.getIndexTypeBitwidth();
    tospirv::addRestrictedPatterns(
        patterns, std::move(upstream), [=](Operation *op) {
          return !isa<index::CeilDivSOp, index::FloorDivSOp, index::RemSOp>(
                     op) &&
                 !isWideConstant(op, width);
        });
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &) const override {
    return isWideConstant(op, tospirv::getIndexBitwidth(op))
               ? tospirv::kWideIndexCause.str()
               : "";
  }
};

} // namespace

void mlir::index::registerConvertIndexToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<IndexDialect, IndexToSPIRVInterface>(registry);
}
