//===- MathToSPIRV.cpp - The math extension -------------------------------===//
//
// Attaches math's hooks, and lists the formula for each op on a shader target.
// OpenCL.cpp has the formulas that differ in an OpenCL kernel.
//
// Upstream's patterns are not used. They lack half of the dialect, use
// instructions that Vulkan does not have on f64, and inherit results that GLSL
// leaves undefined, such as that of `powf(0, 0)`.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Math/MathToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "Math/EmulateDouble.h"
#include "Math/Expand.h"
#include "Math/Functions.h"
#include "Math/OpenCL.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tospirv;

/// InverseSqrt is used only on positive finite numbers, where it is defined.
static SPIRVExpr rsqrt(SPIRVExpr x) {
  SPIRVExpr edge = x.eq(0).select(x.like(HUGE_VAL).withSignOf(x), NAN);
  SPIRVExpr positive =
      (x < HUGE_VAL).select(x.apply<spirv::GLInverseSqrtOp>(), 0);
  return (x > 0).select(positive, edge);
}

/// Returns `whole`, which is `x` or its magnitude rounded to a whole number,
/// with the sign of `x`. NaN and infinities are returned as they are. C
/// requires both, and the GLSL.std.450 instructions promise neither, not even
/// for -0.
static SPIRVExpr withEdgesOf(SPIRVExpr x, SPIRVExpr whole) {
  return (x.abs() < HUGE_VAL).select(whole.withSignOf(x), x);
}

static SPIRVExpr roundDown(SPIRVExpr x) { return withEdgesOf(x, x.floor()); }
static SPIRVExpr roundUp(SPIRVExpr x) {
  return withEdgesOf(x, x.apply<spirv::GLCeilOp>());
}
static SPIRVExpr truncate(SPIRVExpr x) {
  return withEdgesOf(x, x.abs().floor());
}

/// Rounds to nearest, with ties away from zero. `floor(|x| + 0.5)` would be
/// wrong: for the float just below 0.5, the sum rounds up to 1.
static SPIRVExpr roundAway(SPIRVExpr x) {
  SPIRVExpr size = x.abs(), whole = size.floor();
  return withEdgesOf(x, (size - whole < 0.5).select(whole, whole + 1));
}

/// Rounds to nearest, with ties to even. An f64 avoids the instruction
/// RoundEven, because lavapipe 22 truncates in its place.
static SPIRVExpr roundEven(SPIRVExpr x) {
  if (x.getWidth() < 64)
    return withEdgesOf(x, x.apply<spirv::GLRoundEvenOp>());
  SPIRVExpr size = x.abs(), whole = size.floor();
  SPIRVExpr rest = size - whole, half = whole * 0.5;
  SPIRVExpr goesUp = (rest > 0.5) | (rest.eq(0.5) & (half.floor() < half));
  return withEdgesOf(x, goesUp.select(whole + 1, whole));
}

// FindUMsb and FindILsb give -1 for zero, which both formulas turn into 32.
static SPIRVExpr countLeadingZeros(SPIRVExpr x) {
  return x.like(31) - x.apply<spirv::GLFindUMsbOp>();
}
static SPIRVExpr countTrailingZeros(SPIRVExpr x) {
  return x.apply<spirv::GLFindILsbOp>().apply<spirv::GLUMinOp>(32);
}

/// Whether the fastmath flags of `op` let it be the bare GLSL instruction, with
/// that instruction's lower accuracy and smaller domain.
static bool allowsInstruction(Operation *op, SPIRVExpr x) {
  using enum arith::FastMathFlags;
  return x.getWidth() <= 32 && hasFastMath(op, afn | nnan | ninf);
}

namespace {

/// Lets `populateShaderPatterns` state the formula of each op in one line.
class FormulaList {
public:
  /// Makes a pattern of the formula for the op with a given name.
  using Adder = function_ref<void(StringRef, Formula)>;
  explicit FormulaList(Adder adder) : adder(adder) {}

  template <typename Op>
  void add(Formula formula) {
    adder(Op::getOperationName(), std::move(formula));
  }

  /// Adds an op that is the instruction `Target`.
  template <typename Op, typename Target>
  void direct() {
    add<Op>(getInstruction(Target::getOperationName()));
  }

  /// Adds an op that is `function`, or the instruction `Fast` if flags allow.
  template <typename Op, typename Fast>
  void unary(SPIRVExpr (*function)(SPIRVExpr)) {
    add<Op>(getUnary(function, Fast::getOperationName()));
  }
  template <typename Op>
  void unary(SPIRVExpr (*function)(SPIRVExpr)) {
    add<Op>(getUnary(function, ""));
  }

private:
  static Formula getInstruction(StringRef name) {
    return [name](Operation *, ArrayRef<SPIRVExpr> x) -> SmallVector<Value, 2> {
      return {
          x[0].build(name, x[0].getType(),
                     llvm::to_vector_of<SPIRVExpr::Operand>(x.drop_front()))};
    };
  }

