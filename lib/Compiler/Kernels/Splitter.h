//===- Splitter.h - A reduction as two stages -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tospirv {

/// Returns the dimension of `input` that `loop` indexes, if any.
std::optional<unsigned> findDim(linalg::GenericOp op, OpOperand *input,
                                unsigned loop);

/// Whether `loop` indexes at most one dimension of each input, and alone.
bool isSplittable(linalg::GenericOp op, unsigned loop);

/// Restates a reduction as partial results, each over a stretch of one loop,
/// and a reduction of those.
class Splitter {
public:
  /// Returns null if no splitting keeps the results of `op`.
  static std::unique_ptr<Splitter> create(linalg::GenericOp op);

  virtual ~Splitter() = default;

  /// Replaces the op. Returns the reduction that gives the partial results.
  linalg::GenericOp split(unsigned loop, int64_t parts);

protected:
  explicit Splitter(linalg::GenericOp op) : op(op), loc(op.getLoc()) {}

  /// Returns, for each partial result, the op's result that it is laid out as.
  virtual SmallVector<unsigned> getPartialResults() const = 0;
  /// Returns where a partial result starts, given where the op's does.
  virtual Value buildStart(OpBuilder &body, unsigned number, Value init) = 0;
  /// Returns the accumulators after one iteration, which counts only if
  /// `inside` is null or holds. `mapping` has its inputs and indices.
  virtual SmallVector<Value> buildStep(OpBuilder &body, IRMapping &mapping,
                                       ValueRange accumulators,
                                       Value inside) = 0;
  /// Returns the op's accumulators after taking in one part.
  virtual SmallVector<Value> buildMerge(OpBuilder &body, ValueRange partials,
                                        ValueRange accumulators) = 0;

  /// Copies the op's body, and returns what it yields.
  SmallVector<Value> cloneBody(OpBuilder &body, IRMapping &mapping);
  /// Returns the values of `build` if `inside`, and else `otherwise`. The
  /// padding must not even be computed with: it could divide by zero.
  SmallVector<Value>
  buildGuarded(OpBuilder &body, Value inside, ValueRange otherwise,
               function_ref<SmallVector<Value>(OpBuilder &)> build);

  linalg::GenericOp op;
  Location loc;
};

/// Returns a splitter if `op` searches for the first largest or smallest value,
/// as argmax does.
std::unique_ptr<Splitter> createSearchSplitter(linalg::GenericOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SPLITTER_H
