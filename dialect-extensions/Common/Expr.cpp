//===- Expr.cpp - Formulas that build arith ops ---------------------------===//
//
// Nothing is folded here. The phases repeat until the IR stops changing, so the
// Expand phase later folds the ops that any phase before Convert has built.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Expr.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Type Expr::getElementType() const { return getElementTypeOrSelf(value); }

Type Expr::shapedLike(Type element) const {
  if (auto shaped = dyn_cast<ShapedType>(getType()))
    return shaped.clone(element);
  return element;
}

Expr Expr::like(const Operand &operand) const {
  if (operand.value)
    return wrap(operand.value);
  Type element = getElementType();
  TypedAttr attr;
  if (isFloat())
    attr = FloatAttr::get(element, operand.real);
  else
    attr = IntegerAttr::get(
        element, APInt(64, operand.integer)
                     .sextOrTrunc(element.isIndex() ? 64 : getWidth()));
  if (auto shaped = dyn_cast<ShapedType>(getType()))
    attr = DenseElementsAttr::get(shaped, attr);
  return wrap(arith::ConstantOp::create(*builder, loc, attr));
}

Expr Expr::operator+(const Operand &other) const {
  return isFloat() ? apply<arith::AddFOp>(other) : apply<arith::AddIOp>(other);
}
Expr Expr::operator-(const Operand &other) const {
  return isFloat() ? apply<arith::SubFOp>(other) : apply<arith::SubIOp>(other);
}
Expr Expr::operator*(const Operand &other) const {
  return isFloat() ? apply<arith::MulFOp>(other) : apply<arith::MulIOp>(other);
}
Expr Expr::operator/(const Operand &other) const {
  return isFloat() ? apply<arith::DivFOp>(other) : apply<arith::DivUIOp>(other);
}
Expr Expr::operator&(const Operand &other) const {
  return apply<arith::AndIOp>(other);
}
Expr Expr::operator|(const Operand &other) const {
  return apply<arith::OrIOp>(other);
}
Expr Expr::operator^(const Operand &other) const {
  return apply<arith::XOrIOp>(other);
}
Expr Expr::operator<<(const Operand &amount) const {
  return apply<arith::ShLIOp>(amount);
}
Expr Expr::operator>>(const Operand &amount) const {
  return apply<arith::ShRUIOp>(amount);
}
Expr Expr::operator-() const {
  return isFloat() ? apply<arith::NegFOp>() : like(0) - *this;
}

Expr Expr::compare(CmpIPredicate predicate, const Operand &other) const {
  return wrap(
      arith::CmpIOp::create(*builder, loc, predicate, value, like(other)));
}

static Expr compareAny(const Expr &lhs, CmpFPredicate onFloats,
                       CmpIPredicate onIntegers, const Expr::Operand &rhs) {
  if (!isa<FloatType>(lhs.getElementType()))
    return lhs.compare(onIntegers, rhs);
  return lhs.wrap(arith::CmpFOp::create(lhs.getBuilder(), lhs.getLoc(),
                                        onFloats, lhs, lhs.like(rhs)));
}

Expr Expr::eq(const Operand &other) const {
  return compareAny(*this, CmpFPredicate::OEQ, CmpIPredicate::eq, other);
}
Expr Expr::ne(const Operand &other) const {
  return compareAny(*this, CmpFPredicate::UNE, CmpIPredicate::ne, other);
}
Expr Expr::operator<(const Operand &other) const {
  return compareAny(*this, CmpFPredicate::OLT, CmpIPredicate::ult, other);
}
Expr Expr::operator<=(const Operand &other) const {
  return compareAny(*this, CmpFPredicate::OLE, CmpIPredicate::ule, other);
}

Expr Expr::select(const Operand &ifTrue, const Operand &ifFalse) const {
  Expr typed = wrap(ifTrue.value ? ifTrue.value : ifFalse.value);
  Value first = typed.like(ifTrue);
  return wrap(arith::SelectOp::create(*builder, loc, value, first,
                                      typed.like(ifFalse)));
}

