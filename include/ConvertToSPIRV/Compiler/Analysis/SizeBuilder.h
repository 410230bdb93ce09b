//===- SizeBuilder.h - Sizes of arrays, and checks of them ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_COMPILER_ANALYSIS_SIZEBUILDER_H
#define CONVERTTOSPIRV_COMPILER_ANALYSIS_SIZEBUILDER_H

#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::tospirv {

class ShapeResolver;

/// Builds, for one op, the arithmetic on sizes that the host does before it.
class SizeBuilder : public IndexArithmetic {
public:
  SizeBuilder(OpBuilder &builder, Operation *op, ShapeResolver &resolver)
      : IndexArithmetic(builder, op->getLoc()), op(op), resolver(resolver) {}

  /// Returns the sizes of a tensor or memref. Use this and not `tensor.dim`,
  /// which would keep the tensor alive, and so force it to be stored.
  ArrayRef<Value> getSizes(Value array);

  /// These build conditions.
  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs);
  Value both(Value lhs, Value rhs);
  Value either(Value lhs, Value rhs);
  Value isEmpty(ValueRange sizes);

  /// Fails the call unless `condition` holds. The message has the place and the
  /// name of the op, and then `problem`. A condition that is known to hold
  /// costs nothing.
  void require(Value condition, const Twine &problem);
  /// Requires equal sizes in each dimension but `exceptDim`. The problem is
  /// worded "`what` differ in dimension N".
  void requireSameSizes(ValueRange lhs, ValueRange rhs, const Twine &what,
                        std::optional<size_t> exceptDim = std::nullopt);
  /// Requires that no value is below 0, or else "`what` is negative".
  void requireNonNegative(ValueRange values, const Twine &what);

  /// For the compiler's own ops.
  ShapeResolver &getResolver() const { return resolver; }

private:
  Operation *op;
  ShapeResolver &resolver;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_ANALYSIS_SIZEBUILDER_H
