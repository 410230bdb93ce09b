//===- Tosa.cpp - From TOSA to Linalg -------------------------------------===//
//
// Upstream's pipeline for TOSA runs the canonicalizer, which we do not trust.
// So this file applies upstream's conversion patterns itself, with no folding.
// Before that, it rewrites what those patterns would refuse or get wrong:
// unsigned integers, parameters that are not constant, and the ops on images of
// TosaImages.cpp.
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/ScatterOps.h"
#include "Compiler/Input/Dialects/Decompositions.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Input/Dialects/TosaImages.h"
#include "Compiler/Input/Signs.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToMLProgram/TosaToMLProgram.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::tospirv;

static bool isTosa(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect());
}

static SmallVector<Operation *> getTosaOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isTosa(op))
      ops.push_back(op);
  });
  return ops;
}

static bool isConstant(Value value) {
  DenseElementsAttr elements;
  return matchPattern(value, m_Constant(&elements));
}

static unsigned getWidth(Value tensor) {
  return getElementTypeOrSelf(tensor).getIntOrFloatBitWidth();
}

static bool isConvolution(Operation *op) {
  return isa<tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
             tosa::TransposeConv2DOp>(op);
}

//===----------------------------------------------------------------------===//
// What cannot be lowered
//===----------------------------------------------------------------------===//

static InFlightDiagnostic refuse(Operation *op) {
  return op->emitError() << "cannot compile '" << op->getName() << "': ";
}

static LogicalResult checkType(Operation *op, Type type) {
  if (isa<UnrankedTensorType>(type))
    return refuse(op) << type << " is unranked; give it a rank";
  if (isa<TensorType>(type) &&
      !getElementTypeOrSelf(type).isIntOrIndexOrFloat())
    return refuse(op) << "the elements of " << type
                      << " are not plain integers or floats; give a quantized "
                         "tensor the type of its storage";
  return success();
}

static LogicalResult checkSupported(Operation *op) {
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (failed(checkType(op, type)))
        return failure();
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<tosa::shapeType>) &&
      !isa<tosa::ConstShapeOp>(op))
    return refuse(op) << "a shape must be a 'tosa.const_shape'; for sizes that "
                         "are computed, use the ops of the tensor dialect";
  if (isConvolution(op) &&
      !llvm::all_of(op->getOperands().slice(1, 2), [](Value tensor) {
        return cast<ShapedType>(tensor.getType()).hasStaticShape();
      }))
    return refuse(op) << "give its weights and its bias static sizes";
  bool hasParameters = isa<tosa::MulOp, tosa::NegateOp>(op);
  if (hasParameters &&
      isa<IntegerType>(getElementTypeOrSelf(op->getResult(0))) &&
      !llvm::all_of(op->getOperands().drop_front(isa<tosa::MulOp>(op) ? 2 : 1),
                    isConstant))
    return refuse(op) << "make its "
                      << (isa<tosa::MulOp>(op) ? "shift" : "zero points")
                      << " constant";
  return success();
}

//===----------------------------------------------------------------------===//
// Unsigned integers
//===----------------------------------------------------------------------===//

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

/// Whether `op` does the same to the bits whatever their sign. A rescale has
/// attributes that tell it the sign.
static bool ignoresSigns(Operation *op) {
  using namespace tosa;
  if (auto resize = dyn_cast<ResizeOp>(op))
    return resize.getMode() == ResizeMode::NEAREST_NEIGHBOR;
  return isa<AddOp, BitwiseAndOp, BitwiseNotOp, BitwiseOrOp, BitwiseXorOp,
             ClzOp, ConcatOp, ConstOp, EqualOp, GatherOp, IdentityOp, IfOp,
             LogicalLeftShiftOp, LogicalRightShiftOp, PadOp, ReduceProductOp,
             ReduceSumOp, RescaleOp, tosa::ReshapeOp, ReverseOp,
             tosa::ScatterOp, SelectOp, SliceOp, SubOp, TileOp, TransposeOp,
             VariableReadOp, VariableWriteOp, WhileOp, tosa::YieldOp>(op);
}

/// Whether `op` gives the same numbers in any integer type that can hold them.
/// Then its unsigned form can be computed in a wider signed type.
static bool canWiden(Operation *op) {
  using namespace tosa;
  return isa<ArgMaxOp, CastOp, ClampOp, GreaterEqualOp, GreaterOp, IntDivOp,
             MaximumOp, MaxPool2dOp, MinimumOp, ReduceMaxOp, ReduceMinOp>(op);
}

