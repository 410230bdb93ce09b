//===- Shapes.h - Sizes and layouts as index values -------------*- C++ -*-===//
//
// Asking for a size with `tensor.dim` is a use of the tensor, which would have
// to be stored although fusion could have done without it. So sizes are instead
// computed from the operands of each op, back to the arrays that the program
// starts from:
//
//   %b = tensor.pad %a low[1] high[1]      the size of %b is  dim(%a) + 2
//
// The offset and strides of a memref view are found in the same way.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H

#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallBitVector.h"

#include <deque>

namespace mlir::tospirv {

/// Builds the sizes and layouts of arrays as `index` values. Each is built
/// once, beside the definition of its array, and remembered: erase no op while
/// a resolver is in use.
class ShapeResolver {
public:
  const Layout &getLayout(Value shaped);
  ArrayRef<Value> getSizes(Value shaped) { return getLayout(shaped).sizes; }

  /// Returns the size of each loop of a Linalg op.
  SmallVector<Value> getLoopSizes(Operation *linalgOp);

private:
  SmallVector<Value> deriveSizes(OpResult result, OpBuilder &builder);
  Layout deriveView(Operation *view, ArrayRef<Value> sizes,
                    IndexArithmetic &math);

  DenseMap<Value, const Layout *> layouts;
  /// Owns the layouts. A deque keeps references valid as it grows.
  std::deque<Layout> storage;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H
