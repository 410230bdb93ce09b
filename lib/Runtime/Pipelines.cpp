//===- Pipelines.cpp - Making a variant's kernels ready to launch ---------===//

#include "Runtime/Pipelines.h"
#include "Runtime/KernelBinary.h"
#include "Support/Error.h"

#include <map>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A kernel is read into memory whole. This stops a file that is no kernel from
/// using all of it.
constexpr size_t kMaxKernelSize = size_t(256) << 20;

fs::path runtime::getDefaultCacheDirectory() { return {}; }

vulkan::Pipeline runtime::loadPipeline(vulkan::Device &device,
                                       const bundle::Reader &reader,
                                       const bundle::Kernel &kernel,
                                       vk::PipelineCreateFlags createFlags) {
  Contents file = reader.open(kernel.file);
  std::string name = reader.describe(kernel.file);
  if (file.size() > kMaxKernelSize)
    fail("'", name, "' is over the limit of ", kMaxKernelSize, " bytes");
  std::string bytes(file.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(bytes)));
  return withContext(concat("cannot load '", name, "'"), [&] {
    KernelBinary binary = decodeKernel(kernel, bytes);
    // This lets a long launch run as several, each with a part of its
    // workgroups. A kernel that reads their number would see the difference.
    if (!binary.readsWorkgroupCount)
      createFlags |= vk::PipelineCreateFlagBits::eDispatchBase;
    return vulkan::Pipeline(device, kernel, binary.words, createFlags);
  });
}

/// Whether each kernel that the schedule launches is launched only in branches.
using Conditional = std::map<size_t, bool>;

static void findConditional(const bundle::Block &block, bool isInBranch,
                            Conditional &kernels) {
  for (const bundle::Step &step : block.steps) {
    if (step.op == bundle::Opcode::Launch)
      kernels.try_emplace(step.index, true).first->second &= isInBranch;
    for (const bundle::Block &nested : step.blocks)
      findConditional(nested, isInBranch || step.op == bundle::Opcode::If,
                      kernels);
  }
}

std::vector<vulkan::Pipeline>
runtime::loadPipelines(vulkan::Device &device, const bundle::Reader &reader,
                       const bundle::Variant &variant,
                       const fs::path &cacheDirectory) {
  std::vector<vulkan::Pipeline> pipelines;
  // Of the kernels among which a schedule chooses by the sizes of a call, most
  // never run. So those wait for their first launch to be compiled.
  Conditional isConditional;
  for (const bundle::Function &function : variant.functions)
    findConditional(function.body, /*isInBranch=*/false, isConditional);
  for (const bundle::Procedure &procedure : variant.procedures)
    findConditional(procedure.body, /*isInBranch=*/true, isConditional);
  if (variant.initializer)
    findConditional(*variant.initializer, /*isInBranch=*/false, isConditional);
  for (const bundle::Kernel &kernel : variant.kernels) {
    pipelines.push_back(loadPipeline(device, reader, kernel));
    if (!isConditional[pipelines.size() - 1])
      pipelines.back().compile(device);
  }
  return pipelines;
}
