//===- OpenCL.cpp - Math in an OpenCL kernel ------------------------------===//
//
// The instructions of OpenCL.std are the functions of C's <math.h>, with C's
// results at zeros, infinities and NaN, and accurate to a few ULP on f32 and
// f64. So a `math` op is simply that instruction, if MLIR has an op for it.
//
// MLIR has none for `exp2`, `expm1`, `log2`, `log10`, `log1p`, `cbrt`, `erfc`,
// `trunc`, `copysign` or the counts of zeros. Instruction.h could emit them,
// but upstream's serializer would then refuse the module, and OpenCL stacks
// call that one, through `gpu-module-to-binary`. So those ops keep the formulas
// that they have in a shader. The GLSL.std.450 instructions in a formula are
// illegal here, so the conversion goes on to replace them in turn:
//
//   math.trunc %x  =>  ... spirv.GL.Floor %size ...  =>  spirv.CL.floor %size
//
// The formulas of other dialects gain from those patterns too.
//
//===----------------------------------------------------------------------===//

#include "Math/OpenCL.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::tospirv;

using Operands = ArrayRef<SPIRVExpr>;
using Results = SmallVector<Value, 2>;

/// The formula of an op that is the instruction `Op`.
template <typename Op>
static Results as(Operation *, Operands x) {
  return {x[0].build(Op::getOperationName(), x[0].getType(),
                     llvm::to_vector_of<SPIRVExpr::Operand>(x.drop_front()))};
}

/// Sets all bits below the highest, and counts those that are still clear.
static Results countLeadingZeros(Operation *, Operands x) {
  SPIRVExpr bits = x[0];
  for (unsigned places = 1; places < bits.getWidth(); places *= 2)
    bits = bits | (bits >> places);
  return {bits.apply<spirv::NotOp>().apply<spirv::BitCountOp>()};
}

/// Subtracting 1 sets exactly the trailing zeros, of all bits that are clear.
static Results countTrailingZeros(Operation *, Operands x) {
  return {(x[0].apply<spirv::NotOp>() & (x[0] - 1)).apply<spirv::BitCountOp>()};
}

static Results sineAndCosine(Operation *, Operands x) {
  return {x[0].apply<spirv::CLSinOp>(), x[0].apply<spirv::CLCosOp>()};
}

Formula tospirv::getOpenCLFormula(StringRef name) {
  using namespace math;
  using namespace spirv;
  return llvm::StringSwitch<Results (*)(Operation *, Operands)>(name)
      .Case(AcosOp::getOperationName(), as<CLAcosOp>)
      .Case(AcoshOp::getOperationName(), as<CLAcoshOp>)
      .Case(AsinOp::getOperationName(), as<CLAsinOp>)
      .Case(AsinhOp::getOperationName(), as<CLAsinhOp>)
      .Case(Atan2Op::getOperationName(), as<CLAtan2Op>)
      .Case(AtanOp::getOperationName(), as<CLAtanOp>)
      .Case(AtanhOp::getOperationName(), as<CLAtanhOp>)
      .Case(CeilOp::getOperationName(), as<CLCeilOp>)
      .Case(CosOp::getOperationName(), as<CLCosOp>)
      .Case(CoshOp::getOperationName(), as<CLCoshOp>)
      .Case(CountLeadingZerosOp::getOperationName(), countLeadingZeros)
      .Case(CountTrailingZerosOp::getOperationName(), countTrailingZeros)
      .Case(ErfOp::getOperationName(), as<CLErfOp>)
      .Case(ExpOp::getOperationName(), as<CLExpOp>)
      .Case(FloorOp::getOperationName(), as<CLFloorOp>)
      .Case(LogOp::getOperationName(), as<CLLogOp>)
      .Case(PowFOp::getOperationName(), as<CLPowOp>)
      .Case(RoundEvenOp::getOperationName(), as<CLRintOp>)
      .Case(RoundOp::getOperationName(), as<CLRoundOp>)
      .Case(RsqrtOp::getOperationName(), as<CLRsqrtOp>)
      .Case(SinOp::getOperationName(), as<CLSinOp>)
      .Case(SincosOp::getOperationName(), sineAndCosine)
      .Case(SinhOp::getOperationName(), as<CLSinhOp>)
      .Case(SqrtOp::getOperationName(), as<CLSqrtOp>)
      .Case(TanOp::getOperationName(), as<CLTanOp>)
      .Case(TanhOp::getOperationName(), as<CLTanhOp>)
      .Default(nullptr);
}

//===----------------------------------------------------------------------===//
// GLSL.std.450
//===----------------------------------------------------------------------===//

// Vulkan lets the error of Exp2 grow with its operand, as this one's does.
static Results convertExp2(Operation *, Operands x) {
  return {(x[0] * std::numbers::ln2).apply<spirv::CLExpOp>()};
}

static Results convertLog2(Operation *, Operands x) {
  return {x[0].apply<spirv::CLLogOp>() * std::numbers::log2e};
}

static Results convertSign(Operation *, Operands x) {
  return {(x[0] > 0).select(1, (x[0] < 0).select(-1, x[0]))};
}

