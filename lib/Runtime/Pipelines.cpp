//===- Pipelines.cpp - Making a variant's kernels ready to launch ---------===//

#include "Runtime/Pipelines.h"
#include "Runtime/KernelBinary.h"
#include "Support/Checksum.h"
#include "Support/Error.h"

#include <cstdlib>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A kernel is read into memory whole. This stops a file that is no kernel from
/// using all of it.
constexpr size_t kMaxKernelSize = size_t(256) << 20;

/// Returns the value of an environment variable, which is empty if it is unset.
static fs::path getVariable(const fs::path &name) {
#ifdef _WIN32
  const wchar_t *value = _wgetenv(name.c_str());
#else
  const char *value = getenv(name.c_str());
#endif
  return value ? value : fs::path();
}

/// Returns the folder for the caches of all the user's applications. If the
/// environment does not tell it, the path is relative or empty.
static fs::path getUserCacheDirectory() {
#if defined(_WIN32)
  return getVariable("LOCALAPPDATA");
#elif defined(__ANDROID__)
  // Each application has a folder of its own, which only it can name.
  return {};
#elif defined(__APPLE__)
  return getVariable("HOME") / "Library/Caches";
#else
  fs::path chosen = getVariable("XDG_CACHE_HOME");
  return chosen.is_absolute() ? chosen : getVariable("HOME") / ".cache";
#endif
}

fs::path runtime::getDefaultCacheDirectory() {
  if (fs::path chosen = getVariable("TOSPIRV_PIPELINE_CACHE"); !chosen.empty())
    return chosen == "off" ? fs::path() : chosen;
  fs::path base = getUserCacheDirectory();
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
  std::string bytes(file.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(bytes)));
  return withContext(concat("cannot load '", name, "'"), [&] {
    KernelBinary binary = decodeKernel(kernel, bytes);
    hash.add(std::as_bytes(std::span(&binary.checksum, 1)));
    // This lets a long launch run as several, each with a part of its
    // workgroups. A kernel that reads their number would see the difference.
    if (!binary.readsWorkgroupCount)
      createFlags |= vk::PipelineCreateFlagBits::eDispatchBase;
    return vulkan::Pipeline(device, kernel, binary.words, createFlags);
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
  std::error_code error;
  fs::path folder = fs::absolute(cacheDirectory, error);
  if (error)
    return pipelines;
  auto cache =
      std::make_shared<vulkan::PipelineCache>(device, folder, hash.get());
  for (vulkan::Pipeline &pipeline : pipelines)
    pipeline.cache = cache;
  return pipelines;
}