namespace {
/// An op whose result depends on signs, and whether its operands and its result
/// were unsigned before the signs were dropped.
struct UnsignedOp {
  Operation *op;
  bool hasUnsignedOperands, hasUnsignedResult;
};
} // namespace

/// Makes an op, whose types have lost their signs, work on signed integers that
/// are wide enough for every unsigned value. For a maximum of `ui8`:
///
///   %a32 = arith.extui %a : tensor<4xi8> to tensor<4xi32>    // and so for %b
///   %r32 = tosa.maximum %a32, %b32
///   %r = arith.trunci %r32 : tensor<4xi32> to tensor<4xi8>
static void widen(const UnsignedOp &unsignedOp) {
  auto [op, hasUnsignedOperands, hasUnsignedResult] = unsignedOp;
  OpBuilder builder(op);
  auto getWideWidth = [](Value tensor) {
    return getWidth(tensor) < 32 ? 32U : 64U;
  };
  if (hasUnsignedOperands)
    for (OpOperand &operand : op->getOpOperands())
      operand.set(Expr(builder, op->getLoc(), operand.get())
                      .resize(getWideWidth(operand.get())));
  if (!hasUnsignedResult)
    return;

  Value result = op->getResult(0);
  unsigned width = getWidth(result);
  Type wide = builder.getIntegerType(getWideWidth(result));
  result.setType(cast<ShapedType>(result.getType()).clone(wide));
  auto getBound = [&](uint64_t bound) {
    return builder.getIntegerAttr(wide, static_cast<int64_t>(bound));
  };
  if (auto clamp = dyn_cast<tosa::ClampOp>(op)) {
    auto extend = [&](Attribute bound) {
      return getBound(cast<IntegerAttr>(bound).getValue().getZExtValue());
    };
    clamp.setMinValAttr(extend(clamp.getMinValAttr()));
    clamp.setMaxValAttr(extend(clamp.getMaxValAttr()));
  }

  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  builder.setInsertionPointAfter(op);
  // A cast from a float saturates, but now at the bounds of the wide type.
  if (isa<tosa::CastOp>(op) &&
      isa<FloatType>(getElementTypeOrSelf(op->getOperand(0))))
    result =
        tosa::ClampOp::create(builder, op->getLoc(), result.getType(), result,
                              getBound(0), getBound(llvm::maxUIntN(width)));
  result = Expr(builder, op->getLoc(), result).resize(width);
  for (OpOperand *use : uses)
    use->set(result);
}

/// Drops the signs of all types. Upstream's lowering takes a signless integer
/// to be signed, so the ops for which that matters are widened, or refused.
static LogicalResult lowerSigns(ModuleOp module) {
  SmallVector<UnsignedOp> dependent;
  for (Operation *op : getTosaOps(module)) {
    UnsignedOp found = {op, llvm::any_of(op->getOperandTypes(), isUnsigned),
                        llvm::any_of(op->getResultTypes(), isUnsigned)};
    if ((!found.hasUnsignedOperands && !found.hasUnsignedResult) ||
        ignoresSigns(op))
      continue;
    auto isWidest = [](Type type) {
      return isUnsigned(type) &&
             getElementTypeOrSelf(type).getIntOrFloatBitWidth() > 32;
    };
    if (llvm::any_of(op->getOperandTypes(), isWidest) ||
        llvm::any_of(op->getResultTypes(), isWidest))
      return refuse(op) << "TOSA has no unsigned integers of more than 32 "
                           "bits; use signless ones";
    if (!canWiden(op))
      return refuse(op) << "TOSA does not define it on unsigned integers; "
                           "convert them with 'tosa.rescale' or 'tosa.cast'";
    dependent.push_back(found);
  }
  dropSigns(module);
  llvm::for_each(dependent, widen);
  return success();
}

//===----------------------------------------------------------------------===//
// Parameters that are not constant
//===----------------------------------------------------------------------===//

static void setToZero(OpOperand &parameter, Type element) {
  OpBuilder builder(parameter.getOwner());
  parameter.set(buildZero(builder, parameter.getOwner()->getLoc(),
                          RankedTensorType::get({1}, element)));
}

