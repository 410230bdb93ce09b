//===- Pipeline.cpp - A kernel, ready to launch ---------------------------===//

#include "Runtime/Vulkan/Pipeline.h"
#include "Support/Error.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

constexpr auto kComputeShader = vk::ShaderStageFlagBits::eCompute;

Pipeline::Pipeline(Device &device, const bundle::Kernel &kernel,
                   std::span<const uint32_t> code,
                   vk::PipelineCreateFlags createFlags)
    : kernel(kernel), id(device.takeId()), createFlags(createFlags) {
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < kernel.getBindingCount(); ++i)
    bindings.emplace_back(i, vk::DescriptorType::eStorageBuffer, 1,
                          kComputeShader);
  setLayout = device.get().createDescriptorSetLayout({{}, bindings});

  vk::PushConstantRange range(kComputeShader, 0, kernel.getPushConstantBytes());
  layout = device.get().createPipelineLayout(
      {{}, 1, &*setLayout, range.size == 0 ? 0U : 1U, &range});

  module =
      device.get().createShaderModule({{}, code.size_bytes(), code.data()});
}

void Pipeline::compile(Device &device) const {
  std::scoped_lock lock(*mutex);
  if (*handle)
    return;
  // A kernel that relies on the subgroup size also relies on full subgroups.
  // Unless they are required, a driver may spread a workgroup over more
  // subgroups and leave lanes idle. Vulkan takes the flag only if the
  // workgroup's first size is a multiple of the subgroup's.
  vk::PipelineShaderStageCreateInfo stage({}, kComputeShader, *module,
                                          kernel.entryPoint.c_str());
  if (kernel.subgroupSize != 0 &&
      kernel.workgroupSize[0] % kernel.subgroupSize == 0)
    stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  // A device with only one size need not let a pipeline require it.
  vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo size(
      kernel.subgroupSize);
  if (kernel.subgroupSize != 0 && device.getTarget().subgroupSize == 0)
    stage.pNext = &size;
  withContext(concat("the driver cannot compile the kernel '", kernel.name,
                     "' in '", kernel.file, "'"),
              [&] {
                handle = device.get().createComputePipeline(
                    cache ? &cache->get() : nullptr,
                    {createFlags, stage, *layout});
              });
  // An application may never destroy its program, or may be killed. So what has
  // been compiled is saved now.
  if (cache)
    cache->save();
}
