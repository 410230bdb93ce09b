//===- SPIRVExpr.h - Formulas that build SPIR-V ops -------------*- C++ -*-===//
//
// The counterpart of Expr.h for the Convert phase: its operators build `spirv`
// ops in place of `arith` ops. A formula belongs here if it needs a particular
// instruction, such as the GLSL.std.450 one that it corrects, or a decoration
// that no other dialect can express. Link to ConvertToSPIRV::ExtensionSupport.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_SPIRVEXPR_H
#define CONVERTTOSPIRV_SPIRVEXPR_H

#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// A native scalar or vector whose operators build `spirv` ops. A number stands
/// for a constant of the other operand's type. Integers have 32 bits, and their
/// `>>` and orderings are unsigned. Comparisons of floats are ordered.
class SPIRVExpr {
public:
  /// A value, or a number that has no type yet.
  class Operand {
  public:
    Operand(const SPIRVExpr &expr) : value(expr.value) {}
    Operand(double number) : number(number) {}

  private:
    friend SPIRVExpr;
    Value value;
    double number = 0;
  };

  SPIRVExpr(OpBuilder &builder, Location loc, Value value)
      : builder(&builder), loc(loc), value(value) {}

  operator Value() const { return value; }
  OpBuilder &getBuilder() const { return *builder; }
  Location getLoc() const { return loc; }
  Type getType() const { return value.getType(); }
  unsigned getWidth() const;

  /// Returns `other` with this expression's builder and location.
  SPIRVExpr wrap(Value other) const { return {*builder, loc, other}; }
  /// Returns `operand`, in this expression's type if it is a number.
  SPIRVExpr like(const Operand &operand) const;
  /// Returns the type with this expression's shape and elements of `element`.
  Type shapedLike(Type element) const;
  Type getWordType() const { return shapedLike(builder->getI32Type()); }
  Type getBoolType() const { return shapedLike(builder->getI1Type()); }

  /// Builds the op called `name`, with this expression as its first operand.
  SPIRVExpr build(StringRef name, Type type, ArrayRef<Operand> others) const;
  /// Builds `Op`, of type `type`, with this expression as its first operand.
  template <typename Op, typename... Operands>
  SPIRVExpr to(Type type, const Operands &...others) const {
    return build(Op::getOperationName(), type, {Operand(others)...});
  }
  /// Builds `Op` with a result of this expression's type.
  template <typename Op, typename... Operands>
  SPIRVExpr apply(const Operands &...others) const {
    return to<Op>(getType(), others...);
  }
  /// Builds `Op` with a boolean result of this expression's shape.
  template <typename Op, typename... Operands>
  SPIRVExpr test(const Operands &...others) const {
    return to<Op>(getBoolType(), others...);
  }

  SPIRVExpr operator+(const Operand &other) const;
  SPIRVExpr operator-(const Operand &other) const;
  SPIRVExpr operator*(const Operand &other) const;
  SPIRVExpr operator/(const Operand &other) const;
  SPIRVExpr operator&(const Operand &other) const;
  SPIRVExpr operator|(const Operand &other) const;
  SPIRVExpr operator^(const Operand &other) const;
  SPIRVExpr operator<<(const Operand &amount) const;
  SPIRVExpr operator>>(const Operand &amount) const;
  SPIRVExpr operator-() const { return apply<spirv::FNegateOp>(); }
  SPIRVExpr operator!() const { return apply<spirv::LogicalNotOp>(); }

  SPIRVExpr eq(const Operand &other) const;
  SPIRVExpr operator<(const Operand &other) const;
  SPIRVExpr operator>(const Operand &other) const {
    return like(other) < *this;
  }

  /// Chooses by this condition. One of the choices must be a value.
  SPIRVExpr select(const Operand &ifTrue, const Operand &ifFalse) const;

  /// Returns a member of a struct.
  SPIRVExpr operator[](int32_t index) const {
    return wrap(spirv::CompositeExtractOp::create(*builder, loc, value, index));
  }

  /// Decorates the op that gives this value with NoContraction, which forbids
  /// the driver to reassociate it or to fuse it with another.
  SPIRVExpr exactly() const;

  SPIRVExpr abs() const { return apply<spirv::GLFAbsOp>(); }
  SPIRVExpr floor() const { return apply<spirv::GLFloorOp>(); }
  SPIRVExpr isNaN() const { return test<spirv::IsNanOp>(); }
  SPIRVExpr isInf() const { return test<spirv::IsInfOp>(); }
  /// Tests a float's sign bit, which unlike `< 0` tells the zeros apart.
  SPIRVExpr hasSignBit() const;
  /// Returns this float's magnitude with the sign of `sign`, as C's `copysign`.
  SPIRVExpr withSignOf(const SPIRVExpr &sign) const;

private:
  bool isFloat() const;

  OpBuilder *builder;
  Location loc;
  Value value;
};

/// Computes the results of an op from its converted operands. Returns no values
/// to decline the op, which leaves it to other patterns.
using Formula =
    std::function<SmallVector<Value, 2>(Operation *, ArrayRef<SPIRVExpr>)>;

/// Adds `formula` as the Convert pattern of the op called `name`, for operands
/// that are native scalars or vectors.
void addFormula(const TypeConverter &converter, RewritePatternSet &patterns,
                StringRef name, Formula formula);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_SPIRVEXPR_H
