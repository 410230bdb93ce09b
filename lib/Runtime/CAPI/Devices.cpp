//===- Devices.cpp - The C API of devices ---------------------------------===//

#include "Runtime/CAPI/Handles.h"
#include "Runtime/Pipelines.h"

#include <cstdio>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

static tospirv_device *wrap(const std::shared_ptr<vulkan::Device> &device) {
  auto executor = std::make_shared<Executor>(device);
  executor->setPrintHandler([](std::string_view text) {
    fwrite(text.data(), 1, text.size(), stdout);
  });
  return new tospirv_device{executor, printTarget(device->getTarget()),
                            getDefaultCacheDirectory()};
}

tospirv_error *tospirv_device_create(uint32_t index, tospirv_device **device) {
  return guard([&] {
    require(device, "device");
    // Any bundle may be loaded later, so enable all that a kernel could use.
    vulkan::PhysicalDevice physical = vulkan::getDevice(index);
    const TargetDescription &target = physical.target;
    vulkan::FeatureNames all(target.capabilities.begin(),
                             target.capabilities.end());
    all.insert(target.extensions.begin(), target.extensions.end());
    if (!target.getSubgroupSizes().empty())
      all.insert(vulkan::kFullSubgroups);
    *device = wrap(std::make_shared<vulkan::Device>(std::move(physical), all));
  });
}

tospirv_error *tospirv_device_wrap(const tospirv_vulkan_device *vulkan,
                                   tospirv_device **device) {
  return guard([&] {
    require(vulkan, "vulkan");
    require(device, "device");
    if (!vulkan->get_instance_proc_addr || !vulkan->instance ||
        !vulkan->physical_device || !vulkan->device || !vulkan->queue)
      fail("a handle in 'vulkan' is null");
    const VkDeviceCreateInfo noFeatures = vk::DeviceCreateInfo();
    vulkan::PhysicalDevice physical(
        std::make_shared<vulkan::Instance>(vulkan->get_instance_proc_addr,
                                           vulkan->instance,
                                           vulkan->api_version),
        vulkan->physical_device,
        vulkan->create_info ? vulkan->create_info : &noFeatures);
    *device = wrap(
        std::make_shared<vulkan::Device>(std::move(physical), vulkan->device,
                                         vulkan->queue_family, vulkan->queue));
  });
}

void tospirv_device_destroy(tospirv_device *device) { delete device; }

const char *tospirv_device_target(const tospirv_device *device) {
  return device ? device->target.c_str() : "";
}

tospirv_error *tospirv_device_set_cache_directory(tospirv_device *device,
                                                  const char *directory) {
  return guard([&] {
    require(device, "device").cacheDirectory =
        toPath(directory ? directory : "");
  });
}

tospirv_error *tospirv_device_set_print_handler(tospirv_device *device,
                                                tospirv_print_handler handler,
                                                void *context) {
  return guard([&] {
    Executor::PrintHandler print;
    if (handler)
      print = [=](std::string_view text) {
        handler(context, std::string(text).c_str(), text.size());
      };
    require(device, "device").executor->setPrintHandler(std::move(print));
  });
}
