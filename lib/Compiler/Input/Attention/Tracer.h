//===- Tracer.h - Follow an element back through tensor ops -----*- C++ -*-===//
//
// One computation can be written with many different reshapes, transposes and
// broadcasts between its steps. To recognize it in all those forms, the tracer
// drops the tensors, and follows one element of the result back to its sources.
//
// It names that element by *axes*, which are variables for its indices. A
// *view* says which axes index each dimension of a tensor; several stand for
// their position in row-major order, and none for the index 0. An axis is split
// where a reshape needs that. Going up from `%c[x][y]` here, `x` is split in
// two:
//
//   %a : tensor<3x8xf32>                              %a[x0][y]
//   %b = broadcast %a : tensor<3x2x8xf32>             %b[x0][x1][y]
//   %c = collapse_shape %b : tensor<6x8xf32>          %c[x0 x1][y]
//
// That shows that `%c` does not vary along `x1`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_TRACER_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_TRACER_H

#include "Compiler/Analysis/SymbolicSizes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

using Axis = unsigned;
/// The axes of one dimension or loop, the slowest first.
using Axes = SmallVector<Axis, 4>;
using View = SmallVector<Axes, 4>;

/// A scalar that depends on the axes. It is one of these:
///
///   - an element of the tensor `value`, whose dimensions `view` indexes;
///   - a `value` in the body of a generic, whose loops `view` indexes;
///   - a `value` from outside any generic, with no view.
struct Term {
  bool isElement() const { return view && isa<TensorType>(value.getType()); }
  template <typename Op>
  Op getOp() const {
    return view ? value.getDefiningOp<Op>() : nullptr;
  }

  Value value;
  const View *view = nullptr;
};

/// The computation of a term from *inputs*, which are elements of tensors and
/// the results of `linalg.index`.
struct Formula {
  struct Node {
    Term term;
    bool isInput = false;
    SmallVector<unsigned, 2> operands = {};
  };

  SmallVector<Term> getInputs() const;
  /// Builds the term, with `getInput` for each input.
  Value build(OpBuilder &builder, function_ref<Value(Term)> getInput) const;

  /// Each follows its operands, and the term itself is last.
  SmallVector<Node, 0> nodes;
};

/// One result of a generic that reduces, as `accumulator = op(accumulator,
/// term)` from a constant.
struct Accumulation {
  Operation *op;
  Term term;
  Attribute initial;
};

/// Says whether to look into a generic, or to take its result as an input.
using Policy = function_ref<bool(linalg::GenericOp)>;

class Tracer {
public:
  Tracer(ShapeResolver &shapes, SymbolicSizes &sizes)
      : shapes(shapes), sizes(sizes) {}

  ShapeResolver &getShapes() const { return shapes; }

  /// Returns `axes` with each that has been split replaced by its parts.
  Axes refine(ArrayRef<Axis> axes) const;
  Axes flatten(ArrayRef<Axes> view) const;
  std::optional<int64_t> getConstantSize(ArrayRef<Axis> axes) const;
  Value buildSize(IndexArithmetic &math, ArrayRef<Axis> axes) const;

  Term getElement(Value tensor, View view);
  /// Returns the element of `tensor` that has a new axis for each dimension.
  Term getWhole(Value tensor);
  /// Returns the axes of an input of a formula, or of all its inputs.
  Axes getAxes(Term input) const;
  Axes getAxes(const Formula &formula) const;
  bool isSame(Term lhs, Term rhs) const;

  /// Follows `term` through all that only moves it, to the op that computes it
  /// or to an element that it cannot see into. A null policy allows all.
  Term follow(Term term, Policy policy = nullptr);
  /// Returns an operand of the op that computes `term`, not yet followed.
  static Term getOperand(Term term, unsigned number);
  /// Returns the value of `term`, or null if it is not a constant.
  Attribute getConstant(Term term);
  /// Returns nothing if the formula is too long.
  std::optional<Formula> trace(Term term, Policy policy);

  /// Matches an element of the result of a generic with one reduction loop.
  /// That loop must run along `axes`; if those are empty, it gets new ones.
  std::optional<Accumulation> matchAccumulation(Term element, Axes &axes);

private:
  struct AxisInfo {
    Monomial size;
    /// The size as the program has it, or null.
    Value value;
    /// The two axes that this one has been split into, if it has.
    Axes parts = {};
  };

  Axes addAxes(Value size);
  std::optional<Monomial> getSize(ArrayRef<Axis> axes) const;
  std::optional<View> reshape(const View &view, Value source);
  std::optional<View> getLoops(linalg::GenericOp op, Term element);
  std::optional<Axes> matchIndex(Value index, const View &loops, Value size);
  std::optional<Term> step(Term term, Policy policy);
  std::optional<unsigned> addNode(Formula &formula, Term term, Policy policy,
                                  unsigned depth);

  ShapeResolver &shapes;
  SymbolicSizes &sizes;
  SmallVector<AxisInfo> infos;
  /// Owns the views of the terms. A deque keeps pointers valid as it grows.
  std::deque<View> views;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_TRACER_H
