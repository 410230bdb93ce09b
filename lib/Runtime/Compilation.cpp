//===- Compilation.cpp - Compiling kernels on several threads -------------===//

#include "Runtime/Compilation.h"

#include <algorithm>
#include <map>
#include <thread>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

#ifdef __APPLE__
/// A new thread has a stack of only 512 KiB there, and the standard library
/// cannot ask for more. A driver's compiler recurses, and could overflow it.
constexpr size_t kMaxThreads = 1;
#else
/// Each thread holds the driver's working memory for one kernel. With more, the
/// slowest kernel would set the time, and memory would grow for nothing.
constexpr size_t kMaxThreads = 16;
#endif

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

Compilation::Compilation(vulkan::Device &device, const bundle::Variant &variant,
                         std::span<const vulkan::Pipeline> pipelines)
    : device(device) {
  Conditional isConditional;
  for (const bundle::Function &function : variant.functions)
    findConditional(function.body, /*isInBranch=*/false, isConditional);
  for (const bundle::Procedure &procedure : variant.procedures)
    findConditional(procedure.body, /*isInBranch=*/true, isConditional);
  if (variant.initializer)
    findConditional(*variant.initializer, /*isInBranch=*/false, isConditional);
  for (size_t i = 0; i < pipelines.size(); ++i)
    if (!isConditional[i])
      queue.push_back(&pipelines[i]);

  cache = pipelines.empty() ? nullptr : pipelines[0].cache.get();
  if (cache)
    cache->pauseSaving();
  // The loading thread is one of them.
  size_t count = std::min<size_t>(
      {std::thread::hardware_concurrency(), kMaxThreads, queue.size()});
  // If the system refuses a thread, its task is deferred, and so never run.
  for (size_t i = 1; i < count; ++i)
    threads.push_back(std::async(std::launch::async | std::launch::deferred,
                                 [this] { work(); }));
}

void Compilation::work() {
  try {
    for (size_t i = next++; i < queue.size(); i = next++)
      queue[i]->compile(device);
  } catch (const std::exception &) {
    // `finish` meets the error again.
    next = queue.size();
  }
}

void Compilation::finish() {
  work();
  threads.clear();
  // Which thread failed first is a matter of chance, and it may have failed
  // only because the others had the memory. So what is left is compiled in
  // order.
  for (const vulkan::Pipeline *pipeline : queue)
    pipeline->compile(device);
  if (cache) {
    cache->resumeSaving();
    cache->save();
  }
}
