//===- EmulateDouble.cpp - Math ops on the bits of an f64 -----------------===//
//
// Math's patterns for the Double step of the Emulate phase, which replaces each
// f64 by the i64 with its bits. The ops that IEEE 754 rounds correctly, such as
// `sqrt`, have formulas on the bits in Common/SoftDouble.h. Each of the others
// reuses the formula that it has on a native f64 (Functions.h), so it has the
// same accuracy on every target.
//
// Those formulas build `spirv` ops, which no step emulates. So a formula is
// built in a scratch block outside the IR and copied from there, with an
// `arith` or `math` op in place of each instruction on f64:
//
//   spirv.FMul %x, %y : f64   ->   arith.mulf %x, %y : f64
//
// The same step then emulates those ops.
//
//===----------------------------------------------------------------------===//

#include "Math/EmulateDouble.h"

#include "Common/DoublePatterns.h"
#include "Common/SoftDouble.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::CmpFPredicate;
using arith::RoundingMode;

using Operands = ArrayRef<Expr>;

static Expr asDouble(const Expr &bits) {
  return bits.to<arith::BitcastOp>(bits.getBuilder().getF64Type());
}

static bool involvesDouble(Operation *op) {
  auto isDouble = [](Type type) { return type.isF64(); };
  return llvm::any_of(op->getOperandTypes(), isDouble) ||
         llvm::any_of(op->getResultTypes(), isDouble);
}

/// Builds `arith` and `math` ops that do what the SPIR-V instruction `op` does,
/// on the operands `x`. Every f64 instruction that a formula uses must be here.
static Expr translate(Operation *op, Operands x) {
  using namespace spirv;
  Type type = op->getResult(0).getType();
  auto compare = [&](CmpFPredicate predicate) {
    return [&, predicate](Operation *) {
      return x[0].wrap(arith::CmpFOp::create(x[0].getBuilder(), x[0].getLoc(),
                                             predicate, x[0], x[1]));
    };
  };
  return llvm::TypeSwitch<Operation *, Expr>(op)
      .Case([&](FAddOp) { return x[0] + x[1]; })
      .Case([&](FSubOp) { return x[0] - x[1]; })
      .Case([&](FMulOp) { return x[0] * x[1]; })
      .Case([&](FDivOp) { return x[0] / x[1]; })
      .Case([&](FNegateOp) { return -x[0]; })
      .Case([&](SelectOp) { return x[0].select(x[1], x[2]); })
      .Case<FOrdEqualOp>(compare(CmpFPredicate::OEQ))
      .Case<FOrdLessThanOp>(compare(CmpFPredicate::OLT))
      .Case([&](IsInfOp) { return soft::isInf(x[0].getBits()); })
      .Case([&](IsNanOp) { return soft::isNaN(x[0].getBits()); })
      .Case([&](FConvertOp) { return x[0].convert(type); })
      .Case([&](ConvertFToSOp) { return x[0].to<arith::FPToSIOp>(type); })
      .Case([&](ConvertFToUOp) { return x[0].to<arith::FPToUIOp>(type); })
      .Case([&](ConvertSToFOp) { return x[0].to<arith::SIToFPOp>(type); })
      .Case([&](ConvertUToFOp) { return x[0].to<arith::UIToFPOp>(type); })
      .Case([&](BitcastOp) {
        return unpack(pack(x[0], x[0].getWidth(), 32), type,
                      getScalarsOf(type).first.getIntOrFloatBitWidth());
      })
      .Case([&](GLFAbsOp) { return x[0].apply<math::AbsFOp>(); })
      .Case([&](GLFloorOp) { return x[0].apply<math::FloorOp>(); })
      .Case([&](GLFmaOp) { return x[0].apply<math::FmaOp>(x[1], x[2]); })
      .Case([&](GLSqrtOp) { return x[0].apply<math::SqrtOp>(); })
      .Case([&](GLInverseSqrtOp) {
        return x[0].like(1) / x[0].apply<math::SqrtOp>();
      })
      .Case([&](GLLdexpOp) {
        return asDouble(soft::ldexp(x[0].getBits(), x[1]));
      })
      .DefaultUnreachable(
          "a formula has an f64 instruction that is not listed");
}

