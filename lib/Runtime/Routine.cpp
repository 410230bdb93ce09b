//===- Routine.cpp - A block of a schedule, ready to interpret ------------===//
//
// Deaths are found by a liveness analysis, which walks the steps backwards with
// the set of values that some later step uses. Control flow is structured, so
// one walk is enough.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Routine.h"

#include <set>
#include <unordered_map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

using Numbering = std::unordered_map<bundle::ValueId, uint32_t>;
using LiveSet = std::set<uint32_t>;

/// Returns the slots of `values`. One that is new gets the next slot. A value
/// is defined before it is used, so slots are in the order of the definitions.
static Slots getSlots(const std::vector<bundle::ValueId> &values,
                      Numbering &numbering) {
  Slots slots;
  for (bundle::ValueId value : values)
    slots.push_back(
        numbering.try_emplace(value, numbering.size()).first->second);
  return slots;
}

static Region buildRegion(const bundle::Block &block, Numbering &numbering) {
  Region region;
  region.firstSlot = numbering.size();
  region.arguments = getSlots(block.arguments, numbering);
  for (const bundle::Step &step : block.steps) {
    Instruction &instruction = region.instructions.emplace_back();
    instruction.step = &step;
    instruction.operands = getSlots(step.operands, numbering);
    if (step.description)
      instruction.described = getSlots(step.description->values, numbering);
    for (const bundle::Block &nested : step.blocks)
      instruction.regions.push_back(buildRegion(nested, numbering));
    instruction.results = getSlots(step.results, numbering);
  }
  region.results = getSlots(block.results, numbering);
  return region;
}

/// Adds the slots below `limit` that `region` uses to `captures`.
static void collectCaptures(const Region &region, uint32_t limit,
                            Slots &captures) {
  auto collect = [&](const Slots &slots) {
    for (uint32_t slot : slots)
      if (slot < limit)
        captures.push_back(slot);
  };
  for (const Instruction &instruction : region.instructions) {
    collect(instruction.operands);
    for (const Region &nested : instruction.regions)
      collectCaptures(nested, limit, captures);
  }
  collect(region.results);
}

/// Makes `slots` live. One that was not has no later use, so it joins `dead`.
static void markUses(const Slots &slots, LiveSet &live, Slots &dead) {
  for (uint32_t slot : slots)
    if (live.insert(slot).second)
      dead.push_back(slot);
}

/// Ends the liveness of `slots`. One that was not live is never used, so it
/// joins `dead`.
static void markDefinitions(const Slots &slots, LiveSet &live, Slots &dead) {
  for (uint32_t slot : slots)
    if (live.erase(slot) == 0)
      dead.push_back(slot);
}

static void findDeaths(Region &region, LiveSet &live);

/// A value that only one branch of an `if` needs dies on entering the other.
static void findDeathsInBranches(Region &first, Region &second, LiveSet &live) {
  LiveSet liveInSecond = live;
  findDeaths(first, live);
  findDeaths(second, liveInSecond);
  for (uint32_t slot : live)
    if (!liveInSecond.contains(slot))
      second.deadOnEntry.push_back(slot);
  markUses({liveInSecond.begin(), liveInSecond.end()}, live, first.deadOnEntry);
}

/// The next iteration may need any value that a loop uses from outside, so
/// those live until the loop ends.
static void findDeathsInLoop(Instruction &loop, LiveSet &live) {
  Slots captures;
  for (const Region &region : loop.regions)
    collectCaptures(region, region.firstSlot, captures);
  markUses(captures, live, loop.deadAfter);
  for (Region &region : loop.regions)
    findDeaths(region, live);
}

/// Turns `live` from what is live after `region` into what is live before.
static void findDeaths(Region &region, LiveSet &live) {
  markUses(region.results, live, region.deadOnExit);
  for (size_t i = region.instructions.size(); i-- > 0;) {
    Instruction &instruction = region.instructions[i];
    markDefinitions(instruction.results, live, instruction.deadAfter);
    if (instruction.step->op == bundle::Opcode::If)
      findDeathsInBranches(instruction.regions[0], instruction.regions[1],
                           live);
    bool isLoop = instruction.step->op == bundle::Opcode::While;
    if (isLoop)
      findDeathsInLoop(instruction, live);
    markUses(instruction.operands, live,
             isLoop ? instruction.deadOnEntry : instruction.deadAfter);
  }
  markDefinitions(region.arguments, live, region.deadOnEntry);
}

Routine::Routine(const bundle::Block &block) {
  Numbering numbering;
  body = buildRegion(block, numbering);
  slotCount = numbering.size();
  LiveSet live;
  findDeaths(body, live);
}
