//===- Executables.cpp - What a driver has made of a kernel ---------------===//

#include "Runtime/Vulkan/Executables.h"
#include "Support/Error.h"

#include <algorithm>
#include <string_view>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

constexpr auto kCaptureDisassembly =
    vk::PipelineCreateFlagBits::eCaptureInternalRepresentationsKHR;

void vulkan::checkDescribesExecutables(const PhysicalDevice &device) {
  constexpr std::string_view kExtension =
      VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  // Vulkan requires the feature of a driver that has the extension.
  if (std::ranges::none_of(device.handle.enumerateDeviceExtensionProperties(),
                           [&](const vk::ExtensionProperties &extension) {
                             return kExtension ==
                                    extension.extensionName.data();
                           }))
    fail("the driver of '", device.target.name,
         "' gives no statistics of kernels, since it lacks ", kExtension,
         "; docs/gpus.md says how to get those of AMD's GPUs on any machine");
}

vk::PipelineCreateFlags vulkan::getCaptureFlags(bool keepsDisassembly) {
  vk::PipelineCreateFlags flags =
      vk::PipelineCreateFlagBits::eCaptureStatisticsKHR;
  return keepsDisassembly ? flags | kCaptureDisassembly : flags;
}

static Statistic convert(const vk::PipelineExecutableStatisticKHR &statistic) {
  using enum vk::PipelineExecutableStatisticFormatKHR;
  std::string name = statistic.name.data();
  switch (statistic.format) {
  case eBool32:
    return {name, statistic.value.b32 != VK_FALSE};
  case eInt64:
    return {name, statistic.value.i64};
  case eUint64:
    return {name, statistic.value.u64};
  case eFloat64:
    return {name, statistic.value.f64};
  }
  fail("the driver gives the statistic '", name, "' in an unknown format");
}

/// A driver lists the forms that a kernel took in its compiler in their order,
/// so the last is the machine code.
static std::string
getDisassembly(const vk::raii::Device &device,
               const vk::PipelineExecutableInfoKHR &executable) {
  // This gives only the size of each form. To get the text of one, Vulkan must
  // be asked again with a buffer for it, which Vulkan-Hpp has no wrapper for.
  auto described =
      device.getPipelineExecutableInternalRepresentationsKHR(executable);
  if (described.empty() || !described.back().isText)
    return "";
  std::vector<VkPipelineExecutableInternalRepresentationKHR> forms(
      described.begin(), described.end());
  std::string text(forms.back().dataSize, '\0');
  forms.back().pData = text.data();
  uint32_t count = forms.size();
  const VkPipelineExecutableInfoKHR &info = executable;
  vk::Result result = vk::Result(
      device.getDispatcher()->vkGetPipelineExecutableInternalRepresentationsKHR(
          *device, &info, &count, forms.data()));
  if (result != vk::Result::eSuccess)
    fail("the driver cannot give the disassembly: ", vk::to_string(result));
  return text.substr(0, text.find('\0'));
}

std::vector<Executable> vulkan::describeExecutables(Device &device,
                                                    const Pipeline &pipeline) {
  pipeline.compile(device);
  std::vector<Executable> executables;
  for (const vk::PipelineExecutablePropertiesKHR &properties :
       device.get().getPipelineExecutablePropertiesKHR({*pipeline.handle})) {
    vk::PipelineExecutableInfoKHR info(*pipeline.handle, executables.size());
    Executable &executable = executables.emplace_back();
    executable.name = properties.name.data();
    executable.subgroupSize = properties.subgroupSize;
    for (const vk::PipelineExecutableStatisticKHR &statistic :
         device.get().getPipelineExecutableStatisticsKHR(info))
      executable.statistics.push_back(convert(statistic));
    if (pipeline.createFlags & kCaptureDisassembly)
      executable.disassembly = getDisassembly(device.get(), info);
  }
  return executables;
}
