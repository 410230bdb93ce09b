//===- random-calls.cpp - Random uses of the C API, against a model -------===//
//
// Usage: tospirv-test-random-calls BUNDLES [SEEDS]
//
// Each seed gives a sequence of operations. A model on the host says what each
// array must hold, and which operations must or may report a failure. The
// device is lazy, and advances at random, so a sequence always runs alike.
//
//===----------------------------------------------------------------------===//

#include "MockDevice.h"

#include <algorithm>
#include <optional>
#include <random>

constexpr int kStepsPerSeed = 400;
constexpr size_t kMaxArrays = 12;

namespace {

/// A kernel's failure, which also spreads to the calls that follow it.
struct Failure {
  std::string message;
  bool isReported = false;
};
using FailureRef = std::shared_ptr<Failure>;

/// An array, and what the model knows of it.
struct Item {
  Array array;
  Values values;
  /// The failure of the call that has returned it, and of the last that has had
  /// it as a mutable argument. With either, `values` are not to be trusted.
  FailureRef origin = nullptr, updater = nullptr;
  bool isExposed = false;
};

class Sequence {
public:
  Sequence(MockDevice &mock, unsigned seed) : mock(mock), random(seed) {}

  void step();
  void finish();

private:
  /// Unlike the standard distributions, this is the same in every library.
  size_t below(size_t limit) { return random() % limit; }
  Values makeValues(size_t size);
  size_t makeSize();
  void keep(Item item);
  Item &pick() { return items[below(items.size())]; }
  Item pickOperandFor(const Item &first);

  bool isReport(tospirv_error *error, const FailureRef &failure);
  void write(Item &item);
  void check(Item &item);
  void wait();
  bool run(const char *name, std::vector<Item> arguments,
           std::optional<Values> expected, bool takesFlag = false);
  void callAny();

  MockDevice &mock;
  std::mt19937 random;
  Device device = mock.open();
  Program program = load(device);
  std::vector<Item> items;
  /// The program's global, unless a failed call may have changed it.
  std::optional<uint32_t> count = 0;
  FailureRef unreported;
};

} // namespace

/// Returns `factor * a + b`, with the size of `a`.
static Values combine(uint32_t factor, Values a, const Values &b = {}) {
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = int32_t(factor * uint32_t(a[i]) + uint32_t(b.empty() ? 0 : b[i]));
  return a;
}

Values Sequence::makeValues(size_t size) { return multiples(size, random()); }

