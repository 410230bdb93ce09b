//===- Layouts.h - Where a memref's elements lie ----------------*- C++ -*-===//
//
// SPIR-V has no memref descriptor: a shader is given only a pointer to a whole
// variable. So the Flatten phase computes each descriptor itself, as constants
// and index arithmetic, from the chain of views that leads to the memref.
//
// A number can be unknown, as the dynamic size of a kernel argument is. It is
// then a null `OpFoldResult`, which is an error only if something needs it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_LAYOUTS_H
#define CONVERTTOSPIRV_MEMREF_LAYOUTS_H

#include "IRUtils/ViewLayouts.h"
#include "mlir/IR/BuiltinTypes.h"

#include <memory>

namespace mlir::tospirv {

/// The layout of a memref value: which variable holds its elements, and where.
/// The element at `indices` starts at this byte of the variable:
///
///   origin + (offset + dot(indices, strides)) * elementSize
struct StridedView : ViewLayout {
  /// The number that identifies the variable. It is a run-time value if control
  /// flow chooses the memref.
  OpFoldResult variable;
  /// The distance in bytes from the start of the variable to the memref's base
  /// pointer. Only `memref.view` changes it.
  OpFoldResult origin;
};

/// Whether the first result of `op` is a view of its first operand.
bool isView(Operation *op);

/// Overwrites each part of `layout` that `type` states.
void applyStaticParts(Type type, ViewLayout &layout);

/// Computes layouts on demand, next to the definition of each memref.
///
/// A *merge* is a memref that control flow chooses from several others, such as
/// a result of `scf.if`. Its layout is known only at run time. So the control
/// flow is made to carry the layout in place of the memref, as a vector of
/// indices, which is an ordinary value to the later phases:
///
///   [variable, origin, offset, strides..., sizes...]
class Layouts {
public:
  /// Records that `memref` is the whole of the variable `number`.
  void addVariable(Value memref, int64_t number);
  /// Records that `memref` is a merge, whose layout is read from its vector.
  /// Without `hasKnownSizes`, the dynamic sizes in that vector are ignored.
  void addMerge(Value memref, bool hasKnownSizes);

  /// Returns the layout of a variable, of a merge, or of a view of either.
  const StridedView &get(Value memref);

  /// Builds the vector that stands for `operand` where it enters a merge. Null
  /// if its offset or strides are unknown.
  Value pack(OpOperand &operand);
  /// Gives the merged values their vector types. By now nothing may use them as
  /// memrefs.
  void retypeMerges();

private:
  StridedView getViewLayout(Operation *view);

  DenseMap<Value, std::unique_ptr<StridedView>> layouts;
  /// For each merge, a cast from the memref to its vector. It lets layouts be
  /// built from the vector before `retypeMerges` changes the merge's type.
  SmallVector<Operation *> placeholders;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_LAYOUTS_H
