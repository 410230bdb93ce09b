//===- Heap.cpp - The device memory that calls share ----------------------===//

#include "Runtime/Heap.h"

#include <algorithm>
#include <unordered_map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A program with dynamic sizes can have any number of different batches. This
/// many plans leave room for calls that have several.
constexpr size_t kMaxPlans = 64;
/// A temporary whose size has changed gets that size divided by this as room to
/// grow. One that grows steadily, as in decoding, then needs a new plan only
/// three times each time it doubles.
constexpr uint64_t kHeadroomDivisor = 4;

/// Returns the footprint and the lifetime of each entry. Times are indices of
/// commands, and the time after the last command stands for "still live".
static std::vector<Allocation> getLives(const Batch &batch,
                                        const vulkan::Device &device) {
  size_t end = batch.commands.size();
  std::vector<Allocation> lives;
  lives.reserve(batch.entries.size());
  for (const Batch::Entry &entry : batch.entries)
    lives.push_back({getFootprint(device, entry.size), entry.isNew ? end : 0,
                     entry.outlivesBatch() ? end : 0});
  for (size_t i = 0; i < end; ++i) {
    for (const vulkan::Operand &operand : batch.commands[i].operands) {
      Allocation &life = lives[operand.storage];
      life.first = std::min(life.first, i);
      life.last = std::max(life.last, i);
    }
  }
  return lives;
}

/// Gives a slot to each new storage that outlives the batch. It may inherit
/// that of one that has died by its first use, as from one turn of a loop to
/// the next.
void Heap::giveSlots(Batch &batch, std::span<const Allocation> lives,
                     vulkan::Heaps heaps) {
  std::multimap<uint64_t, size_t> dying;
  for (size_t i = 0; i < lives.size(); ++i)
    if (const Batch::Entry &entry = batch.entries[i];
        !entry.isNew && !entry.outlivesBatch())
      dying.emplace(entry.memory->size, i);

  for (size_t i = 0; i < lives.size(); ++i) {
    Batch::Entry &entry = batch.entries[i];
    if (!entry.isNew)
      continue;
    // An earlier attempt may have run out of memory half way.
    entry.memory = nullptr;
    StorageRef storage = entry.storage.lock();
    if (!storage)
      continue;
    storage->memory = nullptr;
    auto end = dying.upper_bound(Pool::kMaxSlack * lives[i].size);
    auto found =
        std::find_if(dying.lower_bound(lives[i].size), end, [&](auto slot) {
          return lives[slot.second].last < lives[i].first;
        });
    if (found == end) {
      entry.memory = pool.take(entry.size, heaps);
    } else {
      entry.memory = batch.entries[found->second].memory;
      dying.erase(found);
    }
    storage->memory = entry.memory;
  }
}

/// The planner's input.
struct Heap::Problem {
  Problem(const Batch &batch, std::span<const Allocation> lives);

  bool fits(const Plan &plan) const;

  /// The slots that are free for a part of the batch.
  std::vector<const Memory *> slots;
  /// The arrays that own those. Each is fixed in its slot, as in a block.
  std::vector<Allocation> owners;
  /// The temporaries, and the index of each one's entry. The last comes first,
  /// since the planner keeps that order among equals. A chain of temporaries
  /// then alternates between a block and the slot of the result that ends it.
  std::vector<Allocation> temporaries;
  std::vector<size_t> entries;
  std::vector<size_t> outline;
};

Heap::Problem::Problem(const Batch &batch, std::span<const Allocation> lives) {
  std::unordered_map<const Memory *, size_t> numbers;
  for (size_t i = lives.size(); i-- > 0;) {
    const Batch::Entry &entry = batch.entries[i];
    if (!entry.isNew && entry.outlivesBatch())
      continue;
    if (entry.memory) {
      auto [number, isNew] = numbers.emplace(entry.memory.get(), slots.size());
      if (isNew)
        slots.push_back(entry.memory.get());
      owners.emplace_back(lives[i]).fixed = HeapAddress{number->second, 0};
    } else {
      temporaries.push_back(lives[i]);
      entries.push_back(i);
    }
    outline.push_back(entry.memory ? 1 + numbers[entry.memory.get()] : 0);
    outline.push_back(lives[i].first);
    outline.push_back(lives[i].last);
  }
}

