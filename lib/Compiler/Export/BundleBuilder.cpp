//===- BundleBuilder.cpp - From modules to a bundle -----------------------===//

#include "Compiler/Export/BundleBuilder.h"

#include "Compiler/Export/ExportSchedule.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Fills in what the ABI pass has recorded on `kernel`.
static void describeABI(KernelOp kernel, bundle::Kernel &entry) {
  entry.name = kernel.getSymName();
  ABIAttr abi = kernel.getAbiAttr();
  llvm::copy(abi.getWorkgroupSize().asArrayRef(), entry.workgroupSize.begin());
  entry.workgroupMemory = kernel.getWorkgroupMemory();
  entry.subgroupSize = kernel.getSubgroupSize();
  for (BindingAttr attr : abi.getBindings()) {
    bundle::Binding &binding = entry.bindings.emplace_back();
    if (!attr.getWrite())
      binding.access = bundle::Access::Read;
    else if (!attr.getRead())
      binding.access = bundle::Access::Write;
    binding.offset = attr.getOffset();
    binding.isMovable = attr.getMovable();
    binding.isAddressed = attr.getAddressed();
    if (attr.getSize() != 0)
      binding.size = attr.getSize();
  }
  for (Type type : abi.getPushConstants())
    entry.pushConstants.push_back(type.isIndex() ? bundle::PushConstant::Index
                                                 : bundle::PushConstant::I32);
  for (StringAttr message : abi.getAssertions())
    entry.assertions.push_back(message.str());
  if (ChoiceAttr choice = kernel.getChoiceAttr()) {
    entry.key = choice.getKey().str();
    entry.strategy = llvm::to_string(choice.getStrategy());
  }
}

LogicalResult BundleBuilder::addVariant(ModuleOp module, Serializer serialize) {
  bundle::Variant &variant = manifest.variants.emplace_back();
  variant.target = getTarget(module);

  auto kernels = llvm::to_vector(module.getOps<KernelOp>());
  std::vector<std::string> binaries(kernels.size());
  variant.kernels.resize(kernels.size());
  if (failed(failableParallelForEachN(
          module.getContext(), 0, kernels.size(), [&](size_t number) {
            bundle::Kernel &entry = variant.kernels[number];
            describeABI(kernels[number], entry);
            // A symbol may be any text, so it stays out of file names.
            entry.file = "kernel_" + std::to_string(numKernels + number);
            FailureOr<std::string> binary = serialize(kernels[number], entry);
            if (succeeded(binary))
              binaries[number] = std::move(*binary);
            return LogicalResult(binary);
          })))
    return failure();

  numKernels += kernels.size();

  // Similar targets give many of the same kernels, whose files they share.
  size_t numEarlier = kernelFiles.size();
  for (auto [entry, binary] : llvm::zip_equal(variant.kernels, binaries)) {
    auto same = fileNumbers.try_emplace(binary, kernelFiles.size()).first;
    if (same->second < numEarlier)
      entry.file = kernelFiles[same->second].first;
    else
      kernelFiles.emplace_back(entry.file, same->first());
  }
  return exportSchedules(module, variant, constants);
}

std::vector<bundle::File> BundleBuilder::finish() {
  std::vector<bundle::File> files = constants.getFiles();
  manifest.constants = constants.getConstants();
  for (const auto &[name, bytes] : kernelFiles)
    files.push_back(
        {name, std::as_bytes(std::span(bytes.data(), bytes.size()))});
  return files;
}

LogicalResult BundleBuilder::write(StringRef path, Location loc) {
  std::vector<bundle::File> files = finish();
  if (Result<> written = bundle::writeBundle(path.str(), manifest, files);
      !written)
    return emitError(loc, written.error());
  return success();
}

FailureOr<std::vector<std::byte>>
BundleBuilder::serializeToMemory(Location loc) {
  std::vector<bundle::File> files = finish();
  Result<std::vector<std::byte>> bytes =
      bundle::serializeBundle(manifest, files);
  if (!bytes)
    return emitError(loc, bytes.error());
  return std::move(*bytes);
}
