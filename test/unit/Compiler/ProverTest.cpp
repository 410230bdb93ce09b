//===- ProverTest.cpp - Proofs against interpreted functions --------------===//
//
// At each point of a random function, the test picks pairs of indices and asks
// for a proof of every comparison between them. No run may then contradict a
// claim that was proved.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Prover.h"
#include "Compiler/Analysis/Shapes.h"
#include "Interpreter.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tospirv;
using namespace mlir::tospirv::test;
using Predicate = arith::CmpIPredicate;

static constexpr int kPairsAtEachPoint = 12;

namespace {
/// Two indices, with one example of each way in which runs have ordered them.
/// Their signed and their unsigned order decide every comparison.
struct Pair {
  void record(const APInt &left, const APInt &right) {
    size_t order = left == right ? 4 : 2 * left.slt(right) + left.ult(right);
    examples[order] = {left, right};
  }
  bool isReached() const {
    return llvm::any_of(examples, [](auto &each) { return each.has_value(); });
  }
  bool alwaysHeld(Predicate predicate) const {
    return llvm::all_of(examples, [&](auto &each) {
      return !each ||
             arith::applyCmpPredicate(predicate, each->first, each->second);
    });
  }

  Value lhs, rhs;
  std::array<std::optional<std::pair<APInt, APInt>>, 5> examples;
};
using Pairs = llvm::MapVector<Operation *, std::vector<Pair>>;
} // namespace

static Pairs observePairs(RandomFunction &function) {
  Random random(function.seed);
  Type index = IndexType::get(function.module->getContext());
  Pairs pairs;
  for (auto &[point, values] : function.points) {
    for (int count = 0; count < kPairsAtEachPoint; ++count) {
      Value lhs = pickValue(random, values, index);
      Value rhs = pickValue(random, values, index);
      if (lhs != rhs)
        pairs[point].push_back({lhs, rhs, {}});
    }
  }
  interpret(function, [&](Operation *point, const State &state) {
    for (Pair &pair : pairs[point])
      pair.record(state.at(pair.lhs), state.at(pair.rhs));
  });
  return pairs;
}

TEST(Prover, ProvesOnlyTrueComparisons) {
  // Of the claims that held in all runs; and of those that ranges leave open.
  Share proved, provedBeyondRanges;
  for (unsigned seed = 0; seed < getSeedCount(300); ++seed) {
    RandomFunction function(seed % 4 ? Subject::Addresses : Subject::Integers,
                            seed);
    ShapeResolver shapes;
    Ranges ranges(shapes);
    for (auto &[point, pairs] : observePairs(function)) {
      for (const Pair &pair :
           llvm::make_filter_range(pairs, std::mem_fn(&Pair::isReached))) {
        for (unsigned number :
             llvm::seq(arith::getMaxEnumValForCmpIPredicate() + 1)) {
          auto predicate = static_cast<Predicate>(number);
          bool isProved = prove(ranges, {predicate, pair.lhs, pair.rhs}, point);
          if (!pair.alwaysHeld(predicate)) {
            ASSERT_FALSE(isProved)
                << getName(pair.lhs) << " " << stringifyEnum(predicate).str()
                << " " << getName(pair.rhs) << " at " << getName(point)
                << ", for " << function.describe();
            continue;
          }
          proved.count(isProved);
          if (!ranges.get(pair.lhs, point)
                   .icmp(toLLVM(predicate), ranges.get(pair.rhs, point)))
            provedBeyondRanges.count(isProved);
        }
      }
    }
  }
  EXPECT_GE(proved.get(), 0.3);
  EXPECT_GE(provedBeyondRanges.get(), 0.15);
}

TEST(Prover, ProvesOnlyTrueConditions) {
  Share proved;
  for (unsigned seed = 0; seed < getSeedCount(200); ++seed) {
    RandomFunction function(Subject::Addresses, seed);
    llvm::MapVector<std::pair<Operation *, Value>, bool> alwaysHeld;
    interpret(function, [&](Operation *point, const State &state) {
      for (Value value : function.points[point])
        if (value.getType().isInteger(1))
          alwaysHeld.try_emplace({point, value}, true).first->second &=
              state.at(value).isOne();
    });

    ShapeResolver shapes;
    Ranges ranges(shapes);
    for (auto [place, held] : alwaysHeld) {
      auto [point, condition] = place;
      bool isProved = prove(ranges, condition, point);
      ASSERT_TRUE(held || !isProved)
          << getName(condition) << " at " << getName(point) << ", for "
          << function.describe();
      if (held)
        proved.count(isProved);
    }
  }
  EXPECT_GE(proved.get(), 0.6);
}
