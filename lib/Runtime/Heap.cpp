//===- Heap.cpp - The device memory that calls share ----------------------===//

#include "Runtime/Heap.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A new block has at least the size of the others together, divided by this.
/// The heap then grows geometrically, so a caller who keeps thousands of
/// results does not reach the device's limit on the number of allocations.
constexpr uint64_t kGrowthDivisor = 8;

/// A block is no larger than this, unless one array is. A driver is more likely
/// to find several pieces of this size than one larger piece. It is also the
/// largest allocation that Vulkan guarantees.
constexpr uint64_t kPreferredMaxBlockSize = uint64_t(1) << 30;

static uint64_t getMaxBlockSize(const vulkan::Device &device) {
  return std::min(device.getMaxBufferSize(), kPreferredMaxBlockSize);
}

/// Returns the bytes to reserve for a storage, so that the next is aligned too.
static uint64_t getFootprint(const vulkan::Device &device, uint64_t size) {
  return alignTo(getPaddedSize(size), device.getArrayAlignment());
}

/// Returns the planner's input: first the storages of `batch` that need memory,
/// and then the residents, at their fixed addresses. Times are indices of
/// commands, and the time after the last command stands for "still live".
std::vector<Allocation> Heap::getAllocations(const Batch &batch) const {
  size_t end = batch.commands.size();
  std::vector<Allocation> lives;
  lives.reserve(batch.storages.size());
  for (const auto &storage : batch.storages)
    lives.push_back({getFootprint(*device, storage->size), end,
                     outlivesBatch(storage) ? end : 0});
  for (size_t i = 0; i < end; ++i) {
    for (const vulkan::Operand &operand : batch.commands[i].operands) {
      Allocation &life = lives[operand.storage];
      life.first = std::min(life.first, i);
      life.last = std::max(life.last, i);
    }
  }

  std::vector<Allocation> allocations;
  for (size_t i = 0; i < lives.size(); ++i)
    if (!batch.storages[i]->buffer)
      allocations.push_back(lives[i]);
  for (const auto &resident : residents) {
    std::shared_ptr<Storage> storage = resident.lock();
    if (!storage)
      continue;
    // A resident may die within this batch, and leave its bytes to a new array.
    auto use = batch.uses.find(storage.get());
    size_t block = std::ranges::find(blocks, storage->buffer) - blocks.begin();
    allocations.push_back(
        {getFootprint(*device, storage->size), 0,
         use == batch.uses.end() ? end : lives[use->second.index].last,
         HeapAddress{block, storage->offset}});
  }
  return allocations;
}

MemoryPlan Heap::tryPlan(const Batch &batch) const {
  std::vector<uint64_t> sizes;
  sizes.reserve(blocks.size());
  for (const auto &block : blocks)
    sizes.push_back(block->getSize());
  return planMemory(getAllocations(batch), sizes, getMaxBlockSize(*device));
}

std::vector<HeapAddress> Heap::plan(const Batch &batch) {
  MemoryPlan plan = tryPlan(batch);
  // If the heap must grow, first free the blocks that no storage refers to. One
  // larger block in their place packs better than they and an addition would.
  auto isEmpty = [](const auto &block) { return block.use_count() == 1; };
  if (plan.blockSizes.size() > blocks.size() && std::erase_if(blocks, isEmpty))
    plan = tryPlan(batch);

  uint64_t total = 0;
  for (const auto &block : blocks)
    total += block->getSize();
  uint64_t least = std::min(total / kGrowthDivisor, getMaxBlockSize(*device));
  while (blocks.size() < plan.blockSizes.size())
    blocks.push_back(std::make_shared<vulkan::Buffer>(
        device, std::max(plan.blockSizes[blocks.size()], least),
        vulkan::Buffer::Location::Device));

  largestLiveSet = std::max(largestLiveSet,
                            runtime::getLargestLiveSet(getAllocations(batch)));
  // Drop the addresses of the residents, which come last.
  plan.addresses.resize(std::ranges::count_if(
      batch.storages, [](const auto &storage) { return !storage->buffer; }));
  return std::move(plan.addresses);
}

void Heap::apply(const Batch &batch, std::span<const HeapAddress> addresses) {
  auto next = addresses.begin();
  for (const auto &storage : batch.storages) {
    if (storage->buffer)
      continue;
    if (outlivesBatch(storage))
      residents.push_back(storage);
    storage->buffer = blocks[next->block];
    storage->offset = next->offset;
    ++next;
  }
}

void Heap::appendState(std::vector<uint64_t> &key) {
  std::erase_if(residents, [](const auto &weak) { return weak.expired(); });
  key.push_back(blocks.size());
  for (const auto &block : blocks)
    key.push_back(block->getId());
  for (const auto &resident : residents) {
    std::shared_ptr<Storage> storage = resident.lock();
    key.insert(key.end(),
               {storage->buffer->getId(), storage->offset, storage->size});
  }
}

std::vector<std::shared_ptr<Storage>> mlir::tospirv::runtime::allocateTogether(
    const std::shared_ptr<vulkan::Device> &device,
    std::span<const uint64_t> sizes) {
  std::vector<std::shared_ptr<Storage>> storages;
  while (storages.size() < sizes.size()) {
    size_t first = storages.size();
    uint64_t used = 0;
    for (uint64_t size : sizes.subspan(first)) {
      uint64_t footprint = getFootprint(*device, size);
      if (used != 0 && used + footprint > getMaxBlockSize(*device))
        break;
      storages.push_back(std::make_shared<Storage>(size, nullptr, used));
      used += footprint;
    }
    auto buffer = std::make_shared<vulkan::Buffer>(
        device, used, vulkan::Buffer::Location::Device);
    for (const auto &storage : std::span(storages).subspan(first))
      storage->buffer = buffer;
  }
  return storages;
}
