//===- Heap.cpp - The device memory that calls share ----------------------===//

#include "Runtime/Heap.h"

#include <algorithm>

using namespace mlir::tospirv::runtime;

/// A block is at least this fraction of the others together, so that a caller
/// who keeps thousands of results does not run out of allocations.
constexpr uint64_t kGrowthDivisor = 8;

/// Drivers are more likely to find several pieces of this size than one larger.
constexpr uint64_t kPreferredMaxBlockSize = uint64_t(1) << 30;

static uint64_t getMaxBlockSize(const Device &device) {
  return std::min(device.getMaxBufferSize(), kPreferredMaxBlockSize);
}

static uint64_t getFootprint(const Device &device, uint64_t size) {
  return alignTo(getPaddedSize(size), device.getArrayAlignment());
}

/// Lists the storages that need a place first, and then the residents.
std::vector<Allocation> Heap::getAllocations(const Batch &batch) const {
  size_t end = batch.commands.size();
  std::vector<Allocation> lives;
  lives.reserve(batch.storages.size());
  for (const auto &storage : batch.storages)
    lives.push_back({getFootprint(*device, storage->size), end,
                     storage.use_count() > 1 ? end : 0});
  for (size_t i = 0; i < end; ++i) {
    for (const Operand &operand : batch.commands[i].operands) {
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
    auto use = batch.uses.find(storage.get());
    size_t block = std::ranges::find(blocks, storage->buffer) - blocks.begin();
    allocations.push_back(
        {getFootprint(*device, storage->size), 0,
         use == batch.uses.end() ? end : lives[use->second.index].last,
         Placement{block, storage->offset}});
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

std::vector<Placement> Heap::plan(const Batch &batch) {
  MemoryPlan plan = tryPlan(batch);
  // One larger block packs better than an empty one and an addition.
  auto isEmpty = [](const auto &block) { return block.use_count() == 1; };
  if (plan.blockSizes.size() > blocks.size() && std::erase_if(blocks, isEmpty))
    plan = tryPlan(batch);

  uint64_t total = 0;
  for (const auto &block : blocks)
    total += block->getSize();
  uint64_t least = std::min(total / kGrowthDivisor, getMaxBlockSize(*device));
  while (blocks.size() < plan.blockSizes.size())
    blocks.push_back(std::make_shared<Buffer>(
        device, std::max(plan.blockSizes[blocks.size()], least),
        Buffer::Location::Device));

  largestLiveSet = std::max(largestLiveSet,
                            runtime::getLargestLiveSet(getAllocations(batch)));
  plan.placements.resize(std::ranges::count_if(
      batch.storages, [](const auto &storage) { return !storage->buffer; }));
  return std::move(plan.placements);
}

void Heap::apply(const Batch &batch, std::span<const Placement> placements) {
  auto next = placements.begin();
  for (const auto &storage : batch.storages) {
    if (storage->buffer)
      continue;
    if (storage.use_count() > 1)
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

std::vector<std::shared_ptr<Storage>>
mlir::tospirv::runtime::allocateTogether(const std::shared_ptr<Device> &device,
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
    auto buffer =
        std::make_shared<Buffer>(device, used, Buffer::Location::Device);
    for (const auto &storage : std::span(storages).subspan(first))
      storage->buffer = buffer;
  }
  return storages;
}
