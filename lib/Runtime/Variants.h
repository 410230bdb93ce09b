//===- Variants.h - Which variant of a bundle a device runs -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H

#include "Bundle/Manifest.h"
#include "Runtime/Vulkan/Features.h"

namespace mlir::tospirv::runtime {

/// Returns the index of the first variant that `device` can run, or fails with
/// the reason for each.
size_t chooseVariant(const bundle::Manifest &manifest,
                     const TargetDescription &device);

Requirements getRequirements(const bundle::Variant &variant);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VARIANTS_H
