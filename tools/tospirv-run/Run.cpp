//===- Run.cpp - What tospirv-run does ------------------------------------===//

#include "Run.h"
#include "Caller.h"
#include "Data.h"
#include "Profile.h"

#include <algorithm>
#include <iostream>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// With `--benchmark`, a profile is the median of up to this many calls. All of
/// their timelines are held at once.
constexpr unsigned kMaxProfiledCalls = 25;

void runtime::printDevices() {
  size_t index = 0;
  for (const vulkan::PhysicalDevice &device : vulkan::listDevices()) {
    uint32_t version = device.properties.apiVersion;
    std::cout << index++ << ": " << device.target.name << " ("
              << vk::to_string(device.properties.deviceType) << ", Vulkan "
              << VK_API_VERSION_MAJOR(version) << "."
              << VK_API_VERSION_MINOR(version) << ")\n";
  }
}

void runtime::printDeviceTarget(unsigned device) {
  std::cout << printTarget(vulkan::getDevice(device).target);
}

void runtime::run(const RunOptions &options) {
  Caller caller = Caller::load(options);
  bool isInLine = false;
  std::vector<HostArray> outputs = caller.call([&](std::string_view text) {
    std::cout << text;
    if (!text.empty())
      isInLine = !text.ends_with('\n');
  });
  std::string report;
  if (options.benchmarkCalls != 0)
    report = caller.benchmark(options.benchmarkCalls);
  std::string trace;
  if (options.profile || !options.traceFile.empty()) {
    std::vector<TimedLaunch> timeline = caller.profile(
        std::clamp(options.benchmarkCalls, 1U, kMaxProfiledCalls));
    if (options.profile)
      report = printProfile(timeline) + report;
    if (!options.traceFile.empty())
      trace = printTrace(timeline, caller.getDeviceName(), options.function);
  }
  // Scripts read the results and the report line by line.
  if (isInLine && (outputs.size() > options.outputs.size() || !report.empty()))
    std::cout << '\n';
  writeOutputs(options.outputs, std::move(outputs), report, options.traceFile,
               std::move(trace));
}
