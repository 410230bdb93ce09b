//===- PrepareForSource.cpp - Avoid what SPIRV-Cross mistranslates --------===//
//
// The back ends that write source code use SPIRV-Cross, whose translation of a
// few ops means something else than the op does. This pass restates each of
// those with ops that it translates faithfully.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Backends/Passes.h"

#include "Common/Atomics.h"
#include "Finish/Finish.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVWebGPUTransforms.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PREPAREFORSOURCEPASS
#include "Compiler/Backends/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// An ordered comparison is false for NaN, but SPIRV-Cross writes `a != b`,
/// which is true. This gives `a < b || b < a`.
static LogicalResult expandOrderedNotEqual(spirv::FOrdNotEqualOp op,
                                           PatternRewriter &rewriter) {
  Value lhs = op.getOperand1(), rhs = op.getOperand2();
  Value less = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), lhs, rhs);
  Value more = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), rhs, lhs);
  rewriter.replaceOpWithNewOp<spirv::LogicalOrOp>(op, less, more);
  return success();
}

/// An unordered comparison is true for NaN, but SPIRV-Cross writes `!(a != b)`,
/// which is false. This gives `!(a < b || b < a)`.
static LogicalResult expandUnorderedEqual(spirv::FUnordEqualOp op,
                                          PatternRewriter &rewriter) {
  Value lhs = op.getOperand1(), rhs = op.getOperand2();
  Value less = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), lhs, rhs);
  Value more = spirv::FOrdLessThanOp::create(rewriter, op.getLoc(), rhs, lhs);
  rewriter.replaceOpWithNewOp<spirv::LogicalNotOp>(
      op, spirv::LogicalOrOp::create(rewriter, op.getLoc(), less, more));
  return success();
}

/// `frexp` takes an `int &` for the exponent, but SPIRV-Cross declares a
/// signless integer unsigned. HLSL's `frexp` also drops the sign of the
/// significand. So this asks for a signed exponent of |x|, and puts the sign
/// back.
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
  auto update = [&](Block *body, Value old) -> Value {
    rewriter.setInsertionPointToEnd(body);
    return Combine::create(rewriter, op.getLoc(), old, op.getValue());
  };
  rewriter.replaceOp(op, buildExchangeLoop(rewriter, op.getLoc(),
                                           op.getPointer(), op.getMemoryScope(),
                                           op.getSemantics(), update));
  return success();
}

/// SPIRV-Cross declares a result with NoContraction `precise`. GLSL and HLSL
/// then keep to IEEE 754 in all that the result is computed from; without it,
/// DXC assumes that a comparison never meets NaN. So this marks the ops that
/// make a boolean or an integer of floats.
static void markFloatTests(Operation *root) {
  auto isFloat = [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  };
  root->walk([&](Operation *op) {
    if (op->getNumResults() == 1 &&
        isa<IntegerType>(getElementTypeOrSelf(op->getResult(0))) &&
        llvm::any_of(op->getOperandTypes(), isFloat))
      op->setAttr(getAttrName(spirv::Decoration::NoContraction),
                  UnitAttr::get(op->getContext()));
  });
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
    markFloatTests(getOperation());
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
