//===- TargetBackend.cpp - The default back end, and the registry ---------===//

#include "Compiler/Backends/Backends.h"
#include "Compiler/IR/Machine.h"

#include "Bundle/PortableTargets.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/Quirks/Passes.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "Finish/Validate.h"
#include "mlir/Pass/PassManager.h"

#include <mutex>

using namespace mlir;
using namespace mlir::tospirv;

void TargetBackend::buildTranslationPipeline(OpPassManager &pm) const {
  ConvertToSPIRVPassOptions options;
  options.convertGPUModules = true;
  options.indexBitwidth = kKernelIndexBitwidth;
  pm.addPass(createConvertToSPIRVPass(options));
  pm.addPass(createGroupBranchesPass());
  pm.addPass(createFinishSPIRVPass({.validate = false}));
}

FailureOr<KernelFile>
TargetBackend::serialize(spirv::ModuleOp module,
                         ArrayRef<uint32_t> binary) const {
  KernelFile file;
  file.contents.assign(reinterpret_cast<const char *>(binary.begin()),
                       reinterpret_cast<const char *>(binary.end()));
  file.suffix = ".spv";
  file.entryPoint = (*module.getOps<spirv::EntryPointOp>().begin()).getFn();
  return file;
}

namespace {

struct VulkanBackend final : TargetBackend {
  StringRef getName() const override { return "vulkan"; }
  StringRef getPreset() const override {
    return R"({"name": "vulkan-minimal"})";
  }
  /// Only Vulkan bundles are run by our runtime. The others are run by a user's
  /// engine, which is spared the longer schedule that fallbacks need.
  ABIPolicy getABIPolicy() const override {
    return {.hasFallbacks = true, .clampsAccesses = true};
  }
};

/// Only grows, so pointers to its back ends stay valid.
class BackendRegistry {
public:
  static BackendRegistry &get() {
    static BackendRegistry registry;
    return registry;
  }

  llvm::Error add(std::unique_ptr<TargetBackend> backend);

  SmallVector<const TargetBackend *> getBackends() {
    std::scoped_lock lock(mutex);
    return llvm::to_vector_of<const TargetBackend *>(
        llvm::make_pointer_range(llvm::make_pointee_range(backends)));
  }

  std::vector<TargetDescription> getPresets() {
    std::scoped_lock lock(mutex);
    return presets;
  }

private:
  BackendRegistry() {
    llvm::cantFail(add(std::make_unique<VulkanBackend>()));
    for (auto create :
         {createMetalBackend, createGLSLBackend, createHLSLBackend})
      llvm::cantFail(add(create()));
  }

  std::mutex mutex;
  std::vector<std::unique_ptr<TargetBackend>> backends;
  std::vector<TargetDescription> presets;
};

} // namespace

llvm::Error BackendRegistry::add(std::unique_ptr<TargetBackend> backend) {
  StringRef name = backend->getName();
  auto refuse = [&](const Twine &reason) {
    return llvm::createStringError("cannot register the back end '" + name +
                                   "': " + reason);
  };
  TargetDescription defaults;
  defaults.name = defaults.backend = name;
  Result<TargetDescription> preset =
      parseTarget(backend->getPreset(), defaults);
  if (!preset)
    return refuse("its preset: " + preset.error());
  if (preset->backend != name)
    return refuse("its preset is for '" + preset->backend + "'");

  std::scoped_lock lock(mutex);
  for (const TargetDescription &other : presets)
    if (other.backend == name || other.name == preset->name)
      return refuse("its name or its preset's is taken");
  presets.push_back(std::move(*preset));
  backends.push_back(std::move(backend));
  return llvm::Error::success();
}

llvm::Error
tospirv::registerTargetBackend(std::unique_ptr<TargetBackend> backend) {
  return BackendRegistry::get().add(std::move(backend));
}

SmallVector<const TargetBackend *> tospirv::getTargetBackends() {
  return BackendRegistry::get().getBackends();
}

const TargetBackend *
tospirv::lookupTargetBackend(const TargetDescription &target, Location loc) {
  SmallVector<const TargetBackend *> backends = getTargetBackends();
  for (const TargetBackend *backend : backends)
    if (backend->getName() == target.backend)
      return backend;
  InFlightDiagnostic error = emitError(loc)
                             << "there is no back end '" << target.backend
                             << "'; there are: ";
  llvm::interleaveComma(backends, error, [&](const TargetBackend *backend) {
    error << backend->getName();
  });
  return nullptr;
}

FailureOr<TargetDescription>
tospirv::resolveTarget(const std::string &presetOrFile, Location loc) {
  if (presetOrFile == kPortablePreset)
    return emitError(loc) << "'" << presetOrFile
                          << "' stands for several targets, and a module has "
                             "one; name one of them, such as '"
                          << presetOrFile << "-32'";
  std::vector<TargetDescription> presets = BackendRegistry::get().getPresets();
  // So that the error for an unknown name lists this one too.
  presets.emplace_back().name = kPortablePreset;
  if (const TargetDescription *portable = lookupPortableTarget(presetOrFile))
    presets.push_back(*portable);
  Result<TargetDescription> target = lookupTarget(presetOrFile, presets);
  if (!target)
    return emitError(loc, target.error());
  if (!lookupTargetBackend(*target, loc))
    return failure();
  // A target that is given as JSON is too long to quote.
  const std::string &label =
      isTargetText(presetOrFile) ? target->name : presetOrFile;
  if (std::optional<std::string> problem = findCostProblem(*target))
    return emitError(loc) << label << ": " << *problem;
  for (const std::string &name : target->capabilities)
    if (!spirv::symbolizeCapability(name))
      emitWarning(loc) << label << ": the capability '" << name
                       << "' is unknown";
  for (const std::string &name : target->extensions)
    if (!spirv::symbolizeExtension(name))
      emitWarning(loc) << label << ": the extension '" << name
                       << "' is unknown";
  dropUnvalidatedMatrices(*target, loc);
  return std::move(*target);
}

void tospirv::dropUnvalidatedMatrices(TargetDescription &target, Location loc) {
  if (target.matrices.empty() ||
      canValidate(spirv::Capability::CooperativeMatrixKHR))
    return;
  target.matrices.clear();
  // A CPU would not have used them.
  if (target.deviceKind == DeviceKind::GPU)
    emitRemark(loc) << "cooperative matrices are not used: "
                    << describeOldValidator(
                           "the capability CooperativeMatrixKHR");
}

void tospirv::setTarget(Operation *module, const TargetDescription &target) {
  ABIPolicy policy =
      lookupTargetBackend(target, module->getLoc())->getABIPolicy();
  module->setAttr(TargetAttr::kAttrName,
                  TargetAttr::get(module->getContext(), target,
                                  kKernelIndexBitwidth, policy));
}
