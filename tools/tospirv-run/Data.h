//===- Data.h - The inputs and outputs of a run -----------------*- C++ -*-===//
//
// Turns `--input` and `--output` into arrays and back. An `index` is int64 in
// files and 32 bits everywhere else.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H

#include "HostArray.h"

#include <filesystem>

namespace mlir::tospirv::runtime {

/// Reads a .npy file or an inline value, and checks it against `parameter`.
HostArray readInput(const std::string &input,
                    const bundle::Parameter &parameter);

/// Fails early if `paths` cannot be where `count` outputs go.
void checkOutputs(std::span<const std::string> paths, size_t count);

/// Has `write` make the contents of each of `paths`, given its number and where
/// to put them. If one cannot be written, no file changes.
void replaceFiles(
    std::span<const std::string> paths,
    const std::function<void(size_t, const std::filesystem::path &)> &write);

/// Replaces `paths` by the first of `arrays`.
void writeOutputs(std::span<const std::string> paths,
                  std::span<const HostArray> arrays);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_DATA_H
