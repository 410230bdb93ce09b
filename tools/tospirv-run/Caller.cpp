//===- Caller.cpp - One function, ready to call ---------------------------===//

#include "Caller.h"
#include "Bundle/Bundle.h"
#include "Bundle/PortableTargets.h"
#include "Compiler.h"
#include "Data.h"
#include "Interruption.h"
#include "Runtime/Variants.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <chrono>
#include <map>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

/// Compiles the program for the options' targets, or else for `device`. Returns
/// the path of the bundle, which is inside `scratch`.
static fs::path compile(const RunOptions &options,
                        const TargetDescription &device,
                        const fs::path &scratch) {
  std::vector<std::string> targets = options.targets;
  if (targets.empty()) {
    targets.push_back(scratch / "device.json");
    writeFile(targets[0], {asBytes(printTarget(device))});
  }
  // The compiler would take a name that starts with `-` for an option, and one
  // that starts with `@` for a file of options.
  std::string source = options.program;
  if (source != "-" && source.find_first_of("-@") == 0)
    source = "./" + source;

  fs::path directory = scratch / "bundle";
  std::vector<std::string> arguments = {source, "-o", directory};
  for (const std::string &target : targets)
    arguments.push_back("--target=" + target);
  arguments.push_back("--function=" + options.function);
  if (options.demoteF64)
    arguments.emplace_back("--demote-f64");
  if (options.fastMath)
    arguments.emplace_back("--fast-math");
  if (options.debugInfo)
    arguments.emplace_back("-g");
  arguments.insert(arguments.end(), options.compileArguments.begin(),
                   options.compileArguments.end());
  runCompiler(std::move(arguments));
  return directory;
}

/// Leaves only the variants for the targets in `names`, in that order.
static void keepTargets(bundle::Manifest &manifest,
                        const std::vector<std::string> &names) {
  auto getName = [](const bundle::Variant &variant) {
    return variant.target.name;
  };
  std::vector<bundle::Variant> kept;
  for (const std::string &name : names) {
    std::string wanted =
        name.ends_with(".json") ? unwrap(lookupTarget(name)).name : name;
    size_t earlier = kept.size();
    for (const bundle::Variant &variant : manifest.variants)
      if (getName(variant) == wanted ||
          (wanted == kPortablePreset && lookupPortableTarget(getName(variant))))
        kept.push_back(variant);
    if (kept.size() == earlier)
      fail("the bundle has no target '", name, "'; its targets are '",
           join(manifest.variants, "', '", getName), "'");
  }
  manifest.variants = std::move(kept);
}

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
  std::error_code error;
  fs::file_status status = fs::status(options.program, error);
  if (error && options.program != "-")
    fail("cannot read '", options.program, "': ", error.message());
  vulkan::PhysicalDevice physical = vulkan::getDevice(options.device);

  fs::path directory = options.program;
  // A bundle may hold gigabytes of weights, so it must not be left behind.
  std::optional<ScratchDirectory> scratch;
  if (!fs::is_directory(status)) {
    scratch.emplace("tospirv-run-");
    directory = compile(options, physical.target, scratch->getPath());
  } else if (options.demoteF64 || options.fastMath || options.debugInfo ||
             !options.compileArguments.empty()) {
    fail(options.demoteF64   ? "--demote-f64"
         : options.fastMath  ? "--fast-math"
         : options.debugInfo ? "-g"
                             : "--compile-arg",
         " is for a source file, and '", options.program, "' is a directory");
  }
  DirectoryLock lock(directory, DirectoryLock::Read);
  bundle::Manifest manifest = unwrap(bundle::readManifest(directory));
  if (!scratch && !options.targets.empty())
    keepTargets(manifest, options.targets);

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

  auto device = std::make_shared<vulkan::Device>(std::move(physical),
                                                 getNeededFeatures(variant));
  return {std::make_unique<Program>(std::make_shared<Executor>(device),
                                    directory, std::move(manifest)),
          options.function, std::move(inputs)};
}

Caller::Caller(std::unique_ptr<Program> loaded, const std::string &name,
               std::vector<HostArray> values)
    : program(std::move(loaded)), executor(*program->getExecutor()),
      function(getFunction(getVariant(), name)), inputs(std::move(values)) {
  for (const HostArray &input : inputs) {
    arguments.push_back(executor.createArray(input.type, input.shape));
    executor.upload(arguments.back().array.storage, input.bytes);
  }
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

std::vector<HostArray> Caller::call(Executor::PrintHandler print) {
  executor.setPrintHandler(std::move(print));
  std::vector<TypedArray> arrays = program->call(function.name, arguments);
  executor.setPrintHandler(nullptr);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMutable)
      arrays.push_back(arguments[i]);
  std::vector<HostArray> outputs;
  for (const auto &[type, array] : arrays) {
    outputs.push_back(
        {type, array.shape, std::vector<std::byte>(array.getByteSize())});
    executor.download(array.storage, 0, outputs.back().bytes);
  }
  return outputs;
}

double Caller::timeCall() {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMutable)
      executor.upload(arguments[i].array.storage, inputs[i].bytes);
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
  uint64_t liveBytes = executor.getLargestLiveSet();
  for (const HostArray &input : inputs)
    liveBytes += getPaddedSize(input.bytes.size());
  return concat(
      "{\"min_ms\": ", times.front(),
      ", \"median_ms\": ", (times[count / 2] + times[(count - 1) / 2]) / 2,
      ", \"calls\": ", count, ", \"kernels\": ", getVariant().kernels.size(),
      ", \"launches\": ", last.launches, ", \"barriers\": ", last.barriers,
      ", \"submissions\": ", last.submissions,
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
