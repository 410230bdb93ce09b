//===- PrepareForSource.cpp - Avoid what SPIRV-Cross mistranslates --------===//

#include "Target/Passes.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVWebGPUTransforms.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PREPAREFORSOURCEPASS
#include "Target/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// SPIRV-Cross writes `a != b`, which holds for NaN.
static LogicalResult expandOrderedNotEqual(spirv::FOrdNotEqualOp op,
                                           PatternRewriter &rewriter) {
  Value lhs = op.getOperand1(), rhs = op.getOperand2();
  Value less = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), lhs, rhs);
  Value more = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), rhs, lhs);
  rewriter.replaceOpWithNewOp<spirv::LogicalOrOp>(op, less, more);
  return success();
}

/// SPIRV-Cross writes `!(a != b)`, which does not hold for NaN.
static LogicalResult expandUnorderedEqual(spirv::FUnordEqualOp op,
                                          PatternRewriter &rewriter) {
  Value lhs = op.getOperand1(), rhs = op.getOperand2();
  Value less = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), lhs, rhs);
  Value more = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), rhs, lhs);
  rewriter.replaceOpWithNewOp<spirv::LogicalNotOp>(
      op, spirv::LogicalOrOp::create(rewriter, op.getLoc(), less, more));
  return success();
}

/// SPIRV-Cross passes a signless exponent to a function that takes an `int &`,
/// and HLSL's drops the sign of the significand.
static LogicalResult expandFrexp(spirv::GLFrexpStructOp op,
                                 PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value x = op.getOperand();
  Type real = x.getType(), integer = b.getIntegerType(32, /*isSigned=*/true);
  if (auto vector = dyn_cast<VectorType>(real))
    integer = vector.clone(integer);
  Value parts =
      spirv::GLFrexpStructOp::create(b, spirv::StructType::get({real, integer}),
                                     spirv::GLFAbsOp::create(b, x));
  Value size = spirv::CompositeExtractOp::create(b, parts, 0);
  Value isNegative = spirv::FOrdLessThanOp::create(
      b, x, spirv::ConstantOp::create(b, real, b.getZeroAttr(real)));
  Value significand = spirv::SelectOp::create(
      b, isNegative, spirv::FNegateOp::create(b, size), size);
  auto type = cast<spirv::StructType>(op.getType());
  Value exponent = spirv::CompositeExtractOp::create(b, parts, 1);
  if (type.getElementType(1) != integer)
    exponent = spirv::BitcastOp::create(b, type.getElementType(1), exponent);
  rewriter.replaceOpWithNewOp<spirv::CompositeConstructOp>(
      op, type, ValueRange{significand, exponent});
  return success();
}

/// In GLSL and HLSL an atomic takes its signedness from the memory, and
/// signless integers are unsigned there. So this is a compare-and-exchange
/// loop.
template <typename Op, typename Combine>
static LogicalResult expandSignedAtomic(Op op, PatternRewriter &rewriter) {
  Type type = op.getType();
  Location loc = op.getLoc();
  spirv::Scope scope = op.getMemoryScope();
  constexpr auto kRelaxed = spirv::MemorySemantics::None;
  ImplicitLocOpBuilder b(loc, rewriter);
  Value initial =
      spirv::AtomicOrOp::create(b, type, op.getPointer(), scope, kRelaxed,
                                spirv::ConstantOp::getZero(type, loc, b));
  auto loop = spirv::LoopOp::create(b, type, spirv::LoopControl::None);
  Region &region = loop.getBody();
  Block *entry = b.createBlock(&region);
  Block *header = b.createBlock(&region, region.end(), type, loc);
  Block *body = b.createBlock(&region, region.end());
  Block *latch = b.createBlock(&region, region.end());
  Block *merge = b.createBlock(&region, region.end());

  b.setInsertionPointToEnd(body);
  Value expected = header->getArgument(0);
  Value found = spirv::AtomicCompareExchangeOp::create(
      b, type, op.getPointer(), scope, op.getSemantics(), kRelaxed,
      Combine::create(b, expected, op.getValue()), expected);
  spirv::BranchConditionalOp::create(
      b, spirv::IEqualOp::create(b, found, expected), merge, ValueRange(),
      latch, ValueRange());

  b.setInsertionPointToEnd(entry);
  spirv::BranchOp::create(b, header, initial);
  b.setInsertionPointToEnd(header);
  spirv::BranchOp::create(b, body);
  b.setInsertionPointToEnd(latch);
  spirv::BranchOp::create(b, header, found);
  b.setInsertionPointToEnd(merge);
  spirv::MergeOp::create(b, found);
  rewriter.replaceOp(op, loop);
  return success();
}

namespace {
struct PrepareForSourcePass
    : tospirv::impl::PrepareForSourcePassBase<PrepareForSourcePass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    set.add(expandOrderedNotEqual);
    set.add(expandUnorderedEqual);
    set.add(expandFrexp);
    set.add(expandSignedAtomic<spirv::AtomicSMinOp, spirv::GLSMinOp>);
    set.add(expandSignedAtomic<spirv::AtomicSMaxOp, spirv::GLSMaxOp>);
    // HLSL has no such functions.
    spirv::populateSPIRVExpandExtendedMultiplicationPatterns(set);
    patterns = std::move(set);
    return success();
  }

  void runOnOperation() override {
    walkAndApplyPatterns(getOperation(), patterns);
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
