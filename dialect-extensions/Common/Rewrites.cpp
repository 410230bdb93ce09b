//===- Rewrites.cpp - Patterns from functions -----------------------------===//
//
// Mechanisms that several extensions share.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Rewrites.h"

#include "ConvertToSPIRV/Patterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Upstream's patterns have the benefit 1, so the driver tries ours first.
constexpr unsigned kBenefitOverUpstream = 2;

namespace {
struct FunctionRewrite final : RewritePattern {
  FunctionRewrite(StringRef name, MLIRContext *context, Rewrite function)
      : RewritePattern(name, /*benefit=*/1, context),
        function(std::move(function)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    // Only scalars and vectors of a known length are expanded.
    auto isSupported = [](Type type) {
      auto vector = dyn_cast<VectorType>(type);
      return vector ? !vector.isScalable() : !isa<ShapedType>(type);
    };
    return success(llvm::all_of(op->getResultTypes(), isSupported) &&
                   succeeded(function(op, rewriter)));
  }

  Rewrite function;
};

struct FunctionConversion final : ConversionPattern {
  FunctionConversion(const TypeConverter &converter, StringRef name,
                     MLIRContext *context, Conversion function)
      : ConversionPattern(converter, name, kBenefitOverUpstream, context),
        function(std::move(function)) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    return function(op, operands, rewriter);
  }

  Conversion function;
};
} // namespace

void tospirv::loadSupportDialects(MLIRContext *context) {
  context->loadDialect<arith::ArithDialect, complex::ComplexDialect,
                       func::FuncDialect, math::MathDialect, scf::SCFDialect,
                       spirv::SPIRVDialect, vector::VectorDialect>();
}

void tospirv::addRewrite(RewritePatternSet &patterns, StringRef name,
                         Rewrite rewrite) {
  patterns.add<FunctionRewrite>(name, patterns.getContext(),
                                std::move(rewrite));
}

void tospirv::addConversion(const TypeConverter &converter,
                            RewritePatternSet &patterns, StringRef name,
                            Conversion conversion) {
  patterns.add<FunctionConversion>(converter, name, patterns.getContext(),
                                   std::move(conversion));
}

bool tospirv::hasFastMath(Operation *op, arith::FastMathFlags flags) {
  auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
  return fastMath && fastMath.getFastMathFlagsAttr() &&
         bitEnumContainsAll(fastMath.getFastMathFlagsAttr().getValue(), flags);
}

//===----------------------------------------------------------------------===//
// Computing in wider types
//===----------------------------------------------------------------------===//

Type tospirv::getComputeType(Type type, const spirv::TargetEnv &targetEnv) {
  if (!type.isIntOrFloat())
    return type;
  unsigned width = type.getIntOrFloatBitWidth();
  if (width == 32 || width >= 64 ||
      (width != 1 && isNativeScalar(type, targetEnv)))
    return type;
  if (isa<FloatType>(type))
    return Float32Type::get(type.getContext());
  return IntegerType::get(type.getContext(), width < 32 ? 32 : 64);
}

