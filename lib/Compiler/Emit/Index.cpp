//===- Index.cpp - Symbolic indices ---------------------------------------===//
//
// An `Index` is a constant plus multiples of *atoms* (see the header). Sums and
// multiples of that form are exact. Every other operation first tries to stay
// linear by using the known range of each atom, and makes a new atom only if it
// cannot. Atoms are interned, so that equal expressions give equal indices.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Compiler/Emit/Index.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// `get` looks through the program's own sums and products. Beyond this depth,
/// or this many terms in a product, it makes an atom of the value instead. That
/// bounds the recursion, and the growth of products of sums.
static constexpr size_t kMaxDepth = 64, kMaxProductTerms = 64;

//===----------------------------------------------------------------------===//
// Index
//===----------------------------------------------------------------------===//

/// Kernels compute indices modulo 2^32, so wrapping here loses nothing.
static int64_t wrap(int64_t value) { return llvm::SignExtend64<32>(value); }

Index tospirv::operator+(const Index &lhs, const Index &rhs) {
  Index sum = lhs;
  sum.constant = wrap(lhs.constant + rhs.constant);
  for (const Index::Term &term : rhs.terms) {
    auto *place = llvm::lower_bound(sum.terms, term, llvm::less_first());
    if (place == sum.terms.end() || place->first != term.first)
      sum.terms.insert(place, term);
    else if ((place->second = wrap(place->second + term.second)) == 0)
      sum.terms.erase(place);
  }
  return sum;
}

Index tospirv::operator-(const Index &lhs, const Index &rhs) {
  return lhs + rhs * -1;
}

Index tospirv::operator*(Index index, int64_t factor) {
  index.constant = wrap(index.constant * wrap(factor));
  for (Index::Term &term : index.terms)
    term.second = wrap(term.second * wrap(factor));
  llvm::erase_if(index.terms, [](Index::Term term) { return !term.second; });
  return index;
}

static Index getAtomIndex(unsigned atom) {
  Index index;
  index.terms.emplace_back(atom, 1);
  return index;
}

bool tospirv::isVisible(Value value, OpBuilder &builder) {
  return value &&
         value.getParentRegion()->isAncestor(builder.getBlock()->getParent());
}

//===----------------------------------------------------------------------===//
// Atoms
//===----------------------------------------------------------------------===//

IndexBuilder::Range IndexBuilder::getRange(const Index &index) const {
  Range range{double(index.constant), double(index.constant)};
  for (auto [atom, factor] : index.terms) {
    double low = atoms[atom].range.min * double(factor);
    double high = atoms[atom].range.max * double(factor);
    range.min += std::min(low, high);
    range.max += std::max(low, high);
  }
  return range;
}

/// An atom that can have only one value is that constant.
Index IndexBuilder::addAtom(Atom atom) {
  if (atom.range.min >= atom.range.max)
    return static_cast<int64_t>(atom.range.min);
  atoms.push_back(std::move(atom));
  return getAtomIndex(atoms.size() - 1);
}

Index IndexBuilder::intern(Kind kind, const Index &lhs, const Index &rhs,
                           Range range) {
  auto [entry, isNew] = interned.try_emplace({kind, lhs, rhs});
  if (isNew)
    entry->second = addAtom({kind, lhs, rhs, range, Value()});
  return entry->second;
}

Index IndexBuilder::addVariable(Value value, const Index &limit) {
  double max = std::min<double>(getRange(limit).max - 1, INT32_MAX);
  return indices[value] = addAtom({Kind::Variable, {}, {}, {0, max}, value});
}

/// Returns the bounds if `value` is clamped between two constants, as a size is
/// in a kernel that may assume its range.
static std::optional<std::pair<int64_t, int64_t>> matchClamp(Value value) {
  auto min = value.getDefiningOp<arith::MinUIOp>();
  auto max = min ? min.getLhs().getDefiningOp<arith::MaxUIOp>() : nullptr;
  if (!max)
    return std::nullopt;
  int64_t low = getConstantIntValue(max.getRhs()).value_or(-1);
  int64_t high = getConstantIntValue(min.getRhs()).value_or(-1);
  if (low < 0 || high < low || high > INT32_MAX)
    return std::nullopt;
  return {{low, high}};
}

