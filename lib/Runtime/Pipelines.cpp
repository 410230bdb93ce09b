//===- Pipelines.cpp - Making a variant's kernels ready to launch ---------===//

#include "Runtime/Pipelines.h"
#include "Runtime/KernelBinary.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/System.h"

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A kernel is read into memory whole. This stops a file that is no kernel from
/// using all of it.
constexpr size_t kMaxKernelSize = size_t(256) << 20;

fs::path runtime::getDefaultCacheDirectory() {
  fs::path chosen = os::getVariable("TOSPIRV_PIPELINE_CACHE");
  if (!chosen.empty())
    return chosen == "off" ? fs::path() : chosen;
  fs::path base = os::getUserCacheDirectory();
  return base.is_absolute() ? base / "tospirv" / "pipelines" : fs::path();
}

/// As `loadPipeline`, and adds the kernel's code to `hash`.
static vulkan::Pipeline load(vulkan::Device &device,
                             const bundle::Reader &reader,
                             const bundle::Kernel &kernel,
                             vk::PipelineCreateFlags createFlags,
                             Checksum &hash) {
  Contents file = reader.open(kernel.file);
  std::string name = reader.describe(kernel.file);
  if (file.size() > kMaxKernelSize)
    fail("'", name, "' is over the limit of ", kMaxKernelSize, " bytes");
  std::string bytes = file.readText();
  return withContext(concat("cannot load '", name, "'"), [&] {
    KernelBinary binary = decodeKernel(kernel, bytes);
    hash.add(std::as_bytes(std::span(&binary.checksum, 1)));
    // This lets a long launch run as several, each with a part of its
    // workgroups. A kernel that reads their number would see the difference.
    if (!binary.readsWorkgroupCount)
      createFlags |= vk::PipelineCreateFlagBits::eDispatchBase;
    vulkan::Pipeline pipeline(device, kernel, binary.words, createFlags);
    pipeline.hasLoop = binary.hasLoop;
    return pipeline;
  });
}

vulkan::Pipeline runtime::loadPipeline(vulkan::Device &device,
                                       const bundle::Reader &reader,
                                       const bundle::Kernel &kernel,
                                       vk::PipelineCreateFlags createFlags) {
  Checksum unused;
  return load(device, reader, kernel, createFlags, unused);
}

std::vector<vulkan::Pipeline>
runtime::loadPipelines(vulkan::Device &device, const bundle::Reader &reader,
                       const bundle::Variant &variant,
                       const fs::path &cacheDirectory) {
  std::vector<vulkan::Pipeline> pipelines;
  pipelines.reserve(variant.kernels.size());
  Checksum hash;
  for (const bundle::Kernel &kernel : variant.kernels)
    pipelines.push_back(load(device, reader, kernel, {}, hash));
  if (pipelines.empty() || cacheDirectory.empty())
    return pipelines;

  // The working directory may have changed by a kernel's first launch.
  Result<fs::path> folder =
      capture([&] { return os::resolve(cacheDirectory); });
  if (!folder)
    return pipelines;
  auto cache =
      std::make_shared<vulkan::PipelineCache>(device, *folder, hash.get());
  for (vulkan::Pipeline &pipeline : pipelines)
    pipeline.cache = cache;
  return pipelines;
}
