//===- UseNativeMath.cpp - Math functions as the device's instructions ----===//
//
// A GPU has an instruction each for 2^x, log2, the square roots, sin and cos.
// Vulkan promises too little of them for C's results, so by default most `math`
// ops become formulas of dozens of instructions. The conversion to SPIR-V uses
// the bare instruction only for an op with the flags `afn`, `nnan` and `ninf`.
// This pass is the half of `--fast-math` that sets them.
//
// Those flags also give up results that ordinary programs depend on, such as
// exp(-inf) for a masked element of a softmax. So the pass selects these apart:
//
//   %y = math.exp %x
//
// becomes
//
//   %native = math.exp %x fastmath<nnan,ninf,afn>
//   %vanishes = arith.cmpf olt, %x, -104.0
//   %y = arith.select %vanishes, 0.0, %native
//
// It runs on generated code, so that fusion and the skeletons see the ops that
// the program has. docs/fast-math.md says what is given up.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Passes.h"

#include "ConvertToSPIRV/Expr.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <numbers>

namespace mlir::tospirv {
#define GEN_PASS_DEF_USENATIVEMATHPASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Builds `Op` with the flags that make it one instruction.
template <typename Op>
static Expr native(const Expr &x) {
  using enum arith::FastMathFlags;
  return x.wrap(
      Op::create(x.getBuilder(), x.getLoc(), Value(x), afn | nnan | ninf));
}

// Below the bounds of these two, the result rounds to 0 in f32.
static Expr buildExp(const Expr &x) {
  return (x < -104).select(0, native<math::ExpOp>(x));
}
static Expr buildExp2(const Expr &x) {
  return (x < -150).select(0, native<math::Exp2Op>(x));
}

template <typename Op>
static Expr buildLogarithm(const Expr &x) {
  return x.eq(0).select(-HUGE_VAL, native<Op>(x));
}

static Expr buildLog10(const Expr &x) {
  return buildLogarithm<math::Log2Op>(x) *
         (std::numbers::ln2 / std::numbers::ln10);
}

// A device may compute either root from the other, by a division.
static Expr buildSqrt(const Expr &x) {
  return x.eq(0).select(x, native<math::SqrtOp>(x));
}
static Expr buildRsqrt(const Expr &x) {
  return x.eq(0).select(HUGE_VAL, native<math::RsqrtOp>(x));
}

/// Vulkan bounds the error of the circular functions only on [-pi, pi], and the
/// angles of a rotary embedding are far larger. So whole turns are taken off.
template <typename Op>
static Expr buildCircular(const Expr &x) {
  constexpr double kTurn = 2 * std::numbers::pi;
  // An f32 of this size has no fraction, so adding it rounds to a whole number.
  constexpr double kRounder = 0x1.8p23;
  Expr turns = (x * (1 / kTurn) + kRounder) - kRounder;
  return native<Op>(turns.apply<math::FmaOp>(-kTurn, x));
}

/// The exponent is never positive, so that it cannot overflow.
static Expr buildTanh(const Expr &x) {
  Expr decay = buildExp(x.apply<math::AbsFOp>() * -2);
  return ((x.like(1) - decay) / (decay + 1)).apply<math::CopySignOp>(x);
}

/// GLSL's Pow is undefined for a negative base, and for 0^0.
static Expr buildPower(const Expr &x, const Expr &y) {
  Expr size =
      buildExp2(y * buildLogarithm<math::Log2Op>(x.apply<math::AbsFOp>()));
  Expr half = y * 0.5;
  Expr ofNegative = y.apply<math::FloorOp>().eq(y).select(
      half.apply<math::FloorOp>().eq(half).select(size, -size), NAN);
  return y.eq(0).select(1, (x < 0).select(ofNegative, size));
}

/// Whether the exponent of `op` is a whole constant. Up to a limit, the
/// conversion multiplies such a power out, which is faster and more accurate.
static bool hasWholeExponent(math::PowFOp op) {
  APFloat exponent(0.0);
  return matchPattern(op.getRhs(), m_ConstantFloat(&exponent)) &&
         exponent.isInteger();
}

/// Returns the results of `op` in f32, or none if it is to stay as it is.
static SmallVector<Expr, 2> buildNativeForm(OpBuilder &builder, Operation *op) {
  auto getOperand = [&](unsigned number) {
    return Expr(builder, op->getLoc(), op->getOperand(number))
        .convert(builder.getF32Type());
  };
  if (auto power = dyn_cast<math::PowFOp>(op);
      power && !hasWholeExponent(power)) {
    Expr base = getOperand(0);
    return {buildPower(base, getOperand(1))};
  }
  if (isa<math::SincosOp>(op)) {
    Expr x = getOperand(0);
    return {buildCircular<math::SinOp>(x), buildCircular<math::CosOp>(x)};
  }
  using namespace math;
  auto *build =
      llvm::StringSwitch<Expr (*)(const Expr &)>(op->getName().getStringRef())
          .Case(ExpOp::getOperationName(), buildExp)
          .Case(Exp2Op::getOperationName(), buildExp2)
          .Case(LogOp::getOperationName(), buildLogarithm<LogOp>)
          .Case(Log2Op::getOperationName(), buildLogarithm<Log2Op>)
          .Case(Log10Op::getOperationName(), buildLog10)
          .Case(SqrtOp::getOperationName(), buildSqrt)
          .Case(RsqrtOp::getOperationName(), buildRsqrt)
          .Case(SinOp::getOperationName(), buildCircular<SinOp>)
          .Case(CosOp::getOperationName(), buildCircular<CosOp>)
          .Case(TanOp::getOperationName(), buildCircular<TanOp>)
          .Case(TanhOp::getOperationName(), buildTanh)
          .Default(nullptr);
  if (!build)
    return {};
  return {build(getOperand(0))};
}

static void useNativeForm(Operation *op) {
  Type type = op->getResultTypes().front();
  Type element = getElementTypeOrSelf(type);
  if (isa<TensorType>(type) ||
      !isa<Float32Type, Float16Type, BFloat16Type>(element))
    return;
  OpBuilder builder(op);
  SmallVector<Value, 2> results;
  for (const Expr &result : buildNativeForm(builder, op))
    results.push_back(result.convert(element));
  if (results.empty())
    return;
  op->replaceAllUsesWith(results);
  op->erase();
}

namespace {
struct UseNativeMathPass
    : tospirv::impl::UseNativeMathPassBase<UseNativeMathPass> {
  void runOnOperation() override {
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      module.walk([](Operation *op) {
        if (isa_and_present<math::MathDialect>(op->getDialect()))
          useNativeForm(op);
      });
  }
};
} // namespace
