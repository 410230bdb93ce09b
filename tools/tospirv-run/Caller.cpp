//===- Caller.cpp - One function, ready to call ---------------------------===//

#include "Caller.h"
#include "Data.h"
#include "OpenBundle.h"
#include "Runtime/Pipelines.h"
#include "Runtime/Variants.h"
#include "Support/Error.h"

#include <algorithm>
#include <chrono>
#include <map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

static std::vector<HostArray> readInputs(const RunOptions &options,
                                         const bundle::Function &function) {
  checkArgumentCount(function, options.inputs.size());
  std::vector<HostArray> inputs;
  inputs.reserve(options.inputs.size());
  for (size_t i = 0; i < options.inputs.size(); ++i)
    inputs.push_back(
        withContext(concat("argument ", i, " of '", function.name, "'"), [&] {
          return readInput(options.inputs[i], function.arguments[i]);
        }));
  return inputs;
}

Caller Caller::load(const RunOptions &options) {
  vulkan::PhysicalDevice physical = vulkan::getDevice(options.device);
  OpenBundle opened(options, physical.target);
  bundle::Manifest &manifest = opened.manifest;

  // Refuse a wrong command before the slow work of loading.
  const bundle::Variant &variant =
      manifest.variants[chooseVariant(manifest, physical.target)];
  const bundle::Function &function = getFunction(variant, options.function);
  std::vector<HostArray> inputs = readInputs(options, function);
  checkOutputs(options.outputs,
               function.results.size() +
                   std::ranges::count(function.arguments, true,
                                      &bundle::Parameter::isMutable),
               options.program, options.traceFile);

  // Tuning makes many kernels that will never run again, and would push useful
  // ones out of the cache.
  std::filesystem::path cache;
  if (options.tuningFile.empty())
    cache = getDefaultCacheDirectory();
  auto device = std::make_shared<vulkan::Device>(std::move(physical),
                                                 getNeededFeatures(variant));
  return {std::make_unique<Program>(std::make_shared<Executor>(device),
                                    opened.getReader(), std::move(manifest),
                                    cache),
          options.function, std::move(inputs)};
}

Caller::Caller(std::unique_ptr<Program> loaded, const std::string &name,
               std::vector<HostArray> values)
    : program(std::move(loaded)), executor(*program->getExecutor()),
      function(getFunction(getVariant(), name)), inputs(std::move(values)) {
  for (const HostArray &input : inputs) {
    bool isWritable = function.arguments[arguments.size()].isWritable;
    arguments.push_back(executor.createArray(input.type, input.shape));
    arguments.back().isGivenUp = isWritable;
    executor.upload(arguments.back().array.storage, input.bytes);
  }
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

void Caller::restoreArguments() {
  if (!std::exchange(hasCalled, true))
    return;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMutable || arguments[i].isGivenUp)
      executor.upload(arguments[i].array.storage, inputs[i].bytes);
}

std::vector<HostArray> Caller::call(Executor::PrintHandler print) {
  restoreArguments();
  executor.setPrintHandler(std::move(print));
  std::vector<TypedArray> arrays = program->call(function.name, arguments);
  executor.setPrintHandler(nullptr);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMutable)
      arrays.push_back(arguments[i]);
  std::vector<HostArray> outputs;
  for (const TypedArray &typed : arrays) {
    const Array &array = typed.array;
    outputs.push_back(
        {typed.type, array.shape, std::vector<std::byte>(array.getByteSize())});
    executor.download(array.storage, 0, outputs.back().bytes);
  }
  return outputs;
}

double Caller::timeCall() {
  restoreArguments();
  executor.takeStatistics();
  auto start = std::chrono::steady_clock::now();
  program->call(function.name, arguments);
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now() - start)
      .count();
}

std::string Caller::benchmark(unsigned count) {
  std::vector<double> times;
  times.reserve(count);
  for (unsigned i = 0; i < count; ++i)
    times.push_back(timeCall());
  std::ranges::sort(times);
  Statistics last = executor.takeStatistics();
  uint64_t liveBytes = executor.getHeap().getLargestLiveSet();
  for (const HostArray &input : inputs)
    liveBytes += getPaddedSize(input.bytes.size());
  return concat(
      "{\"min_ms\": ", times.front(),
      ", \"median_ms\": ", (times[count / 2] + times[(count - 1) / 2]) / 2,
      ", \"calls\": ", count, ", \"kernels\": ", getVariant().kernels.size(),
      ", \"launches\": ", last.launches, ", \"barriers\": ", last.barriers,
      ", \"submissions\": ", last.batches,
      ", \"command_buffers\": ", last.commandBuffers,
      ", \"recordings\": ", last.recordings,
      ", \"peak_device_bytes\": ", executor.getDevice()->getPeakBytes(),
      ", \"constant_bytes\": ", program->getConstantBytes(),
      ", \"largest_live_bytes\": ", liveBytes, "}\n");
}

Statistics Caller::timeKernels() {
  executor.enableProfiling();
  timeCall();
  return executor.takeStatistics();
}

std::vector<TimedLaunch> Caller::profile(unsigned count) {
  std::multimap<uint64_t, std::vector<TimedLaunch>> calls;
  for (unsigned i = 0; i < count; ++i) {
    std::vector<TimedLaunch> timeline = timeKernels().timeline;
    uint64_t total = 0;
    for (const TimedLaunch &launch : timeline)
      total += launch.end - launch.start;
    calls.emplace(total, std::move(timeline));
  }
  return std::move(std::next(calls.begin(), (count - 1) / 2)->second);
}
