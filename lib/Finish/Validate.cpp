//===- Validate.cpp - Check a binary with SPIRV-Tools ---------------------===//
//
// MLIR may be years newer than the SPIRV-Tools that it is linked with. A
// validator that meets a capability or an instruction from after its time calls
// the module invalid, which sends the user looking for a mistake that is not
// there. So a failure is examined. The validator's age is blamed only if it
// cannot even parse the binary, and the module declares a capability or an
// extension that it does not know. If it can parse every word, then the rule
// that it reports is really broken.
//
//===----------------------------------------------------------------------===//

#include "Finish/Validate.h"

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "llvm/ADT/StringExtras.h"

#include <spirv-tools/libspirv.hpp>

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Version;

/// The rules of SPIR-V itself, without those of any API.
constexpr StringLiteral kUniversal = "spv1.6";
/// The last OpenCL that SPIRV-Tools has rules for. It takes up to SPIR-V 1.2.
constexpr StringLiteral kOpenCL = "opencl2.2";

StringRef tospirv::getEnvironment(spirv::ModuleOp module) {
  Version version = module.getVceTripleAttr().getVersion();
  if (module.getMemoryModel() == spirv::MemoryModel::OpenCL)
    return version <= Version::V_1_2 ? kOpenCL : kUniversal;
  if (spirv::TargetEnvAttr target = spirv::lookupTargetEnv(module))
    version = std::max(version, target.getVersion());
  switch (version) {
  case Version::V_1_0:
    return "vulkan1.0";
  case Version::V_1_1:
  case Version::V_1_2:
  case Version::V_1_3:
    return "vulkan1.1";
  case Version::V_1_4:
    return "vulkan1.1spv1.4";
  case Version::V_1_5:
    return "vulkan1.2";
  case Version::V_1_6:
    return "vulkan1.3";
  }
  llvm_unreachable("unknown SPIR-V version");
}

/// Validates `words` by the rules of `environment`, and sets `report` to the
/// error, if there is one.
static spv_result_t runValidator(StringRef environment,
                                 ArrayRef<uint32_t> words,
                                 std::string &report) {
  spv_target_env rules = SPV_ENV_MAX;
  spvParseTargetEnv(environment.str().c_str(), &rules);
  spvtools::Context context(rules);
  // Friendly names only improve a message, and cost a pass over every module.
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  spv_result_t result =
      spvValidateWithOptions(context.CContext(), options, &binary, &diagnostic);
  report = diagnostic ? StringRef(diagnostic->error).trim() : "";
  spvDiagnosticDestroy(diagnostic);
  return result;
}

/// Whether SPIRV-Tools knows every opcode and every enumerator in `words`.
static bool canParse(ArrayRef<uint32_t> words) {
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  return spvBinaryParse(context.CContext(), /*user_data=*/nullptr, words.data(),
                        words.size(), /*parse_header=*/nullptr,
                        /*parse_instruction=*/nullptr,
                        /*diagnostic=*/nullptr) == SPV_SUCCESS;
}

/// Returns a binary that has just one instruction.
static SmallVector<uint32_t> makeProbe(spirv::Opcode opcode,
                                       ArrayRef<uint32_t> operands) {
  SmallVector<uint32_t> words;
  spirv::appendModuleHeader(words, Version::V_1_6, /*idBound=*/1);
  words.push_back(spirv::getPrefixedOpcode(operands.size() + 1, opcode));
  llvm::append_range(words, operands);
  return words;
}

bool tospirv::canValidate(spirv::Capability capability) {
  return canParse(makeProbe(spirv::Opcode::OpCapability,
                            static_cast<uint32_t>(capability)));
}

/// SPIRV-Tools has no query for an extension, but warns of an unknown one.
static bool knowsExtension(spirv::Extension extension) {
  SmallVector<uint32_t> name;
  spirv::encodeStringLiteralInto(name, spirv::stringifyExtension(extension));
  SmallVector<uint32_t> probe = makeProbe(spirv::Opcode::OpExtension, name);
  bool hasWarned = false;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(
      [&](spv_message_level_t level, const char *, const spv_position_t &,
          const char *) { hasWarned |= level == SPV_MSG_WARNING; });
  tools.Validate(probe.data(), probe.size());
  return !hasWarned;
}

/// Lists what `module` declares and the validator does not know.
static SmallVector<std::string> findUnknownFeatures(spirv::ModuleOp module) {
  spirv::VerCapExtAttr declared = module.getVceTripleAttr();
  SmallVector<std::string> unknown;
  for (spirv::Capability capability : declared.getCapabilities())
    if (!canValidate(capability))
      unknown.push_back(("the capability " + stringifyEnum(capability)).str());
  for (spirv::Extension extension : declared.getExtensions())
    if (!knowsExtension(extension))
      unknown.push_back(("the extension " + stringifyEnum(extension)).str());
  return unknown;
}

std::string tospirv::describeOldValidator(const Twine &feature) {
  return ("this build's SPIRV-Tools, " + Twine(spvSoftwareVersionString()) +
          ", is too old to know " + feature +
          "; build with a newer one, by setting SPIRV-Tools_DIR")
      .str();
}

FailureOr<StringRef> tospirv::validateBinary(spirv::ModuleOp module,
                                             ArrayRef<uint32_t> words,
                                             StringRef skipOption) {
  StringRef environment = getEnvironment(module);
  std::string report;
  spv_result_t result = runValidator(environment, words, report);
  // The rules for OpenCL refuse the capabilities that its extensions add, such
  // as Int64Atomics. Only the target can say whether the device has those.
  if (environment == kOpenCL && result == SPV_ERROR_INVALID_CAPABILITY) {
    environment = kUniversal;
    result = runValidator(environment, words, report);
  }
  if (result == SPV_SUCCESS)
    return environment;

  SmallVector<std::string> unknown = findUnknownFeatures(module);
  if (unknown.empty() || canParse(words))
    return emitError(module.getLoc())
           << "the SPIR-V module is invalid: " << report;
  InFlightDiagnostic error = emitError(module.getLoc());
  error << "cannot validate the SPIR-V module: "
        << describeOldValidator(llvm::join(unknown, " or "));
  if (!skipOption.empty())
    error << ", or use " << skipOption << " and run a newer spirv-val";
  return error;
}
