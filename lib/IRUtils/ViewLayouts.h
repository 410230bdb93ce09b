//===- ViewLayouts.h - Where the elements of a view lie ---------*- C++ -*-===//
//
// A memref's offset, sizes and strides are its *layout*. The CPU keeps them in
// a descriptor at run time, but neither SPIR-V nor the host's part of a bundle
// has descriptors. So the conversion and the compiler both compute a layout
// from the chain of views that leads to the memref. A number can be unknown, as
// the dynamic size of a kernel's argument is, and is then a null
// `OpFoldResult`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_VIEWLAYOUTS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_VIEWLAYOUTS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds index arithmetic, and folds constants. A null operand of `add` or
/// `mul` is an unknown number, and makes the result unknown, except in a
/// product with 0.
struct LayoutBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  OpFoldResult add(OpFoldResult lhs, OpFoldResult rhs);
  OpFoldResult mul(OpFoldResult lhs, OpFoldResult rhs);
  /// Divides a known number that is not negative.
  OpFoldResult div(OpFoldResult lhs, int64_t rhs);
  Value getValue(OpFoldResult number);
};

/// The element at `indices` is `offset + dot(indices, strides)` elements from
/// the base pointer of its memref.
struct ViewLayout {
  OpFoldResult offset;
  SmallVector<OpFoldResult, 4> sizes, strides;
};

/// Returns the layout of the result of `view`, given that of its first operand.
/// An op that does not move elements, such as a cast, keeps the layout. What
/// the result's type states is not taken into account.
ViewLayout getViewLayout(LayoutBuilder &b, Operation *view,
                         const ViewLayout &source);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_VIEWLAYOUTS_H
