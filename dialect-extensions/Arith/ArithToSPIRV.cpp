//===- ArithToSPIRV.cpp - The arith extension -----------------------------===//
//
// Attaches arith's hooks, and holds its Convert patterns. Upstream's patterns
// convert most ops. The ones here take precedence where an arith op and the
// SPIR-V instruction disagree, so that upstream's code is wrong or invalid.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Arith/ArithToSPIRV.h"

#include "Arith/Aggregates.h"
#include "Arith/ArithPatterns.h"
#include "Common/Indices.h"
#include "ConvertToSPIRV/SPIRVExpr.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/RestrictedPatterns.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::FastMathFlags;

/// Converts `arith.remsi` to `x - (x / y) * y`. Vulkan leaves OpSRem undefined
/// on negative operands. Upstream avoids it by working on absolute values, but
/// the least integer has none, and gets a remainder of the wrong sign.
static SmallVector<Value, 2> convertRemSI(Operation *, ArrayRef<SPIRVExpr> x) {
  return {x[0] - x[0].apply<spirv::SDivOp>(x[1]) * x[1]};
}

/// Converts float arithmetic to `SPIRVOp` with NoContraction. Without that
/// decoration a driver may regroup it, and so cancel `(x + c) - c`, which arith
/// allows only under `reassoc`. Upstream never sets the decoration.
template <typename SPIRVOp>
static SmallVector<Value, 2> convertInOrder(Operation *op,
                                            ArrayRef<SPIRVExpr> x) {
  if (hasFastMath(op, FastMathFlags::reassoc))
    return {};
  return {x[0].apply<SPIRVOp>(x[1]).exactly()};
}

/// `maximumf` and `minimumf` return NaN if either operand is NaN, and order -0
/// below +0. GLSL's FMax and FMin promise neither, and upstream adds a test
/// only for NaN. So unless fastmath flags waive both, this compares and
/// selects.
static SmallVector<Value, 2> convertExtremum(Operation *op,
                                             ArrayRef<SPIRVExpr> x) {
  bool isMax = isa<arith::MaximumFOp>(op);
  bool ordersZeros = !hasFastMath(op, FastMathFlags::nsz);
  if (!ordersZeros && hasFastMath(op, FastMathFlags::nnan))
    return {isMax ? x[0].apply<spirv::GLFMaxOp>(x[1])
                  : x[0].apply<spirv::GLFMinOp>(x[1])};

  // The result is the first operand if `less < more`.
  SPIRVExpr less = x[isMax ? 1 : 0], more = x[isMax ? 0 : 1];

  // Against a constant, as in a clamp or a ReLU, one comparison is enough. It
  // is unordered, so that a NaN in the first operand is selected. A tie matters
  // only between zeros, and the constant's sign says which operand must win it.
  APFloat bound(0.0);
  if (matchPattern(op->getOperand(1), m_ConstantFloat(&bound)) &&
      !bound.isNaN()) {
    bool firstWinsTie = bound.isNegative() == isMax;
    SPIRVExpr takesFirst = firstWinsTie
                               ? less.test<spirv::FUnordLessThanEqualOp>(more)
                               : less.test<spirv::FUnordLessThanOp>(more);
    return {takesFirst.select(x[0], x[1])};
  }

  SPIRVExpr takesFirst = less < more;
  if (!hasFastMath(op, FastMathFlags::nnan))
    takesFirst = takesFirst | x[0].isNaN();
  if (ordersZeros)
    takesFirst = takesFirst | (less.eq(more) & less.hasSignBit());
  return {takesFirst.select(x[0], x[1])};
}

/// Extends 32 bits to 64 by their sign without OpSConvert. Mesa 22.3 compares
/// the result of that instruction with a constant as if the least i32 were
/// positive, and so finds no such value negative. An extension that is only
/// multiplied keeps the instruction, by which drivers know a widening product.
static SmallVector<Value, 2> convertSignExtension(Operation *op,
                                                  ArrayRef<SPIRVExpr> x,
                                                  unsigned indexBitwidth) {
  Type result = getElementTypeOrSelf(op->getResult(0));
  unsigned width =
      result.isIndex() ? indexBitwidth : result.getIntOrFloatBitWidth();
  if (x[0].getWidth() != 32 || width != 64 ||
      llvm::all_of(op->getUsers(), llvm::IsaPred<arith::MulIOp>))
    return {};
  Type wide = x[0].shapedLike(x[0].getBuilder().getI64Type());
  SPIRVExpr sign = x[0].apply<spirv::ShiftRightArithmeticOp>(31);
  SPIRVExpr high = sign.to<spirv::UConvertOp>(wide) << 32;
  return {high | x[0].to<spirv::UConvertOp>(wide)};
}

