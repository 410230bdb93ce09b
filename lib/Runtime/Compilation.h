//===- Compilation.h - Compiling kernels on several threads -----*- C++ -*-===//
//
// A driver's compiler takes most of the time of loading a program. It runs on
// the thread that asks for a pipeline, and Vulkan lets several threads ask at
// once. So other threads compile while the loading thread uploads constants and
// runs the initializer, and then it joins in.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_COMPILATION_H
#define CONVERTTOSPIRV_LIB_RUNTIME_COMPILATION_H

#include "Runtime/Vulkan/Pipeline.h"

#include <atomic>
#include <future>

namespace mlir::tospirv::runtime {

class Compilation {
public:
  /// Starts to compile `pipelines`, which are those of `variant`. Meanwhile any
  /// of them may be launched. All three arguments must outlive this object.
  ///
  /// Of the kernels among which a schedule chooses by the sizes of a call, most
  /// never run. So a kernel that is launched only in branches is left for its
  /// first launch to compile.
  Compilation(vulkan::Device &device, const bundle::Variant &variant,
              std::span<const vulkan::Pipeline> pipelines);
  Compilation(const Compilation &) = delete;
  Compilation &operator=(const Compilation &) = delete;
  /// Waits only for the kernels that the driver is compiling at that moment.
  ~Compilation() { next = queue.size(); }

  /// Compiles the rest, and saves the pipelines' cache. If the driver refuses
  /// some kernels, the error is that of the first in the variant.
  void finish();

private:
  void work();

  vulkan::Device &device;
  vulkan::PipelineCache *cache = nullptr;
  /// What to compile, and the first of those that no thread has taken.
  std::vector<const vulkan::Pipeline *> queue;
  std::atomic<size_t> next = 0;
  /// To destroy one waits for its thread, so they come after all that they use.
  std::vector<std::future<void>> threads;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_COMPILATION_H
