//===- Pipeline.h - A kernel, ready to launch -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H

#include "Bundle/Manifest.h"
#include "Runtime/Vulkan/Device.h"

namespace mlir::tospirv::runtime {

struct Pipeline {
  Pipeline(Device &device, const bundle::Kernel &kernel,
           std::span<const uint32_t> code);

  /// Has the driver compile the kernel and sets `handle`, unless that is done.
  void compile(Device &device) const;

  const bundle::Kernel &kernel;
  uint64_t id;
  vk::raii::DescriptorSetLayout setLayout = nullptr;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::ShaderModule module = nullptr;
  mutable vk::raii::Pipeline handle = nullptr;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PIPELINE_H
