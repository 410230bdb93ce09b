//===- PipelineCache.cpp - Compiled kernels, kept in a file ---------------===//

#include "Runtime/Vulkan/PipelineCache.h"
#include "Runtime/Vulkan/CacheFolder.h"
#include "Support/Checksum.h"
#include "Support/Contents.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// The first bytes of a file. The number changes with the header's layout.
constexpr const char *kMagic = "tospirv cache 1\n";

/// Vulkan has every driver's data start with a header of this size.
constexpr uint32_t kVulkanHeaderSize = sizeof(VkPipelineCacheHeaderVersionOne);

/// Returns the bytes of `fields`, with no padding between them.
template <typename... Fields>
static std::string pack(const Fields &...fields) {
  return (std::string(reinterpret_cast<const char *>(&fields), sizeof(fields)) +
          ...);
}

/// The `pipelineCacheUUID` should be enough. But some drivers keep it through
/// an update that changes their data, or share it between their builds for 32
/// and for 64 bits.
static std::string identifyDriver(const PhysicalDevice &device) {
  const vk::PhysicalDeviceProperties &properties = device.properties;
  auto ids = device.handle
                 .getProperties2<vk::PhysicalDeviceProperties2,
                                 vk::PhysicalDeviceIDProperties>()
                 .get<vk::PhysicalDeviceIDProperties>();
  return kMagic + pack(uint32_t(sizeof(void *)), properties.vendorID,
                       properties.deviceID, properties.driverVersion,
                       properties.pipelineCacheUUID, ids.deviceUUID,
                       ids.driverUUID);
}

/// Runs `body`, and returns whether it ended without an error.
template <typename Body>
static bool attempt(Body body) {
  return bool(capture([&] {
    body();
    return std::monostate();
  }));
}

PipelineCache::PipelineCache(const Device &device, const fs::path &folder,
                             uint32_t kernels)
    : device(device), identity(identifyDriver(device.getPhysical())) {
  uint32_t driver = Checksum().add(asBytes(identity)).get();
  path = folder / getCacheFileName(uint64_t(driver) << 32 | kernels);
  auto start = [&](std::span<const uint8_t> data) {
    handle = device.get().createPipelineCache({{}, data.size(), data.data()});
    // This is less than the size of `data` if the driver has discarded it.
    savedSize = getSize();
  };
  if (attempt([&] { start(read()); }))
    markCacheFileUsed(path);
  else
    attempt([&] { start({}); });
}

std::string PipelineCache::makeHeader(std::span<const uint8_t> data) const {
  return identity +
         pack(uint32_t(data.size()), Checksum().add(std::as_bytes(data)).get());
}

/// Whether `data` has the header that Vulkan prescribes for this device.
bool PipelineCache::isForDevice(std::span<const uint8_t> data) const {
  const auto &properties = device.getPhysical().properties;
  return std::string_view(reinterpret_cast<const char *>(data.data()),
                          data.size())
      .starts_with(pack(kVulkanHeaderSize, vk::PipelineCacheHeaderVersion::eOne,
                        properties.vendorID, properties.deviceID,
                        properties.pipelineCacheUUID));
}

/// Returns the driver's data in the file, or fails if there is any doubt of it.
std::vector<uint8_t> PipelineCache::read() const {
  Contents file = Contents::open(toUTF8(path));
  std::string header = makeHeader({});
  if (file.size() < header.size() || file.size() > kMaxCacheBytes)
    fail("it cannot be a pipeline cache");
  std::vector<uint8_t> data(file.size() - header.size());
  file.read(0, std::as_writable_bytes(std::span(header)));
  file.read(header.size(), std::as_writable_bytes(std::span(data)));
  if (header != makeHeader(data) || !isForDevice(data))
    fail("it is damaged, or is another driver's");
  return data;
}

/// Vulkan-Hpp has no way to ask for the size without also copying the data.
size_t PipelineCache::getSize() const {
  size_t size = 0;
  VkResult result = handle.getDispatcher()->vkGetPipelineCacheData(
      *device.get(), *handle, &size, nullptr);
  return result == VK_SUCCESS ? size : 0;
}

// A driver may give the same entries in another order each time. So it is the
// size that tells whether there is anything new, and not the bytes.
void PipelineCache::save() {
  if (isPaused || !*handle)
    return;
  size_t size = getSize();
  if (size <= std::max<size_t>(savedSize, kVulkanHeaderSize))
    return;
  savedSize = size;
  attempt([&] {
    if (makeHeader({}).size() + size >
        std::min<uint64_t>(kMaxCacheBytes, os::getMaxFileSize()))
      return;
    std::vector<uint8_t> data = handle.getData();
    if (isForDevice(data))
      writeCacheFile(
          path, {asBytes(makeHeader(data)), std::as_bytes(std::span(data))});
  });
}
