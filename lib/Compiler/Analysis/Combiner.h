//===- Combiner.h - How a reduction may be reordered ------------*- C++ -*-===//
//
// To spread a reduction over invocations or kernels, each takes a part of its
// iterations, starting from an *identity*, and the partial results are merged.
// That needs an associative op in the body, a *combiner*. It is either one op
// of `arith` on one accumulator:
//
//   %sum = arith.addf %acc, %term
//
// or a `tospirv.combine` on several, which together are its *state*. Welford's
// variance, an online softmax and argmax are all of the second kind:
//
//   %max, %sum = tospirv.combine (%acc_max, %acc_sum), (%x, %one) ...
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_COMBINER_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_COMBINER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// An op that merges terms into some of the accumulators of a reduction.
class Combiner {
public:
  /// Returns combiners that together update each accumulator of `op`, or
  /// nothing if its iterations must run one after another.
  static std::optional<SmallVector<Combiner, 1>> match(linalg::GenericOp op);
  /// The same for any `body` that yields new values for its `accumulators`.
  static std::optional<SmallVector<Combiner, 1>> match(Block &body,
                                                       ValueRange accumulators);

  /// Returns the numbers of the op's results that make up the state.
  ArrayRef<unsigned> getResults() const { return results; }

  /// Whether states must be merged in the order of their iterations.
  bool isOrdered() const;

  /// Returns the name of the op in the body, and the fastmath flags that still
  /// hold when its terms are merged in another order.
  OperationName getName() const { return name; }
  arith::FastMathFlags getFlags() const { return flags; }

  /// Returns the op in the body. Unlike the other methods, this and `getTerms`
  /// must not be called once that op has been replaced.
  Operation *getOp() const { return op; }

  /// Returns what one iteration merges into the state: `%term` above.
  SmallVector<Value> getTerms() const;

  /// Builds the state of no iterations.
  SmallVector<Value> buildIdentity(OpBuilder &builder, Location loc) const;

  /// Builds the state of the iterations of `lhs` followed by those of `rhs`.
  SmallVector<Value> buildMerge(OpBuilder &builder, Location loc,
                                ValueRange lhs, ValueRange rhs) const;

private:
  explicit Combiner(Operation *op) : op(op), name(op->getName()) {}

  Operation *op;
  OperationName name;
  arith::FastMathFlags flags = arith::FastMathFlags::none;
  SmallVector<unsigned, 1> results;
  SmallVector<Attribute, 1> identity;
};

/// Whether the iterations of `op` may run in any order, and be merged in any.
bool mayReorder(linalg::GenericOp op);

/// Whether several invocations may work together on one row (RowTracker.h) of
/// the kernel whose root is `root`. Each would take some of the row's
/// iterations, so every reduction in that kernel must allow reordering.
bool canShareRows(linalg::GenericOp root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_COMBINER_H
