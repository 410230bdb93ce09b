//===- Pipeline.cpp - A kernel, ready to launch ---------------------------===//

#include "Runtime/Pipeline.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

Pipeline::Pipeline(Device &device, const bundle::Kernel &kernel,
                   std::span<const uint32_t> code)
    : kernel(kernel), id(device.takeId()) {
  constexpr auto kStage = vk::ShaderStageFlagBits::eCompute;
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < kernel.getBindingCount(); ++i)
    bindings.emplace_back(i, vk::DescriptorType::eStorageBuffer, 1, kStage);
  setLayout = device.get().createDescriptorSetLayout({{}, bindings});

  vk::PushConstantRange range(kStage, 0,
                              kernel.pushConstants.size() * sizeof(uint32_t));
  layout = device.get().createPipelineLayout(
      {{}, 1, &*setLayout, range.size == 0 ? 0U : 1U, &range});

  vk::raii::ShaderModule module =
      device.get().createShaderModule({{}, code.size_bytes(), code.data()});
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
