//===- ScanStrategies.cpp - How to spread a scan over a device ------------===//
//
// A scan does little but move memory, so a few rules take the place of a
// search.
//
// On a CPU, each lane's accesses are made one by one anyway, and an exchange is
// dear. So each invocation scans rows alone, with the widest accesses.
//
// On a GPU, neighbouring invocations must access neighbouring addresses. They
// take neighbouring rows as far as those share a cache line, and otherwise form
// a team that shares a row. Teams grow beyond that only to fill the device.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/ScanStrategies.h"

#include "Compiler/IR/Machine.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// The most elements that an invocation may hold at once, which bounds the
/// code.
static constexpr int64_t kMaxElements = 256;
/// A dynamic size is taken to be about this, the length of a short sequence.
static constexpr int64_t kAssumedSize = 512;
/// An invocation loads this many elements before it uses any. On a CPU that is
/// a cache line of f32, and on a GPU four of the widest accesses.
static constexpr int64_t kElementsInFlight = 16;
/// The most rounds on a GPU, where each has shuffles of its own.
static constexpr int64_t kMaxRounds = 4;
/// The usual and the largest workgroup on a GPU.
static constexpr int64_t kUsualInvocations = 64, kMaxInvocations = 256;
/// The tile of the simplest strategy. It keeps the longest scan of totals that
/// SplitScans.cpp can make within a driver's limit on loops.
static constexpr int64_t kSimplestTile = 4;

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

/// Returns a bound on the workgroup memory of `Merger::scan`. Its first table
/// has a slot for each subgroup's share of a team, and all others together have
/// fewer.
static int64_t countTableBytes(const Scan &scan, ScanningAttr strategy,
                               const TargetDescription &target) {
  int64_t size = strategy.getInvocations();
  int64_t inSubgroup = countInSubgroup(strategy.getTeam(), strategy.getStride(),
                                       getShuffleWidth(target, size));
  if (inSubgroup == strategy.getTeam())
    return 0;
  int64_t stateBytes = 0;
  for (Value input : scan.inputs)
    stateBytes += getStorageSize(getWordType(getElementTypeOrSelf(input)));
  return 2 * size / inSubgroup * strategy.getRounds() * strategy.getWidth() *
         stateBytes;
}

static std::optional<std::string>
findTeamProblem(const Scan &scan, ScanningAttr strategy,
                const TargetDescription &target) {
  int64_t team = strategy.getTeam(), stride = strategy.getStride();
  if (!llvm::isPowerOf2_64(team) || !llvm::isPowerOf2_64(stride) ||
      strategy.getInvocations() % (team * stride) != 0)
    return "'team' and 'stride' must be powers of two whose product divides "
           "'invocations'";
  if (team == 1)
    return std::nullopt;
  if (!scan.mayRegroup())
    return "a scan that is sequential, or whose region may fault, cannot have "
           "a 'team'";
  if (llvm::any_of(scan.getMerge().getArgumentTypes(),
                   llvm::IsaPred<ComplexType>))
    return "a 'team' cannot exchange complex numbers";
  if (scan.givesTotals &&
      scan.granule % (team * strategy.getTile() * strategy.getRounds()) != 0)
    return llvm::formatv("'team' times 'tile' times 'rounds' must divide {0}",
                         scan.granule);
  if (int64_t bytes = countTableBytes(scan, strategy, target);
      bytes > target.limits.workgroupMemory)
    return llvm::formatv("it needs {0} bytes of workgroup memory, but the "
                         "target has {1}",
                         bytes, target.limits.workgroupMemory);
  return std::nullopt;
}

static int64_t getMaxInvocations(const TargetDescription &target) {
  return std::min(target.limits.workgroupInvocations,
                  target.limits.workgroupSize[0]);
}

/// Returns the largest divisor of `most` that is known to divide dimension
/// `dim`.
static int64_t getKnownDivisor(const Scan &scan, size_t dim, int64_t most) {
  int64_t size = scan.getType().getDimSize(dim);
  return ShapedType::isDynamic(size) ? 1 : std::gcd(size, most);
}

/// Returns the largest divisor of `most` that may be the `width` of `scan`.
static int64_t getWidth(const Scan &scan, int64_t most) {
  size_t last = scan.getType().getRank() - 1;
  return scan.dimension == last ? 1 : getKnownDivisor(scan, last, most);
}

std::optional<std::string>
tospirv::findStrategyProblem(const Scan &scan, ScanningAttr strategy,
                             const TargetDescription &target) {
  int64_t limit = getMaxInvocations(target);
  for (int64_t count :
       {strategy.getInvocations(), strategy.getTeam(), strategy.getStride()})
    if (count < 1 || count > limit)
      return llvm::formatv(
          "'invocations', 'team' and 'stride' must be from 1 to {0}", limit);
  int64_t elements = 1;
  for (int64_t count :
       {strategy.getTile(), strategy.getRounds(), strategy.getWidth()}) {
    if (count < 1 || count > kMaxElements / elements)
      return llvm::formatv("'tile', 'rounds' and 'width' must be positive, "
                           "with a product of at most {0}",
                           kMaxElements);
    elements *= count;
  }
  if (getWidth(scan, strategy.getWidth()) != strategy.getWidth())
    return "'width' must divide the last dimension, which must be static and "
           "not the one that is scanned";
  return findTeamProblem(scan, strategy, target);
}

//===----------------------------------------------------------------------===//
// Choice
//===----------------------------------------------------------------------===//

