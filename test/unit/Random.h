//===- Random.h - Seeded choices for property tests -------------*- C++ -*-===//
//
// A property test tries the seeds 0, 1, 2 and so on. Its input depends on the
// seed alone, so a failure comes back on every run.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RANDOM_H
#define CONVERTTOSPIRV_TEST_UNIT_RANDOM_H

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>

namespace mlir::tospirv::test {

/// Returns how many seeds to try: `usual`, times $TOSPIRV_UNIT_SCALE if set.
inline unsigned getSeedCount(unsigned usual) {
  const char *scale = std::getenv("TOSPIRV_UNIT_SCALE");
  return usual * (scale ? std::max(1UL, std::strtoul(scale, nullptr, 10)) : 1);
}

/// Avoids the standard distributions, whose results differ between libraries.
class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}

  /// Returns a number from `min` to `max`, both included.
  int64_t between(int64_t min, int64_t max) {
    return min + static_cast<int64_t>(engine() % (max - min + 1));
  }

  bool chance(int percent) { return between(0, 99) < percent; }

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[engine() % choices.size()];
  }

private:
  std::mt19937_64 engine;
};

/// Counts how often an analysis finds something that the oracle knows is true.
/// An analysis that never claims anything is sound, so tests bound this too,
/// a little below what the analysis reaches.
struct Share {
  void count(bool isFound) {
    found += isFound;
    ++total;
  }
  double get() const { return total ? double(found) / double(total) : 0; }

  uint64_t found = 0, total = 0;
};

} // namespace mlir::tospirv::test

#endif // CONVERTTOSPIRV_TEST_UNIT_RANDOM_H
