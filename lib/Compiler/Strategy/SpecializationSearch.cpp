//===- SpecializationSearch.cpp - Which sizes get a kernel ----------------===//
//
// A copy for each combination of small, large, odd and aligned sizes would be
// hundreds of kernels, and most of them would gain nothing. So the search asks
// the cost model where copies are needed:
//
//   1. It picks samples of the sizes, each with the time that the kernel would
//      take if those were static (SampledKernel.h).
//   2. It takes a sample at which the kernels so far are much slower than that.
//      The sample's strategy makes a specialization for sizes near the sample,
//      and those sets of sizes are widened for as long as no sample suffers.
//   3. It keeps the one of those candidates that gains most, and repeats from 2
//      until none gains enough.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/SpecializationSearch.h"

#include "Compiler/Strategy/SampledKernel.h"
#include "Compiler/Strategy/StrategySearch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Sample = SampledKernel::Sample;

/// Sets of sizes start and end at the edges of *bands*, which start here. Tiles
/// are at most a few dozen long, so small sizes need narrow bands. Beyond them
/// a size only decides how many workgroups there are to fill the device.
static constexpr int64_t kBands[] = {1, 2, 4, 8, 16, 32, 128, 1024};
/// The samples that are made candidates in each round, the worst served first.
static constexpr size_t kCandidatesPerRound = 8;

/// A kernel that takes up to this many times the static time is good enough.
static constexpr double kSlack = 1.15;
/// A specialization must gain this factor beyond the slack, multiplied over all
/// samples. So none with a weight of 1 stays above 1.15 * 1.15 times.
static constexpr double kLeastGain = 1.15;
/// The weight of a gain within the slack. It only breaks ties.
static constexpr double kTieWeight = 0.01;
/// This keeps sums finite if the cost model knows no time for a strategy.
static constexpr double kWorstSlowdown = 1000;

namespace {
struct Candidate : Specialization {
  /// The sample that it was made for.
  const Sample *origin = nullptr;
};

class Planner {
public:
  /// `strategy` is that of the general kernel.
  Planner(SampledKernel &sampled, Attribute strategy)
      : sampled(sampled), samples(sampled.getSamples()),
        common(sampled.getCommonSets()),
        general{SmallVector<SizeSet, 4>(common.size()), strategy} {}

  /// Returns at most `limit` candidates, in the order in which to try them.
  SmallVector<Candidate, 0> choose(size_t limit);

private:
  double getLoss(const Specialization &candidate, const Sample &sample);
  SmallVector<double> getLosses(ArrayRef<Candidate> chosen);
  double getGain(const Specialization &candidate, ArrayRef<double> losses);
  SizeSet getBand(size_t size, int64_t value) const;
  std::optional<Candidate> makeCandidate(const Sample &sample);
  void widen(Candidate &candidate, ArrayRef<double> losses);

  SampledKernel &sampled;
  ArrayRef<Sample> samples;
  ArrayRef<SizeSet> common;
  Specialization general;
};
} // namespace

/// Returns how badly `candidate` serves `sample`, as a logarithm.
double Planner::getLoss(const Specialization &candidate, const Sample &sample) {
  double ratio =
      std::clamp(sampled.getSlowdown(candidate, sample), 1.0, kWorstSlowdown);
  return sample.weight * (std::log(std::max(ratio / kSlack, 1.0)) +
                          kTieWeight * std::log(ratio));
}

static bool takes(const Specialization &candidate, const Sample &sample) {
  return llvm::all_of(llvm::zip(candidate.sets, sample.point), [](auto entry) {
    return std::get<0>(entry).contains(std::get<1>(entry));
  });
}

/// Returns the loss at each sample if the schedule tries `chosen` in order.
SmallVector<double> Planner::getLosses(ArrayRef<Candidate> chosen) {
  return llvm::map_to_vector(samples, [&](const Sample &sample) {
    for (const Candidate &candidate : chosen)
      if (takes(candidate, sample))
        return getLoss(candidate, sample);
    return getLoss(general, sample);
  });
}

/// Returns by how much `losses` fall if the schedule tries `candidate` first.
double Planner::getGain(const Specialization &candidate,
                        ArrayRef<double> losses) {
  double gain = 0;
  for (auto [sample, loss] : llvm::zip_equal(samples, losses))
    if (takes(candidate, sample))
      gain += loss - getLoss(candidate, sample);
  return gain;
}

/// Returns the narrowest set that a specialization for `value` may assume.
SizeSet Planner::getBand(size_t size, int64_t value) const {
  if (common[size].isSingle())
    return common[size];
  int64_t alignment = sampled.getAlignment();
  const int64_t *next = llvm::upper_bound(kBands, value);
  return {*std::prev(next),
          next == std::end(kBands) ? SizeSet::kMaxSize : *next - 1,
          value % alignment == 0 ? alignment : 1};
}

