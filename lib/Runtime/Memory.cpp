//===- Memory.cpp - Ranges of buffers that arrays keep --------------------===//

#include "Runtime/Memory.h"
#include "Runtime/Array.h"

#include <algorithm>
#include <bit>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A driver is more likely to find several pieces of this size than one larger
/// piece. It is also the largest allocation that Vulkan guarantees.
constexpr uint64_t kMaxSharedBufferSize = uint64_t(1) << 30;

/// There are this many sizes of slots between two powers of two.
constexpr uint64_t kSizesPerDoubling = 8;
/// A new slab has as many slots as the others of their size together, divided
/// by this. So thousands of small arrays need only dozens of allocations.
constexpr uint64_t kGrowthDivisor = 4;
/// A slab with several slots is no larger than this, since one kept array holds
/// on to all of it. 4096 such allocations are still more than a device has.
constexpr uint64_t kMaxSlabSize = uint64_t(32) << 20;

uint64_t runtime::getFootprint(const vulkan::Device &device, uint64_t size) {
  return alignTo(getPaddedSize(size), device.getArrayAlignment());
}

uint64_t runtime::getMaxSharedBufferSize(const vulkan::Device &device) {
  return std::min(device.getMaxBufferSize(), kMaxSharedBufferSize);
}

std::vector<std::shared_ptr<Memory>>
runtime::allocateTogether(const std::shared_ptr<vulkan::Device> &device,
                          std::span<const uint64_t> sizes,
                          vulkan::Buffer::Location location,
                          vulkan::Heaps heaps) {
  std::vector<std::shared_ptr<Memory>> all;
  uint64_t maxSize = getMaxSharedBufferSize(*device);
  while (all.size() < sizes.size()) {
    size_t first = all.size();
    uint64_t used = 0;
    for (uint64_t size : sizes.subspan(first)) {
      uint64_t footprint = getFootprint(*device, size);
      if (used != 0 && used + footprint > maxSize)
        break;
      all.push_back(std::make_shared<Memory>(Memory{nullptr, used, footprint}));
      used += footprint;
    }
    auto buffer =
        std::make_shared<vulkan::Buffer>(device, used, location, heaps);
    for (const auto &memory : std::span(all).subspan(first))
      memory->buffer = buffer;
  }
  return all;
}

//===----------------------------------------------------------------------===//
// Pool
//===----------------------------------------------------------------------===//

struct Pool::Slab {
  struct Slot {
    auto operator<=>(const Slot &) const = default;

    uint64_t offset;
    vulkan::Ticket lastUse;
  };

  bool isEmpty() const { return usedBytes == 0; }

  std::shared_ptr<vulkan::Buffer> buffer;
  /// A heap, with the lowest offset on top. Calls that take and return the same
  /// slots then find their arrays in the same places, and record nothing. It
  /// has the capacity for all slots, so that returning one cannot fail.
  std::vector<Slot> free = {};
  uint64_t usedBytes = 0;
  bool wasTakenFrom = true;
};

struct Pool::Lease : Memory {
  Lease(std::shared_ptr<Slab> owner, uint64_t slotSize, uint64_t footprint)
      : slab(std::move(owner)), footprint(footprint) {
    std::ranges::pop_heap(slab->free, std::greater());
    buffer = slab->buffer;
    offset = slab->free.back().offset;
    size = slotSize;
    lastUse = slab->free.back().lastUse;
    slab->free.pop_back();
    slab->usedBytes += footprint;
    slab->wasTakenFrom = true;
  }
  Lease(const Lease &) = delete;
  Lease &operator=(const Lease &) = delete;
  ~Lease() {
    slab->free.push_back({offset, lastUse});
    std::ranges::push_heap(slab->free, std::greater());
    slab->usedBytes -= footprint;
  }

  std::shared_ptr<Slab> slab;
  uint64_t footprint;
};

std::shared_ptr<Memory> Pool::take(uint64_t size, vulkan::Heaps heaps) {
  uint64_t footprint = getFootprint(*device, size);
  for (auto next = slabs.lower_bound(footprint);
       next != slabs.end() && next->first <= kMaxSlack * footprint; ++next)
    if (!next->second->free.empty())
      return std::make_shared<Lease>(next->second, next->first, footprint);

  uint64_t slotSize =
      alignTo(footprint, std::bit_floor(footprint) / kSizesPerDoubling);
  if (slotSize > device->getMaxBufferSize())
    slotSize = footprint;
  return std::make_shared<Lease>(addSlab(slotSize, heaps), slotSize, footprint);
}

std::shared_ptr<Pool::Slab> Pool::addSlab(uint64_t slotSize,
                                          vulkan::Heaps heaps) {
  // The new slots can serve in place of slightly smaller ones. Without this, a
  // result that grows from call to call would leave a slab of each size.
  uint64_t count = 0;
  for (auto next = slabs.lower_bound(slotSize / kMaxSlack);
       next != slabs.end() && next->first <= slotSize;) {
    if (next->first == slotSize)
      count += next->second->buffer->getSize() / slotSize;
    next = next->second->isEmpty() ? slabs.erase(next) : std::next(next);
  }
  count = std::min(count / kGrowthDivisor, kMaxSlabSize / slotSize);
  count = std::max<uint64_t>(count, 1);

  auto slab = std::make_shared<Slab>();
  slab->buffer = std::make_shared<vulkan::Buffer>(device, count * slotSize,
                                                  location, heaps);
  slab->free.reserve(count);
  for (uint64_t i = 0; i < count; ++i)
    slab->free.push_back({i * slotSize, 0});
  slabs.emplace(slotSize, slab);
  return slab;
}

void Pool::sweep() {
  std::erase_if(slabs, [](const auto &entry) {
    Slab &slab = *entry.second;
    bool wasTakenFrom = std::exchange(slab.wasTakenFrom, false);
    return slab.isEmpty() && (!wasTakenFrom || slab.buffer->hasFallenBack());
  });
}

void Pool::trim() {
  std::erase_if(slabs,
                [](const auto &entry) { return entry.second->isEmpty(); });
}

uint64_t Pool::getUsedBytes() const {
  uint64_t bytes = 0;
  for (const auto &[slotSize, slab] : slabs)
    bytes += slab->usedBytes;
  return bytes;
}
