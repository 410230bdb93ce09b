//===- Index.h - Symbolic indices -------------------------------*- C++ -*-===//
//
// A kernel's indices are not built as `arith` ops at once. Each stays a linear
// form, such as `4 * workgroup + invocation + 1`, until an instruction needs
// its value. That has three uses. Two ways to name one element compare equal,
// so it is loaded once. Neighbouring addresses differ by a constant, so their
// loads can be merged. And the range of each form is known, which removes
// bounds checks and divisions.
//
// What is not linear, such as a variable, a quotient or a product of variables,
// is an *atom*. Indices have 32 bits, and wrap around.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_EMIT_INDEX_H
#define CONVERTTOSPIRV_COMPILER_EMIT_INDEX_H

#include "mlir/IR/Builders.h"

#include <map>

namespace mlir::tospirv {

/// A constant plus multiples of atoms, which an `IndexBuilder` numbers.
struct Index {
  using Term = std::pair<unsigned, int64_t>;

  Index(int64_t constant = 0) : constant(constant) {}

  std::optional<int64_t> getConstant() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  bool operator==(const Index &other) const = default;
  bool operator<(const Index &other) const {
    return std::tie(constant, terms) < std::tie(other.constant, other.terms);
  }

  /// Atoms in ascending order, with their non-zero factors.
  SmallVector<Term, 3> terms;
  int64_t constant;
};

Index operator+(const Index &lhs, const Index &rhs);
Index operator-(const Index &lhs, const Index &rhs);
Index operator*(Index index, int64_t factor);

using Indices = SmallVector<Index, 4>;

/// Whether `value` may be used where `builder` is, given that code is only ever
/// appended to regions that are already in place.
bool isVisible(Value value, OpBuilder &builder);

/// Computes with indices, and builds their values where `builder` is.
class IndexBuilder {
public:
  IndexBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  OpBuilder &getBuilder() const { return builder; }
  Location getLoc() const { return loc; }

  /// Returns the index for a new `value` that is below `limit`.
  Index addVariable(Value value, const Index &limit);
  /// Returns `value` as an index, looking through sums and products.
  Index get(Value value, unsigned depth = 0);
  Index get(OpFoldResult value);
  /// As `get`, for values that are not negative.
  Indices getSizes(ValueRange sizes);

  Index mul(const Index &lhs, const Index &rhs);
  /// These take their operands as unsigned.
  Index div(const Index &lhs, const Index &rhs);
  Index rem(const Index &lhs, const Index &rhs);
  Index min(const Index &lhs, const Index &rhs);
  Index ceilDiv(const Index &lhs, int64_t rhs) {
    return div(lhs + (rhs - 1), rhs);
  }
  Index product(ArrayRef<Index> factors);

  Indices apply(AffineMap map, ArrayRef<Index> dims);
  /// Returns `offset` plus the sum of `indices` times `strides`.
  Index getAddress(Index offset, ArrayRef<Index> indices,
                   ArrayRef<Index> strides);
  /// These convert between indices and a position in row-major order.
  Index linearize(ArrayRef<Index> indices, ArrayRef<Index> sizes);
  Indices delinearize(Index position, ArrayRef<Index> sizes);
  /// Returns the indices of the same row-major position under other sizes.
  Indices reshape(ArrayRef<Index> indices, ArrayRef<Index> from,
                  ArrayRef<Index> to);

  /// Builds `index` as an SSA value.
  Value materialize(const Index &index);
  /// Builds whether `index` is in [0, limit). Here and in `both`, null stands
  /// for a condition that is known to hold.
  Value isBelow(const Index &index, const Index &limit);
  Value both(Value lhs, Value rhs);

private:
  /// Bounds in exact arithmetic. A double cannot overflow, and is exact
  /// wherever a bound is small enough to prove something.
  struct Range {
    double min, max;
  };
  enum class Kind : uint8_t { Variable, Mul, Div, Rem, Min };
  struct Atom {
    Kind kind;
    Index lhs, rhs;
    Range range;
    /// A variable's value, or the latest one built for another atom.
    Value value;
  };

  Range getRange(const Index &index) const;
  Index addAtom(Atom atom);
  Index intern(Kind kind, const Index &lhs, const Index &rhs, Range range);
  std::pair<Index, Index> divide(const Index &lhs, const Index &rhs);
  Index recombine(Index index);
  Index apply(AffineExpr expr, ArrayRef<Index> dims);
  Value materializeAtom(unsigned atom);

  OpBuilder &builder;
  Location loc;
  std::vector<Atom> atoms;
  std::map<std::tuple<Kind, Index, Index>, Index> interned;
  std::map<Index, Value> values;
  DenseMap<Value, Index> indices;
  std::map<std::pair<Index, Index>, Value> comparisons;
  DenseMap<std::pair<Value, Value>, Value> conjunctions;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_EMIT_INDEX_H
