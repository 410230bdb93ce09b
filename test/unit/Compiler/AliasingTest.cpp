//===- AliasingTest.cpp - Aliasing against interpreted functions ----------===//

#include "Compiler/Analysis/Aliasing.h"
#include "Interpreter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tospirv;
using namespace mlir::tospirv::test;

namespace {
/// Two memrefs that one op could use, and what runs have shown of them.
struct MemrefPair {
  Value lhs, rhs;
  bool isReached = false, haveMet = false;
};
} // namespace

/// Returns the pairs whose newer member is defined in the block of `point`.
static std::vector<MemrefPair> getPairs(Operation *point,
                                        ArrayRef<Value> values) {
  auto memrefs = llvm::filter_to_vector(
      values, [](Value value) { return isa<MemRefType>(value.getType()); });
  std::vector<MemrefPair> pairs;
  for (auto [position, newer] : llvm::enumerate(memrefs))
    if (newer.getParentBlock() == point->getBlock())
      for (Value older : ArrayRef(memrefs).take_front(position + 1))
        pairs.push_back({older, newer});
  return pairs;
}

static bool areCarriedByOneLoop(Value lhs, Value rhs) {
  Block *block = lhs.getParentBlock();
  return isa<BlockArgument>(lhs) && isa<BlockArgument>(rhs) &&
         block == rhs.getParentBlock() && isa<scf::ForOp>(block->getParentOp());
}

TEST(Aliasing, MissesNoOverlap) {
  // Of the pairs that never met in a run; and of those that one loop carries.
  Share apart, carriedApart;
  for (unsigned seed = 0; seed < getSeedCount(400); ++seed) {
    RandomFunction function(Subject::Memrefs, seed);
    llvm::MapVector<Operation *, std::vector<MemrefPair>> pairs;
    for (auto &[point, values] : function.points)
      pairs[point] = getPairs(point, values);
    interpret(function, [&](Operation *point, const State &state) {
      for (MemrefPair &pair : pairs[point]) {
        pair.isReached = true;
        pair.haveMet |= state.at(pair.lhs) == state.at(pair.rhs);
      }
    });

    for (auto &[point, all] : pairs) {
      for (auto [lhs, rhs, isReached, haveMet] : all) {
        bool answer = mayAlias(lhs, rhs);
        ASSERT_TRUE(answer == mayAlias(rhs, lhs) && (answer || !haveMet))
            << getName(lhs) << " and " << getName(rhs) << " at "
            << getName(point) << ", for " << function.describe();
        if (!isReached || haveMet)
          continue;
        apart.count(!answer);
        if (areCarriedByOneLoop(lhs, rhs))
          carriedApart.count(!answer);
      }
    }
  }
  EXPECT_GE(apart.get(), 0.7);
  EXPECT_GE(carriedApart.get(), 0.38);
}
