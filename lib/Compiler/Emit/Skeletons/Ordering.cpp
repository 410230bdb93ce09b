//===- Ordering.cpp - How one invocation sorts and merges -----------------===//

#include "Compiler/Emit/Skeletons/Ordering.h"

#include "Compiler/IR/Builders.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

Value Ordering::isBelow(Value lhs, Value rhs) {
  return builder.createOrFold<arith::CmpIOp>(loc, Predicate::ult, lhs, rhs);
}

Value Ordering::select(Value condition, Value lhs, Value rhs) {
  return arith::SelectOp::create(builder, loc, condition, lhs, rhs);
}

Entry Ordering::select(Value condition, const Entry &lhs, const Entry &rhs) {
  Entry chosen;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    chosen.push_back(select(condition, left, right));
  return chosen;
}

Value Ordering::subtractOrZero(Value lhs, Value rhs) {
  return arithmetic.sub(lhs, arithmetic.min(lhs, rhs));
}

Index Ordering::countBits(Value value) {
  Value word = builder.createOrFold<arith::IndexCastUIOp>(
      loc, builder.getIntegerType(kKernelIndexBitwidth), value);
  Value zeros = builder.createOrFold<arith::IndexCastUIOp>(
      loc, value.getType(),
      builder.createOrFold<mlir::math::CountLeadingZerosOp>(loc, word));
  // The minimum changes nothing, but it shows that the loop is short enough for
  // any driver (Quirks/LoopLimit.h).
  Index width = kKernelIndexBitwidth;
  return math.min(width - math.get(zeros), width);
}

/// Returns whether `lhs` goes before `rhs`. They are tied if the comparator
/// answers alike for both orders, and then the result is `ifTied`, or false.
Value Ordering::precedes(const Entry &lhs, const Entry &rhs, Value ifTied) {
  auto copy = [&](Block &comparator, IRMapping &mapping) {
    return emitter.emitBlock(comparator, mapping).front();
  };
  Value forward = sorting.buildComparison(lhs, rhs, copy);
  Value backward = sorting.buildComparison(rhs, lhs, copy);
  Value differ = arith::XOrIOp::create(builder, loc, forward, backward);
  return ifTied ? select(differ, forward, ifTied) : math.both(differ, forward);
}

/// Returns the pairs of positions that Batcher's odd-even merge sort compares,
/// in order. Each comparison leaves the earlier entry at the lower position. So
/// leaving out those that reach past any length gives a network for that.
static SmallVector<std::pair<int64_t, int64_t>> getNetwork(int64_t length) {
  SmallVector<std::pair<int64_t, int64_t>> pairs;
  for (int64_t run = 1; run < length; run *= 2)
    for (int64_t distance = run; distance > 0; distance /= 2)
      for (int64_t low = 0; low + distance < length; ++low) {
        bool isOneMerge = low / (2 * run) == (low + distance) / (2 * run);
        bool isOddGroup = (low / distance) % 2 == 1;
        if (isOneMerge && isOddGroup == (distance < run))
          pairs.emplace_back(low, low + distance);
      }
  return pairs;
}

void Ordering::sort(MutableArrayRef<Entry> entries, const Index &count) {
  int64_t length = std::ssize(entries);
  for (auto [low, high] :
       getNetwork(std::min(length, count.getConstant().value_or(length)))) {
    Entry &lower = entries[low], &higher = entries[high];
    Value exchanges = math.both(
        math.isBelow(high, count),
        precedes(higher, lower, isBelow(higher.back(), lower.back())));
    Entry first = select(exchanges, higher, lower);
    higher = select(exchanges, lower, higher);
    lower = std::move(first);
  }
}

/// Returns how many of the first `count` entries of the result of `merge` come
/// from its first span. The binary search stays among the answers that the
/// sizes of the spans allow.
Value Ordering::countFromFirst(const Merge &merge, Value count) {
  Value one = arithmetic.constant(1);
  Value least = subtractOrZero(count, getSize(merge.second));
  Value range =
      arithmetic.sub(arithmetic.min(count, getSize(merge.first)), least);
  // The least answer that is still possible, and the number of those.
  Values search = {least, arithmetic.add(range, one)};
  emitFor(
      math, 0, countBits(range), 1, search, [&](const Index &, Values &state) {
        Value half = arith::ShRUIOp::create(builder, loc, state[1], one);
        // The answer is at least `probe` unless the last of that many entries
        // goes after the one of the second span that would be left out for it.
        Value probe = arithmetic.add(state[0], half);
        Entry last = merge.load(
            arithmetic.sub(arithmetic.add(merge.first.begin, probe), one));
        Entry leftOut = merge.load(
            arithmetic.sub(arithmetic.add(merge.second.begin, count), probe));
        state = {select(precedes(leftOut, last), state[0], probe),
                 arithmetic.sub(state[1], half)};
      });
  return search[0];
}

Merge Ordering::cut(const Merge &merge, Value part, Value numParts,
                    Value length) {
  auto withSpans = [&](ArrayRef<Value> ends) -> Merge {
    return {{ends[0], ends[1]}, {ends[2], ends[3]}, merge.anchor, merge.load};
  };
  Value one = arithmetic.constant(1);
  Index numBits = countBits(arithmetic.sub(numParts, one));
  Values spans = {merge.first.begin, merge.first.end, merge.second.begin,
                  merge.second.end};
  // Each bit of `part`, from the highest, chooses one of two halves.
  emitFor(math, 0, numBits, 1, spans, [&](const Index &level, Values &ends) {
    Merge whole = withSpans(ends);
    Value bit = builder.createOrFold<arith::ShLIOp>(
        loc, one, math.materialize(numBits - 1 - level));
    Value count = arithmetic.min(
        arithmetic.mul(bit, length),
        arithmetic.add(getSize(whole.first), getSize(whole.second)));
    Value fromFirst = countFromFirst(whole, count);
    Value firstCut = arithmetic.add(whole.first.begin, fromFirst);
    Value secondCut =
        arithmetic.add(whole.second.begin, arithmetic.sub(count, fromFirst));
    Value isLower =
        isBelow(arith::AndIOp::create(builder, loc, part, bit), one);
    ends = select(isLower, Values{ends[0], firstCut, ends[2], secondCut},
                  Values{firstCut, ends[1], secondCut, ends[3]});
  });
  return withSpans(spans);
}

// The state of a merge has a *cursor* for each span, one after the other. That
// is the next entry of the span, and then its position.

Values Ordering::start(const Merge &merge) {
  Values state;
  for (auto [begin, end] : {merge.first, merge.second}) {
    state.append(merge.load(select(isBelow(begin, end), begin, merge.anchor)));
    state.push_back(begin);
  }
  return state;
}

Entry Ordering::step(const Merge &merge, Values &state) {
  size_t size = state.size() / 2;
  Values first(ArrayRef(state).take_front(size));
  Values second(ArrayRef(state).take_back(size));
  Value firstIsDone = arith::CmpIOp::create(builder, loc, Predicate::uge,
                                            first.back(), merge.first.end);
  Value takesSecond = math.both(
      isBelow(second.back(), merge.second.end),
      arith::OrIOp::create(builder, loc, firstIsDone, precedes(second, first)));

  Entry taken = select(takesSecond, second, first);
  Value next = arithmetic.add(taken.pop_back_val(), arithmetic.constant(1));
  Value end = select(takesSecond, merge.second.end, merge.first.end);
  Values advanced = merge.load(select(isBelow(next, end), next, merge.anchor));
  advanced.push_back(next);
  state = select(takesSecond, first, advanced);
  state.append(select(takesSecond, advanced, second));
  return taken;
}
