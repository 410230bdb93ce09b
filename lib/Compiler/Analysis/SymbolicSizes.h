//===- SymbolicSizes.h - Which dynamic sizes are equal ----------*- C++ -*-===//
//
// A front end computes the sizes of each reshape anew, so that equal sizes are
// seldom the same value. torch-mlir undoes a product by dividing it, and allows
// for a size of -1 that never occurs:
//
//   %heads = arith.muli %batch, %c12
//   %again = arith.divsi %heads, %c12
//   %is_inferred = arith.cmpi slt, %again, %c0
//   %size = arith.select %is_inferred, %quotient, %again
//
// This analysis writes each size as a *monomial*, a constant times values that
// it cannot see through. Here `%size` is `1 * %batch`. It also learns from each
// `cf.assert` that two sizes are equal.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SYMBOLICSIZES_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SYMBOLICSIZES_H

#include "Compiler/Analysis/Ranges.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace mlir::tospirv {

/// A constant times *atoms*, which are integers that `SymbolicSizes` numbers.
struct Monomial {
  std::optional<int64_t> getConstant() const {
    return atoms.empty() ? std::optional(factor) : std::nullopt;
  }
  bool operator==(const Monomial &other) const = default;

  /// These give nothing if the factor overflows, or if there is a remainder.
  std::optional<Monomial> times(const Monomial &other) const;
  std::optional<Monomial> over(const Monomial &other) const;

  int64_t factor = 1;
  /// In ascending order, each as often as it is a factor.
  SmallVector<unsigned, 2> atoms = {};
};

/// Erase no op while this analysis is in use.
class SymbolicSizes {
public:
  explicit SymbolicSizes(ShapeResolver &shapes)
      : shapes(shapes), ranges(shapes) {}

  /// Calls `visit` on each op of the host in `block`, in order. Only during
  /// such a call may the other methods be used, and their answers hold at that
  /// op.
  void walk(Block &block, function_ref<void(Operation *)> visit);

  Monomial get(Value integer, unsigned depth = 0);

  /// Builds `size` as an `index`.
  Value build(IndexArithmetic &math, const Monomial &size) const;

private:
  Monomial substitute(const Monomial &size) const;
  std::optional<Monomial> compute(Operation *op, unsigned depth);
  bool isNonNegative(const Monomial &size);
  std::optional<bool> decide(Value condition, unsigned depth);
  void assume(Value condition);

  ShapeResolver &shapes;
  Ranges ranges;
  SmallVector<Value> atoms;
  /// An assertion holds only for the rest of its block, and so does whatever
  /// has been found with its help.
  llvm::ScopedHashTable<Value, Monomial> known;
  llvm::ScopedHashTable<unsigned, Monomial> substitutes;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SYMBOLICSIZES_H
