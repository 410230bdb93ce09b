//===- ElementEmitter.h - Code for one element of a tensor ------*- C++ -*-===//
//
// This is how the ops of a kernel are fused. An element is computed from
// elements of its op's operands, and those likewise, back to loads from the
// kernel's arrays. For a `%x` of n elements:
//
//   %p = tensor.pad %x low[1] high[1]
//   %y = math.exp %p
//
//   emit(%y, i) = exp(emit(%p, i)) = exp(1 <= i <= n ? load %x[i - 1] : 0)
//
// No tensor in between is ever stored.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_EMIT_ELEMENTEMITTER_H
#define CONVERTTOSPIRV_COMPILER_EMIT_ELEMENTEMITTER_H

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::tospirv {

class ShapeResolver;

/// Emits elements of the tensors in a kernel, at the insertion point of its
/// builder. It remembers each element, and gives the same value again wherever
/// that is still in scope. So a tile of a matmul reuses its loads without being
/// told how.
class ElementEmitter {
public:
  ElementEmitter(IndexBuilder &math, ShapeResolver &shapes)
      : builder(math.getBuilder()), loc(math.getLoc()), math(math),
        shapes(shapes) {}

  OpBuilder &getBuilder() const { return builder; }
  Location getLoc() const { return loc; }
  IndexBuilder &getIndexBuilder() const { return math; }

  /// Returns the sizes of a tensor or memref.
  Indices getSizes(Value array);

  /// Returns an element of `tensor`. The indices must be in bounds. An element
  /// of a kernel's root cannot be computed on demand, and must have been bound.
  Value emit(Value tensor, ArrayRef<Index> indices);

  /// Returns that element if `indices` are in bounds, or else `fallback`. Only
  /// the dimensions in `mayExceed` are checked.
  Value emitOr(Value tensor, Indices indices, Value fallback,
               const llvm::SmallBitVector &mayExceed);

  /// Makes `element` what `emit` returns for these indices from here on.
  void bind(Value tensor, ArrayRef<Index> indices, Value element);
  bool isBound(Value tensor, ArrayRef<Index> indices);

  /// Emits a copy of the body of an op, and returns what that yields. `mapping`
  /// has its arguments, and `loops` the value of each `linalg.index`.
  Values emitBlock(Block &block, IRMapping &mapping,
                   ArrayRef<Index> loops = {});

  /// Returns the size of each loop of a Linalg op.
  Indices getLoopSizes(Operation *linalgOp);

  /// Emits one iteration of a Linalg op, and returns what it yields. `outputs`
  /// are the present elements of its outputs; by default, the initial ones.
  Values emitIteration(Operation *linalgOp, ArrayRef<Index> loops,
                       ValueRange outputs = {});

  /// Returns the flat memref behind `memref`, and an element's position in it.
  std::pair<Value, Index> locate(Value memref, ArrayRef<Index> indices);
  Value emitLoad(Value flat, const Index &position);
  void emitStore(Value element, Value flat, const Index &position);

  /// Whether an op has misused the emitter. That has been reported as an error.
  bool hasFailed() const { return isBroken; }

protected:
  /// Reports that `op` has misused the emitter.
  InFlightDiagnostic reportMisuse(Operation *op);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  /// The op whose code is being emitted, which is to blame for a misuse.
  Operation *reader = nullptr;

private:
  Value compute(OpResult tensor, ArrayRef<Index> indices);
  void emitOp(Operation &op, IRMapping &mapping, ArrayRef<Index> loops);

  ShapeResolver &shapes;
  DenseMap<Value, std::map<Indices, Value>> elements;
  bool isBroken = false;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_EMIT_ELEMENTEMITTER_H
