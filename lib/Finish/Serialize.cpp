//===- Serialize.cpp - From a module to a validated binary ----------------===//

#include "Finish/Finish.h"

#include "ConvertToSPIRV/Instruction.h"
#include "Finish/StandIns.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

using namespace mlir;

/// Returns the rules to validate by. For a shader, those are the rules of the
/// oldest Vulkan that accepts `version`.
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

bool tospirv::canValidate(spirv::Capability capability) {
  std::vector<uint32_t> words;
  return spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
      .Assemble(("OpCapability " + spirv::stringifyEnum(capability)).str(),
                &words);
}

/// Serializes `module` and leaves it as it was. Upstream's serializer changes
/// its input: the users of a loop's or a selection's results are made to use
/// values inside its region, which is invalid IR. So those uses are restored
/// afterwards. A module with instructions that the dialect lacks needs more
/// changes, which are made to a copy.
static LogicalResult serializeIntact(spirv::ModuleOp module,
                                     SmallVectorImpl<uint32_t> &words) {
  SmallVector<std::pair<OpOperand *, Value>> uses;
  bool hasInstructions = false;
  module->walk([&](Operation *op) {
    hasInstructions |= tospirv::isInstruction(op);
    if (isa<spirv::LoopOp, spirv::SelectionOp>(op))
      for (OpOperand &use : op->getUses())
        uses.emplace_back(&use, use.get());
  });
  if (hasInstructions) {
    OwningOpRef<spirv::ModuleOp> copy = module.clone();
    return tospirv::serializeWithStandIns(*copy, words);
  }
  LogicalResult result = spirv::serialize(module, words);
  for (auto [use, value] : uses)
    use->set(value);
  return result;
}

FailureOr<SmallVector<uint32_t, 0>>
tospirv::serializeAndValidate(spirv::ModuleOp module, bool clampAccesses) {
  std::optional<spirv::VerCapExtAttr> triple = module.getVceTriple();
  if (!triple)
    return emitError(module.getLoc())
           << "the SPIR-V module states no version; run finish-spirv first";

  SmallVector<uint32_t, 0> words;
  if (failed(serializeIntact(module, words)))
    return failure();

  std::string report;
  auto addToReport = [&](spv_message_level_t, const char *,
                         const spv_position_t &,
                         const char *message) { report += message; };
  spv_target_env environment = getEnvironment(module, triple->getVersion());
  if (clampAccesses) {
    spvtools::Optimizer optimizer(environment);
    optimizer.SetMessageConsumer(addToReport);
    optimizer.RegisterPass(spvtools::CreateGraphicsRobustAccessPass());
    std::vector<uint32_t> clamped;
    if (!optimizer.Run(words.data(), words.size(), &clamped))
      return emitError(module.getLoc())
             << "cannot keep this kernel's accesses in bounds: "
             << StringRef(report).trim();
    words.assign(clamped.begin(), clamped.end());
  }
  spvtools::SpirvTools tools(environment);
  tools.SetMessageConsumer(addToReport);
  // Friendly names only improve a message, and cost a pass over every module.
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  if (!tools.Validate(words.data(), words.size(), options))
    return emitError(module.getLoc())
           << "the SPIR-V module is invalid: " << StringRef(report).trim();
  return words;
}