std::optional<Candidate> Planner::makeCandidate(const Sample &sample) {
  Candidate candidate{{llvm::to_vector<4>(common), sample.strategy}, &sample};
  for (auto [size, value] : llvm::enumerate(sample.point))
    candidate.sets[size] = getBand(size, value);
  for (size_t rank = 1; candidate.strategy && !sampled.isValid(candidate);
       ++rank)
    candidate.strategy = sampled.getStrategy(sample, rank);
  return candidate.strategy ? std::optional(candidate) : std::nullopt;
}

/// Gives each size in turn the set that gains most. Among equals it takes the
/// widest, which also serves the sizes between the samples.
void Planner::widen(Candidate &candidate, ArrayRef<double> losses) {
  double best = getGain(candidate, losses);
  for (size_t size : llvm::seq(sampled.getNumVarying())) {
    if (common[size].isSingle())
      continue;
    Candidate wider = candidate;
    auto consider = [&](const SizeSet &set) {
      wider.sets[size] = set;
      if (double gain = getGain(wider, losses);
          gain >= best && sampled.isValid(wider)) {
        best = gain;
        candidate.sets[size] = set;
      }
    };
    // One end at a time, since the samples below do not affect those above.
    SizeSet start = candidate.sets[size];
    for (int64_t band : kBands)
      if (band > start.max + 1)
        consider({start.min, band - 1, start.divisor});
    consider({start.min, SizeSet::kMaxSize, start.divisor});
    start = candidate.sets[size];
    for (int64_t band : llvm::reverse(kBands))
      if (band < start.min)
        consider({band, start.max, start.divisor});
    start = candidate.sets[size];
    consider({start.min, start.max, 1});
  }
}

SmallVector<Candidate, 0> Planner::choose(size_t limit) {
  auto getTotal = [&](ArrayRef<Candidate> chosen) {
    return llvm::sum_of(getLosses(chosen));
  };
  SmallVector<Candidate, 0> chosen;
  // A later candidate may make an earlier one needless, and so free its place.
  for (size_t round = 0; round < 2 * limit && chosen.size() < limit; ++round) {
    SmallVector<double> losses = getLosses(chosen);
    auto worst = llvm::to_vector(llvm::seq(samples.size()));
    llvm::sort(worst, [&](size_t lhs, size_t rhs) {
      return std::pair(-losses[lhs], lhs) < std::pair(-losses[rhs], rhs);
    });
    std::optional<Candidate> best;
    double bestGain = std::log(kLeastGain);
    for (size_t number : ArrayRef(worst).take_front(kCandidatesPerRound)) {
      std::optional<Candidate> candidate = makeCandidate(samples[number]);
      if (!candidate)
        continue;
      // Once a later size is wider, an earlier one may gain from being so too.
      widen(*candidate, losses);
      widen(*candidate, losses);
      if (double gain = getGain(*candidate, losses); gain > bestGain) {
        best = candidate;
        bestGain = gain;
      }
    }
    if (!best)
      break;
    chosen.insert(chosen.begin(), *best);

    for (size_t number = chosen.size() - 1; number > 0; --number) {
      SmallVector<Candidate, 0> without = chosen;
      without.erase(without.begin() + number);
      if (getTotal(without) - getTotal(chosen) <= std::log(kLeastGain))
        chosen = std::move(without);
    }
  }
  return chosen;
}

SmallVector<Specialization, 0>
tospirv::searchSpecializations(KernelOp kernel, const TargetDescription &target,
                               ArrayRef<DynamicSize> sizes,
                               ArrayRef<SizeSet> likely, size_t limit,
                               size_t rank) {
  SampledKernel sampled(kernel, target, sizes, likely);
  ArrayRef<SizeSet> common = sampled.getCommonSets();
  SmallVector<Candidate, 0> chosen;
  // Whoever states all sizes gets the static kernel for them.
  if (llvm::all_of(common.take_front(sampled.getNumVarying()),
                   std::mem_fn(&SizeSet::isSingle))) {
    for (const Sample &sample : sampled.getSamples())
      chosen.push_back(
          {{llvm::to_vector<4>(common), sample.strategy}, &sample});
  } else {
    auto root = cast<linalg::GenericOp>(*kernel.getRoot());
    chosen = Planner(sampled, searchStrategy(root, target, /*rank=*/0))
                 .choose(limit);
  }

  SmallVector<Specialization, 0> result;
  for (const Candidate &candidate : chosen) {
    Specialization ranked{candidate.sets,
                          sampled.getStrategy(*candidate.origin, rank)};
    result.push_back(rank > 0 && ranked.strategy && sampled.isValid(ranked)
                         ? ranked
                         : Specialization(candidate));
  }
  return result;
}
