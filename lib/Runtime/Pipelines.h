//===- Pipelines.h - Making a variant's kernels ready to launch -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_PIPELINES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_PIPELINES_H

#include "Bundle/Reader.h"
#include "Runtime/Vulkan/Pipeline.h"

namespace mlir::tospirv::runtime {

/// Returns the folder in which pipelines are kept from one process to the next,
/// unless the application names another. It is empty if there is none.
std::filesystem::path getDefaultCacheDirectory();

/// Reads and checks the file of `kernel`, and makes its pipeline.
vulkan::Pipeline loadPipeline(vulkan::Device &device,
                              const bundle::Reader &reader,
                              const bundle::Kernel &kernel,
                              vk::PipelineCreateFlags createFlags = {});

/// Returns a pipeline for each kernel of `variant`. None is compiled yet: that
/// is left to a `Compilation`, or else to its first launch. They share a cache
/// that is kept in `cacheDirectory`, unless that is empty.
std::vector<vulkan::Pipeline>
loadPipelines(vulkan::Device &device, const bundle::Reader &reader,
              const bundle::Variant &variant,
              const std::filesystem::path &cacheDirectory);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_PIPELINES_H
