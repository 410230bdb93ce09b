//===- Views.h - Arrays that share storage ----------------------*- C++ -*-===//
//
// An *array*, a tensor or memref of the host, is dense storage on the device. A
// *view* is a memref that selects or rearranges the elements of another without
// copying them. Following views back leads to the *base*, which has the
// storage.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_VIEWS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_VIEWS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Marks a tensor argument whose storage the function may overwrite. A program
/// offers it with this attribute, which stays only if the compiler takes it.
constexpr llvm::StringLiteral kWritableAttrName = "bufferization.writable";

/// The sizes of a tensor or memref and, for a memref, where its elements are.
struct Layout {
  SmallVector<Value> sizes;
  /// The memref that this one is a view of, or this one if it is no view. Its
  /// storage is dense and row-major.
  Value base;
  Value offset;
  SmallVector<Value> strides;
};

/// Whether `op` gives the elements of its first operand, in the same row-major
/// order, with other sizes.
bool isTensorReshape(Operation *op);

/// Whether `op` is a view of its first operand that `ShapeResolver` follows.
bool isMemRefView(Operation *op);

/// Returns `Layout::base` without building any op.
Value getBaseMemRef(Value memref);

/// Whether the result of `op` has the storage of its first operand: it is a
/// view, a reshape, or a cast between a tensor and a memref. `op` may be null.
bool keepsStorage(Operation *op);

/// Follows such ops back from `array`, and returns the value that stands for
/// its storage.
Value getStorage(Value array);

/// Whether `memref` has all the elements of its base, in the same order.
bool isWholeView(Value memref);

/// Whether `base` is known to be a whole array, and no part of a larger one.
bool isOwnStorage(Value base);

/// Returns a view of `layout.base` of the given type.
Value buildView(OpBuilder &builder, Location loc, MemRefType type,
                const Layout &layout);

/// Returns the contents of `memref`, without a copy: they must not change while
/// the tensor is in use.
Value buildTensorView(OpBuilder &builder, Location loc, Value memref);

/// Returns the storage of `tensor`, without a copy. It may be written only if
/// nothing reads the tensor again (Kernels/Ownership.h).
Value buildMemRefView(OpBuilder &builder, Location loc, Value tensor);

/// Builds a copy of the elements of `tensor` into `memref`.
void buildStore(OpBuilder &builder, Location loc, Value tensor, Value memref);

/// The operands by which an op names one element of a memref.
struct ElementAccess {
  OpOperand &memref;
  MutableOperandRange indices;
};

/// Returns those of a load, a store, an atomic op or another indexed access;
/// nothing for any other op. For a `vector.load` or `vector.store` of one
/// dimension, they name its first element.
std::optional<ElementAccess> getElementAccess(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_VIEWS_H
