//===- PipelineCache.h - Compiled kernels, kept in a file -------*- C++ -*-===//
//
// A driver adds the machine code of each pipeline that it compiles to a
// `VkPipelineCache`, and can give out the cache's contents as bytes. A later
// process that starts its cache from those bytes need not compile again.
//
// A driver trusts those bytes: if they are damaged, or are another driver's, it
// may crash or run wrong code. So the file has a header of our own, which is
// checked before the driver sees any of them.
//
// The cache only saves time. So whatever goes wrong with it, nothing fails.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINECACHE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINECACHE_H

#include "Runtime/Vulkan/Device.h"

#include <filesystem>

namespace mlir::tospirv::vulkan {

class PipelineCache {
public:
  /// Starts from the file in `folder` for this driver and `kernels`, which is a
  /// hash of them. Two sets of kernels with one hash merely share a file, since
  /// the driver tells its entries apart by itself.
  PipelineCache(const Device &device, const std::filesystem::path &folder,
                uint32_t kernels);

  /// Several threads may compile with it at once.
  const vk::raii::PipelineCache &get() const { return handle; }

  /// Writes the file, if the cache has grown and saving is not paused. Only
  /// while it is paused may several threads call this.
  void save();
  void pauseSaving() { isPaused = true; }
  void resumeSaving() { isPaused = false; }

private:
  std::vector<uint8_t> read() const;
  size_t getSize() const;
  std::string makeHeader(std::span<const uint8_t> data) const;
  bool isForDevice(std::span<const uint8_t> data) const;

  const Device &device;
  /// The start of the file's header, which tells the driver from any other.
  std::string identity;
  std::filesystem::path path;
  vk::raii::PipelineCache handle = nullptr;
  /// The cache's size when it was made, or last saved.
  size_t savedSize = 0;
  bool isPaused = false;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINECACHE_H
