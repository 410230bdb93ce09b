//===- Outputs.h - Replace files whole or not at all ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H
#define CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H

#include "Support/Result.h"

#include <span>

namespace mlir::tospirv {

/// Tells early whether `paths` can be replaced. None may be `program`.
Result<> checkReplaceable(std::span<const std::string> paths,
                          const std::string &program);

struct Contents {
  std::string header;
  std::span<const std::byte> bytes = {};
};

/// Gives each of `paths` its `contents`, and prints `text`. If any of that
/// cannot be written, no file changes. Links are followed and permissions kept.
/// Devices, pipes and the standard streams are written directly.
Result<> replaceFiles(std::span<const std::string> paths,
                      std::span<const Contents> contents,
                      const std::string &text = {});

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H
