//===- Tune.cpp - Find the fastest strategies on a device -----------------===//
//
// The compiler ranks each kernel's strategies by an estimate. Tuning measures
// the first few, in rounds: round N compiles the whole program with
// `--strategy-rank=N`, which gives every kernel its Nth strategy, and runs it
// with each kernel timed by itself. So the number of compilations does not grow
// with the number of kernels. Each kernel keeps its own fastest strategy.
//
//===----------------------------------------------------------------------===//

#include "Bundle/PortableTargets.h"
#include "Bundle/SingleFile.h"
#include "Bundle/Tuning.h"
#include "Caller.h"
#include "Data.h"
#include "Elements.h"
#include "Interruption.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Outputs.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A kernel's time is its least in this many calls, since noise only adds time.
/// The calls of a round are repeated for every candidate, so they are few. The
/// final comparison with the defaults happens once, and can afford more.
constexpr unsigned kCandidateCalls = 5, kFinalCalls = 15;
/// A winner replaces the default only if it is this many times as fast. A
/// smaller gain is within the noise of such timings.
constexpr double kLeastSpeedup = 1.03;
/// How far floats may be from those of the default strategies. The check is for
/// a strategy that a driver gets wrong, so it leaves room for any order of
/// summation. Floats of 16 bits or fewer get more: the last place of a bf16 is
/// already up to 0.8% of its value.
constexpr double kTolerance = 1e-3, kNarrowTolerance = 2e-2;

namespace {
struct Timing {
  std::string name;
  std::string strategy;
  double milliseconds = INFINITY;
};
/// By the kernels' keys.
using Timings = std::map<std::string, Timing>;
} // namespace

/// Returns the floats in `array`, two for a complex number, or none if it holds
/// integers.
static std::vector<double> getFloats(const HostArray &array) {
  bundle::ElementType type = getPartType(array.type);
  size_t size = getElementSize(type);
  std::vector<double> floats;
  for (size_t start = 0; start < array.bytes.size(); start += size)
    if (auto value = decodeFloat({&array.bytes[start], size}, type))
      floats.push_back(*value);
  return floats;
}

/// Integers must be equal. Floats need only be close, since another strategy
/// may sum in another order. A sum whose terms cancel has an error that is
/// large beside the result, so the mean size of the array's elements counts
/// too.
static bool agrees(const HostArray &got, const HostArray &want) {
  if (got.shape != want.shape)
    return false;
  if (got.bytes == want.bytes)
    return true;
  std::vector<double> gotten = getFloats(got), wanted = getFloats(want);
  if (wanted.empty())
    return false;
  bool isNarrow = getElementSize(getPartType(want.type)) <= 2;
  double tolerance = isNarrow ? kNarrowTolerance : kTolerance;
  double typical = 0;
  for (double value : wanted)
    if (std::isfinite(value))
      typical += std::abs(value) / double(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    double a = gotten[i], b = wanted[i];
    bool isClose = std::isfinite(b)
                       ? std::abs(a - b) <= tolerance * (std::abs(b) + typical)
                       : a == b || (std::isnan(a) && std::isnan(b));
    if (!isClose)
      return false;
  }
  return true;
}

/// Loads the program, compiled with one more flag, and checks its results.
static Caller loadChecked(RunOptions options, const std::string &flag,
                          const std::vector<HostArray> &expected) {
  options.compileArguments.push_back(flag);
  Caller caller = Caller::load(options);
  if (!std::ranges::equal(caller.call(), expected, agrees))
    fail("the results differ from those of the default strategies");
  return caller;
}

/// Times one call, and records each kernel that beats its entry in `fastest`.
static void keepFastest(Caller &caller, Timings &fastest) {
  Statistics statistics = caller.timeKernels();
  for (const bundle::Kernel &kernel : caller.getVariant().kernels) {
    auto ran = statistics.kernels.find(kernel.name);
    if (kernel.key.empty() || ran == statistics.kernels.end())
      continue;
    Timing &best = fastest[kernel.key];
    if (ran->second.milliseconds < best.milliseconds)
      best = {kernel.name, kernel.strategy, ran->second.milliseconds};
  }
}

static std::string printTotal(const Timings &timings) {
  double total = 0;
  for (const auto &[key, timing] : timings)
    total += timing.milliseconds;
  return concat(std::fixed, std::setprecision(3), total, " ms");
}

static void save(const std::string &path, const Caller &caller,
                 const Timings &timings) {
  Tuning tuning{caller.getVariant().target.name, {}};
  for (const auto &[key, timing] : timings)
    tuning.kernels.push_back({key, timing.strategy});
  unwrap(
      replaceFiles({&path, 1}, std::array{FileContents{printTuning(tuning)}}));
}

/// Returns each kernel's fastest strategy, which may be its default.
static Timings search(const RunOptions &options, Caller &untuned,
                      const std::vector<HostArray> &expected) {
  Timings fastest;
  for (unsigned rank = 0; rank < options.candidates; ++rank) {
    Result<std::string> outcome = capture([&] {
      std::optional<Caller> other;
      if (rank != 0)
        other.emplace(
            loadChecked(options, concat("--strategy-rank=", rank), expected));
      for (unsigned call = 0; call < kCandidateCalls; ++call)
        keepFastest(other ? *other : untuned, fastest);
      return "the best so far take " + printTotal(fastest);
    });
    // Another strategy may fail, and is then passed over. The defaults may not.
    if (rank == 0)
      unwrap(outcome);
    std::cerr << "[" << rank + 1 << "/" << options.candidates << "] "
              << (outcome ? *outcome : "rejected: " + outcome.error()) << "\n";
  }
  return fastest;
}

void runtime::tune(const RunOptions &given) {
  RunOptions options = given;
  if (options.program == "-" || bundle::isBundle(options.program))
    fail("--tune compiles the program many times, so it needs an MLIR file");
  checkOutputs({&options.tuningFile, 1}, 1, options.program);
  Caller untuned = Caller::load(options);
  std::vector<HostArray> expected = untuned.call();
  // Of all the variants of `vulkan-portable`, only the device's is tuned.
  if (const std::string &name = untuned.getVariant().target.name;
      lookupPortableTarget(name))
    options.targets = {name};

  // The best of many noisy times is partly luck, so the winners must show their
  // gain again, in turns with the defaults.
  ScratchDirectory scratch("tospirv-tune-");
  std::string trial = toUTF8(scratch.getPath() / "tuning.json");
  save(trial, untuned, search(options, untuned, expected));
  Caller tuned = loadChecked(options, "--tuning=" + trial, expected);
  Timings before, after;
  for (unsigned call = 0; call < kFinalCalls; ++call) {
    keepFastest(untuned, before);
    keepFastest(tuned, after);
  }
  for (const auto &[key, old] : before) {
    Timing &best = after[key];
    if (best.strategy == old.strategy ||
        best.milliseconds * kLeastSpeedup > old.milliseconds)
      best = old;
  }

  save(options.tuningFile, untuned, after);
  std::cout << "default ms  tuned ms  kernel\n"
            << std::fixed << std::setprecision(3);
  for (const auto &[key, old] : before)
    std::cout << std::setw(10) << old.milliseconds << std::setw(10)
              << after[key].milliseconds << "  " << old.name << "  "
              << after[key].strategy << "\n";
  std::cout << "From " << printTotal(before) << " to " << printTotal(after)
            << "\n";
}
