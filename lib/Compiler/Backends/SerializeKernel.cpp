//===- SerializeKernel.cpp - A kernel's file ------------------------------===//

#include "Compiler/Backends/SerializeKernel.h"

#include "Compiler/Backends/Backends.h"
#include "Finish/Finish.h"

using namespace mlir;
using namespace mlir::tospirv;

FailureOr<std::string> tospirv::serializeKernel(KernelOp kernel,
                                                bundle::Kernel &entry) {
  const TargetBackend *backend =
      lookupTargetBackend(getTarget(kernel), kernel.getLoc());
  if (!backend)
    return failure();
  spirv::ModuleOp module = *kernel.getOps<spirv::ModuleOp>().begin();
  FailureOr<SmallVector<uint32_t, 0>> binary = serializeAndValidate(
      module, kernel.getUnguarded() &&
                  getTargetAttr(kernel).getPolicy().clampsAccesses);
  if (failed(binary))
    return failure();
  FailureOr<KernelFile> file = backend->serialize(module, *binary);
  if (failed(file))
    return failure();

  entry.file += file->suffix;
  entry.entryPoint = file->entryPoint;
  entry.language = file->language;
  entry.languageVersion = file->languageVersion;
  entry.pushConstantSlot = file->pushConstantSlot;
  entry.workgroupCountSlot = file->workgroupCountSlot;
  spirv::VerCapExtAttr needs = module.getVceTripleAttr();
  entry.spirvVersion = {1, static_cast<unsigned>(needs.getVersion())};
  for (spirv::Capability capability : needs.getCapabilities())
    entry.capabilities.emplace_back(spirv::stringifyCapability(capability));
  for (spirv::Extension extension : needs.getExtensions())
    entry.extensions.emplace_back(spirv::stringifyExtension(extension));
  return std::move(file->contents);
}