/// The layout of an f64. The formulas take an f32 apart by themselves.
constexpr int kFractionBits = 52, kExponentBias = 1023;

/// Multiplies by the power of two in two halves, each of which is a normal
/// number. Ldexp is undefined for an exponent above 1024, and may give zero for
/// one below -1022.
static Results convertLdexp(Operation *, Operands x) {
  if (x[0].getWidth() != 64 || x[1].getWidth() != 32)
    return {};
  SPIRVExpr power = x[1].apply<spirv::CLSMaxOp>(2 * (1 - kExponentBias));
  SPIRVExpr half = power.apply<spirv::ShiftRightArithmeticOp>(1);
  SPIRVExpr result = x[0];
  for (SPIRVExpr part : {half, power - half}) {
    SPIRVExpr field = (part + kExponentBias)
                          .to<spirv::UConvertOp>(
                              part.shapedLike(part.getBuilder().getI64Type()));
    result =
        result * (field << kFractionBits).to<spirv::BitcastOp>(x[0].getType());
  }
  return {result};
}

/// Moves the exponent out of the bits, leaving that of a number in [0.5, 1). A
/// subnormal is made normal first.
static Results splitExponent(Operands x) {
  SPIRVExpr isTiny = x[0].abs() < 0x1p-1022, isZero = x[0].eq(0);
  SPIRVExpr bits = isTiny.select(x[0] * 0x1p64, x[0])
                       .to<spirv::BitcastOp>(
                           x[0].shapedLike(x[0].getBuilder().getI64Type()));
  SPIRVExpr power = ((bits << 1) >> (kFractionBits + 1)) - (kExponentBias - 1);
  SPIRVExpr fraction =
      (bits - (power << kFractionBits)).to<spirv::BitcastOp>(x[0].getType());
  SPIRVExpr exponent = isTiny.select(power - 64, power)
                           .to<spirv::SConvertOp>(x[0].getWordType());
  return {isZero.select(x[0], fraction), isZero.select(0, exponent)};
}

/// Replaces the ops that take the result apart. No struct is built, since MLIR
/// cannot parse the type of one that holds vectors of 8 or 16.
static LogicalResult convertFrexp(Operation *op, ArrayRef<ValueRange> operands,
                                  ConversionPatternRewriter &rewriter) {
  SPIRVExpr x(rewriter, op->getLoc(), operands[0].front());
  if (x.getWidth() != 64 || !llvm::all_of(op->getUsers(), [](Operation *user) {
        auto extract = dyn_cast<spirv::CompositeExtractOp>(user);
        return extract && extract.getIndices().size() == 1;
      }))
    return failure();
  Results parts = splitExponent(x);
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    Attribute member = cast<spirv::CompositeExtractOp>(user).getIndices()[0];
    rewriter.replaceOp(user, parts[cast<IntegerAttr>(member).getInt()]);
  }
  rewriter.eraseOp(op);
  return success();
}

void tospirv::populateGLSLToOpenCLPatterns(const TypeConverter &converter,
                                           RewritePatternSet &patterns) {
  using namespace spirv;
  using Entry = std::pair<StringRef, Results (*)(Operation *, Operands)>;
  for (auto [name, formula] : std::initializer_list<Entry>{
           {GLCeilOp::getOperationName(), as<CLCeilOp>},
           {GLCosOp::getOperationName(), as<CLCosOp>},
           {GLExp2Op::getOperationName(), convertExp2},
           {GLExpOp::getOperationName(), as<CLExpOp>},
           {GLFAbsOp::getOperationName(), as<CLFAbsOp>},
           {GLFMaxOp::getOperationName(), as<CLFMaxOp>},
           {GLFMinOp::getOperationName(), as<CLFMinOp>},
           {GLFSignOp::getOperationName(), convertSign},
           {GLFloorOp::getOperationName(), as<CLFloorOp>},
           {GLFmaOp::getOperationName(), as<CLFmaOp>},
           {GLInverseSqrtOp::getOperationName(), as<CLRsqrtOp>},
           {GLLdexpOp::getOperationName(), convertLdexp},
           {GLLog2Op::getOperationName(), convertLog2},
           {GLLogOp::getOperationName(), as<CLLogOp>},
           {GLPowOp::getOperationName(), as<CLPowOp>},
           {GLRoundEvenOp::getOperationName(), as<CLRintOp>},
           {GLSAbsOp::getOperationName(), as<CLSAbsOp>},
           {GLSMaxOp::getOperationName(), as<CLSMaxOp>},
           {GLSMinOp::getOperationName(), as<CLSMinOp>},
           {GLSinOp::getOperationName(), as<CLSinOp>},
           {GLSqrtOp::getOperationName(), as<CLSqrtOp>},
           {GLUMaxOp::getOperationName(), as<CLUMaxOp>},
           {GLUMinOp::getOperationName(), as<CLUMinOp>}})
    addFormula(converter, patterns, name, formula);
  addConversions<GLFrexpStructOp>(converter, patterns, convertFrexp);
}
