//===- Shapes.h - Sizes and layouts as index values -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H

#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallBitVector.h"

#include <deque>

namespace mlir::tospirv {

/// Expresses layouts through those of the values that a program starts from,
/// so that asking for a size keeps no intermediate tensor alive. A layout is
/// computed beside the definition of its value, and remembered: erase no op
/// while a resolver is in use.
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
  std::deque<Layout> storage;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SHAPES_H