/// Builds `formula`, the native formula of `op`, on the f64 operands whose bits
/// are `x`. Returns the bits of its results.
static SmallVector<Value> emulateFormula(const Formula &formula, Operation *op,
                                         Operands x) {
  OpBuilder &builder = x[0].getBuilder();
  Location loc = op->getLoc();
  Block block;
  OpBuilder outside = OpBuilder(builder.getContext());
  outside.setInsertionPointToEnd(&block);
  IRMapping mapping;
  SmallVector<SPIRVExpr> arguments;
  for (const Expr &bits : x) {
    arguments.emplace_back(outside, loc,
                           block.addArgument(builder.getF64Type(), loc));
    mapping.map(Value(arguments.back()), Value(asDouble(bits)));
  }
  SmallVector<Value, 2> results = formula(op, arguments);

  auto lookup = [&](Value value) { return x[0].wrap(mapping.lookup(value)); };
  for (Operation &instruction : block) {
    Value result = instruction.getResult(0);
    if (auto constant = dyn_cast<spirv::ConstantOp>(instruction)) {
      mapping.map(result,
                  arith::ConstantOp::create(
                      builder, loc, cast<TypedAttr>(constant.getValue())));
    } else if (auto frexp = dyn_cast<spirv::GLFrexpStructOp>(instruction)) {
      // A struct with an f64 in it cannot be emulated. Its users only extract
      // the two members, so they are mapped to those directly.
      auto [fraction, power] =
          soft::frexp(lookup(frexp.getOperand()).getBits());
      for (Operation *user : frexp->getUsers()) {
        Value member = user->getResult(0);
        mapping.map(member, Value(member.getType().isF64() ? asDouble(fraction)
                                                           : power));
      }
    } else if (isa<spirv::UMulExtendedOp>(instruction)) {
      // Not every driver has this instruction, and arith knows what to do then.
      auto product = arith::MulUIExtendedOp::create(
          builder, loc, lookup(instruction.getOperand(0)),
          lookup(instruction.getOperand(1)));
      for (Operation *user : instruction.getUsers()) {
        Attribute member =
            cast<spirv::CompositeExtractOp>(user).getIndices()[0];
        mapping.map(user->getResult(0),
                    product.getResult(cast<IntegerAttr>(member).getInt()));
      }
    } else if (mapping.contains(result)) {
      // It extracts a member of one of those structs, and was mapped above.
      continue;
    } else if (involvesDouble(&instruction)) {
      mapping.map(result,
                  Value(translate(
                      &instruction,
                      llvm::map_to_vector(instruction.getOperands(), lookup))));
    } else {
      builder.clone(instruction, mapping);
    }
  }
  return llvm::to_vector_of<Value>(llvm::map_range(
      results, [&](Value result) { return lookup(result).getBits(); }));
}

/// Returns the formula on bits of the op called `name`, if it has one.
static BitsFormula findBitsFormula(const TypeEmulator &emulator,
                                   StringRef name) {
  using namespace math;
  auto unary = [](Expr (*function)(const Expr &)) -> BitsFormula {
    return [function](Operation *, Operands x) { return function(x[0]); };
  };
  auto rounding = [](RoundingMode mode) -> BitsFormula {
    return [mode](Operation *, Operands x) {
      return soft::roundToWhole(x[0], mode);
    };
  };
  return llvm::StringSwitch<BitsFormula>(name)
      .Case(AbsFOp::getOperationName(), unary(soft::abs))
      .Case(IsInfOp::getOperationName(), unary(soft::isInf))
      .Case(IsNaNOp::getOperationName(), unary(soft::isNaN))
      .Case(CeilOp::getOperationName(), rounding(RoundingMode::upward))
      .Case(FloorOp::getOperationName(), rounding(RoundingMode::downward))
      .Case(TruncOp::getOperationName(), rounding(RoundingMode::toward_zero))
      .Case(RoundOp::getOperationName(),
            rounding(RoundingMode::to_nearest_away))
      .Case(RoundEvenOp::getOperationName(),
            rounding(RoundingMode::to_nearest_even))
      .Case(CopySignOp::getOperationName(),
            [](Operation *, Operands x) { return soft::copySign(x[0], x[1]); })
      .Case(SqrtOp::getOperationName(),
            outlined(emulator, "sqrt",
                     [](Operands x) { return soft::sqrt(x[0]); }))
      .Case(FmaOp::getOperationName(),
            outlined(emulator, "fma",
                     [](Operands x) { return soft::fma(x[0], x[1], x[2]); }))
      .Default(nullptr);
}

void tospirv::addDoubleEmulation(const TypeEmulator &emulator,
                                 RewritePatternSet &patterns, StringRef name,
                                 Formula formula) {
  if (BitsFormula direct = findBitsFormula(emulator, name))
    return addConversion(emulator, patterns, name, onBits(std::move(direct)));
  addConversion(
      emulator, patterns, name,
      [&emulator, formula = std::move(formula)](
          Operation *op, ArrayRef<ValueRange> operands,
          ConversionPatternRewriter &rewriter) {
        // Fastmath flags may change a formula, so they are part of the name of
        // the function that ops share.
        std::string symbol = op->getName().stripDialect().str();
        auto flags =
            cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
        if (flags && flags.getValue() != arith::FastMathFlags::none)
          symbol += "_" + std::to_string(llvm::to_underlying(flags.getValue()));
        rewriter.replaceOp(op, outline(emulator, op, symbol,
                                       getCarriers(rewriter, op, operands),
                                       op->getNumResults(), [&](Operands x) {
                                         return emulateFormula(formula, op, x);
                                       }));
        return success();
      });
}
