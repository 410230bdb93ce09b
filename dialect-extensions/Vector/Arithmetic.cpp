//===- Arithmetic.cpp - Reductions as scalar arithmetic -------------------===//
//
// Reductions, outer products, contractions and scans all visit an iteration
// space, and at each point combine a term into one element of a result. They
// are unrolled here to scalar `arith` ops:
//
//   %r = vector.reduction <maximumf>, %v, %acc : vector<2xf32> into f32
//
// becomes
//
//   %e:2 = vector.to_elements %v : vector<2xf32>
//   %0 = arith.maximumf %e#0, %acc : f32
//   %r = arith.maximumf %e#1, %0 : f32
//
// The arith extension then takes care of NaN, signed zeros and emulated types,
// which upstream's vector patterns do not.
//
// The exception is a sum of products of floats, which these ops may fuse. It
// becomes a `math.fma` for each row of the result and each term.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using vector::CombiningKind;

/// The most multiplications to which a contraction is unrolled. Each one is an
/// instruction, so a larger contraction is refused, with the advice to tile it.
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

/// The elements of a result, while terms are combined into them. `initial` and
/// `mask` may be null. A mask has a bit for each point of the iteration space,
/// so `add` must be called for those points in row-major order.
class Accumulator {
public:
  Accumulator(ElementBuilder &b, CombiningKind kind, Type type, Value initial,
              Value mask, arith::FastMathFlagsAttr fastmath = {})
      : b(b), kind(kind), type(type), fastmath(fastmath),
        elements(b.split(initial)), bits(b.split(mask)) {
    auto vector = dyn_cast<VectorType>(type);
    elements.resize(vector ? vector.getNumElements() : 1);
  }

  /// Combines `term` into the element `index`, unless the mask turns it off.
  void add(int64_t index, Value term) {
    Value bit = bits.empty() ? Value() : bits[terms++];
    Value &element = elements[index];
    // With no initial value, the first term starts the element. If that term
    // may be masked off, the element starts from the identity.
    if (!element && !bit) {
      element = term;
      return;
    }
    if (!element)
      element = getIdentity(term.getType());
    element = vector::makeArithReduction(b, b.getLoc(), kind, term, element,
                                         fastmath, bit);
  }

  /// Adds a product of `lhs` and `rhs` to each element from `first` on.
  /// `enabled` has a bit for each, or is empty.
  void addProducts(int64_t first, ArrayRef<Value> lhs, ArrayRef<Value> rhs,
                   ArrayRef<Value> enabled) {
    auto row = MutableArrayRef(elements).slice(first, lhs.size());
    Value old = getVector(row);
    Value sum = math::FmaOp::create(b, getVector(lhs), getVector(rhs), old);
    if (!enabled.empty())
      sum = b.createOrFold<arith::SelectOp>(getVector(enabled), sum, old);
    llvm::copy(b.split(sum), row.begin());
  }

  Value getResult() { return b.join(type, elements); }

private:
  /// Returns the vector of `scalars`, or the only one.
  Value getVector(ArrayRef<Value> scalars) {
    if (scalars.size() == 1)
      return scalars.front();
    auto type = VectorType::get(std::ssize(scalars), scalars.front().getType());
    return b.createOrFold<vector::FromElementsOp>(type, scalars);
  }

  Value getIdentity(Type element) {
    // Upstream's identities need a type with a width, and `index` has none.
    Type stored =
        element.isIndex()
            ? b.getIntegerType(getIndexBitwidth(b.getBlock()->getParentOp()))
            : element;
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
  /// How many bits of the mask have been used.
  int64_t terms = 0;
};

} // namespace

static Value multiply(ElementBuilder &b, Value lhs, Value rhs) {
  if (isa<FloatType>(lhs.getType()))
    return arith::MulFOp::create(b, lhs, rhs);
  return arith::MulIOp::create(b, lhs, rhs);
}

/// Whether the products of `op` are added with `math.fma`.
template <typename Op>
static bool isFused(Op op) {
  return op.getKind() == CombiningKind::ADD && op.getAcc() &&
         isa<FloatType>(getElementTypeOrSelf(op.getType()));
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
  // With no accumulator, the elements that the mask turns off are undefined.
  // They may as well be the products, so the mask is ignored.
  Accumulator result(b, op.getKind(), op.getType(), op.getAcc(),
                     op.getAcc() ? mask : Value());
  SmallVector<Value> columns = b.split(op.getRhs());
  int64_t index = 0;
  if (isFused(op)) {
    // With a scalar on the right, the result is one row, along the left.
    SmallVector<Value> factors = b.split(op.getLhs()), bits = b.split(mask);
    if (!isa<VectorType>(op.getRhs().getType()))
      std::swap(factors, columns);
    for (Value factor : factors) {
      result.addProducts(index, SmallVector<Value>(columns.size(), factor),
                         columns,
                         mask ? ArrayRef(bits).slice(index, columns.size())
                              : ArrayRef<Value>());
      index += std::ssize(columns);
    }
    return result.getResult();
  }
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
  auto indexOf = [&](unsigned operand, ArrayRef<int64_t> position) {
    return getLinearIndex(getShape(op->getOperand(operand)),
                          applyPermutationMap(maps[operand], position));
  };
  if (!isFused(op)) {
    forEachPosition(bounds, [&](ArrayRef<int64_t> at) {
      result.add(indexOf(2, at),
                 multiply(b, lhs[indexOf(0, at)], rhs[indexOf(1, at)]));
    });
    return result.getResult();
  }

  // The loop along the rows of the result is not visited, but fills a vector. A
  // scalar result has no such loop, so one of length 1 is added.
  SmallVector<Value> bits = b.split(mask);
  SmallVector<int64_t> outer = bounds;
  outer.push_back(1);
  size_t along = maps[2].getNumResults() == 0
                     ? bounds.size()
                     : maps[2].getDimPosition(maps[2].getNumResults() - 1);
  int64_t length = std::exchange(outer[along], 1);
  forEachPosition(outer, [&](ArrayRef<int64_t> start) {
    SmallVector<Value> left, right, enabled;
    for (SmallVector<int64_t> position(start); position[along] < length;
         ++position[along]) {
      auto at = ArrayRef(position).drop_back();
      left.push_back(lhs[indexOf(0, at)]);
      right.push_back(rhs[indexOf(1, at)]);
      if (mask)
        enabled.push_back(bits[getLinearIndex(bounds, at)]);
    }
    result.addProducts(indexOf(2, start.drop_back()), left, right, enabled);
  });
  return result.getResult();
}

/// Expands a scan. As in upstream's lowering, an inclusive scan ignores its
/// initial value, and the second result is the last slice of the first.
static SmallVector<Value> expandScan(ElementBuilder &b, vector::ScanOp op) {
  ArrayRef<int64_t> shape = getShape(op.getSource());
  size_t dim = op.getReductionDim();
  int64_t stride = ShapedType::getNumElements(shape.drop_front(dim + 1));
  SmallVector<Value> source = b.split(op.getSource());
  SmallVector<Value> last = b.split(op.getInitialValue()), scanned;
  for (int64_t index : llvm::seq(std::ssize(source))) {
    // `step` is the position along the scanned dimension. `last` has a running
    // value for each position along the other dimensions.
    int64_t outer = index / (stride * shape[dim]), inner = index % stride;
    int64_t step = index / stride % shape[dim];
    Value &running = last[outer * stride + inner];
    if (step != 0)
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
