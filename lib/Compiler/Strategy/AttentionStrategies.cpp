//===- AttentionStrategies.cpp - Strategies of attention ------------------===//
//
// Emit/Skeletons/Attention.cpp describes the kernel, and its terms. There are
// few strategies, so all are estimated. Two kinds tend to win:
//
//   - With many rows, a team has several, and as few lanes as their registers
//     allow. On a CPU that is one lane, so that a whole subgroup loads each
//     element of a key from the same address.
//   - With few rows, the loads are all that counts. A team is as wide as a key,
//     and so reads consecutive addresses.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/AttentionStrategies.h"

#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/CostModel.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// The most multiply-adds in one step of an invocation, which is straight-line
/// code. This is the limit on what any strategy unrolls.
static constexpr int64_t kMaxStepSize = 16384;
/// The most keys in a step. On lavapipe 26.2.3, a team that loads blocks from a
/// cache of 2000 keys in main memory takes half as long with 2 as with 4 or 8.
static constexpr int64_t kMaxKeys = 8, kMaxKeysInBlocks = 2;
/// The instructions for an exponential, with its tests for special values.
static constexpr double kExpSize = 20;
/// All layers of a model launch the same kernel, and so share its compilation.
static constexpr double kLikelyLayers = 32;
/// The queries of a short prompt. Large tiles do not divide this number.
static constexpr int64_t kShortPrompt = 24;
/// With this many rows, there are enough for workgroups on all units.
static constexpr int64_t kManyRows = 128;
/// On lavapipe 26.2.3, steps are fastest at about this many times the length
/// that suits a matmul, since each step reloads and rescales all its sums.
static constexpr double kCPUBodyAllowance = 1.5;

/// Whether a team of `lanes` loads a key or a value in blocks, which on
/// lavapipe is fastest. For that, neighbouring lanes must take neighbouring
/// elements.
static bool loadsBlocks(ShapedType type, int64_t lanes,
                        const Machine &machine) {
  return mayLoadBlocks(lanes, machine) &&
         getStorageSize(type.getElementType()) == kBlockElementBytes;
}

int64_t tospirv::getColumnRun(ShapedType type, int64_t lanes,
                              const Machine &machine) {
  if (loadsBlocks(type, lanes, machine))
    return 1;
  return std::gcd(type.getShape().back() / lanes,
                  machine.accessBytes / getStorageSize(type.getElementType()));
}

std::optional<std::string>
tospirv::findStrategyProblem(AttentionOp op, AttentionStrategyAttr strategy,
                             const TargetDescription &target) {
  int64_t lanes = strategy.getLanes();
  for (int64_t field : {strategy.getRows(), strategy.getKeys(), lanes,
                        strategy.getRowTeams(), strategy.getPartTeams()})
    if (field < 1 || field > kMaxStepSize)
      return llvm::formatv("each number must be from 1 to {0}", kMaxStepSize);
  int64_t size = strategy.getWorkgroupSize();
  int64_t limit = std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  if (!llvm::isPowerOf2_64(size) || size > limit)
    return llvm::formatv("a workgroup has {0} invocations, but needs a power "
                         "of two up to {1}",
                         size, limit);

  int64_t width = getShuffleWidth(target, size);
  if (lanes > std::max<int64_t>(width, 1) ||
      (strategy.getSharesLoads() && width == 0))
    return "the target has no subgroups that fit this workgroup and its teams";
  if (strategy.getSharesLoads() &&
      (lanes > 1 || strategy.getRowTeams() < width))
    return "to share loads, a subgroup must have row teams of one lane alone";
  int64_t sharers = strategy.getSharesLoads() ? width : lanes;
  if (op.getKeySize() % sharers != 0 || op.getValueSize() % sharers != 0)
    return llvm::formatv("{0} lanes cannot share keys of {1} elements and "
                         "values of {2} equally",
                         sharers, op.getKeySize(), op.getValueSize());
  if (strategy.getRows() * strategy.getKeys() *
          (op.getKeySize() + op.getValueSize()) >
      kMaxStepSize * lanes)
    return llvm::formatv("a step has more than {0} multiply-adds",
                         kMaxStepSize);
  return std::nullopt;
}

