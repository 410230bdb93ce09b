//===- Data.h - The inputs and outputs of a run -----------------*- C++ -*-===//
//
// Turns `--input` and `--output` into arrays and back. An `index` is int64 in
// files and 32 bits everywhere else.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H

#include "HostArray.h"

namespace mlir::tospirv::runtime {

/// Reads a .npy file or an inline value, and checks it against `parameter`.
HostArray readInput(const std::string &input,
                    const bundle::Parameter &parameter);

/// Fails early if `paths` cannot be where `count` outputs of `program` go.
void checkOutputs(std::span<const std::string> paths, size_t count,
                  const std::string &program);

/// Replaces `paths` by the first of `arrays`, and prints the rest and `report`.
void writeOutputs(std::span<const std::string> paths,
                  std::vector<HostArray> arrays, const std::string &report);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
