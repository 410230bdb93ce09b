//===- Data.h - The inputs and outputs of a run -----------------*- C++ -*-===//
//
// Turns `--input` and `--output` into arrays and back. An `index` has 32 bits
// on the device, but is int64 in a .npy file, so it is converted here.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H

#include "HostArray.h"

namespace mlir::tospirv::runtime {

/// Reads a .npy file or an inline value, and checks it against `parameter`.
HostArray readInput(const std::string &input,
                    const bundle::Parameter &parameter);

/// Fails if `paths` cannot be written, or are more than the `count` outputs
/// that there will be. It is for use before the slow work of a run. The file
/// `extraPath`, if there is one, is written with them.
void checkOutputs(std::span<const std::string> paths, size_t count,
                  const std::string &program,
                  const std::string &extraPath = {});

/// Writes the first arrays to `paths`, one each. Prints the remaining arrays,
/// and then `report`. If there is an `extraPath`, it gets `extraText`.
void writeOutputs(std::span<const std::string> paths,
                  std::vector<HostArray> arrays, const std::string &report,
                  const std::string &extraPath, std::string extraText);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