Index IndexBuilder::get(Value value, unsigned depth) {
  if (auto known = indices.find(value); known != indices.end())
    return known->second;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return indices[value] = wrap(*constant);
  Operation *op = value.getDefiningOp();
  if (depth < kMaxDepth &&
      isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) {
    Index lhs = get(op->getOperand(0), depth + 1);
    Index rhs = get(op->getOperand(1), depth + 1);
    if (!isa<arith::MulIOp>(op))
      return indices[value] = isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
    if (lhs.terms.size() * rhs.terms.size() <= kMaxProductTerms)
      return indices[value] = mul(lhs, rhs);
  }
  auto [min, max] = matchClamp(value).value_or(
      std::pair<int64_t, int64_t>(INT32_MIN, INT32_MAX));
  return indices[value] = addAtom(
             {Kind::Variable, {}, {}, {double(min), double(max)}, value});
}

Index IndexBuilder::get(OpFoldResult value) {
  if (auto dynamic = dyn_cast<Value>(value))
    return get(dynamic);
  return wrap(*getConstantIntValue(value));
}

Indices IndexBuilder::getSizes(ValueRange sizes) {
  Indices result;
  for (Value size : sizes) {
    Index &index = result.emplace_back(get(size));
    // If the size is an atom of its own, record that it is not negative.
    if (index.terms.size() == 1 && atoms[index.terms[0].first].value == size) {
      Range &range = atoms[index.terms[0].first].range;
      range.min = std::max(range.min, 0.0);
    }
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Multiplies out the two sums. Each product of two atoms is a new atom.
Index IndexBuilder::mul(const Index &lhs, const Index &rhs) {
  Index result = lhs * rhs.constant + (rhs - rhs.constant) * lhs.constant;
  for (auto [left, leftFactor] : lhs.terms) {
    for (auto [right, rightFactor] : rhs.terms) {
      Range a = atoms[left].range, b = atoms[right].range;
      auto [min, max] = std::minmax(
          {a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
      result =
          result + intern(Kind::Mul, getAtomIndex(std::min(left, right)),
                          getAtomIndex(std::max(left, right)), {min, max}) *
                       (leftFactor * rightFactor);
    }
  }
  return result;
}

Index IndexBuilder::product(ArrayRef<Index> factors) {
  Index result = 1;
  for (const Index &factor : factors)
    result = mul(result, factor);
  return result;
}

/// Returns the quotient and the remainder.
std::pair<Index, Index> IndexBuilder::divide(const Index &lhs,
                                             const Index &rhs) {
  // A size of zero leaves no element whose indices could matter.
  std::optional<int64_t> divisor = rhs.getConstant();
  if (divisor && *divisor <= 1)
    return {lhs, 0};
  // A negative dividend stands for a large one of 32 bits. If it were left to
  // an `arith.divui`, MLIR would fold that in 64 bits.
  if (std::optional<int64_t> known = lhs.getConstant(); known && divisor)
    return {uint32_t(*known) / *divisor, uint32_t(*known) % *divisor};
  Range range = getRange(lhs), limit = getRange(rhs);
  if (range.min >= 0 && range.max < limit.min)
    return {0, lhs};

  if (divisor && range.min >= 0) {
    // Multiples of the divisor need no division: (8 * a + b) / 4 is
    // 2 * a + b / 4, with the remainder b % 4.
    Index whole = lhs.constant / *divisor, rest = lhs.constant % *divisor;
    for (auto [atom, factor] : lhs.terms) {
      if (factor % *divisor == 0)
        whole.terms.emplace_back(atom, factor / *divisor);
      else
        rest.terms.emplace_back(atom, factor);
    }
    if (whole != 0 && getRange(rest).min >= 0) {
      auto [quotient, remainder] = divide(rest, rhs);
      return {whole + quotient, remainder};
    }
  }

  // Cancel a common factor: (4 * a + 1) % 12 is 4 * (a % 3) + 1. That form
  // shows the remainder's alignment, which merging accesses depends on.
  int64_t common = rhs.constant;
  for (const Index::Term &term :
       llvm::concat<const Index::Term>(lhs.terms, rhs.terms))
    common = std::gcd(common, term.second);
  if (common > 1 && common != divisor && range.min >= 0 && limit.min >= 0 &&
      lhs.constant >= 0) {
    auto reduce = [&](Index index) {
      index.constant /= common;
      for (Index::Term &term : index.terms)
        term.second /= common;
      return index;
    };
    auto [quotient, remainder] = divide(reduce(lhs), reduce(rhs));
    return {quotient, remainder * common + lhs.constant % common};
  }

  double max = range.min < 0 ? UINT32_MAX : range.max;
  return {intern(Kind::Div, lhs, rhs,
                 {0, std::floor(max / std::max(limit.min, 1.0))}),
          intern(Kind::Rem, lhs, rhs, {0, std::min(max, limit.max - 1)})};
}

Index IndexBuilder::div(const Index &lhs, const Index &rhs) {
  return divide(lhs, rhs).first;
}

Index IndexBuilder::rem(const Index &lhs, const Index &rhs) {
  return divide(lhs, rhs).second;
}

Index IndexBuilder::min(const Index &lhs, const Index &rhs) {
  Range left = getRange(lhs), right = getRange(rhs);
  if (left.min >= 0 && left.max <= right.min)
    return lhs;
  if (right.min >= 0 && right.max <= left.min)
    return rhs;
  auto unsignedMax = [](Range range) {
    return range.min < 0 ? double(UINT32_MAX) : range.max;
  };
  return intern(Kind::Min, lhs, rhs,
                {0, std::min(unsignedMax(left), unsignedMax(right))});
}

/// Replaces `(x / n) * n + x % n` with `x`. That arises when a position is
/// split into indices, and an address is then made of those.
Index IndexBuilder::recombine(Index index) {
  for (auto [atom, factor] : index.terms) {
    Atom remainder = atoms[atom];
    if (remainder.kind != Kind::Rem)
      continue;
    Index quotient = interned.at({Kind::Div, remainder.lhs, remainder.rhs});
    Index parts = mul(quotient, remainder.rhs) + getAtomIndex(atom);
    Index without = index - parts * factor;
    if (parts.terms.size() > 1 &&
        without.terms.size() + parts.terms.size() == index.terms.size())
      return recombine(without + remainder.lhs * factor);
  }
  return index;
}

Index IndexBuilder::apply(AffineExpr expr, ArrayRef<Index> dims) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return wrap(constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Index lhs = apply(binary.getLHS(), dims), rhs = apply(binary.getRHS(), dims);
  if (expr.getKind() == AffineExprKind::Add)
    return lhs + rhs;
  if (expr.getKind() == AffineExprKind::Mul)
    return mul(lhs, rhs);
  // Our divisions are unsigned, but an affine one rounds a negative dividend
  // down or up, so upstream builds it.
  if (getRange(lhs).min < 0) {
    SmallVector<Value> operands = llvm::map_to_vector(
        dims, [&](const Index &dim) { return materialize(dim); });
    return get(affine::expandAffineExpr(builder, loc, expr, operands, {}));
  }
  if (expr.getKind() == AffineExprKind::Mod)
    return rem(lhs, rhs);
  return div(expr.getKind() == AffineExprKind::CeilDiv ? lhs + rhs - 1 : lhs,
             rhs);
}

Indices IndexBuilder::apply(AffineMap map, ArrayRef<Index> dims) {
  return llvm::map_to_vector<4>(
      map.getResults(), [&](AffineExpr expr) { return apply(expr, dims); });
}

Index IndexBuilder::getAddress(Index offset, ArrayRef<Index> indices,
                               ArrayRef<Index> strides) {
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    offset = offset + mul(index, stride);
  return recombine(offset);
}

Index IndexBuilder::linearize(ArrayRef<Index> indices, ArrayRef<Index> sizes) {
  Index position;
  for (auto [index, size] : llvm::zip_equal(indices, sizes))
    position = mul(position, size) + index;
  return recombine(position);
}

Indices IndexBuilder::delinearize(Index position, ArrayRef<Index> sizes) {
  Indices result(sizes.size());
  for (size_t dim = sizes.size(); dim > 1; --dim)
    std::tie(position, result[dim - 1]) = divide(position, sizes[dim - 1]);
  if (!sizes.empty() && sizes.front() != 1)
    result.front() = position;
  return result;
}

Indices IndexBuilder::reshape(ArrayRef<Index> indices, ArrayRef<Index> from,
                              ArrayRef<Index> to) {
  // If the last few sizes of both shapes have the same product, those
  // dimensions are reshaped apart from the rest. From ?x12 to ?x3x4, that
  // divides only the last index, and by a constant.
  for (size_t taken = 1; taken < from.size(); ++taken) {
    Index count = product(from.take_back(taken));
    for (size_t given = 1; given < to.size(); ++given) {
      if (product(to.take_back(given)) != count)
        continue;
      Indices result = reshape(indices.drop_back(taken), from.drop_back(taken),
                               to.drop_back(given));
      result.append(delinearize(
          linearize(indices.take_back(taken), from.take_back(taken)),
          to.take_back(given)));
      return result;
    }
  }
  return delinearize(linearize(indices, from), to);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value IndexBuilder::materializeAtom(unsigned number) {
  Atom atom = atoms[number];
  if (atom.kind == Kind::Variable || isVisible(atom.value, builder))
    return atom.value;
  Value lhs = materialize(atom.lhs), rhs = materialize(atom.rhs);
  Value &value = atoms[number].value;
  if (atom.kind == Kind::Mul)
    value = arith::MulIOp::create(builder, loc, lhs, rhs);
  else if (atom.kind == Kind::Div)
    value = arith::DivUIOp::create(builder, loc, lhs, rhs);
  else if (atom.kind == Kind::Rem)
    value = arith::RemUIOp::create(builder, loc, lhs, rhs);
  else
    value = arith::MinUIOp::create(builder, loc, lhs, rhs);
  return value;
}

Value IndexBuilder::materialize(const Index &index) {
  Value &value = values[index];
  if (isVisible(value, builder))
    return value;

  // The sum is built with the oldest atom first and the constant last. So
  // neighbouring indices share all but the last addition, and the part that
  // does not depend on a loop's counter can be hoisted out of the loop.
  Index prefix = index, last = index.constant;
  if (index.constant == 0 && !index.terms.empty())
    last.terms.push_back(index.terms.back());
  prefix = index - last;
  if (index.terms.empty()) {
    value = arith::ConstantIndexOp::create(builder, loc, index.constant);
  } else if (prefix != 0) {
    Value lhs = materialize(prefix);
    value = arith::AddIOp::create(builder, loc, lhs, materialize(last));
  } else {
    auto [atom, factor] = index.terms.front();
    Value single = materializeAtom(atom);
    value = factor == 1 ? single
                        : arith::MulIOp::create(builder, loc, single,
                                                materialize(factor));
  }
  indices[value] = index;
  return value;
}

Value IndexBuilder::isBelow(const Index &index, const Index &limit) {
  if (getRange(index).min >= 0 && getRange(limit - index).min > 0)
    return {};
  Value &value = comparisons[{index, limit}];
  if (!isVisible(value, builder)) {
    Value lhs = materialize(index);
    value = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult, lhs,
                                  materialize(limit));
  }
  return value;
}

Value IndexBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  Value &value = conjunctions[{lhs, rhs}];
  if (!isVisible(value, builder))
    value = arith::AndIOp::create(builder, loc, lhs, rhs);
  return value;
}
