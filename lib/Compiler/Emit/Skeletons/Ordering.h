//===- Ordering.h - How one invocation sorts and merges ---------*- C++ -*-===//
//
// A comparator may contradict itself, as `<` does on NaN, and the result must
// still have each entry exactly once. So nothing here relies on runs being in
// order, for more than the order of the result:
//
// - A network only exchanges entries.
// - A merge takes each entry of two *spans* once, and no other.
// - Invocations that share a merge get spans that cover it exactly. If each
//   searched for its own start, as usual, those might cross. Instead all of
//   them halve the merge, then the half that they are in, and so on. Neighbours
//   make the same searches until they part, and so agree on their boundary.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ORDERING_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ORDERING_H

#include "Compiler/Analysis/Sorts.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

namespace mlir::tospirv {

/// The keys of an entry, and then its origin (Analysis/Sorts.h), an `index`.
using Entry = Values;

/// The entries at the positions from `begin` up to `end`.
struct Span {
  Value begin, end;
};

/// Two sorted spans to be merged. Of tied entries, those of `first` go first.
struct Merge {
  Span first, second;
  /// A position that may be loaded, in place of one past the end of a span.
  Value anchor;
  function_ref<Entry(Value position)> load;
};

class Ordering {
public:
  Ordering(const Sorting &sorting, ElementEmitter &emitter)
      : sorting(sorting), emitter(emitter), math(emitter.getIndexBuilder()),
        builder(emitter.getBuilder()), loc(emitter.getLoc()),
        arithmetic(builder, loc) {}

  /// Sorts the first `count` of `entries`, and leaves the others in place. Ties
  /// go by origin.
  void sort(MutableArrayRef<Entry> entries, const Index &count);

  /// Cuts `merge` into `numParts` merges whose results follow one another, with
  /// `length` entries each as long as there are any. Returns one of them.
  Merge cut(const Merge &merge, Value part, Value numParts, Value length);

  /// A merge in progress has a state, which a loop may carry. Each step gives
  /// the next entry of the result or, past its end, some entry.
  Values start(const Merge &merge);
  Entry step(const Merge &merge, Values &state);

  /// Returns the number of bits in `value`, as the bound of a loop.
  Index countBits(Value value);
  /// Returns `lhs - rhs`, or 0 if that would be negative.
  Value subtractOrZero(Value lhs, Value rhs);
  Value getSize(Span span) { return arithmetic.sub(span.end, span.begin); }
  Value isBelow(Value lhs, Value rhs);
  Value select(Value condition, Value lhs, Value rhs);

private:
  Entry select(Value condition, const Entry &lhs, const Entry &rhs);
  Value precedes(const Entry &lhs, const Entry &rhs, Value ifTied = {});
  Value countFromFirst(const Merge &merge, Value count);

  const Sorting &sorting;
  ElementEmitter &emitter;
  IndexBuilder &math;
  OpBuilder &builder;
  Location loc;
  IndexArithmetic arithmetic;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_ORDERING_H
