//===- Validate.cpp - Serialize and validate a module ---------------------===//

#include "Finish/Finish.h"

#include "mlir/IR/OwningOpRef.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv-tools/libspirv.hpp>

using namespace mlir;

static spv_target_env getEnvironment(spirv::ModuleOp module,
                                     spirv::Version version) {
  if (module.getMemoryModel() == spirv::MemoryModel::OpenCL)
    return SPV_ENV_UNIVERSAL_1_6;
  switch (version) {
  case spirv::Version::V_1_0:
    return SPV_ENV_VULKAN_1_0;
  case spirv::Version::V_1_1:
  case spirv::Version::V_1_2:
  case spirv::Version::V_1_3:
    return SPV_ENV_VULKAN_1_1;
  case spirv::Version::V_1_4:
    return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
  case spirv::Version::V_1_5:
    return SPV_ENV_VULKAN_1_2;
  case spirv::Version::V_1_6:
    return SPV_ENV_VULKAN_1_3;
  }
  llvm_unreachable("unknown SPIR-V version");
}

FailureOr<SmallVector<uint32_t, 0>>
tospirv::serializeAndValidate(spirv::ModuleOp module) {
  std::optional<spirv::VerCapExtAttr> triple = module.getVceTriple();
  if (!triple)
    return emitError(module.getLoc())
           << "the SPIR-V module states no version; run finish-spirv first";

  // The serializer rewires the results of loops and selections as it goes.
  OwningOpRef<spirv::ModuleOp> copy = module.clone();
  SmallVector<uint32_t, 0> words;
  if (failed(spirv::serialize(*copy, words)))
    return failure();

  std::string report;
  spvtools::SpirvTools tools(getEnvironment(module, triple->getVersion()));
  tools.SetMessageConsumer([&](spv_message_level_t, const char *,
                               const spv_position_t &,
                               const char *message) { report += message; });
  // Naming every value for the sake of a message costs a pass over the module.
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!tools.Validate(words.data(), words.size(), options))
    return emitError(module.getLoc())
           << "the SPIR-V module is invalid: " << StringRef(report).trim();
  return words;
}
