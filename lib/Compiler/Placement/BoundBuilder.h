//===- BoundBuilder.h - The host's bounds of an index -----------*- C++ -*-===//
//
// A size within a tile may differ from tile to tile, and only the kernel
// computes it. To allocate for the tiles, or to tell how long they run, the
// host needs one value that holds for them all:
//
//   scf.parallel %i ...
//     %size = min(%n - %i * %t, %t)       is at most %t
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_BOUNDBUILDER_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_BOUNDBUILDER_H

#include "Compiler/Analysis/Ranges.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tospirv {

/// Builds, before an op, bounds of the indices that its region computes.
class BoundBuilder {
public:
  BoundBuilder(Operation *owner, Ranges &ranges)
      : owner(owner), ranges(ranges), builder(owner->getLoc(), owner),
        math(builder, owner->getLoc()) {}

  /// Returns a value that `index` does not exceed, or null.
  Value getUpperBound(Value index, unsigned depth = kMaxDepth);
  /// Returns `index` as a value before the op, or null if it may vary.
  Value getInvariant(Value index, unsigned depth = kMaxDepth);
  IndexArithmetic &getMath() { return math; }

private:
  /// How many levels of arithmetic the search for a bound follows. It may visit
  /// an op once for each path to it, so this limits its cost.
  static constexpr unsigned kMaxDepth = 10;

  Value getSymbolicBound(Value index, unsigned depth);

  Operation *owner;
  Ranges &ranges;
  ImplicitLocOpBuilder builder;
  IndexArithmetic math;
  IRMapping invariants;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_BOUNDBUILDER_H
