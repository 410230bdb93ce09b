//===- TargetDescription.h - Reading and writing targets --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H
#define CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "Support/Result.h"

namespace mlir::tospirv {

/// Checks that the limits are large enough to compile for.
Result<> verifyTarget(const TargetDescription &target);

/// Parses and verifies a target. Missing fields are as in `defaults`.
Result<TargetDescription> parseTarget(std::string_view json,
                                      const TargetDescription &defaults = {});
std::string printTarget(const TargetDescription &target);

/// Whether a target is given as JSON text, and not as the name of a preset or a
/// file.
bool isTargetText(std::string_view target);

/// Returns the preset of that name, or else the target in that JSON text or
/// file, whose missing fields are as in the preset for its back end. A missing
/// name is the file's, without its suffix.
Result<TargetDescription> lookupTarget(
    const std::string &presetOrFile,
    const std::vector<TargetDescription> &presets = {TargetDescription()});

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H
