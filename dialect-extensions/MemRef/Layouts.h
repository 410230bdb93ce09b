//===- Layouts.h - Where a memref's elements lie ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_LAYOUTS_H
#define CONVERTTOSPIRV_MEMREF_LAYOUTS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <memory>

namespace mlir::tospirv {

/// Index arithmetic that folds constants. A null operand stands for a number
/// that the shader cannot know, and makes the result null too.
struct LayoutBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  OpFoldResult add(OpFoldResult lhs, OpFoldResult rhs);
  OpFoldResult mul(OpFoldResult lhs, OpFoldResult rhs);
  OpFoldResult div(OpFoldResult lhs, int64_t rhs);
  Value getValue(OpFoldResult number);
};

/// What a memref value stands for, once no pointer is left in it.
struct StridedView {
  /// The number of the variable that holds the elements.
  OpFoldResult variable;
  /// The distance in bytes from the start of the variable to the base pointer.
  OpFoldResult origin;
  /// These count elements of the memref's own type, from the base pointer.
  OpFoldResult offset;
  SmallVector<OpFoldResult, 4> sizes, strides;
};

/// Whether the first result of `op` is a view of its first operand.
bool isView(Operation *op);

/// Computes layouts on demand, next to the definition of each memref.
///
/// A memref that control flow merges from several others has a layout known
/// only at run time. It travels through that control flow as a vector of
/// indices, which is an ordinary value to the later phases.
class Layouts {
public:
  void addVariable(Value memref, int64_t number);
  void addMerge(Value memref, bool hasKnownSizes);

  const StridedView &get(Value memref);

  /// The vector that stands for `operand` where it enters a merge. Null if its
  /// offset or strides are unknown.
  Value pack(OpOperand &operand);
  /// Gives the merged values their vector types. By now nothing may use them as
  /// memrefs.
  void retypeMerges();

private:
  StridedView getViewLayout(Operation *view);

  DenseMap<Value, std::unique_ptr<StridedView>> layouts;
  SmallVector<Operation *> placeholders;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_LAYOUTS_H
