//===- Variants.h - Which variant of a bundle a device runs -----*- C++ -*-===//
//
// A bundle holds the program once for each target that it was compiled for. A
// device need not equal a variant's target: it only has to have what the
// kernels really use, which the manifest lists.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H

#include "Bundle/Manifest.h"
#include "Runtime/Vulkan/Features.h"

namespace mlir::tospirv::runtime {

/// Returns the index of the variant that suits `device` best among those that
/// it can run, or fails with the reason why it cannot run each. A variant comes
/// after others if it assumes more workgroups or a larger buffer range than the
/// device has, if it is for another kind of device, or if it is for another
/// subgroup size. Among equals, the first wins.
size_t chooseVariant(const bundle::Manifest &manifest,
                     const TargetDescription &device);

/// Returns what a device must be opened with to run `variant`.
vulkan::FeatureNames getNeededFeatures(const bundle::Variant &variant);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H
