//===- Patterns.h - Ready-made patterns for a dialect's hooks ---*- C++ -*-===//
//
// Patterns that many implementations of ConvertToSPIRVPatternInterface need. To
// use them, link to ConvertToSPIRV::ExtensionSupport.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_PATTERNS_H
#define CONVERTTOSPIRV_PATTERNS_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// For the Convert hook: replaces `SourceOp` by a `SPIRVOp` with the same
/// operands and results, in their SPIR-V types. No attribute is carried over.
template <typename SourceOp, typename SPIRVOp>
struct DirectPattern final : OpConversionPattern<SourceOp> {
  using OpConversionPattern<SourceOp>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(SourceOp op, typename SourceOp::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(this->typeConverter->convertTypes(op->getResultTypes(), types)))
      return rewriter.notifyMatchFailure(op, "a result has no SPIR-V type");
    rewriter.replaceOpWithNewOp<SPIRVOp>(op, types, adaptor.getOperands(),
                                         ArrayRef<NamedAttribute>());
    return success();
  }
};

namespace detail {
void addFloatPromotionPattern(StringRef name, const spirv::TargetEnv &targetEnv,
                              RewritePatternSet &patterns);
} // namespace detail

/// For the Expand hook: makes each of `Ops` compute in f32 where it has a
/// narrower float that the target lacks. Without Float16, for example,
///
///   %r = my.op %x : f16
///
/// becomes
///
///   %0 = arith.extf %x : f16 to f32
///   %1 = my.op %0 : f32
///   %r = arith.truncf %1 : f32 to f16
///
/// The ops must accept f32, and the interface must load the `arith` dialect.
template <typename... Ops>
void addFloatPromotionPatterns(const spirv::TargetEnv &targetEnv,
                               RewritePatternSet &patterns) {
  (detail::addFloatPromotionPattern(Ops::getOperationName(), targetEnv,
                                    patterns),
   ...);
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_PATTERNS_H
