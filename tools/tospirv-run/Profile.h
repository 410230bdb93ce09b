//===- Profile.h - Tables and traces of timed launches ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_PROFILE_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_PROFILE_H

#include "Runtime/Timeline.h"

#include <span>

namespace mlir::tospirv::runtime {

/// Returns the table that `--profile` prints. docs/profiles.md explains it.
std::string printProfile(std::span<const TimedLaunch> timeline);

/// Returns the trace that `--trace` saves, in Chrome's Trace Event Format.
std::string printTrace(std::span<const TimedLaunch> timeline,
                       const std::string &device, const std::string &function);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_PROFILE_H
