//===- KernelStats.cpp - tospirv-run --kernel-stats -----------------------===//
//
// Has the driver compile each kernel, as it would for a call, and prints what
// it reports of the machine code. No memory is allocated on the device and
// nothing is submitted, so this needs neither inputs nor real hardware.
//
//===----------------------------------------------------------------------===//

#include "OpenBundle.h"
#include "Run.h"
#include "Runtime/Pipelines.h"
#include "Runtime/Variants.h"
#include "Runtime/Vulkan/Executables.h"
#include "Support/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

namespace {
struct KernelReport {
  const bundle::Kernel *kernel;
  std::vector<vulkan::Executable> executables;
};
} // namespace

static void printText(const vulkan::Executable &executable) {
  std::cout << "  " << executable.name;
  if (executable.subgroupSize != 0)
    std::cout << ", with subgroups of " << executable.subgroupSize;
  std::cout << "\n";
  size_t width = 0;
  for (const vulkan::Statistic &statistic : executable.statistics)
    width = std::max(width, statistic.name.size());
  for (const vulkan::Statistic &statistic : executable.statistics) {
    std::cout << "    " << std::left << std::setw(int(width)) << statistic.name
              << "  " << std::boolalpha;
    std::visit([](auto value) { std::cout << value << "\n"; }, statistic.value);
  }
  if (!executable.disassembly.empty())
    std::cout << "\n" << executable.disassembly << "\n";
}

static void printText(std::span<const KernelReport> reports) {
  for (const auto &[kernel, executables] : reports) {
    auto [x, y, z] = kernel->workgroupSize;
    std::cout << kernel->name << " (" << kernel->file << "), workgroups of "
              << x << " x " << y << " x " << z << "\n";
    if (!kernel->strategy.empty())
      std::cout << "  " << kernel->strategy << "\n";
    for (const vulkan::Executable &executable : executables)
      printText(executable);
  }
}

static nlohmann::ordered_json toJSON(const vulkan::Executable &executable) {
  nlohmann::ordered_json statistics = nlohmann::ordered_json::object();
  for (const vulkan::Statistic &statistic : executable.statistics)
    std::visit([&](auto value) { statistics[statistic.name] = value; },
               statistic.value);
  nlohmann::ordered_json json = {{"name", executable.name},
                                 {"subgroup_size", executable.subgroupSize},
                                 {"statistics", statistics}};
  if (!executable.disassembly.empty())
    json["disassembly"] = executable.disassembly;
  return json;
}

static void printJSON(const TargetDescription &device,
                      const TargetDescription &target,
                      std::span<const KernelReport> reports) {
  nlohmann::ordered_json kernels = nlohmann::ordered_json::array();
  for (const auto &[kernel, executables] : reports) {
    nlohmann::ordered_json described = nlohmann::ordered_json::array();
    for (const vulkan::Executable &executable : executables)
      described.push_back(toJSON(executable));
    kernels.push_back({{"name", kernel->name},
                       {"file", kernel->file},
                       {"workgroup_size", kernel->workgroupSize},
                       {"strategy", kernel->strategy},
                       {"executables", described}});
  }
  nlohmann::ordered_json json = {
      {"device", device.name}, {"target", target.name}, {"kernels", kernels}};
  // Nothing checks that a driver's text is UTF-8.
  std::cout << json.dump(2, ' ', false,
                         nlohmann::ordered_json::error_handler_t::replace)
            << "\n";
}

void runtime::printKernelStats(const RunOptions &options) {
  vulkan::PhysicalDevice physical = vulkan::getDevice(options.device);
  vulkan::checkDescribesExecutables(physical);
  OpenBundle opened(options, physical.target);
  const bundle::Variant &variant =
      opened.manifest.variants[chooseVariant(opened.manifest, physical.target)];
  vulkan::FeatureNames features = getNeededFeatures(variant);
  features.insert(vulkan::kExecutableInfo);
  vulkan::Device device(std::move(physical), features);

  // All kernels are compiled before any is printed, so that an error leaves no
  // partial output.
  std::vector<KernelReport> reports;
  for (const bundle::Kernel &kernel : variant.kernels) {
    vulkan::Pipeline pipeline =
        loadPipeline(device, opened.getReader(), kernel,
                     vulkan::getCaptureFlags(options.disassemble));
    reports.push_back({&kernel, vulkan::describeExecutables(device, pipeline)});
  }
  if (options.kernelStats == "json")
    printJSON(device.getTarget(), variant.target, reports);
  else
    printText(reports);
}
