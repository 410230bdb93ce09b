//===- PortableTargets.h - The targets of vulkan-portable -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_PORTABLETARGETS_H
#define CONVERTTOSPIRV_LIB_BUNDLE_PORTABLETARGETS_H

#include "Bundle/TargetDescription.h"

namespace mlir::tospirv {

/// The preset that stands for all of `getPortableTargets()`.
constexpr std::string_view kPortablePreset = "vulkan-portable";

/// Returns a target for each family of devices, in order of preference. The
/// last is `vulkan-minimal` under another name.
const std::vector<TargetDescription> &getPortableTargets();

/// Returns the one of those that has this name, or null.
const TargetDescription *lookupPortableTarget(std::string_view name);

/// Returns the `costs` in which Intel's GPUs differ from the cost model's
/// defaults, which describe AMD's and NVIDIA's.
std::map<std::string, double> getIntelCosts();

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_BUNDLE_PORTABLETARGETS_H
