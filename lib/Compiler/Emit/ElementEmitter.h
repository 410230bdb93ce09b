//===- ElementEmitter.h - Code for one element of a tensor ------*- C++ -*-===//
//
// Fusion comes down to this: an element is computed from the elements of its
// op's operands, and those likewise, back to loads from the kernel's arrays.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_ELEMENTEMITTER_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_ELEMENTEMITTER_H

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/Emit/Index.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tospirv {

using Values = SmallVector<Value>;

/// Builds `scf.if condition`, or the `then` branch alone if `condition` is
/// null. Without an `else` branch there are no results.
Values emitIf(OpBuilder &builder, Location loc, Value condition,
              TypeRange types, function_ref<Values()> thenBranch,
              function_ref<Values()> elseBranch = nullptr);

/// Emits elements of the tensors in a kernel's body where `builder` is. Each is
/// computed once wherever that result is visible, so a register tile reuses its
/// loads without being told how.
class ElementEmitter {
public:
  ElementEmitter(OpBuilder &builder, Location loc, IndexBuilder &math)
      : builder(builder), loc(loc), math(math) {}

  /// Returns an element. The indices must be in bounds, and an element of a
  /// reduction must have been bound.
  Value emit(Value tensor, ArrayRef<Index> indices);

  void bind(Value tensor, ArrayRef<Index> indices, Value element);
  bool isBound(Value tensor, ArrayRef<Index> indices);

  /// Emits one iteration of `op`, and returns what it yields. `outputs` are the
  /// current elements of its outputs; by default, the initial ones.
  Values emitIteration(linalg::GenericOp op, ArrayRef<Index> loops,
                       ValueRange outputs = {});

  /// Returns the flat memref behind `memref`, and an element's position in it.
  std::pair<Value, Index> locate(Value memref, ArrayRef<Index> indices);

  Indices getSizes(Value shaped) {
    return math.getSizes(shapes.getSizes(shaped));
  }
  Indices getLoopSizes(linalg::GenericOp op) {
    return math.getSizes(shapes.getLoopSizes(op));
  }

private:
  Value emitLoad(Value flat, const Index &position);
  Value compute(OpResult tensor, ArrayRef<Index> indices);
  Value emitGeneric(OpResult result, ArrayRef<Index> indices);
  Value emitReshape(Operation *reshape, ArrayRef<Index> indices);
  Value emitPad(tensor::PadOp pad, ArrayRef<Index> indices);
  Value emitSlice(tensor::ExtractSliceOp slice, ArrayRef<Index> indices);
  Value emitInsertion(tensor::InsertSliceOp insert, ArrayRef<Index> indices);
  Value emitConcat(ValueRange inputs, unsigned dim, Indices indices);
  /// Returns the element if `indices` are in bounds, or else `fallback`. Only
  /// the dimensions in `mayExceed` are checked.
  Value emitOr(Value tensor, Indices indices, Value fallback,
               const llvm::SmallBitVector &mayExceed);
  void emitOp(Operation &op, IRMapping &mapping, ArrayRef<Index> loops);
  Values emitBlock(Block &block, IRMapping &mapping, ArrayRef<Index> loops);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  ShapeResolver shapes;
  DenseMap<Value, std::map<Indices, Value>> elements;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_ELEMENTEMITTER_H
