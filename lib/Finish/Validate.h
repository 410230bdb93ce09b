//===- Validate.h - Check a binary with SPIRV-Tools -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_VALIDATE_H
#define CONVERTTOSPIRV_FINISH_VALIDATE_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// Returns the environment that `module` is meant for, as `spirv-val
/// --target-env` names it. For a shader, that is the oldest Vulkan that accepts
/// the SPIR-V version of its `spirv.target_env`.
StringRef getEnvironment(spirv::ModuleOp module);

/// Validates `words`, the binary of the finished `module`, and returns the name
/// of the environment whose rules it meets. Otherwise it emits an error, which
/// says either that the module is invalid or that the validator is too old for
/// it. The second suggests `skipOption`, if the caller has a way to skip this.
FailureOr<StringRef> validateBinary(spirv::ModuleOp module,
                                    ArrayRef<uint32_t> words,
                                    StringRef skipOption = {});

/// Whether the SPIRV-Tools that is linked knows `capability`. An older one
/// rejects every module that declares it.
bool canValidate(spirv::Capability capability);

/// Returns a sentence which says that the validator is too old to know
/// `feature`, with its version and how to get a newer one.
std::string describeOldValidator(const Twine &feature);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_VALIDATE_H