/// Describes how a subgroup accesses one line of an array of `type`, such as a
/// key, for each of its teams of `lanes`. Those have `distinct` lines.
static Work describeAccess(ShapedType type, int64_t lanes, int64_t distinct,
                           const Machine &machine) {
  int64_t elementBytes = getStorageSize(type.getElementType());
  int64_t bytes = type.getShape().back() / lanes * elementBytes;
  int64_t runBytes = getColumnRun(type, lanes, machine) * elementBytes;
  int64_t elements = bytes / elementBytes, numRuns = bytes / runBytes;
  auto runs = double(numRuns);
  bool isUniform = lanes == 1 && distinct == 1 && machine.uniformWord > 0;
  double words =
      runs *
      double(llvm::divideCeil(runBytes, isUniform ? 4 : machine.wordBytes));
  Work work;
  work.waits = 1;
  // Each element is widened to f32.
  work.loadedRegisters = double(elements);
  if (isUniform) {
    work.add(words, machine.addressedWord > 0 ? machine.addressedWord
                                              : machine.uniformWord);
    return work;
  }
  if (loadsBlocks(type, lanes, machine)) {
    work.add(words, machine.blockWord);
    // Until the driver has merged them, there is a load for each lane.
    work.size *= double(lanes);
    return work;
  }
  auto countLines = [&](int64_t each) {
    return double(distinct * llvm::divideCeil(each * lanes, machine.lineBytes));
  };
  work.size = words * double(machine.instructionsPerWord);
  work.time = words * machine.word + countLines(bytes) * machine.fetch +
              runs * (machine.access + countLines(runBytes) * machine.request);
  return work;
}

/// Describes what a subgroup does for the keys of one step.
static Work describeStep(AttentionOp op, AttentionStrategyAttr strategy,
                         const Machine &machine) {
  int64_t lanes = strategy.getLanes();
  auto rows = double(strategy.getRows()), keys = double(strategy.getKeys());
  auto columns = double(op.getKeySize() + op.getValueSize()) / double(lanes);
  int64_t parts =
      std::clamp<int64_t>(machine.lanes / (lanes * strategy.getRowTeams()), 1,
                          strategy.getPartTeams());
  Work step;
  for (ShapedType type : {op.getKey().getType(), op.getValue().getType()})
    step.add(keys, describeAccess(
                       type, strategy.getSharesLoads() ? machine.lanes : lanes,
                       parts, machine));
  if (strategy.getSharesLoads())
    step.add(keys * columns, machine.shuffle);
  step.add(rows * keys * llvm::Log2_64(lanes), machine.shuffle + machine.op);
  double score = kExpSize + double(op.getBody()->getOperations().size());
  step.add(rows * (keys * (columns + score) + kExpSize +
                   double(op.getValueSize()) / double(lanes)),
           machine.op);
  return step;
}

static double countWorkgroups(AttentionOp op, AttentionStrategyAttr strategy,
                              const AttentionSizes &sizes) {
  return double(sizes.batches) *
         double(llvm::divideCeil(op.getParts().value_or(1),
                                 strategy.getPartTeams())) *
         double(llvm::divideCeil(sizes.rows,
                                 strategy.getRows() * strategy.getRowTeams()));
}

