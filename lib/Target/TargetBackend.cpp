//===- TargetBackend.cpp - The back ends ----------------------------------===//

#include "Target/TargetBackend.h"

#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "Finish/Finish.h"

#include <span>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
class VulkanBackend : public TargetBackend {
public:
  StringRef getName() const override { return "vulkan"; }

  void buildTranslationPipeline(OpPassManager &pm,
                                bool validate) const override {
    ConvertToSPIRVPassOptions options;
    options.convertGPUModules = true;
    pm.addPass(createConvertToSPIRVPass(options));
    pm.addPass(createFinishSPIRVPass({validate}));
  }

  FailureOr<std::vector<std::byte>>
  serialize(KernelOp kernel, bundle::Kernel &entry) const override {
    spirv::ModuleOp module = *kernel.getOps<spirv::ModuleOp>().begin();
    FailureOr<SmallVector<uint32_t, 0>> words = serializeAndValidate(module);
    if (failed(words))
      return failure();

    entry.file += ".spv";
    entry.entryPoint = (*module.getOps<spirv::EntryPointOp>().begin()).getFn();
    spirv::VerCapExtAttr needs = module.getVceTripleAttr();
    entry.spirvVersion = {1, static_cast<unsigned>(needs.getVersion())};
    for (spirv::Capability capability : needs.getCapabilities())
      entry.capabilities.emplace_back(spirv::stringifyCapability(capability));
    for (spirv::Extension extension : needs.getExtensions())
      entry.extensions.emplace_back(spirv::stringifyExtension(extension));
    auto bytes = std::as_bytes(std::span(*words));
    return std::vector<std::byte>(bytes.begin(), bytes.end());
  }
};
} // namespace

ArrayRef<const TargetBackend *> tospirv::getTargetBackends() {
  static const VulkanBackend vulkan;
  static const std::array<const TargetBackend *, 1> backends = {&vulkan};
  return backends;
}

const TargetBackend *
tospirv::lookupTargetBackend(const TargetDescription &target, Location loc) {
  for (const TargetBackend *backend : getTargetBackends())
    if (backend->getName() == target.backend)
      return backend;
  InFlightDiagnostic error = emitError(loc)
                             << "there is no back end '" << target.backend
                             << "'; there are: ";
  llvm::interleaveComma(
      getTargetBackends(), error,
      [&](const TargetBackend *backend) { error << backend->getName(); });
  return nullptr;
}
