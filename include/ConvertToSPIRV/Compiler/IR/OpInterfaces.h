//===- OpInterfaces.h - How an op joins a kernel ----------------*- C++ -*-===//
//
// OpInterfaces.td describes the interfaces. These are the types that they use.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_H
#define CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::tospirv {

class ElementEmitter;
struct Index;
class KernelBuilder;
class SizeBuilder;

/// How an op reads one of its operands. The defaults are always safe.
struct OperandReads {
  /// The operand's indices in terms of the op's loops, if that is exact. Where
  /// two reads in a kernel have the same map, they share one computed element.
  AffineMap indexing = {};
  /// Whether every element is read. Only then may a producer that has
  /// assertions be fused, since those must hold for all of its elements.
  bool readsAll = false;
  /// Whether each element is read many times, as a matmul's inputs are. Only a
  /// very cheap producer is then fused.
  bool isRepeated = false;
  /// Whether the results may not depend on some elements, as with a slice. An
  /// error in computing those must not count, so their producer is fused
  /// whatever it costs.
  bool mayDiscard = false;
};

/// What one element of an op costs, from the least to the most.
enum class ElementCost : uint8_t {
  /// Only indices are computed, as in a transpose. The op is fused into all
  /// kernels that read it.
  Moves,
  /// A few instructions make a wider value of a narrow one, as in a
  /// dequantization. To repeat them is cheaper than to load the wide value.
  Widens,
  /// Anything more. The op is fused if each element is then computed once.
  Computes,
  /// A branch chooses among operands, as in a concatenation. The op is fused if
  /// each element is then computed once, even from outside a loop of the host.
  Branches,
};

/// A tensor that an element is computed from.
struct ElementSource {
  Value tensor;
  /// From the element's indices to those in `tensor`. Constant terms can be
  /// left out.
  AffineMap map;
  /// The constant term of the last index, or `ShapedType::kDynamic` if there is
  /// no such constant. It decides whether wide loads are aligned.
  int64_t shift = 0;
};

/// Whether an op joins the kernel of a root.
enum class Joining : uint8_t {
  No,
  /// Only if a later op joins too. This is for an op such as a broadcast, which
  /// is better computed by its readers than stored.
  IfFollowed,
  Yes,
};

/// Lets `candidate` join if it is a `linalg.generic` that computes each of its
/// elements from the element at the same indices of one result of the root.
Joining joinIfElementwise(Operation *candidate, ArrayRef<Operation *> members);

/// A root orders its strategies by expected speed, and a *rank* is a place in
/// that order. At this one, every root has its simplest strategy.
constexpr unsigned kSimplestStrategyRank = ~0U;

} // namespace mlir::tospirv

#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h.inc"

#endif // CONVERTTOSPIRV_COMPILER_IR_OPINTERFACES_H
