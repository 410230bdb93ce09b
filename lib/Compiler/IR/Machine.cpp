//===- Machine.cpp - What things cost on a target -------------------------===//

#include "Compiler/IR/Machine.h"

#include "Bundle/Manifest.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// Whether kernels for `target` may load through device addresses. That is safe
/// only in the loops that Quirks/MaskedIterations.h rotates.
static bool hasAddresses(const TargetDescription &target) {
  if (auto cost = target.costs.find("addressed_word");
      cost != target.costs.end() && cost->second == 0)
    return false;
  return target.backend == "vulkan" && target.deviceKind == DeviceKind::CPU &&
         target.quirks.maxLoopIterations == 0 &&
         target.hasCapability(bundle::kAddressCapability) &&
         target.hasExtension(bundle::kAddressExtension);
}

/// Lavapipe keeps a subgroup in one SIMD register, and performs an access whose
/// lanes have different addresses one lane at a time. A unit is a core, which
/// runs one workgroup after another. The times are nanoseconds, fitted to
/// matmuls and copies on an AMD EPYC with AVX2; docs/cost-model.md has the
/// method.
static Machine getLavapipe(const TargetDescription &target, int64_t lanes) {
  Machine machine;
  bool isRecent = target.quirks.fastUniformLoads;
  machine.lanes = lanes ? lanes : 8;
  machine.units = 8;
  machine.wordBytes = target.hasCapability("Int64") ? 8 : 4;
  machine.workgroupSizes = {machine.lanes, 64, 256};

  machine.access = isRecent ? 0.5 : 15;
  machine.word = isRecent ? 5.5 : 45;
  machine.uniformWord = isRecent ? 0.8 : 0;
  machine.lineBytes = 64;
  machine.line = 0.5;
  machine.stream = 2;
  machine.miss = 40;

  machine.op = 0.3;
  machine.division = 40;
  machine.matrixOp = machine.op;
  machine.shuffle = 0.6;
  machine.workgroupWord = machine.word;
  machine.loopIteration = 3;
  machine.subgroupStart = 15;
  machine.workgroupStart = 30;

  machine.unitWorkgroups = 1;
  machine.busyInvocations = machine.lanes;
  machine.registers = 12;
  machine.spill = 0.4;

  // A body beyond the CPU's cache of decoded instructions runs at half the
  // speed. Where loads are slow, reusing them is worth that.
  machine.maxRows = isRecent ? 128 : 512;
  machine.maxBodySize = isRecent ? 700 : 4000;
  machine.instructionsPerWord = 30;
  // The driver takes 0.3 ms to compile an instruction.
  machine.compilation = 200;
  if (!isRecent || !hasAddresses(target))
    return machine;

  // Most of a uniform load is a check against the range of the binding. Without
  // those checks the code is far shorter, and arithmetic is what bounds it.
  machine.addressedWord = 0.1;
  machine.blockWord = 0.3;
  machine.op = 0.15;
  machine.dependence = 2;
  machine.maxBodySize = 1600;
  machine.compilation = 80;
  return machine;
}

/// These are estimates: no GPU was measured. They describe a unit that computes
/// 128 lanes in a cycle, and 1 is the time for an instruction of 32 lanes.
static Machine getGPU(const TargetDescription &target, int64_t lanes) {
  constexpr double kCycle = 4;
  Machine machine;
  machine.lanes = lanes ? lanes : 32;
  machine.units = 64;
  machine.wordBytes = 4;
  machine.workgroupSizes = {64, 128, 256};
  // A wider subgroup takes longer for whatever each lane does.
  double width = double(machine.lanes) / 32;

  machine.access = 4 * width;
  machine.word = width;
  machine.uniformWord = 1.5 * width;
  // A subgroup that is fixed at 64 marks AMD's GCN, whose lines are shorter.
  machine.lineBytes = target.subgroupSize == 64 ? 64 : 128;
  // The first cache serves a line in a cycle or two, and the second in three.
  machine.request = 2 * kCycle;
  machine.fetch = 3 * kCycle;

  machine.op = width;
  machine.division = 20 * width;
  machine.matrixOp = width / 8;
  machine.shuffle = 4 * width;
  machine.workgroupWord = 2 * width;
  machine.loopIteration = 4 * width;
  machine.subgroupStart = 20 * width;
  machine.workgroupStart = 40;

  machine.latency = 500 * kCycle;
  machine.barrier = 40 * kCycle;
  machine.unitRegisters = 65536;
  machine.unitMemory = 65536;
  machine.unitInvocations = 2048;
  machine.unitWorkgroups = 16;
  machine.busyInvocations = 256;
  machine.tail = 0.5;

  // AMD and NVIDIA allow 256. The rest is room for error in the estimate.
  machine.registers = 192;
  machine.baseRegisters = 24;
  machine.spill = 64 * width;

  machine.maxRows = 64;
  machine.maxBodySize = 1000;
  machine.instructionsPerWord = 1;
  machine.compilation = 200;
  return machine;
}