/// In a quantized product, each factor has a *zero point* that is subtracted
/// from its elements first. Upstream needs it to be a constant. If it is not,
/// this subtracts it in a separate op, in i32, and leaves a zero point of 0.
/// TOSA allows a zero point other than 0 only for i8.
static void subtractZeroPoint(OpOperand &factor, OpOperand &zeroPoint) {
  if (isConstant(zeroPoint.get()))
    return;
  OpBuilder builder(factor.getOwner());
  Location loc = factor.getOwner()->getLoc();
  auto type = cast<RankedTensorType>(factor.get().getType());
  if (type.getElementType().isInteger(8)) {
    IndexArithmetic math(builder, loc);
    Value zero = tensor::ExtractOp::create(builder, loc, zeroPoint.get(),
                                           math.constant(0));
    Value init =
        buildEmpty(builder, loc, type.clone(builder.getI32Type()),
                   math.get(tensor::getMixedSizes(builder, loc, factor.get())));
    auto subtract = [&](OpBuilder &body, ValueRange elements) {
      auto extend = [&](Value byte) {
        return Expr(body, loc, byte).resize(32, /*isSigned=*/true);
      };
      Expr minuend = extend(elements.front());
      return minuend - extend(zero);
    };
    factor.set(
        buildMap(builder, loc, factor.get(), init, subtract).getResult(0));
  }
  setToZero(zeroPoint, getElementTypeOrSelf(factor.get()));
}

static void prepareRescale(tosa::RescaleOp rescale) {
  OpBuilder builder(rescale);
  // Upstream sign-extends a zero point that is not a constant, even if it is
  // unsigned. So extend it with zeros beforehand.
  auto extend = [&](OpOperand &zeroPoint) {
    if (!isConstant(zeroPoint.get()))
      zeroPoint.set(
          Expr(builder, rescale.getLoc(), zeroPoint.get()).resize(32));
  };
  if (rescale.getInputUnsigned())
    extend(rescale.getInputZpMutable());
  if (rescale.getOutputUnsigned())
    extend(rescale.getOutputZpMutable());
  // Upstream mishandles a rescale in which only one of the multiplier and the
  // shift is a constant. Behind a cast, neither looks like one.
  if (isConstant(rescale.getMultiplier()) != isConstant(rescale.getShift()))
    for (OpOperand *operand :
         {&rescale.getMultiplierMutable(), &rescale.getShiftMutable()})
      operand->set(tensor::CastOp::create(
          builder, rescale.getLoc(), operand->get().getType(), operand->get()));
  // Inexact rounding allows any result that single rounding gives.
  if (rescale.getRoundingMode() == tosa::RoundingMode::INEXACT_ROUND)
    rescale.setRoundingMode(tosa::RoundingMode::SINGLE_ROUND);
}

/// Rewrites the zero points and shifts of `op` that are not constants, since
/// upstream's patterns handle few of those.
static void prepareParameters(Operation *op) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  if (isConvolution(op) || isa<tosa::MatMulOp>(op)) {
    // The factors come first, and their zero points last.
    for (auto [factor, zeroPoint] : llvm::zip(operands, operands.take_back(2)))
      subtractZeroPoint(factor, zeroPoint);
  } else if (isa<tosa::MulOp, tosa::NegateOp>(op)) {
    // `checkSupported` has refused such parameters for integers, and for floats
    // TOSA requires them to be zero.
    for (OpOperand &parameter :
         operands.drop_front(isa<tosa::MulOp>(op) ? 2 : 1))
      if (!isConstant(parameter.get()))
        setToZero(parameter, getElementTypeOrSelf(parameter.get()));
  } else if (auto rescale = dyn_cast<tosa::RescaleOp>(op)) {
    prepareRescale(rescale);
  }
}

//===----------------------------------------------------------------------===//
// Dynamic sizes that upstream takes on trust
//===----------------------------------------------------------------------===//

/// Upstream inserts the inputs into an empty tensor, and would leave part of it
/// undefined if one were too small in another dimension than the axis. The
/// sizes of a `tensor.concat` are checked by tospirv-check-shapes.
static void lowerConcat(tosa::ConcatOp concat) {
  IRRewriter(concat).replaceOpWithNewOp<tensor::ConcatOp>(
      concat, concat.getType(), concat.getAxis(), concat.getInput1());
}

