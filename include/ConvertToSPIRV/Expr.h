//===- Expr.h - Formulas that build arith ops -------------------*- C++ -*-===//
//
// Expansions and emulations build long runs of arithmetic, in which builder
// calls would hide the algorithm. With `Expr` they are written as the formula
// that they implement:
//
//   Expr isOdd = (x & 1).ne(0);
//
// builds an `arith.andi`, an `arith.cmpi` and their two constants. Each
// operator builds its op at once, at the builder's insertion point.
//
// Link to ConvertToSPIRV::ExtensionSupport, and call `loadSupportDialects` of
// Rewrites.h from the interface's `loadDependentDialects`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_EXPR_H
#define CONVERTTOSPIRV_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <type_traits>

namespace mlir::tospirv {

/// A scalar or vector value whose operators build `arith` ops. A number stands
/// for a constant of the other operand's type. On integers, `>>`, `/` and the
/// orderings are unsigned; on floats, every comparison but `!=` is ordered.
class Expr {
public:
  /// A value, or a number that has no type yet.
  class Operand {
  public:
    Operand(const Expr &expr) : value(expr.value) {}
    Operand(double number) : real(number) {}
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
    Operand(T number)
        : real(static_cast<double>(number)),
          integer(static_cast<int64_t>(number)) {}

  private:
    friend Expr;
    Value value;
    double real = 0;
    int64_t integer = 0;
  };

  Expr(OpBuilder &builder, Location loc, Value value)
      : builder(&builder), loc(loc), value(value) {}

  operator Value() const { return value; }
  OpBuilder &getBuilder() const { return *builder; }
  Location getLoc() const { return loc; }
  Type getType() const { return value.getType(); }
  Type getElementType() const;
  unsigned getWidth() const { return getElementType().getIntOrFloatBitWidth(); }

  /// Returns `other` with this expression's builder and location.
  Expr wrap(Value other) const { return {*builder, loc, other}; }
  /// Returns `operand`, in this expression's type if it is a number.
  Expr like(const Operand &operand) const;
  /// Returns the type with this expression's shape and elements of `element`.
  Type shapedLike(Type element) const;

  /// Builds `Op` with this expression as its first operand.
  template <typename Op, typename... Operands>
  Expr apply(const Operands &...others) const {
    return wrap(Op::create(*builder, loc, value, Value(like(others))...));
  }
  /// Casts with `Op` to the element type `element`. Builds nothing if this
  /// expression has that element type already.
  template <typename Op>
  Expr to(Type element) const {
    if (element == getElementType())
      return *this;
    return wrap(Op::create(*builder, loc, shapedLike(element), value));
  }

  Expr operator+(const Operand &other) const;
  Expr operator-(const Operand &other) const;
  Expr operator*(const Operand &other) const;
  Expr operator/(const Operand &other) const;
  Expr operator&(const Operand &other) const;
  Expr operator|(const Operand &other) const;
  Expr operator^(const Operand &other) const;
  Expr operator<<(const Operand &amount) const;
  Expr operator>>(const Operand &amount) const;
  Expr operator-() const;

  Expr eq(const Operand &other) const;
  Expr ne(const Operand &other) const;
  Expr operator<(const Operand &other) const;
  Expr operator<=(const Operand &other) const;
  Expr operator>(const Operand &other) const { return like(other) < *this; }
  Expr operator>=(const Operand &other) const { return like(other) <= *this; }
  Expr compare(arith::CmpIPredicate predicate, const Operand &other) const;
  /// Tests the sign of an integer.
  Expr isNegative() const { return compare(arith::CmpIPredicate::slt, 0); }

  /// Chooses by this condition. One of the choices must be a value.
  Expr select(const Operand &ifTrue, const Operand &ifFalse) const;

  /// Truncates or extends an integer to `width` bits.
  Expr resize(unsigned width, bool isSigned = false) const;
  /// Extends or rounds a float to elements of the type `element`.
  Expr convert(Type element) const;
  /// Returns the integer that has the same bits.
  Expr getBits() const;

private:
  bool isFloat() const { return isa<FloatType>(getElementType()); }

  OpBuilder *builder;
  Location loc;
  Value value;
};

/// Returns the operands of `op`, or other `values`, as expressions at its
/// location.
SmallVector<Expr, 3> getExprs(OpBuilder &builder, Operation *op);
SmallVector<Expr, 3> getExprs(OpBuilder &builder, Operation *op,
                              ValueRange values);

/// Returns the type and the number of the scalars in a vector, a complex number
/// or a scalar of type `type`.
std::pair<Type, int64_t> getScalarsOf(Type type);

/// Returns the scalars of a vector, a complex number or a scalar, in the order
/// that they have in memory.
SmallVector<Expr> splitIntoScalars(const Expr &whole);

/// The inverse of `splitIntoScalars`.
Expr joinScalars(ArrayRef<Expr> scalars, Type type);

/// Reads a value of type `type` from a string of bits. `pieces` holds that
/// string as integers of one width, the least significant first, and the
/// scalars of the value start `stride` bits apart in it. For example, a
/// vector<4xi8> with a stride of 8 is read from the four bytes of one i32.
Expr unpack(ArrayRef<Expr> pieces, Type type, unsigned stride);

/// The inverse of `unpack`: returns the bits of `whole` as integers of
/// `pieceWidth` bits. Bits that no scalar fills are zero.
SmallVector<Expr> pack(const Expr &whole, unsigned stride, unsigned pieceWidth);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_EXPR_H
