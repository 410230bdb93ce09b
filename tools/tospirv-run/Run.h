//===- Run.h - What tospirv-run does ----------------------------*- C++ -*-===//
//
// The tool's actions. They are apart from the parsing of the command line
// because CLI11 and Vulkan-Hpp are each slow to compile, and this way no file
// includes both.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H

#include <string>
#include <vector>

namespace mlir::tospirv::runtime {

/// The command line; docs/tospirv-run.md describes each option.
struct RunOptions {
  std::string program;
  std::string function = "main";
  std::vector<std::string> targets;
  std::vector<std::string> weights;
  std::vector<std::string> compileArguments;
  bool demoteF64 = false;
  bool fastMath = false;
  bool debugInfo = false;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  unsigned device = 0;
  unsigned benchmarkCalls = 0;
  bool profile = false;
  std::string traceFile;
  std::string tuningFile;
  /// How many strategies `tune` tries for each kernel. Each costs one
  /// compilation of the program.
  unsigned candidates = 16;
  /// The format of `printKernelStats`: "text" or "json".
  std::string kernelStats;
  bool disassemble = false;
  bool listsFunctions = false;
};

void printDevices();
void printDeviceTarget(unsigned device);
/// Calls the function, writes its outputs, and measures it if asked to.
void run(const RunOptions &options);
/// Finds the fastest strategy for each kernel, and writes the tuning file.
void tune(const RunOptions &options);
/// Prints what the driver reports of each kernel, and runs nothing.
void printKernelStats(const RunOptions &options);
/// Prints each function with its type, and opens no device.
void printFunctions(const RunOptions &options);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H
