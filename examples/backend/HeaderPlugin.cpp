//===- HeaderPlugin.cpp - A back end that writes kernels as C arrays ------===//

#include "ConvertToSPIRV/TargetBackend.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct HeaderBackend final : TargetBackend {
  StringRef getName() const override { return "header"; }

  void buildTranslationPipeline(OpPassManager &pm) const override {
    TargetBackend::buildTranslationPipeline(pm);
    pm.addNestedPass<spirv::ModuleOp>(spirv::createSPIRVCanonicalizeGLPass());
  }

  FailureOr<KernelFile> serialize(spirv::ModuleOp module,
                                  ArrayRef<uint32_t> binary) const override {
    KernelFile file;
    file.contents =
        llvm::formatv("{{{0:$[,\n]@[x]}}\n", llvm::iterator_range(binary));
    file.suffix = ".inc";
    file.entryPoint = (*module.getOps<spirv::EntryPointOp>().begin()).getFn();
    file.language = "c";
    return file;
  }
};
} // namespace

static void registerHeaderBackend(DialectRegistry *) {
  llvm::logAllUnhandledErrors(
      registerTargetBackend(std::make_unique<HeaderBackend>()), llvm::errs());
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Header", "1.0", registerHeaderBackend};
}
