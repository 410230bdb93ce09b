//===- Sorts.h - What the sorting ops have in common ------------*- C++ -*-===//
//
// The elements of a sort's inputs at one position make up an *entry*. The
// inputs that the comparator looks at are the *keys*, and the others are
// *payloads*. A kernel moves only the keys of an entry and its *origin*, which
// is the position that it came from. It reads a payload just once, at that
// origin, as it stores the entry. So a payload of indices is never in memory.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SORTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SORTS_H

#include "Compiler/IR/SortOps.h"

namespace mlir::tospirv {

/// Describes any op of SortOps.td.
struct Sorting {
  explicit Sorting(Operation *op);

  bool hasPayloads() const { return !payloads.empty(); }
  /// Returns the answer of the comparator for two entries, given their keys.
  /// `copy` copies the comparator's block, and returns what that yields.
  Value buildComparison(ValueRange lhs, ValueRange rhs,
                        function_ref<Value(Block &, IRMapping &)> copy) const;

  Operation *op;
  ValueRange inputs;
  unsigned dimension = 0;
  /// The entries of each run that the results define, or null for all.
  Value count;
  /// The numbers of the inputs of each kind.
  SmallVector<unsigned> keys, payloads;
};

/// Returns the size of `tensors` in `dimension`, if the type of any states it,
/// or else `ShapedType::kDynamic`.
int64_t getStaticLength(ValueRange tensors, unsigned dimension);

/// Whether the neighbours in a row along `dimension` lie apart in memory.
bool isStrided(Value tensor, unsigned dimension);

/// Workgroup memory has this many banks on most GPUs. One unused slot follows
/// that many entries, so that lanes which are a tile apart use different banks.
constexpr int64_t kSortBanks = 32;

/// Returns the bytes of workgroup memory that a staged kernel takes for `count`
/// entries with these `keys`. Their origins are kept only for payloads.
int64_t countStagedBytes(int64_t count, ValueRange keys, bool hasPayloads);

/// Returns the most invocations that the compiler lets share a run.
int64_t getMaxSharers(const TargetDescription &target);

/// Returns the most entries that the compiler sorts together in one kernel.
int64_t getSortCapacity(ValueRange keys, bool hasPayloads,
                        const TargetDescription &target);

/// The longest row that the compiler has one invocation sort alone. Its network
/// has 191 comparisons, and twice the length would take 543.
constexpr int64_t kLongestPrivateRun = 32;

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_SORTS_H
