//===- Patterns.h - Patterns of the vector extension ------------*- C++ -*-===//
//
// SPIR-V has vectors of only two to four elements, and few instructions on
// them. So most `vector` ops are expanded to simpler ones: accesses in
// Memory.cpp, and reductions in Arithmetic.cpp. The ops that only move elements
// wait for the Shape phase, in Movement.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_VECTOR_PATTERNS_H
#define CONVERTTOSPIRV_VECTOR_PATTERNS_H

#include "ConvertToSPIRV/ElementBuilder.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Makes the transfers and gathers in `root` that read a constant tensor read a
/// global instead.
void readConstantsFromGlobals(Operation *root);

/// Builds runs and scalar accesses that do what the vector access `op` does,
/// and returns the values that replace its results. `mask` is that of an
/// enclosing `vector.mask`, or null. Fails, without building anything, if `op`
/// is a run, or its memory or shapes are of a kind that cannot be expanded.
FailureOr<SmallVector<Value>> expandMemoryOp(ElementBuilder &b, Operation *op,
                                             Value mask);

/// Does the same for reductions, outer products, contractions and scans.
FailureOr<SmallVector<Value>> expandArithmeticOp(ElementBuilder &b,
                                                 Operation *op, Value mask);

/// Adds the Shape patterns of the ops that only move elements.
void populateMovementShapingPatterns(TypeConverter &typeConverter,
                                     RewritePatternSet &patterns);

/// Replaces each run in `root` that is not `kept` by scalar accesses. Returns
/// whether it had any.
bool cutRunsIntoScalars(Operation *root, const DenseSet<Operation *> &kept);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_PATTERNS_H