/// Sizes lie on both sides of each at which the runtime changes its method.
size_t Sequence::makeSize() {
  constexpr std::array<size_t, 8> kLimits = {2,   5,    100,  100,
                                             700, 3000, 9000, 90'000};
  return below(kLimits[below(kLimits.size())]);
}

/// If there are too many, another is destroyed. The first two are spared, so
/// that some arrays live long.
void Sequence::keep(Item item) {
  if (items.size() < kMaxArrays)
    items.push_back(std::move(item));
  else
    items[2 + below(kMaxArrays - 2)] = std::move(item);
}

Item Sequence::pickOperandFor(const Item &first) {
  const Item &other = pick();
  if (other.values.size() >= first.values.size() && !other.updater &&
      other.array != first.array)
    return other;
  Values values = makeValues(first.values.size());
  return {create(device, values), values};
}

/// Returns whether there is an error, which must then be `failure`.
bool Sequence::isReport(tospirv_error *error, const FailureRef &failure) {
  if (!failure || !error) {
    expectOk(error);
    return false;
  }
  EXPECT_ERROR(failure->message.c_str(), error);
  failure->isReported = true;
  if (failure == unreported)
    unreported.reset();
  return true;
}

void Sequence::write(Item &item) {
  item.values = makeValues(item.values.size());
  item.origin = item.updater = nullptr;
  expectOk(tryWrite(item.array, item.values));
}

void Sequence::check(Item &item) {
  FailureRef failure = item.origin;
  if (!failure && item.updater && !item.updater->isReported)
    failure = item.updater;
  if (!failure && item.isExposed)
    failure = unreported;
  // The host can read unified memory itself.
  mock.mayWait =
      mock.pose != Pose::Unified || item.isExposed || !isReady(item.array);
  Values found;
  EXPECT(isReport(tryRead(item.array, &found), failure) == bool(failure));
  mock.mayWait = true;
  EXPECT(failure || item.updater || found == item.values);
}

void Sequence::wait() {
  FailureRef failure = unreported;
  EXPECT(isReport(tospirv_device_wait(device.get()), failure) == bool(failure));
  EXPECT(mock.getBacklog() == 0);
  for (const Item &item : items)
    EXPECT(isReady(item.array));
}

/// Makes a blocking or an asynchronous call, and keeps its result, which it has
/// if one is `expected`. Returns whether the call has returned no error.
bool Sequence::run(const char *name, std::vector<Item> arguments,
                   std::optional<Values> expected, bool takesFlag) {
  int32_t flag = takesFlag && below(8) == 0 ? int32_t(1 + below(2)) : 0;
  if (takesFlag)
    arguments.push_back({create(device, {flag}), {flag}});
  bool isBlocking = below(8) == 0;
  std::vector<Array> arrays;
  FailureRef refusal;
  for (const Item &item : arguments) {
    arrays.push_back(item.array);
    if (!refusal && item.origin && item.origin->isReported)
      refusal = item.origin;
  }
  Array result;
  tospirv_error *error =
      tryCall(program, name, arrays, expected ? &result : nullptr,
              isBlocking ? tospirv_program_call : tospirv_program_call_async);
  if (refusal) {
    EXPECT(isReport(error, refusal));
    return false;
  }

  if (!unreported && flag != 0)
    unreported = std::make_shared<Failure>(
        Failure{flag == 1 ? "first message" : "second message"});
  FailureRef failure = unreported;
  if (!expected)
    for (Item &item : items)
      if (failure && item.array == arrays[0])
        item.updater = failure;
  if (isReport(error, failure))
    return false;
  EXPECT(!failure || !isBlocking);
  if (expected)
    keep({result, *expected, failure});
  return true;
}

void Sequence::callAny() {
  Item &picked = pick();
  // The model does not know how much of it a failed call has updated.
  if (picked.updater)
    write(picked);
  const Item a = picked;
  switch (below(8)) {
  case 0: {
    Item b = pickOperandFor(a);
    run("checked_add", {a, b}, combine(1, a.values, b.values), true);
    return;
  }
  case 1: {
    Item b = pickOperandFor(a);
    if (run("checked_increase", {a, b}, std::nullopt, true))
      picked.values = combine(1, a.values, b.values);
    return;
  }
  case 2:
    run("times_seven", {a}, combine(7, a.values));
    return;
  case 3:
    if (below(2) == 0 && items.size() > 1) {
      giveUp(a.array);
      std::erase_if(items, [&](Item &item) { return item.array == a.array; });
    }
    run("double_in_place", {a}, combine(2, a.values));
    return;
  case 4:
    if (!a.values.empty())
      run("peek", {a}, Values{a.values[0]});
    return;
  case 5:
    if (!a.values.empty())
      run("first_times_three", {a}, combine(3, {a.values[0]}));
    return;
  case 6: {
    auto times = int32_t(a.values.size() < 100 && below(8) == 0 ? 1030 : 3);
    run("add_repeatedly", {a, {create(device, {times}), {times}}},
        combine(times + 1, a.values), true);
    return;
  }
  default:
    if (!count)
      return;
    count = 2 * *count + 1;
    if (!run("count", {}, Values{int32_t(*count)}) || unreported)
      count.reset();
  }
}

void Sequence::step() {
  size_t choice = items.empty() ? 0 : below(100);
  if (choice < 12) {
    Values values = makeValues(makeSize());
    keep({create(device, values), values});
  } else if (choice < 20) {
    write(pick());
  } else if (choice < 38) {
    check(pick());
  } else if (choice < 46) {
    mock.advance(below(4));
  } else if (choice < 48) {
    wait();
  } else if (choice < 49) {
    Item &item = pick();
    item.isExposed = tospirv_array_range(item.array.get()).buffer;
  } else if (choice < 50) {
    FailureRef failure = unreported;
    Program fresh;
    EXPECT(isReport(tryLoad(device, "/plain", &fresh), failure) ==
           bool(failure));
    if (fresh) {
      program = fresh;
      count = 0;
    }
  } else {
    callAny();
  }
}

void Sequence::finish() {
  program = nullptr;
  device = nullptr;
  for (Item &item : items)
    check(item);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2 || argc == 3);
  bundles = argv[1];
  OwnDevice real;
  for (int seed = 0; seed < (argc == 3 ? atoi(argv[2]) : 6); ++seed) {
    std::clog << "seed " << seed << "\n";
    MockDevice mock(real, kPoses[seed % kPoses.size()], Pace::Lazy);
    Sequence sequence(mock, seed);
    for (int i = 0; i < kStepsPerSeed; ++i)
      sequence.step();
    sequence.finish();
  }
}