/// Whether upstream's pattern is right for `op`. The other ops are converted
/// above, or expanded.
static bool isRightUpstream(Operation *op, bool isShader) {
  auto isBoolean = [](Value x) { return getElementTypeOrSelf(x).isInteger(1); };
  if (isa<arith::RemSIOp>(op))
    return false;
  if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    return hasFastMath(op, FastMathFlags::nsz);
  if (auto cast = dyn_cast<arith::IndexCastOp>(op))
    return !isBoolean(cast.getIn()) && !isBoolean(cast.getOut());
  // The remaining faults come from Vulkan's rules, which OpenCL does not share.
  if (!isShader)
    return true;
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(op))
    return hasFastMath(op, FastMathFlags::reassoc);
  if (isa<arith::RemFOp>(op))
    return hasFastMath(op, FastMathFlags::afn);
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  return !truncation || !truncation.getRoundingmode();
}

namespace {

struct ArithToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    loadSupportDialects(context);
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    populateArithExpansions(targetEnv, patterns);
  }

  void
  populateTypeEmulationPatterns(const TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    emulator.addPiecewisePatterns<arith::SelectOp, arith::AndIOp, arith::OrIOp,
                                  arith::XOrIOp>(patterns);
    if (emulator.getStep() == TypeEmulator::Step::Aggregates)
      populateMemberConstantPattern(emulator, patterns);
    else if (emulator.getStep() == TypeEmulator::Step::Double)
      populateArithDoubleEmulation(emulator, patterns);
    else if (emulator.getStep() == TypeEmulator::Step::Narrow)
      populateArithNarrowEmulation(emulator, patterns);
    else if (emulator.getStep() == TypeEmulator::Step::Wide)
      populateArithWideEmulation(emulator, patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    bool isShader = typeConverter.allows(spirv::Capability::Shader);
    RewritePatternSet upstream(patterns.getContext());
    arith::populateArithToSPIRVPatterns(typeConverter, upstream);
    addRestrictedPatterns(patterns, std::move(upstream), [=](Operation *op) {
      return isRightUpstream(op, isShader);
    });
    populateContractionPatterns(typeConverter, patterns);
    populateCompositeSelectPattern(typeConverter, patterns);
    addFormula(typeConverter, patterns, arith::RemSIOp::getOperationName(),
               convertRemSI);
    for (StringRef name : {arith::MaximumFOp::getOperationName(),
                           arith::MinimumFOp::getOperationName()})
      addFormula(typeConverter, patterns, name, convertExtremum);
    // Only a shader meets Mesa 22.3, and only a shader may use NoContraction.
    if (!isShader)
      return;
    for (StringRef name : {arith::ExtSIOp::getOperationName(),
                           arith::IndexCastOp::getOperationName()})
      addFormula(typeConverter, patterns, name,
                 [width = typeConverter.getIndexTypeBitwidth()](
                     Operation *op, ArrayRef<SPIRVExpr> x) {
                   return convertSignExtension(op, x, width);
                 });
    addFormula(typeConverter, patterns, arith::AddFOp::getOperationName(),
               convertInOrder<spirv::FAddOp>);
    addFormula(typeConverter, patterns, arith::SubFOp::getOperationName(),
               convertInOrder<spirv::FSubOp>);
    addFormula(typeConverter, patterns, arith::MulFOp::getOperationName(),
               convertInOrder<spirv::FMulOp>);
    addFormula(typeConverter, patterns, arith::DivFOp::getOperationName(),
               convertInOrder<spirv::FDivOp>);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &) const override {
    if (auto constant = dyn_cast<arith::ConstantOp>(op);
        constant && hasWideIndex(constant.getValue(), getIndexBitwidth(op)))
      return kWideIndexCause.str();
    return {};
  }
};

} // namespace

void mlir::arith::registerConvertArithToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<arith::ArithDialect, ArithToSPIRVInterface>(
      registry);
}