Expr Expr::resize(unsigned width, bool isSigned) const {
  Type element = builder->getIntegerType(width);
  if (width < getWidth())
    return to<arith::TruncIOp>(element);
  return isSigned ? to<arith::ExtSIOp>(element) : to<arith::ExtUIOp>(element);
}

Expr Expr::convert(Type element) const {
  return element.getIntOrFloatBitWidth() < getWidth()
             ? to<arith::TruncFOp>(element)
             : to<arith::ExtFOp>(element);
}

Expr Expr::getBits() const {
  return to<arith::BitcastOp>(builder->getIntegerType(getWidth()));
}

SmallVector<Expr, 3> tospirv::getExprs(OpBuilder &builder, Operation *op,
                                       ValueRange values) {
  return llvm::map_to_vector<3>(
      values, [&](Value value) { return Expr(builder, op->getLoc(), value); });
}

SmallVector<Expr, 3> tospirv::getExprs(OpBuilder &builder, Operation *op) {
  return getExprs(builder, op, op->getOperands());
}

//===----------------------------------------------------------------------===//
// Packing
//===----------------------------------------------------------------------===//

/// Reads `pieces` as one string of bits, in which each piece starts `stride`
/// bits after the one before, and returns `width` bits of it from bit `begin`
/// on.
static Expr extractBits(ArrayRef<Expr> pieces, unsigned stride, unsigned begin,
                        unsigned width) {
  std::optional<Expr> result;
  for (size_t index = begin / stride;
       index < pieces.size() && index * stride < begin + width; ++index) {
    unsigned start = index * stride;
    Expr piece = pieces[index];
    if (start < begin)
      piece = piece >> (begin - start);
    piece = piece.resize(width);
    if (start > begin)
      piece = piece << (start - begin);
    result = result ? *result | piece : piece;
  }
  return *result;
}

std::pair<Type, int64_t> tospirv::getScalarsOf(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return {vector.getElementType(), vector.getNumElements()};
  if (auto complex = dyn_cast<ComplexType>(type))
    return {complex.getElementType(), 2};
  return {type, 1};
}

SmallVector<Expr> tospirv::splitIntoScalars(const Expr &whole) {
  if (isa<ComplexType>(whole.getType()))
    return {whole.apply<complex::ReOp>(), whole.apply<complex::ImOp>()};
  if (!isa<VectorType>(whole.getType()))
    return {whole};
  auto elements =
      vector::ToElementsOp::create(whole.getBuilder(), whole.getLoc(), whole);
  return SmallVector<Expr>(
      getExprs(whole.getBuilder(), elements, elements.getElements()));
}

Expr tospirv::joinScalars(ArrayRef<Expr> scalars, Type type) {
  const Expr &first = scalars.front();
  if (isa<ComplexType>(type))
    return first.wrap(complex::CreateOp::create(
        first.getBuilder(), first.getLoc(), type, first, scalars[1]));
  if (!isa<VectorType>(type))
    return first;
  return first.wrap(
      vector::FromElementsOp::create(first.getBuilder(), first.getLoc(), type,
                                     llvm::to_vector_of<Value>(scalars)));
}

Expr tospirv::unpack(ArrayRef<Expr> pieces, Type type, unsigned stride) {
  auto [scalar, count] = getScalarsOf(type);
  SmallVector<Expr> scalars;
  for (int64_t index = 0; index < count; ++index)
    scalars.push_back(extractBits(pieces, pieces.front().getWidth(),
                                  index * stride,
                                  scalar.getIntOrFloatBitWidth())
                          .to<arith::BitcastOp>(scalar));
  return joinScalars(scalars, type);
}

SmallVector<Expr> tospirv::pack(const Expr &whole, unsigned stride,
                                unsigned pieceWidth) {
  SmallVector<Expr> scalars = splitIntoScalars(whole);
  for (Expr &scalar : scalars)
    scalar = scalar.getBits();
  SmallVector<Expr> pieces;
  for (unsigned begin = 0; begin < scalars.size() * stride; begin += pieceWidth)
    pieces.push_back(extractBits(scalars, stride, begin, pieceWidth));
  return pieces;
}