/// `plan` must have this outline.
bool Heap::Problem::fits(const Plan &plan) const {
  for (size_t i = 0; i < temporaries.size(); ++i) {
    uint64_t size = temporaries[i].size;
    auto [block, offset] = plan.addresses[i];
    if (size > plan.room[i] ||
        (block < slots.size() && offset + size > slots[block]->size))
      return false;
  }
  return true;
}

/// `outgrown` is the latest plan with the same outline, if there is one.
Heap::Plan Heap::makePlan(const Problem &problem, const Plan *outgrown) {
  std::vector<Allocation> allocations = problem.temporaries;
  allocations.insert(allocations.end(), problem.owners.begin(),
                     problem.owners.end());
  uint64_t elsewhere = pool.getUsedBytes();
  for (const Memory *slot : problem.slots)
    elsewhere -= std::min(elsewhere, slot->size);
  largestLiveSet = std::max(
      largestLiveSet, elsewhere + runtime::getLargestLiveSet(allocations));

  Plan plan{problem.outline, {}, {}, {}, {}};
  for (Allocation &allocation : allocations) {
    if (allocation.fixed) {
      // An owner fills its slot, so that its own size is no part of the plan.
      allocation.size = problem.slots[allocation.fixed->block]->size;
      continue;
    }
    uint64_t size = allocation.size;
    uint64_t more = getFootprint(*device, size + size / kHeadroomDivisor);
    if (outgrown && outgrown->sizes[plan.sizes.size()] != size &&
        more <= device->getMaxBufferSize())
      allocation.size = more;
    plan.sizes.push_back(size);
    plan.room.push_back(allocation.size);
  }

  std::vector<uint64_t> slotSizes;
  slotSizes.reserve(problem.slots.size());
  for (const Memory *slot : problem.slots)
    slotSizes.push_back(slot->size);
  MemoryPlan packed =
      planMemory(allocations, slotSizes, getMaxSharedBufferSize(*device));
  plan.addresses = std::move(packed.addresses);
  plan.blockSizes.assign(packed.blockSizes.begin() + std::ssize(slotSizes),
                         packed.blockSizes.end());
  ++planCount;
  return plan;
}

const Heap::Plan &Heap::findPlan(const Problem &problem) {
  const Plan *outgrown = nullptr;
  for (auto plan = plans.begin(); plan != plans.end(); ++plan) {
    if (plan->outline != problem.outline)
      continue;
    if (problem.fits(*plan)) {
      plans.splice(plans.begin(), plans, plan);
      return *plan;
    }
    if (!outgrown)
      outgrown = &*plan;
  }
  plans.push_front(makePlan(problem, outgrown));
  if (plans.size() > kMaxPlans)
    plans.pop_back();
  return plans.front();
}

std::vector<vulkan::BufferOffset>
Heap::place(Batch &batch, vulkan::Heaps heaps,
            const std::function<void()> &onReplace) {
  std::vector<Allocation> lives = getLives(batch, *device);
  giveSlots(batch, lives, heaps);
  Problem problem(batch, lives);
  const Plan &plan = findPlan(problem);
  blocks.resize(std::max(blocks.size(), plan.blockSizes.size()));
  for (size_t i = 0; i < plan.blockSizes.size(); ++i) {
    if (blocks[i] && blocks[i]->getSize() >= plan.blockSizes[i])
      continue;
    if (blocks[i])
      onReplace();
    blocks[i] = nullptr;
    blocks[i] = std::make_shared<vulkan::Buffer>(
        device, plan.blockSizes[i], vulkan::Buffer::Location::Device, heaps);
  }

  std::vector<vulkan::BufferOffset> places(batch.entries.size());
  for (size_t i = 0; i < places.size(); ++i)
    if (const auto &memory = batch.entries[i].memory)
      places[i] = {memory->buffer.get(), memory->offset};
  for (size_t i = 0; i < problem.entries.size(); ++i) {
    auto [block, offset] = plan.addresses[i];
    vulkan::BufferOffset &place = places[problem.entries[i]];
    if (block < problem.slots.size())
      place = {problem.slots[block]->buffer.get(),
               problem.slots[block]->offset + offset};
    else
      place = {blocks[block - problem.slots.size()].get(), offset};
  }
  return places;
}

void Heap::sweep() {
  pool.sweep();
  for (std::shared_ptr<vulkan::Buffer> &block : blocks)
    if (block && block->hasFallenBack())
      block = nullptr;
}

void Heap::trim() {
  pool.trim();
  blocks.clear();
  plans.clear();
}
