//===- Pipeline.h - A kernel, ready to launch -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H

#include "Bundle/Manifest.h"
#include "Runtime/Vulkan/PipelineCache.h"

#include <mutex>

namespace mlir::tospirv::vulkan {

/// A kernel's Vulkan objects. `kernel` must outlive it.
struct Pipeline {
  Pipeline(Device &device, const bundle::Kernel &kernel,
           std::span<const uint32_t> code, vk::PipelineCreateFlags createFlags);

  /// Has the driver compile the kernel, and sets `handle`, unless it has done
  /// so already. This must precede a launch. If another thread is compiling
  /// the kernel, this waits for it.
  void compile(Device &device) const;

  const bundle::Kernel &kernel;
  uint64_t id;
  vk::PipelineCreateFlags createFlags;
  /// If not, a launch takes a time in proportion to its workgroups.
  bool hasLoop = true;
  vk::raii::DescriptorSetLayout setLayout = nullptr;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::ShaderModule module = nullptr;
  mutable vk::raii::Pipeline handle = nullptr;
  /// Shared by the pipelines of a variant. It may be null.
  std::shared_ptr<PipelineCache> cache;

private:
  /// Guards `handle`. It is behind a pointer so that a pipeline can be moved.
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H