static double estimateTime(AttentionOp op, AttentionStrategyAttr strategy,
                           const AttentionSizes &sizes,
                           const Machine &machine) {
  int64_t lanes = strategy.getLanes(), rows = strategy.getRows();
  int64_t parts = op.getParts().value_or(1);
  Usage usage;
  usage.workgroupSize = strategy.getWorkgroupSize();
  usage.workgroups = countWorkgroups(op, strategy, sizes);
  usage.steps =
      double(llvm::divideCeil(sizes.keys, parts * strategy.getKeys()));
  usage.step = describeStep(op, strategy, machine);
  int64_t columns = (op.getKeySize() + op.getValueSize()) / lanes;
  usage.carriedRegisters = double(rows * (columns + strategy.getKeys() + 2));
  // Loading the queries and storing the results is like loading as many keys
  // and values.
  int64_t teams = std::max<int64_t>(machine.lanes / lanes, 1);
  for (ShapedType type : {op.getKey().getType(), op.getValue().getType()})
    usage.once.add(double(rows), describeAccess(type, lanes, teams, machine));
  usage.once.loadedRegisters = 0;
  usage.once.add(1, machine.subgroupStart);
  return estimateTime(usage, machine);
}

/// Returns the strategies that are worth estimating, valid or not.
static SmallVector<AttentionStrategyAttr>
listStrategies(AttentionOp op, const Machine &machine) {
  SmallVector<AttentionStrategyAttr> strategies;
  auto add = [&](int64_t lanes, int64_t rowTeams, int64_t partTeams) {
    int64_t maxKeys = loadsBlocks(op.getKey().getType(), lanes, machine)
                          ? kMaxKeysInBlocks
                          : kMaxKeys;
    for (int64_t rows : {1, 2, 3, 4, 5, 6, 7, 8})
      for (int64_t keys = 1; keys <= maxKeys; keys *= 2)
        for (bool sharesLoads : {false, true})
          strategies.push_back(
              AttentionStrategyAttr::get(op.getContext(), rows, keys, lanes,
                                         rowTeams, partTeams, sharesLoads));
  };
  for (int64_t size : machine.workgroupSizes)
    for (int64_t lanes = 1; lanes <= size; lanes *= 2)
      for (int64_t parts = 1;
           parts * lanes <= size && parts < 2 * op.getParts().value_or(1);
           parts *= 2)
        add(lanes, size / lanes / parts, parts);
  return strategies;
}

AttentionStrategyAttr tospirv::selectAttentionStrategy(
    AttentionOp op, const TargetDescription &target, unsigned rank) {
  Machine machine = Machine::get(target);
  machine.compilation /= kLikelyLayers;
  if (target.deviceKind == DeviceKind::CPU)
    machine.maxBodySize =
        std::llround(double(machine.maxBodySize) * kCPUBodyAllowance);
  // A dynamic number of queries gets one kernel, for short prompts and long.
  AttentionSizes likely = op.getLikelySizes(op.getFewRows()), small = likely;
  small.rows = std::min(
      likely.rows, op.getLikelySizes(/*hasFewRows=*/true).rows * kShortPrompt);
  // A GPU's costs are estimates, but a unit without a workgroup is sure to
  // idle. So, as for a product, a strategy that leaves one comes last.
  auto leavesUnits = [&](AttentionStrategyAttr strategy) {
    return machine.knowsUnits && likely.rows >= kManyRows &&
           countWorkgroups(op, strategy, likely) < double(machine.units);
  };
  std::multimap<std::pair<bool, double>, AttentionStrategyAttr> ranked;
  for (AttentionStrategyAttr strategy : listStrategies(op, machine))
    if (!findStrategyProblem(op, strategy, target))
      ranked.emplace(
          std::pair(leavesUnits(strategy),
                    ::estimateTime(op, strategy, likely, machine) *
                        ::estimateTime(op, strategy, small, machine)),
          strategy);
  if (rank < ranked.size())
    return std::next(ranked.begin(), rank)->second;
  return AttentionStrategyAttr::get(op.getContext(), /*rows=*/1, /*keys=*/1,
                                    /*lanes=*/1,
                                    /*row_teams=*/machine.workgroupSizes.empty()
                                        ? 1
                                        : machine.workgroupSizes.front(),
                                    /*part_teams=*/1, /*shares_loads=*/false);
}
