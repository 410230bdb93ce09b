//===- Routine.cpp - A block of a schedule, ready to interpret ------------===//
//
// Deaths are found by a liveness analysis, which walks the steps backwards with
// the set of arrays that some later step uses. Control flow is structured, so
// one walk is enough.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Routine.h"

#include <set>
#include <unordered_map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::Opcode;

SlotList Routine::add(std::span<const Slot> slots) {
  SlotList list{uint32_t(lists.size()), uint32_t(slots.size())};
  lists.insert(lists.end(), slots.begin(), slots.end());
  return list;
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

constexpr Slot kLikeInteger = {0, false}, kLikeArray = {0, true};

namespace {

/// Gives values their slots, in the order of their definitions.
class Builder {
public:
  explicit Builder(Routine &routine) : routine(routine) {}

  /// The block's arguments have the kinds of those in `like`.
  Region build(const bundle::Block &block, std::span<const Slot> like) {
    Region region;
    region.firstArray = routine.arrays.size();
    region.arguments = define(block.arguments, like);
    // Each layer of a model checks the same sizes, with a message of its own.
    // Only the first such assertion can fail.
    std::set<bundle::ValueId> asserted;
    for (const bundle::Step &step : block.steps)
      if (step.op != Opcode::Assert || step.description ||
          asserted.insert(step.operands[0]).second)
        add(step, region);
    region.results = lookUp(block.results);
    return region;
  }

private:
  Slots lookUp(std::span<const bundle::ValueId> values) const {
    Slots found;
    for (bundle::ValueId value : values)
      found.push_back(slots.at(value));
    return found;
  }

  /// Gives each of `values` a slot of the same kind as its match in `like`.
  Slots define(std::span<const bundle::ValueId> values,
               std::span<const Slot> like) {
    Slots defined;
    for (bundle::ValueId value : values) {
      Slot slot = like[defined.size()];
      slot.index =
          slot.isArray ? routine.arrays.size() : routine.integers.size();
      if (slot.isArray)
        routine.arrays.emplace_back();
      else
        routine.integers.emplace_back();
      slots[value] = defined.emplace_back(slot);
    }
    return defined;
  }

  /// Builds the regions of `step`, and returns slots of its results' kinds.
  Slots buildRegions(const bundle::Step &step, const Slots &operands,
                     std::vector<Region> &regions) {
    switch (step.op) {
    case Opcode::If:
      for (const bundle::Block &branch : step.blocks)
        regions.push_back(build(branch, {}));
      return regions[0].results;
    case Opcode::While: {
      regions.push_back(build(step.blocks[0], operands));
      Slots passed(regions[0].results.begin() + 1, regions[0].results.end());
      regions.push_back(build(step.blocks[1], passed));
      return passed;
    }
    case Opcode::Select:
      return {operands[1]};
    case Opcode::Alloc:
    case Opcode::Constant:
    case Opcode::Write:
    case Opcode::Reshape:
      return {kLikeArray};
    default:
      return {kLikeInteger};
    }
  }

  void add(const bundle::Step &step, Region &region) {
    Slots operands = lookUp(step.operands);
    Instruction instruction{step.op, step.description.has_value(),
                            uint16_t(step.bits), step.elementSize, step.index};
    instruction.operands = routine.add(operands);
    Details details;
    details.step = &step;
    if (step.description) {
      details.described = lookUp(step.description->values);
      instruction.flops = details.described[0];
    }
    details.results =
        define(step.results, buildRegions(step, operands, details.regions));
    if (!details.results.empty())
      instruction.result = details.results[0];
    if (step.op == Opcode::Integer)
      routine.integers[instruction.result.index] = step.value;
    if (step.op != Opcode::Integer || step.description) {
      region.instructions.push_back(instruction);
      region.details.push_back(std::move(details));
    }
  }

  Routine &routine;
  std::unordered_map<bundle::ValueId, Slot> slots;
};

} // namespace

//===----------------------------------------------------------------------===//
// Deaths
//===----------------------------------------------------------------------===//

/// The indices of arrays.
using LiveSet = std::set<uint32_t>;

/// Adds the arrays below `limit` that `region` uses to `captures`.
static void collectCaptures(const Routine &routine, const Region &region,
                            uint32_t limit, Slots &captures) {
  auto collect = [&](std::span<const Slot> slots) {
    for (Slot slot : slots)
      if (slot.isArray && slot.index < limit)
        captures.push_back(slot);
  };
  for (const Instruction &instruction : region.instructions)
    collect(routine.get(instruction.operands));
  for (const Details &details : region.details)
    for (const Region &nested : details.regions)
      collectCaptures(routine, nested, limit, captures);
  collect(region.results);
}

/// Makes the arrays of `slots` live. One that was not has no later use, so it
/// joins `dead`.
static void markUses(std::span<const Slot> slots, LiveSet &live, Slots &dead) {
  for (Slot slot : slots)
    if (slot.isArray && live.insert(uint32_t(slot.index)).second)
      dead.push_back(slot);
}

/// Ends the liveness of the arrays of `slots`. One that was not live is never
/// used, so it joins `dead`.
static void markDefinitions(const Slots &slots, LiveSet &live, Slots &dead) {
  for (Slot slot : slots)
    if (slot.isArray && live.erase(uint32_t(slot.index)) == 0)
      dead.push_back(slot);
}

static void findDeaths(Routine &routine, Region &region, LiveSet &live);

/// An array that only one branch of an `if` needs dies on entering the other.
static void findDeathsInBranches(Routine &routine, Region &first,
                                 Region &second, LiveSet &live) {
  LiveSet liveInSecond = live;
  findDeaths(routine, first, live);
  findDeaths(routine, second, liveInSecond);
  for (uint32_t index : live)
    if (!liveInSecond.contains(index))
      second.deadOnEntry.push_back({index, true});
  for (uint32_t index : liveInSecond)
    if (live.insert(index).second)
      first.deadOnEntry.push_back({index, true});
}

/// The next iteration may need any array that a loop uses from outside, so
/// those live until the loop ends.
static void findDeathsInLoop(Routine &routine, Details &loop, LiveSet &live,
                             Slots &deadAfter) {
  Slots captures;
  for (const Region &region : loop.regions)
    collectCaptures(routine, region, region.firstArray, captures);
  markUses(captures, live, deadAfter);
  for (Region &region : loop.regions)
    findDeaths(routine, region, live);
}

/// Turns `live` from what is live after `region` into what is live before.
static void findDeaths(Routine &routine, Region &region, LiveSet &live) {
  markUses(region.results, live, region.deadOnExit);
  for (size_t i = region.instructions.size(); i-- > 0;) {
    Instruction &instruction = region.instructions[i];
    Details &details = region.details[i];
    Slots dead;
    markDefinitions(details.results, live, dead);
    if (instruction.op == Opcode::If)
      findDeathsInBranches(routine, details.regions[0], details.regions[1],
                           live);
    bool isLoop = instruction.op == Opcode::While;
    if (isLoop)
      findDeathsInLoop(routine, details, live, dead);
    markUses(routine.get(instruction.operands), live,
             isLoop ? details.deadOnEntry : dead);
    instruction.deadAfter = routine.add(dead);
  }
  markDefinitions(region.arguments, live, region.deadOnEntry);
}

Routine::Routine(const bundle::Block &block, size_t arrayCount) {
  Slots like(arrayCount, kLikeArray);
  like.resize(block.arguments.size(), kLikeInteger);
  body = Builder(*this).build(block, like);
  LiveSet live;
  findDeaths(*this, body, live);
}
