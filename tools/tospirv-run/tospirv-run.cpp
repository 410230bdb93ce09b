//===- tospirv-run.cpp - Runs a program on a Vulkan device ----------------===//

#include "Run.h"
#include "Support/Error.h"
#include "Support/Process.h"

#include <CLI/CLI.hpp>

#include <iostream>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

static void addOptions(CLI::App &app, RunOptions &options) {
  auto addList = [&](const char *name, std::vector<std::string> &values,
                     const char *type, const char *help) {
    app.add_option(name, values, help)
        ->allow_extra_args(false)
        ->type_name(type);
  };
  app.add_option("program", options.program,
                 "A bundle, or MLIR to compile first (- for standard input)")
      ->type_name("FILE|DIR");
  app.add_option("--function", options.function,
                 "The function to call (default: main)")
      ->type_name("NAME");
  addList("--input", options.inputs, "FILE|VALUE",
          "The next argument: a .npy file, or a value such as 2x2xf32=1,2,3,4 "
          "or [1,2,3]");
  addList("--output", options.outputs, "FILE",
          "The .npy file for the next result or mutable argument; those "
          "without one are printed");
  addList("--target", options.targets, "PRESET|FILE",
          "The target to compile for (default: the device's), or to take from "
          "a bundle");
  addList("--weights", options.weights, "FILE",
          "A safetensors file to compile with (default: PROGRAM.safetensors)");
  addList("--compile-arg", options.compileArguments, "ARG",
          "Passes ARG to tospirv-compile");
  app.add_flag(
      "--demote-f64", options.demoteF64,
      "Compiles f64 arithmetic as f32; arguments and results stay f64");
  app.add_flag("--fast-math", options.fastMath,
               "Compiles with the device's own math functions, and reorders "
               "16-bit sums");
  app.add_flag("-g", options.debugInfo,
               "Compiles with names and source lines in the SPIR-V");
  app.add_option("--device", options.device,
                 "The device, as --list-devices numbers it (default: 0)")
      ->type_name("N");
  app.add_option("--benchmark", options.benchmarkCalls,
                 "Times N more calls, and prints a line of JSON")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000'000).description(""));
  app.add_flag("--profile", options.profile,
               "Prints the source, time, GFLOP/s and GB/s of each kernel");
  app.add_option("--trace", options.traceFile,
                 "Saves the launches of a call as a trace for Perfetto")
      ->type_name("FILE");
  CLI::Option *tune =
      app.add_option("--tune", options.tuningFile,
                     "Tries other strategies on these inputs, and saves the "
                     "fastest for tospirv-compile --tuning")
          ->type_name("FILE")
          ->excludes("--output", "--benchmark", "--profile", "--trace");
  app.add_option("--candidates", options.candidates,
                 "The strategies to try for each kernel (default: 16)")
      ->type_name("N")
      ->check(CLI::Range(1, 10'000).description(""))
      ->needs(tune);
  CLI::Option *kernelStats =
      app.add_flag("--kernel-stats{text}", options.kernelStats,
                   "Runs nothing, and prints what the driver reports of each "
                   "kernel; =json prints it as JSON")
          ->check(CLI::IsMember({"text", "json"}).description(""))
          ->excludes("--input", "--output", "--benchmark", "--profile",
                     "--trace", tune);
  app.add_flag("--disassemble", options.disassemble,
               "Adds each kernel's machine code, if the driver shows it")
      ->needs(kernelStats);
  app.add_flag("--list-functions", options.listsFunctions,
               "Prints the functions and their types, and needs no device")
      ->excludes("--function", "--input", "--output", "--benchmark",
                 "--profile", "--trace", tune, kernelStats);
}

static void runTool(const std::vector<std::string> &arguments) {
  CLI::App app("Runs a program on a Vulkan device.", "tospirv-run");
  // On Windows, CLI11 would take a path that starts with `/` for an option.
  app.allow_windows_style_options(false);
  RunOptions options;
  addOptions(app, options);
  bool listDevices = false;
  bool dumpTarget = false;
  app.add_flag("--list-devices", listDevices,
               "Prints the devices, fastest kind first");
  app.add_flag("--dump-target", dumpTarget,
               "Prints the device's target as JSON");
  app.set_version_flag("--version", "tospirv-run " TOSPIRV_VERSION);
  try {
    // It takes them last first.
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success &request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError &error) {
    fail(error.what(), "; see --help");
  }

  if (listDevices)
    printDevices();
  else if (dumpTarget)
    printDeviceTarget(options.device);
  else if (options.program.empty())
    fail("give a bundle or an MLIR file to run; see --help");
  else if (options.listsFunctions)
    printFunctions(options);
  else if (!options.kernelStats.empty())
    printKernelStats(options);
  else if (!options.tuningFile.empty())
    tune(options);
  else
    run(options);
}

int main(int argc, char **argv) {
  try {
    runTool(os::startTool(argc, argv));
    if (!std::cout.flush())
      fail("cannot write to standard output");
    return 0;
  } catch (const std::bad_alloc &) {
    std::cerr << "tospirv-run: error: out of memory\n";
  } catch (const std::exception &error) {
    std::cerr << "tospirv-run: error: " << error.what() << "\n";
  }
  return 1;
}
