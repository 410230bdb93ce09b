//===- Tuning.h - Strategies that were measured on a device -----*- C++ -*-===//
//
// The contents of a tuning file, which `tospirv-run --tune` writes and
// `tospirv-compile --tuning` reads. docs/strategies.md describes it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H
#define CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H

#include "Support/Result.h"

#include <string_view>
#include <vector>

namespace mlir::tospirv {

constexpr unsigned kTuningVersion = 1;
/// A tuning file is read into memory whole. An entry is one short line, so a
/// file that is larger than this is something else.
constexpr size_t kMaxTuningFileSize = size_t(16) << 20;

/// The strategy to use for each kernel that has this key. Both are spelled as
/// in `bundle::Kernel`.
struct TunedKernel {
  std::string key;
  std::string strategy;
};

struct Tuning {
  /// The name of the target on which the strategies were measured.
  std::string target;
  std::vector<TunedKernel> kernels;
};

Result<Tuning> parseTuning(std::string_view json);
std::string printTuning(const Tuning &tuning);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_BUNDLE_TUNING_H
