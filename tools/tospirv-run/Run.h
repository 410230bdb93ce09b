//===- Run.h - What tospirv-run does ----------------------------*- C++ -*-===//
//
// Kept apart from the command line, since CLI11 and Vulkan-Hpp are each slow to
// compile.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H

#include <string>
#include <vector>

namespace mlir::tospirv::runtime {

struct RunOptions {
  std::string program;
  std::string function = "main";
  std::vector<std::string> targets;
  std::vector<std::string> compileArguments;
  bool demoteF64 = false;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  unsigned device = 0;
  unsigned benchmarkCalls = 0;
  bool profile = false;
  std::string tuningFile;
  unsigned candidates = 16;
};

void printDevices();
void printDeviceTarget(unsigned device);
void run(const RunOptions &options);
void tune(const RunOptions &options);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_RUN_H
