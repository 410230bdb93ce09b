//===- Timeline.h - The launches of a profiled call -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_TIMELINE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_TIMELINE_H

#include "Bundle/Manifest.h"

#include <memory>

namespace mlir::tospirv::runtime {

/// What a place in the program does when it is reached once. That is usually
/// one launch, but an array that is too large for a binding may take several.
struct Work {
  /// These two are empty if the schedule has no description of the launch.
  std::string location, ops;
  /// The arrays that are read and written, with the sizes that they have.
  std::string shapes;
  /// 0 if the count is not known.
  uint64_t flops = 0, bytes = 0;
};

struct TimedLaunch {
  const bundle::Kernel *kernel;
  /// The same object for all launches that do this work together.
  std::shared_ptr<const Work> work;
  std::array<uint32_t, 3> workgroups;
  /// In nanoseconds of the device's clock, since the timeline's first launch.
  uint64_t start = 0, end = 0;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_TIMELINE_H
