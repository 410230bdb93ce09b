//===- Translate.cpp - Run a back end on a kernel -------------------------===//
//
// Gives the `gpu.module` of a kernel the SPIR-V environment of the target, runs
// the passes of the target's back end, and checks the `spirv.module` that they
// leave. Back ends may come from plugins, so that result is not taken on trust.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Backends/Passes.h"

#include "Bundle/Manifest.h"
#include "Compiler/Backends/Backends.h"
#include "Compiler/Backends/SubgroupSize.h"
#include "Finish/Finish.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_TRANSLATEPASS
#include "Compiler/Backends/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `capability` implies a type that `target` does not list. In SPIR-V,
/// declaring DotProductInput4x8Bit declares Int8 too, and MLIR concludes that a
/// target with the first has the second. On a device they are separate
/// features, and one without the second can use neither.
static bool impliesMissingType(spirv::Capability capability,
                               const TargetDescription &target) {
  using enum spirv::Capability;
  return llvm::any_of(
      spirv::getRecursiveImpliedCapabilities(capability),
      [&](spirv::Capability implied) {
        return llvm::is_contained({Int8, Int16, Int64, Float16, Float64},
                                  implied) &&
               !target.hasCapability(spirv::stringifyCapability(implied));
      });
}

/// `subgroupSize` is the one that the kernel will run with, or 0 if unknown.
static spirv::TargetEnvAttr getTargetEnv(MLIRContext *context,
                                         const TargetDescription &target,
                                         uint32_t subgroupSize) {
  // No op can need what MLIR has no name for.
  SmallVector<spirv::Capability> capabilities;
  for (const std::string &name : target.capabilities)
    if (std::optional<spirv::Capability> known =
            spirv::symbolizeCapability(name);
        known && !impliesMissingType(*known, target))
      capabilities.push_back(*known);
  SmallVector<spirv::Extension> extensions;
  for (const std::string &name : target.extensions)
    if (std::optional<spirv::Extension> known = spirv::symbolizeExtension(name))
      extensions.push_back(*known);
  auto version = static_cast<spirv::Version>(std::min(
      target.spirvVersion.minorNumber, spirv::getMaxEnumValForVersion()));

  const TargetLimits &limits = target.limits;
  std::optional<int> fixedSize;
  if (subgroupSize != 0)
    fixedSize = subgroupSize;
  auto resources = spirv::ResourceLimitsAttr::get(
      context, static_cast<int>(limits.workgroupMemory),
      static_cast<int>(limits.workgroupInvocations),
      Builder(context).getI32ArrayAttr(
          llvm::to_vector_of<int32_t>(limits.workgroupSize)),
      fixedSize.value_or(
          spirv::getDefaultResourceLimits(context).getSubgroupSize()),
      fixedSize, fixedSize, ArrayAttr(), ArrayAttr());
  return spirv::TargetEnvAttr::get(
      spirv::VerCapExtAttr::get(version, capabilities, extensions, context),
      resources, spirv::ClientAPI::Vulkan);
}

static uint64_t getSizeInBytes(Type type) {
  if (type.isIntOrFloat())
    return type.isInteger(1) ? 4 : type.getIntOrFloatBitWidth() / 8;
  auto composite = cast<spirv::CompositeType>(type);
  if (!isa<spirv::StructType>(type))
    return composite.getNumElements() *
           getSizeInBytes(composite.getElementType(0));
  return llvm::sum_of(
      llvm::map_range(cast<spirv::StructType>(type).getElementTypes(),
                      getSizeInBytes),
      uint64_t(0));
}

/// Records the workgroup memory of `kernel`, and checks it against the limit.
/// That must wait for the SPIR-V, because the conversion adds variables too.
static LogicalResult setWorkgroupMemory(KernelOp kernel,
                                        const TargetLimits &limits) {
  uint64_t bytes = 0;
  kernel.walk([&](spirv::GlobalVariableOp variable) {
    // Leave room for the driver to align each variable.
    if (variable.storageClass() == spirv::StorageClass::Workgroup)
      bytes += llvm::alignTo(
          getSizeInBytes(
              cast<spirv::PointerType>(variable.getType()).getPointeeType()),
          bundle::kArrayPadding);
  });
  if (bytes > limits.workgroupMemory)
    return emitError(kernel.getLoc())
           << "the kernel uses " << bytes
           << " bytes of workgroup memory, but the target has "
           << limits.workgroupMemory;
  kernel.setWorkgroupMemory(bytes);
  return success();
}

namespace {
/// Holds every back end's pipeline, so that the pass manager knows the dialects
/// that they create, and its instrumentation reaches their passes.
class TranslatePass : public tospirv::impl::TranslatePassBase<TranslatePass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const auto &[backend, pipeline] : buildPipelines())
      pipeline.getDependentDialects(registry);
  }

  LogicalResult initialize(MLIRContext *context) override {
    pipelines = buildPipelines();
    return success();
  }

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    TargetDescription target = getTarget(kernel);
    const TargetBackend *backend = lookupTargetBackend(target, kernel.getLoc());
    if (!backend || failed(settleSubgroupSize(kernel)))
      return signalPassFailure();
    for (auto source : kernel.getOps<gpu::GPUModuleOp>()) {
      source.removeTargetsAttr();
      source->setAttr(spirv::getTargetEnvAttrName(),
                      getTargetEnv(&getContext(), target,
                                   kernel.getSubgroupSize()
                                       ? kernel.getSubgroupSize()
                                       : target.subgroupSize));
    }
    if (failed(runPipeline(pipelines[backend], kernel)) ||
        failed(checkResult(kernel, *backend)) ||
        failed(setWorkgroupMemory(kernel, target.limits)))
      return signalPassFailure();
    for (auto source :
         llvm::make_early_inc_range(kernel.getOps<gpu::GPUModuleOp>()))
      source.erase();
  }

private:
  using Pipelines = std::map<const TargetBackend *, OpPassManager>;

  Pipelines buildPipelines() const {
    Pipelines result;
    for (const TargetBackend *backend : getTargetBackends())
      backend->buildTranslationPipeline(
          result.try_emplace(backend, KernelOp::getOperationName())
              .first->second);
    return result;
  }

  LogicalResult checkResult(KernelOp kernel, const TargetBackend &backend) {
    auto modules = kernel.getOps<spirv::ModuleOp>();
    if (!llvm::hasSingleElement(modules) ||
        !llvm::hasSingleElement(
            (*modules.begin()).getOps<spirv::EntryPointOp>()))
      return emitError(kernel.getLoc())
             << "the passes of the back end '" << backend.getName()
             << "' must leave one spirv.module with one entry point";
    return success(!validate ||
                   succeeded(serializeAndValidate(*modules.begin())));
  }

  Pipelines pipelines;
};
} // namespace