namespace {
/// The fields of a `#tospirv.scanning`.
struct Choice {
  int64_t invocations = 1, team = 1, tile = 1, rounds = 1, width = 1,
          stride = 1;
};

/// About how many rows, or parts of rows, a kernel scans, and their length.
struct Work {
  int64_t rows = 1, length = 1;
};
} // namespace

static Work estimateWork(const Scan &scan) {
  Work work;
  for (auto [dim, stated] : llvm::enumerate(scan.getType().getShape())) {
    int64_t size = ShapedType::isDynamic(stated)
                       ? kAssumedSize
                       : std::clamp<int64_t>(stated, 1, INT32_MAX);
    if (dim == scan.dimension) {
      work.length =
          scan.granules
              ? getConstantIntValue(scan.granules).value_or(1) * scan.granule
              : size;
      size = llvm::divideCeilSigned(size, work.length);
    }
    work.rows = std::min<int64_t>(work.rows * size, INT32_MAX);
  }
  return work;
}

static Choice chooseForCPU(const Scan &scan, const Machine &machine) {
  Choice choice;
  choice.width = getWidth(scan, kElementsInFlight);
  choice.tile = kElementsInFlight / choice.width;
  // A core runs a workgroup at a time, so they are small unless there are many.
  bool areMany = estimateWork(scan).rows / choice.width >=
                 kUsualInvocations * machine.units * machine.lanes;
  choice.invocations = areMany ? kUsualInvocations : machine.lanes;
  return choice;
}

/// Returns the choice for a GPU, with teams of at most `maxTeam`.
static Choice chooseForGPU(const Scan &scan, const Machine &machine,
                           int64_t maxInvocations, int64_t maxTeam) {
  Choice choice;
  Work work = estimateWork(scan);
  int64_t together = scan.countRowsInLine(machine.lineBytes);
  int64_t perAccess =
      std::max<int64_t>(kWidestAccessBytes / scan.getElementBytes(), 1);
  // Only aligned accesses can be wide, and narrow ones must be neighbours.
  if (together == 1)
    choice.tile = getKnownDivisor(scan, scan.dimension, perAccess);
  else
    choice.width = getWidth(scan, perAccess);
  choice.stride =
      std::min(std::max<int64_t>(together / choice.width, 1), maxInvocations);

  int64_t numTiles = llvm::divideCeilSigned(work.length, choice.tile);
  auto mayDouble = [&] {
    return choice.team < std::min(numTiles, maxTeam) &&
           choice.team * choice.stride < maxInvocations;
  };
  bool rowsFillLines = together * scan.getElementBytes() >= machine.lineBytes;
  while (!rowsFillLines && mayDouble() &&
         choice.team * choice.stride < machine.lanes)
    choice.team *= 2;
  while (mayDouble() && work.rows / choice.width * choice.team <
                            machine.units * machine.busyInvocations * 2)
    choice.team *= 2;

  auto mayUnroll = [&] {
    int64_t step = choice.team * choice.tile * choice.rounds;
    return choice.rounds < kMaxRounds && step < work.length &&
           choice.tile * choice.width * choice.rounds < kElementsInFlight &&
           (!scan.granules || step < scan.granule);
  };
  while (mayUnroll())
    choice.rounds *= 2;
  if (choice.team == 1)
    choice.stride = 1;
  choice.invocations = std::max(choice.team * choice.stride, kUsualInvocations);
  return choice;
}

/// Returns choices in the order of their expected speed. Some may be invalid.
static SmallVector<Choice> listChoices(const Scan &scan,
                                       const TargetDescription &target) {
  Machine machine = Machine::get(target);
  SmallVector<Choice> choices;
  auto addWithHalves = [&](Choice choice) {
    choices.push_back(choice);
    for (int64_t Choice::*field :
         {&Choice::rounds, &Choice::tile, &Choice::width}) {
      if (choice.*field > 1) {
        choice.*field /= 2;
        choices.push_back(choice);
      }
    }
  };
  if (target.deviceKind == DeviceKind::CPU) {
    addWithHalves(chooseForCPU(scan, machine));
    return choices;
  }
  int64_t maxInvocations = llvm::bit_floor<uint64_t>(
      std::min(kMaxInvocations, getMaxInvocations(target)));
  // SplitScans.cpp makes enough parts for a subgroup each to fill the device.
  if (scan.granules)
    maxInvocations = std::min(maxInvocations, machine.lanes);
  for (int64_t maxTeam = maxInvocations; maxTeam > 0; maxTeam /= 2)
    addWithHalves(chooseForGPU(scan, machine, maxInvocations, maxTeam));
  return choices;
}

ScanningAttr tospirv::selectScanStrategy(const Scan &scan,
                                         const TargetDescription &target,
                                         unsigned rank) {
  auto getAttr = [&](const Choice &choice) {
    return ScanningAttr::get(
        scan.op->getContext(),
        std::min(choice.invocations, getMaxInvocations(target)), choice.team,
        choice.tile, choice.rounds, choice.width, choice.stride);
  };
  SetVector<ScanningAttr> valid;
  for (const Choice &choice : listChoices(scan, target))
    if (!findStrategyProblem(scan, getAttr(choice), target))
      valid.insert(getAttr(choice));
  return rank < valid.size() ? valid[rank]
                             : getAttr({.invocations = kUsualInvocations,
                                        .tile = kSimplestTile});
}
