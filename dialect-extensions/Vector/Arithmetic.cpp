//===- Arithmetic.cpp - Reductions as scalar arithmetic -------------------===//
//
// Each of these ops visits an iteration space and combines a term into an
// accumulator. The arith ops that do so handle NaN, signed zeros and emulated
// types, where upstream's vector patterns do not.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using vector::CombiningKind;

/// A contraction becomes this many multiplications at most.
constexpr int64_t kMaxContractionSize = 1 << 18;

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static arith::AtomicRMWKind getArithKind(CombiningKind kind, bool isFloat) {
  using enum arith::AtomicRMWKind;
  switch (kind) {
  case CombiningKind::ADD:
    return isFloat ? addf : addi;
  case CombiningKind::MUL:
    return isFloat ? mulf : muli;
  case CombiningKind::MINUI:
    return minu;
  case CombiningKind::MINSI:
    return mins;
  case CombiningKind::MINNUMF:
    return minnumf;
  case CombiningKind::MINIMUMF:
    return minimumf;
  case CombiningKind::MAXUI:
    return maxu;
  case CombiningKind::MAXSI:
    return maxs;
  case CombiningKind::MAXNUMF:
    return maxnumf;
  case CombiningKind::MAXIMUMF:
    return maximumf;
  case CombiningKind::AND:
    return andi;
  case CombiningKind::OR:
    return ori;
  case CombiningKind::XOR:
    return xori;
  }
  llvm_unreachable("unknown combining kind");
}

namespace {

/// Combines terms into the elements of a result, in the order of the iteration
/// space that `mask` covers.
class Accumulator {
public:
  Accumulator(ElementBuilder &b, CombiningKind kind, Type type, Value initial,
              Value mask, arith::FastMathFlagsAttr fastmath = {})
      : b(b), kind(kind), type(type), fastmath(fastmath),
        elements(b.split(initial)), bits(b.split(mask)) {
    auto vector = dyn_cast<VectorType>(type);
    elements.resize(vector ? vector.getNumElements() : 1);
  }

  void add(int64_t index, Value term) {
    Value bit = bits.empty() ? Value() : bits[terms++];
    Value &element = elements[index];
    if (!element && !bit) {
      element = term;
      return;
    }
    if (!element)
      element = getIdentity(term.getType());
    element = vector::makeArithReduction(b, b.getLoc(), kind, term, element,
                                         fastmath, bit);
  }

  Value getResult() { return b.join(type, elements); }

private:
  Value getIdentity(Type element) {
    Type stored = element.isIndex() ? b.getI32Type() : element;
    Value identity = arith::getIdentityValue(
        getArithKind(kind, isa<FloatType>(element)), stored, b, b.getLoc());
    return element.isIndex() ? arith::IndexCastOp::create(b, element, identity)
                             : identity;
  }

  ElementBuilder &b;
  CombiningKind kind;
  Type type;
  arith::FastMathFlagsAttr fastmath;
  SmallVector<Value> elements, bits;
  int64_t terms = 0;
};

} // namespace

static Value multiply(ElementBuilder &b, Value lhs, Value rhs) {
  if (isa<FloatType>(lhs.getType()))
    return arith::MulFOp::create(b, lhs, rhs);
  return arith::MulIOp::create(b, lhs, rhs);
}

static Value expand(ElementBuilder &b, vector::ReductionOp op, Value mask) {
  Accumulator result(b, op.getKind(), op.getType(), op.getAcc(), mask,
                     op.getFastmathAttr());
  for (Value element : b.split(op.getVector()))
    result.add(0, element);
  return result.getResult();
}

static Value expand(ElementBuilder &b, vector::MultiDimReductionOp op,
                    Value mask) {
  Accumulator result(b, op.getKind(), op.getType(), op.getAcc(), mask);
  ArrayRef<int64_t> shape = getShape(op.getSource());
  SmallVector<bool> isReduced = op.getReductionMask();
  SmallVector<Value> elements = b.split(op.getSource());
  forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    int64_t index = 0;
    for (auto [size, step, reduced] :
         llvm::zip_equal(shape, position, isReduced))
      if (!reduced)
        index = index * size + step;
    result.add(index, elements[getLinearIndex(shape, position)]);
  });
  return result.getResult();
}

static Value expand(ElementBuilder &b, vector::OuterProductOp op, Value mask) {
  // Without an accumulator, a mask leaves its lanes undefined.
  Accumulator result(b, op.getKind(), op.getType(), op.getAcc(),
                     op.getAcc() ? mask : Value());
  SmallVector<Value> columns = b.split(op.getRhs());
  int64_t index = 0;
  for (Value row : b.split(op.getLhs()))
    for (Value column : columns)
      result.add(index++, multiply(b, row, column));
  return result.getResult();
}

static Value expand(ElementBuilder &b, vector::ContractionOp op, Value mask) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  Type type = getElementTypeOrSelf(op.getType());
  auto widen = [&](Value operand) {
    return llvm::map_to_vector(b.split(operand), [&](Value element) {
      return convertScalarToDtype(b, b.getLoc(), element, type,
                                  /*isUnsignedCast=*/false);
    });
  };
  SmallVector<Value> lhs = widen(op.getLhs()), rhs = widen(op.getRhs());
  Accumulator result(b, op.getKind(), op.getType(), op.getAcc(), mask);
  forEachPosition(bounds, [&](ArrayRef<int64_t> position) {
    auto indexOf = [&](unsigned operand) {
      return getLinearIndex(getShape(op->getOperand(operand)),
                            applyPermutationMap(maps[operand], position));
    };
    result.add(indexOf(2), multiply(b, lhs[indexOf(0)], rhs[indexOf(1)]));
  });
  return result.getResult();
}

/// As in upstream's lowering, an inclusive scan ignores its initial value, and
/// the second result is the last slice of the first.
static SmallVector<Value> expandScan(ElementBuilder &b, vector::ScanOp op) {
  ArrayRef<int64_t> shape = getShape(op.getSource());
  size_t dim = op.getReductionDim();
  int64_t stride = ShapedType::getNumElements(shape.drop_front(dim + 1));
  SmallVector<Value> source = b.split(op.getSource());
  SmallVector<Value> last = b.split(op.getInitialValue()), scanned;
  for (int64_t index : llvm::seq(std::ssize(source))) {
    Value &running =
        last[index / (stride * shape[dim]) * stride + index % stride];
    if (index / stride % shape[dim] != 0)
      running = vector::makeArithReduction(
          b, b.getLoc(), op.getKind(),
          source[op.getInclusive() ? index : index - stride], running);
    else if (op.getInclusive())
      running = source[index];
    scanned.push_back(running);
  }
  return {b.join(op.getDestType(), scanned),
          b.join(op.getInitialValueType(), last)};
}

static bool isTooLarge(vector::ContractionOp op) {
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  return ShapedType::getNumElements(bounds) > kMaxContractionSize;
}

FailureOr<SmallVector<Value>> tospirv::expandArithmeticOp(ElementBuilder &b,
                                                          Operation *operation,
                                                          Value mask) {
  if (auto op = dyn_cast<vector::ContractionOp>(operation);
      op && isTooLarge(op))
    return failure();
  return llvm::TypeSwitch<Operation *, FailureOr<SmallVector<Value>>>(operation)
      .Case<vector::ReductionOp, vector::MultiDimReductionOp,
            vector::OuterProductOp, vector::ContractionOp>(
          [&](auto op) { return SmallVector<Value>{expand(b, op, mask)}; })
      .Case([&](vector::ScanOp op) { return expandScan(b, op); })
      .Default(failure());
}
