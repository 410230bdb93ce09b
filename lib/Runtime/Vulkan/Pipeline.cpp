//===- Pipeline.cpp - A kernel, ready to launch ---------------------------===//

#include "Runtime/Vulkan/Pipeline.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

constexpr auto kStage = vk::ShaderStageFlagBits::eCompute;

Pipeline::Pipeline(Device &device, const bundle::Kernel &kernel,
                   std::span<const uint32_t> code)
    : kernel(kernel), id(device.takeId()) {
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < kernel.getBindingCount(); ++i)
    bindings.emplace_back(i, vk::DescriptorType::eStorageBuffer, 1, kStage);
  setLayout = device.get().createDescriptorSetLayout({{}, bindings});

  vk::PushConstantRange range(kStage, 0,
                              kernel.pushConstants.size() * sizeof(uint32_t));
  layout = device.get().createPipelineLayout(
      {{}, 1, &*setLayout, range.size == 0 ? 0U : 1U, &range});

  module =
      device.get().createShaderModule({{}, code.size_bytes(), code.data()});
  // A kernel that binds windows runs only on arrays beyond the buffer range.
  // Few calls have those, and its many branches are slow to compile.
  if (std::ranges::none_of(kernel.bindings, &bundle::Binding::isMovable))
    compile(device);
}

void Pipeline::compile(Device &device) const {
  if (*handle)
    return;
  // Otherwise a driver may spread a workgroup over more subgroups than it
  // fills.
  vk::PipelineShaderStageCreateFlags flags;
  if (kernel.subgroupSize != 0 &&
      kernel.workgroupSize[0] % kernel.subgroupSize == 0)
    flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  handle = device.get().createComputePipeline(
      device.getPipelineCache(),
      {{}, {flags, kStage, *module, kernel.entryPoint.c_str()}, *layout});
}