namespace {
/// A constant that is a time, from 0 to `kMaxCost`.
struct NamedTime {
  StringLiteral name;
  double Machine::*field;
};

/// A constant that is a whole number.
struct NamedCount {
  StringLiteral name;
  int64_t Machine::*field;
  int64_t min, max;
};
} // namespace

/// Far above any default, and small enough that no estimate overflows.
static constexpr int64_t kMaxCost = 1'000'000'000;

static constexpr NamedTime kTimes[] = {
    {"access", &Machine::access},
    {"addressed_word", &Machine::addressedWord},
    {"barrier", &Machine::barrier},
    {"block_word", &Machine::blockWord},
    {"compilation", &Machine::compilation},
    {"dependence", &Machine::dependence},
    {"division", &Machine::division},
    {"fetch", &Machine::fetch},
    {"latency", &Machine::latency},
    {"line", &Machine::line},
    {"loop_iteration", &Machine::loopIteration},
    {"matrix_op", &Machine::matrixOp},
    {"miss", &Machine::miss},
    {"op", &Machine::op},
    {"request", &Machine::request},
    {"shuffle", &Machine::shuffle},
    {"spill", &Machine::spill},
    {"stream", &Machine::stream},
    {"subgroup_start", &Machine::subgroupStart},
    {"tail", &Machine::tail},
    {"uniform_word", &Machine::uniformWord},
    {"word", &Machine::word},
    {"workgroup_start", &Machine::workgroupStart},
    {"workgroup_word", &Machine::workgroupWord},
};

static constexpr NamedCount kCounts[] = {
    {"base_registers", &Machine::baseRegisters, 0, kMaxCost},
    {"busy_invocations", &Machine::busyInvocations, 1, kMaxCost},
    {"instructions_per_word", &Machine::instructionsPerWord, 1, kMaxCost},
    {"line_bytes", &Machine::lineBytes, 16, 1024},
    {"max_body_size", &Machine::maxBodySize, 1, kMaxCost},
    // Any more rows, unrolled, could exceed what a strategy may ask for.
    {"max_rows", &Machine::maxRows, 1, 512},
    {"registers", &Machine::registers, 1, kMaxCost},
    {"unit_invocations", &Machine::unitInvocations, 0, kMaxCost},
    {"unit_memory", &Machine::unitMemory, 0, kMaxCost},
    {"unit_registers", &Machine::unitRegisters, 0, kMaxCost},
    {"unit_workgroups", &Machine::unitWorkgroups, 1, kMaxCost},
};

/// Returns the entry of `table` that has this name, or null.
template <typename Entry, size_t Size>
static const Entry *lookup(const Entry (&table)[Size], StringRef name) {
  const Entry *found = llvm::find_if(
      table, [&](const Entry &entry) { return entry.name == name; });
  return found == std::end(table) ? nullptr : found;
}

Machine Machine::get(const TargetDescription &target, int64_t subgroupSize) {
  int64_t lanes = subgroupSize ? subgroupSize : target.getDefaultSubgroupSize();
  Machine machine = target.deviceKind == DeviceKind::CPU
                        ? getLavapipe(target, lanes)
                        : getGPU(target, lanes);
  machine.knowsUnits = target.computeUnits != 0;
  if (machine.knowsUnits)
    machine.units = target.computeUnits;
  machine.accessBytes = 4 * machine.wordBytes;
  machine.loopLimit = target.quirks.maxLoopIterations;
  llvm::erase_if(machine.workgroupSizes, [&](int64_t size) {
    return size > std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  });
  for (const auto &[name, value] : target.costs) {
    if (const NamedTime *time = lookup(kTimes, name))
      machine.*time->field = value;
    else if (const NamedCount *count = lookup(kCounts, name))
      machine.*count->field = static_cast<int64_t>(value);
  }
  if (!hasAddresses(target))
    machine.addressedWord = 0;
  if (machine.addressedWord == 0)
    machine.blockWord = 0;
  return machine;
}

static std::string listNames() {
  SmallVector<StringRef> names;
  for (const NamedTime &time : kTimes)
    names.push_back(time.name);
  for (const NamedCount &count : kCounts)
    names.push_back(count.name);
  llvm::sort(names);
  return llvm::join(names, ", ");
}

std::optional<std::string>
tospirv::findCostProblem(const TargetDescription &target) {
  for (const auto &[name, value] : target.costs) {
    auto isWithin = [value = value](int64_t min, int64_t max) {
      return value >= double(min) && value <= double(max);
    };
    if (lookup(kTimes, name)) {
      if (!isWithin(0, kMaxCost))
        return llvm::formatv("the cost '{0}' must be a number from 0 to {1}",
                             name, kMaxCost);
    } else if (const NamedCount *count = lookup(kCounts, name)) {
      if (!isWithin(count->min, count->max) || value != std::floor(value))
        return llvm::formatv(
            "the cost '{0}' must be a whole number from {1} to {2}", name,
            count->min, count->max);
    } else {
      return llvm::formatv("there is no cost '{0}'; the costs are {1}", name,
                           listNames());
    }
  }
  return std::nullopt;
}