LogicalResult tospirv::computeInWiderTypes(Operation *op,
                                           PatternRewriter &rewriter,
                                           function_ref<Type(Type)> widen,
                                           bool isSigned) {
  auto isNarrow = [&](Type type) {
    Type element = getElementTypeOrSelf(type);
    return widen(element) != element;
  };
  // An i1 is widened where it is a number, as in `arith.divui`. The result of a
  // comparison or a test is a truth value, and must stay an i1.
  auto isBoolean = [](Type type) {
    return getElementTypeOrSelf(type).isInteger(1);
  };
  bool testsNumbers = !isa<CastOpInterface>(op) &&
                      llvm::all_of(op->getResultTypes(), isBoolean) &&
                      llvm::none_of(op->getOperandTypes(), isBoolean);
  bool isPredicate = testsNumbers || isa<arith::CmpIOp>(op);
  bool widensOperand = llvm::any_of(op->getOperandTypes(), isNarrow);
  bool widensResult =
      !isPredicate && llvm::any_of(op->getResultTypes(), isNarrow);
  if (!widensOperand && !widensResult)
    return failure();

  auto change = [&](const Expr &value, Type element) {
    if (element == value.getElementType())
      return value;
    return isa<FloatType>(element)
               ? value.convert(element)
               : value.resize(element.getIntOrFloatBitWidth(), isSigned);
  };
  SmallVector<Value> operands;
  for (const Expr &operand : getExprs(rewriter, op))
    operands.push_back(change(operand, widen(operand.getElementType())));

  Operation *wide = op->clone();
  wide->setOperands(operands);
  if (!isPredicate)
    for (const Expr &result : getExprs(rewriter, op, wide->getResults()))
      Value(result).setType(result.shapedLike(widen(result.getElementType())));
  // `nsw` and `nuw` promise that the narrow op does not overflow. That need not
  // hold for the wide op, whose operands may be extended with the other sign.
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(wide))
    wide->setAttr(flags.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      op->getContext(), arith::IntegerOverflowFlags::none));
  rewriter.insert(wide);

  SmallVector<Value> results;
  for (auto [result, type] : llvm::zip(
           getExprs(rewriter, op, wide->getResults()), op->getResultTypes()))
    results.push_back(change(result, getElementTypeOrSelf(type)));
  rewriter.replaceOp(op, results);
  return success();
}

Rewrite tospirv::promoteTo(const spirv::TargetEnv &targetEnv, bool isSigned) {
  return [&targetEnv, isSigned](Operation *op, PatternRewriter &rewriter) {
    return computeInWiderTypes(
        op, rewriter,
        [&](Type type) { return getComputeType(type, targetEnv); }, isSigned);
  };
}

void tospirv::detail::addFloatPromotionPattern(
    StringRef name, const spirv::TargetEnv &targetEnv,
    RewritePatternSet &patterns) {
  addRewrite(patterns, name, [&](Operation *op, PatternRewriter &rewriter) {
    return computeInWiderTypes(op, rewriter, [&](Type type) {
      return isa<FloatType>(type) ? getComputeType(type, targetEnv) : type;
    });
  });
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Expr tospirv::mapScalars(ArrayRef<Expr> operands,
                         function_ref<Expr(ArrayRef<Expr>)> function) {
  auto scalars = llvm::map_to_vector(operands, splitIntoScalars);
  SmallVector<Expr> results;
  for (size_t index = 0; index < scalars.front().size(); ++index)
    results.push_back(function(llvm::map_to_vector(
        scalars, [&](ArrayRef<Expr> operand) { return operand[index]; })));
  return joinScalars(results,
                     operands.front().shapedLike(results.front().getType()));
}

SmallVector<Expr>
tospirv::buildWhile(ArrayRef<Expr> state,
                    function_ref<Expr(ArrayRef<Expr>)> condition,
                    function_ref<SmallVector<Expr>(ArrayRef<Expr>)> step) {
  const Expr &first = state.front();
  auto wrap = [&](ValueRange values) {
    return llvm::to_vector(llvm::map_range(
        values, [&](Value value) { return first.wrap(value); }));
  };
  // The expressions that the callbacks capture hold a pointer to this builder.
  // The op's own builder moves that same object into each region, so their
  // operators build in the right place.
  auto inits = llvm::to_vector_of<Value>(state);
  auto loop = scf::WhileOp::create(
      first.getBuilder(), first.getLoc(), ValueRange(inits).getTypes(), inits,
      [&](OpBuilder &builder, Location loc, ValueRange values) {
        scf::ConditionOp::create(builder, loc, condition(wrap(values)), values);
      },
      [&](OpBuilder &builder, Location loc, ValueRange values) {
        scf::YieldOp::create(builder, loc,
                             llvm::to_vector_of<Value>(step(wrap(values))));
      });
  return wrap(loop.getResults());
}
