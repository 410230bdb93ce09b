//===- Serialize.cpp - From a module to a validated binary ----------------===//

#include "Finish/Finish.h"

#include "ConvertToSPIRV/Instruction.h"
#include "Finish/DebugInfo.h"
#include "Finish/StandIns.h"
#include "Finish/Validate.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv-tools/optimizer.hpp>

using namespace mlir;

/// Serializes `module` and leaves it as it was. Upstream's serializer changes
/// its input: the users of a loop's or a selection's results are made to use
/// values inside its region, which is invalid IR. So those uses are restored
/// afterwards. A module with instructions that the dialect lacks, or with debug
/// information, needs more changes, which are made to a copy.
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
  bool hasDebugInfo = module->hasAttr(tospirv::kDebugInfoAttrName);
  if (hasInstructions || hasDebugInfo) {
    OwningOpRef<spirv::ModuleOp> copy = module.clone();
    tospirv::SymbolNames names;
    if (hasDebugInfo) {
      tospirv::addDebugInstructions(*copy);
      names = tospirv::getDebugNames(*copy);
    }
    return tospirv::serializeWithStandIns(*copy, names, words);
  }
  LogicalResult result = spirv::serialize(module, words);
  for (auto [use, value] : uses)
    use->set(value);
  return result;
}

FailureOr<SmallVector<uint32_t, 0>>
tospirv::serializeModule(spirv::ModuleOp module) {
  if (!module.getVceTriple())
    return emitError(module.getLoc())
           << "the SPIR-V module states no version; run finish-spirv first";

  SmallVector<uint32_t, 0> words;
  if (failed(serializeIntact(module, words)))
    return failure();
  return words;
}

/// Clamps every index in `words`, the binary of `module`, to its array.
static LogicalResult clamp(spirv::ModuleOp module,
                           SmallVectorImpl<uint32_t> &words) {
  spv_target_env environment = SPV_ENV_MAX;
  spvParseTargetEnv(tospirv::getEnvironment(module).str().c_str(),
                    &environment);
  std::string report;
  spvtools::Optimizer optimizer(environment);
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char *,
                                   const spv_position_t &,
                                   const char *message) { report += message; });
  optimizer.RegisterPass(spvtools::CreateGraphicsRobustAccessPass());
  std::vector<uint32_t> clamped;
  if (optimizer.Run(words.data(), words.size(), &clamped)) {
    words.assign(clamped.begin(), clamped.end());
    return success();
  }
  // The optimizer also refuses what the validator does, which says more.
  if (failed(tospirv::validateBinary(module, words)))
    return failure();
  return emitError(module.getLoc())
         << "cannot keep this kernel's accesses in bounds: "
         << StringRef(report).trim();
}

FailureOr<SmallVector<uint32_t, 0>>
tospirv::serializeAndValidate(spirv::ModuleOp module, bool clampAccesses) {
  FailureOr<SmallVector<uint32_t, 0>> words = serializeModule(module);
  if (failed(words) || (clampAccesses && failed(clamp(module, *words))) ||
      failed(validateBinary(module, *words)))
    return failure();
  return words;
}
