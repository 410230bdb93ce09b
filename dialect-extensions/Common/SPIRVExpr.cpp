//===- SPIRVExpr.cpp - Formulas that build SPIR-V ops ---------------------===//
//
// None of the ops that the operators build needs an attribute, so one function
// builds them all, by name.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/SPIRVExpr.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

unsigned SPIRVExpr::getWidth() const {
  return getElementTypeOrSelf(value).getIntOrFloatBitWidth();
}

bool SPIRVExpr::isFloat() const {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

Type SPIRVExpr::shapedLike(Type element) const {
  if (auto vector = dyn_cast<VectorType>(getType()))
    return vector.clone(element);
  return element;
}

SPIRVExpr SPIRVExpr::like(const Operand &operand) const {
  if (operand.value)
    return wrap(operand.value);
  Type element = getElementTypeOrSelf(value);
  Attribute attr;
  if (isFloat())
    attr = FloatAttr::get(element, operand.number);
  else
    attr = IntegerAttr::get(
        element,
        APInt(64, static_cast<int64_t>(operand.number)).trunc(getWidth()));
  if (auto vector = dyn_cast<VectorType>(getType()))
    attr = DenseElementsAttr::get(vector, attr);
  return wrap(spirv::ConstantOp::create(*builder, loc, getType(), attr));
}

SPIRVExpr SPIRVExpr::build(StringRef name, Type type,
                           ArrayRef<Operand> others) const {
  OperationState state(loc, name, value, type);
  for (const Operand &other : others)
    state.operands.push_back(like(other));
  return wrap(builder->create(state)->getResult(0));
}

SPIRVExpr SPIRVExpr::operator+(const Operand &other) const {
  return isFloat() ? apply<spirv::FAddOp>(other) : apply<spirv::IAddOp>(other);
}
SPIRVExpr SPIRVExpr::operator-(const Operand &other) const {
  return isFloat() ? apply<spirv::FSubOp>(other) : apply<spirv::ISubOp>(other);
}
SPIRVExpr SPIRVExpr::operator*(const Operand &other) const {
  return isFloat() ? apply<spirv::FMulOp>(other) : apply<spirv::IMulOp>(other);
}
SPIRVExpr SPIRVExpr::operator/(const Operand &other) const {
  return isFloat() ? apply<spirv::FDivOp>(other) : apply<spirv::UDivOp>(other);
}
SPIRVExpr SPIRVExpr::operator&(const Operand &other) const {
  return getWidth() == 1 ? apply<spirv::LogicalAndOp>(other)
                         : apply<spirv::BitwiseAndOp>(other);
}
SPIRVExpr SPIRVExpr::operator|(const Operand &other) const {
  return getWidth() == 1 ? apply<spirv::LogicalOrOp>(other)
                         : apply<spirv::BitwiseOrOp>(other);
}
SPIRVExpr SPIRVExpr::operator^(const Operand &other) const {
  return getWidth() == 1 ? apply<spirv::LogicalNotEqualOp>(other)
                         : apply<spirv::BitwiseXorOp>(other);
}
SPIRVExpr SPIRVExpr::operator<<(const Operand &amount) const {
  return apply<spirv::ShiftLeftLogicalOp>(amount);
}
SPIRVExpr SPIRVExpr::operator>>(const Operand &amount) const {
  return apply<spirv::ShiftRightLogicalOp>(amount);
}
SPIRVExpr SPIRVExpr::eq(const Operand &other) const {
  return isFloat() ? test<spirv::FOrdEqualOp>(other)
                   : test<spirv::IEqualOp>(other);
}
SPIRVExpr SPIRVExpr::operator<(const Operand &other) const {
  return isFloat() ? test<spirv::FOrdLessThanOp>(other)
                   : test<spirv::ULessThanOp>(other);
}

SPIRVExpr SPIRVExpr::select(const Operand &ifTrue,
                            const Operand &ifFalse) const {
  SPIRVExpr typed = wrap(ifTrue.value ? ifTrue.value : ifFalse.value);
  SPIRVExpr first = typed.like(ifTrue);
  return to<spirv::SelectOp>(typed.getType(), first, typed.like(ifFalse));
}

SPIRVExpr SPIRVExpr::exactly() const {
  value.getDefiningOp()->setAttr("no_contraction", builder->getUnitAttr());
  return *this;
}

/// Reading the bits of an f16 or an f64 would need Int16 or Int64. A conversion
/// to f32 keeps the sign, and its bits need neither.
SPIRVExpr SPIRVExpr::hasSignBit() const {
  SPIRVExpr single =
      getWidth() == 32
          ? *this
          : to<spirv::FConvertOp>(shapedLike(builder->getF32Type()));
  return single.to<spirv::BitcastOp>(getWordType()).test<spirv::SLessThanOp>(0);
}

SPIRVExpr SPIRVExpr::withSignOf(const SPIRVExpr &sign) const {
  if (getWidth() != 32) {
    SPIRVExpr magnitude = abs();
    return sign.hasSignBit().select(-magnitude, magnitude);
  }
  SPIRVExpr magnitude = to<spirv::BitcastOp>(getWordType()) & 0x7fffffff;
  SPIRVExpr bit = sign.to<spirv::BitcastOp>(getWordType()) & 0x80000000;
  return (magnitude | bit).to<spirv::BitcastOp>(getType());
}

void tospirv::addFormula(const TypeConverter &converter,
                         RewritePatternSet &patterns, StringRef name,
                         Formula formula) {
  addConversion(converter, patterns, name,
                [formula = std::move(formula)](
                    Operation *op, ArrayRef<ValueRange> operands,
                    ConversionPatternRewriter &rewriter) {
                  SmallVector<SPIRVExpr, 3> exprs;
                  for (ValueRange operand : operands) {
                    if (!getElementTypeOrSelf(operand.front()).isIntOrFloat())
                      return failure();
                    exprs.emplace_back(rewriter, op->getLoc(), operand.front());
                  }
                  SmallVector<Value, 2> results = formula(op, exprs);
                  if (results.empty())
                    return failure();
                  rewriter.replaceOp(op, results);
                  return success();
                });
}
