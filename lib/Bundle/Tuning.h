//===- Tuning.h - Strategies that were measured on a device -----*- C++ -*-===//
//
// `tospirv-run --tune` writes this file, and the compiler reads it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H
#define CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H

#include "Support/Result.h"

#include <string_view>
#include <vector>

namespace mlir::tospirv {

constexpr unsigned kTuningVersion = 1;
constexpr size_t kMaxTuningFileSize = size_t(16) << 20;

/// As in the kernel's entry of a manifest.
struct TunedKernel {
  std::string key;
  std::string strategy;
};

struct Tuning {
  /// The name of the target.
  std::string target;
  std::vector<TunedKernel> kernels;
};

Result<Tuning> parseTuning(std::string_view json);
std::string printTuning(const Tuning &tuning);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H
