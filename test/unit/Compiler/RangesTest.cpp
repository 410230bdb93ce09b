//===- RangesTest.cpp - Ranges against interpreted functions --------------===//

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Interpreter.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tospirv;
using namespace mlir::tospirv::test;
using llvm::ConstantRange;

namespace {
/// What the analysis says of a value at one point, and what runs have shown.
struct Sighting {
  Value value;
  ConstantRange anywhere, here;
  /// The smallest signed interval that holds all that the value has held.
  ConstantRange seen;
  std::optional<int64_t> outsider;
};
} // namespace

static std::vector<Sighting> askForRanges(Ranges &ranges, Operation *point,
                                          ArrayRef<Value> values) {
  std::vector<Sighting> sightings;
  // The newest first, so that the analysis must work its way to the others.
  for (Value value : llvm::reverse(values)) {
    if (!value.getType().isIntOrIndex())
      continue;
    ConstantRange here = ranges.get(value, point);
    sightings.push_back({value, ranges.get(value), here,
                         ConstantRange::getEmpty(here.getBitWidth()),
                         std::nullopt});
  }
  return sightings;
}

static void record(Sighting &sighting, const APInt &number) {
  if (!sighting.here.contains(number) || !sighting.anywhere.contains(number))
    sighting.outsider = number.getSExtValue();
  if (!sighting.seen.contains(number))
    sighting.seen = sighting.seen.unionWith(number, ConstantRange::Signed);
}

TEST(Ranges, HoldEveryValueThatOccurs) {
  Share narrow, exact;
  for (unsigned seed = 0; seed < getSeedCount(400); ++seed) {
    RandomFunction function(Subject::Integers, seed);
    ShapeResolver shapes;
    Ranges ranges(shapes);
    llvm::MapVector<Operation *, std::vector<Sighting>> sightings;
    for (auto &[point, values] : function.points)
      sightings[point] = askForRanges(ranges, point, values);
    interpret(function, [&](Operation *point, const State &state) {
      for (Sighting &sighting : sightings[point])
        record(sighting, state.at(sighting.value));
    });

    for (auto &[point, all] : sightings) {
      for (auto &[value, anywhere, here, seen, outsider] : all) {
        ASSERT_EQ(outsider, std::nullopt)
            << "is outside the range of " << getName(value) << " at "
            << getName(point) << ", for " << function.describe();
        // Score each varying index of a loop or branch once, in its own block.
        if (!value.getType().isIndex() || seen.isEmptySet() ||
            seen.isSingleElement() ||
            value.getParentBlock() != point->getBlock() ||
            isa<func::ReturnOp>(point))
          continue;
        exact.count(here == seen);
        if (fitsInt32(seen))
          narrow.count(fitsInt32(here));
      }
    }
  }
  EXPECT_GE(narrow.get(), 0.42);
  EXPECT_GE(exact.get(), 0.22);
}
