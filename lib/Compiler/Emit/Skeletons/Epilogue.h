//===- Epilogue.h - From the results of a tile to its stores ----*- C++ -*-===//
//
// Once an invocation has a tile of the root's results, it computes the fused
// consumers of each, the *epilogue*, and stores what they give. A short one is
// copied for each result. A long one (Strategy/EpilogueSize.h) becomes a loop
// that takes a few results at a time. The results are in registers, which a
// counter cannot index, so each iteration picks its own by selects:
//
//   for i in 0 .. 3:
//     %x = i < 2 ? (i < 1 ? %sum0 : %sum1) : (i < 3 ? %sum2 : %sum3)
//     store sin(%x), at row i
//
// A private array would be shorter, but drivers put one in slow memory.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_EPILOGUE_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_EPILOGUE_H

#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Where one result of a tile belongs.
struct ResultPlace {
  /// The index of each parallel loop of the root. It is always in bounds.
  Indices indices;
  /// Whether this invocation is the one to store it; null if it always is.
  Value isOwned;
};

/// Emits the epilogue of a kernel for which `hasOnlyEpilogue` holds.
class Epilogue {
public:
  Epilogue(linalg::GenericOp root, ElementEmitter &elements)
      : root(root), elements(elements), math(elements.getIndexBuilder()) {}

  /// Whether the kernel of `root` ends with an epilogue that is a loop, if its
  /// tile has `numRows` results.
  static bool isLoop(linalg::GenericOp root, int64_t numRows);

  /// Emits the epilogue of a tile. `results` has those of the root for one row
  /// after another, and `getPlace` gives the place of a row by its number.
  void emit(ArrayRef<Value> results,
            function_ref<ResultPlace(const Index &)> getPlace);

  /// The same, for the rows at `places`, whose results have been bound.
  void emitBound(ArrayRef<ResultPlace> places);

  /// Emits a copy of the epilogue for each of `places`.
  void emitCopies(ArrayRef<ResultPlace> places, ArrayRef<Value> results);

private:
  void
  emitLoop(ArrayRef<Value> results,
           function_ref<SmallVector<ResultPlace, 0>(const Index &, int64_t)>
               getPlaces);
  Value pick(const Index &counter, ArrayRef<Value> choices, int64_t first = 0);
  Index pick(const Index &counter, ArrayRef<Index> choices, const Index &limit);

  linalg::GenericOp root;
  ElementEmitter &elements;
  IndexBuilder &math;
};

/// Returns the element of `result` that the root has at the indices `row` of
/// its parallel loops.
Indices getResultIndices(IndexBuilder &math, OpResult result,
                         ArrayRef<Index> row);

/// Interleaves the indices of the parallel loops of `root` with those of its
/// reduction loops.
Indices mergeLoops(linalg::GenericOp root, ArrayRef<Index> row,
                   ArrayRef<Index> iteration);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_EPILOGUE_H
