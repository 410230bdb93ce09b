//===- LoopNest.cpp - The loops within a row ------------------------------===//

#include "Compiler/Emit/Skeletons/LoopNest.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The longest dynamic loop that is emitted as branches. It is one less than a
/// power of two, and code grows with it.
static constexpr int64_t kMaxShortLoop = 7;

/// Continues each of `prefixes` with `count` indices from `start` on.
static SmallVector<Indices, 1> extend(ArrayRef<Indices> prefixes,
                                      const Index &start, int64_t count,
                                      int64_t step = 1) {
  SmallVector<Indices, 1> result;
  for (const Indices &prefix : prefixes)
    for (int64_t number : llvm::seq(count))
      result.emplace_back(prefix).push_back(start + number * step);
  return result;
}

void tospirv::emitGuarded(IndexBuilder &math, Value condition, Values &carried,
                          function_ref<void()> update) {
  Values before = carried;
  carried = emitIf(
      math, condition, ValueRange(before).getTypes(),
      [&] {
        update();
        return carried;
      },
      [&] { return before; });
}

void LoopNest::emit(ArrayRef<Index> sizes, Values &carried, Body body) {
  assert(sizes.size() == unrolling.size() &&
         "all rows are shaped as the root's");
  emitLoops(sizes, Indices(), carried, body);
}

/// Emits the loops over `sizes` for each of `prefixes`, the indices of the
/// loops around them. A loop that is unrolled whole only multiplies the
/// prefixes, so that `body` gets as many iterations at once as possible.
void LoopNest::emitLoops(ArrayRef<Index> sizes, ArrayRef<Indices> prefixes,
                         Values &carried, Body body) {
  if (prefixes.empty())
    return;
  if (sizes.empty())
    return body(prefixes, carried);
  std::optional<int64_t> size = sizes.front().getConstant();
  bool isShared = sizes.size() == 1 && numReducers > 1;
  if (size && *size <= unrolling[prefixes.front().size()] && !isShared)
    return emitLoops(sizes.drop_front(), extend(prefixes, 0, *size), carried,
                     body);
  for (const Indices &prefix : prefixes)
    emitLoop(sizes, prefix, carried, body);
}

/// Emits the first loop of `sizes` as rounds and a remainder.
void LoopNest::emitLoop(ArrayRef<Index> sizes, const Indices &prefix,
                        Values &carried, Body body) {
  const Index &size = sizes.front();
  bool isLast = sizes.size() == 1;
  int64_t reducers = isLast ? numReducers : 1;
  Index own = isLast ? reducer : 0;
  int64_t unroll = unrolling[prefix.size()], span = unroll * reducers;
  auto emitInner = [&](const Index &start, int64_t count, int64_t step,
                       Values &values) {
    emitLoops(sizes.drop_front(), extend(prefix, start, count, step), values,
              body);
  };

  // Lavapipe takes twice as long for a few iterations in loops as for
  // straight-line code. So a short loop gets a branch for each bit of its size.
  if (isLast && reducers == 1 && unroll > 1 && !size.getConstant() &&
      math.min(size, kMaxShortLoop) == size) {
    for (int64_t count = (kMaxShortLoop + 1) / 2; count > 0; count /= 2) {
      Index start = math.div(size, 2 * count) * (2 * count);
      Index bit = math.rem(math.div(size, count), 2);
      if (bit != 0)
        emitGuarded(math, math.isBelow(0, bit), carried,
                    [&] { emitInner(start, count, 1, carried); });
    }
    return;
  }

  Index rounds = math.div(size, span);
  emitFor(math, 0, rounds, 1, carried, [&](const Index &round, Values &values) {
    emitInner(round * span + own * unroll, unroll, 1, values);
  });

  // What is left is dealt out one iteration at a time.
  Index done = rounds * span;
  std::optional<int64_t> left = (size - done).getConstant();
  if (!left)
    return emitFor(math, done + own, size, reducers, carried,
                   [&](const Index &index, Values &values) {
                     emitInner(index, 1, 1, values);
                   });
  emitInner(done + own, *left / reducers, reducers, carried);
  if (int64_t last = *left % reducers)
    emitGuarded(math, math.isBelow(own, last), carried,
                [&] { emitInner(size - last + own, 1, 1, carried); });
}