/// Upstream would make a launch of each update. The shapes are [N, K, C] for
/// the destination, [N, W] for the indices and [N, W, C] for the updates, so
/// the index in the first dimension is the update's own.
static void lowerScatter(tosa::ScatterOp scatter) {
  IRRewriter builder(scatter);
  Location loc = scatter.getLoc();
  auto requireSame = [&](Value tensor, int64_t dim, StringRef what) {
    auto getSize = [&](Value of) {
      return builder.createOrFold<tensor::DimOp>(loc, of, dim);
    };
    Value size = getSize(tensor);
    buildCheck(
        builder, scatter,
        builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq, size,
                                            getSize(scatter.getInput())),
        "the " + what + " and the updates differ in dimension " + Twine(dim));
  };
  for (int64_t dim : {0, 2})
    requireSame(scatter.getValuesIn(), dim, "destination");
  for (int64_t dim : {0, 1})
    requireSame(scatter.getIndices(), dim, "indices");

  Value columns = scatter.getIndices();
  Value init = tensor::EmptyOp::create(
      builder, loc, tensor::getMixedSizes(builder, loc, columns),
      builder.getIndexType());
  auto rows =
      buildMap(builder, loc, {}, init, [&](OpBuilder &body, ValueRange) {
        return linalg::IndexOp::create(body, loc, 0);
      });
  Value result = buildOverwrite(
      builder, loc, scatter.getInput(), scatter.getValuesIn(),
      {rows.getResult(0), columns}, /*dims=*/{0, 1}, /*unique=*/false);
  builder.replaceOpWithNewOp<tensor::CastOp>(scatter, scatter.getType(),
                                             result);
}

//===----------------------------------------------------------------------===//
// The whole lowering
//===----------------------------------------------------------------------===//

/// Converts the ops that upstream has patterns for, and leaves the rest.
static LogicalResult applyUpstreamPatterns(ModuleOp module) {
  MLIRContext *context = module.getContext();
  TypeConverter sameTypes;
  sameTypes.addConversion([](Type type) { return type; });
  ConversionTarget target(*context);
  for (Dialect *dialect : context->getLoadedDialects())
    if (!isa<tosa::TosaDialect>(dialect))
      target.addLegalDialect(dialect->getNamespace());
  target.addLegalOp<tosa::ConstShapeOp>();
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;

  // Control flow goes first, because its patterns clone the ops inside.
  RewritePatternSet controlFlow(context);
  tosa::populateTosaToSCFConversionPatterns(&controlFlow);
  ConversionTarget controlFlowTarget(*context);
  controlFlowTarget.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !isa<tosa::IfOp, tosa::WhileOp>(op); });
  if (failed(applyPartialConversion(module, controlFlowTarget,
                                    std::move(controlFlow), config)))
    return failure();

  RewritePatternSet patterns(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(sameTypes, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(sameTypes, &patterns);
  tosa::populateTosaToTensorConversionPatterns(sameTypes, &patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns);
  tosa::populateTosaToMLProgramConversionPatterns(&patterns);
  return applyPartialConversion(module, target, std::move(patterns), config);
}

static LogicalResult lowerTosa(ModuleOp module) {
  eraseDeadOps(module);
  for (Operation *op : getTosaOps(module))
    if (failed(checkSupported(op)))
      return failure();
  if (failed(lowerSigns(module)))
    return failure();
  for (Operation *op : getTosaOps(module)) {
    prepareParameters(op);
    if (auto concat = dyn_cast<tosa::ConcatOp>(op))
      lowerConcat(concat);
    else if (auto scatter = dyn_cast<tosa::ScatterOp>(op))
      lowerScatter(scatter);
    else
      lowerTosaImageOp(op);
  }
  if (failed(applyUpstreamPatterns(module)))
    return failure();
  eraseDeadOps(module);
  for (Operation *op : getTosaOps(module))
    if (!isa<tosa::ConstShapeOp>(op))
      return refuse(op) << "MLIR has no lowering of it with these types and "
                           "attributes; write it with other ops of TOSA, or "
                           "in Linalg";
  return success();
}

namespace {
struct TosaDecomposition final : DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<index::IndexDialect, ml_program::MLProgramDialect>();
  }

  LogicalResult lowerProgram(
      ModuleOp program,
      function_ref<LogicalResult(OpPassManager &)> runPasses) const override {
    // A front end may leave the ranks and sizes of results open.
    OpPassManager inference(ModuleOp::getOperationName());
    inference.addNestedPass<func::FuncOp>(tosa::createTosaInferShapesPass());
    if (failed(runPasses(inference)))
      return failure();
    return lowerTosa(program);
  }
};
} // namespace

void tospirv::registerTosaDecomposition(DialectRegistry &registry) {
  attachDecomposition<tosa::TosaDialect, TosaDecomposition>(registry);
}