  static Formula getUnary(SPIRVExpr (*function)(SPIRVExpr), StringRef fast) {
    return [=](Operation *op, ArrayRef<SPIRVExpr> x) -> SmallVector<Value, 2> {
      if (!fast.empty() && allowsInstruction(op, x[0]))
        return {x[0].build(fast, x[0].getType(), {})};
      return {function(x[0])};
    };
  }

  Adder adder;
};

} // namespace

/// Calls `adder` with the formula of each op. Convert and the emulation of f64
/// both make their patterns from this list.
static void populateShaderPatterns(FormulaList::Adder adder) {
  FormulaList list(adder);
  using namespace math;
  using namespace spirv;
  using Operands = ArrayRef<SPIRVExpr>;
  using Results = SmallVector<Value, 2>;

  list.direct<AbsFOp, GLFAbsOp>();
  list.direct<AbsIOp, GLSAbsOp>();
  list.direct<CtPopOp, BitCountOp>();
  list.direct<FmaOp, GLFmaOp>();

  list.unary<AcosOp, GLAcosOp>(functions::acos);
  list.unary<AsinOp, GLAsinOp>(functions::asin);
  list.unary<AtanOp, GLAtanOp>(functions::atan);
  list.unary<CosOp, GLCosOp>(functions::cos);
  list.unary<Exp2Op, GLExp2Op>(functions::exp2);
  list.unary<ExpOp, GLExpOp>(functions::exp);
  list.unary<Log2Op, GLLog2Op>(functions::log2);
  list.unary<LogOp, GLLogOp>(functions::log);
  list.unary<RsqrtOp, GLInverseSqrtOp>(rsqrt);
  list.unary<SinOp, GLSinOp>(functions::sin);
  list.unary<SqrtOp, GLSqrtOp>(functions::sqrt);
  list.unary<TanOp, GLTanOp>(functions::tan);

  list.unary<AcoshOp>(functions::acosh);
  list.unary<AsinhOp>(functions::asinh);
  list.unary<AtanhOp>(functions::atanh);
  list.unary<CbrtOp>(functions::cbrt);
  list.unary<CeilOp>(roundUp);
  list.unary<CoshOp>(functions::cosh);
  list.unary<CountLeadingZerosOp>(countLeadingZeros);
  list.unary<CountTrailingZerosOp>(countTrailingZeros);
  list.unary<ErfOp>(functions::erf);
  list.unary<ErfcOp>(functions::erfc);
  list.unary<ExpM1Op>(functions::expm1);
  list.unary<FloorOp>(roundDown);
  list.unary<math::IsInfOp>([](SPIRVExpr x) { return x.isInf(); });
  list.unary<IsNaNOp>([](SPIRVExpr x) { return x.isNaN(); });
  list.unary<Log10Op>(functions::log10);
  list.unary<Log1pOp>(functions::log1p);
  list.unary<RoundEvenOp>(roundEven);
  list.unary<RoundOp>(roundAway);
  list.unary<SinhOp>(functions::sinh);
  list.unary<TanhOp>(functions::tanh);
  list.unary<TruncOp>(truncate);

  list.add<Atan2Op>([](Operation *, Operands x) -> Results {
    return {functions::atan2(x[0], x[1])};
  });
  list.add<CopySignOp>([](Operation *, Operands x) -> Results {
    return {x[0].withSignOf(x[1])};
  });
  list.add<PowFOp>([](Operation *, Operands x) -> Results {
    return {functions::pow(x[0], x[1])};
  });
  list.add<SincosOp>([](Operation *op, Operands x) -> Results {
    if (allowsInstruction(op, x[0]))
      return {x[0].apply<GLSinOp>(), x[0].apply<GLCosOp>()};
    auto [sine, cosine] = functions::sincos(x[0]);
    return {sine, cosine};
  });
}

namespace {

struct MathToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    loadSupportDialects(context);
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    populateMathExpansions(targetEnv, patterns);
  }

  void
  populateTypeEmulationPatterns(const TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    if (emulator.getStep() == TypeEmulator::Step::Double)
      populateShaderPatterns([&](StringRef name, Formula formula) {
        addDoubleEmulation(emulator, patterns, name, std::move(formula));
      });
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    bool isShader = typeConverter.allows(spirv::Capability::Shader);
    populateShaderPatterns([&](StringRef name, Formula formula) {
      if (Formula own = isShader ? nullptr : getOpenCLFormula(name))
        formula = std::move(own);
      addFormula(typeConverter, patterns, name, std::move(formula));
    });
    if (!isShader)
      populateGLSLToOpenCLPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertMathToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<math::MathDialect, MathToSPIRVInterface>(registry);
}
