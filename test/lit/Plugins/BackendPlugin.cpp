//===- BackendPlugin.cpp - Back ends that try the compiler's promises -----===//

#include "ConvertToSPIRV/TargetBackend.h"
#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Uses a dialect that nothing else in the compiler loads.
struct ForeignPass final : PassWrapper<ForeignPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ForeignPass)

  StringRef getArgument() const override { return "test-foreign"; }
  StringRef getName() const override { return "ForeignPass"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<emitc::EmitCDialect>();
  }

  void runOnOperation() override {
    if (!getContext().getLoadedDialect<emitc::EmitCDialect>())
      return signalPassFailure();
    getOperation()->setAttr("test.mark",
                            emitc::OpaqueAttr::get(&getContext(), "seen"));
  }
};

struct ForeignBackend final : TargetBackend {
  StringRef getName() const override { return "foreign"; }
  void buildTranslationPipeline(OpPassManager &pm) const override {
    pm.addPass(std::make_unique<ForeignPass>());
    TargetBackend::buildTranslationPipeline(pm);
  }
};

/// Its engine runs fallbacks, which by default only Vulkan's does.
struct RoomyBackend final : TargetBackend {
  StringRef getName() const override { return "roomy"; }
  ABIPolicy getABIPolicy() const override {
    return {/*hasFallbacks=*/true, /*clampsAccesses=*/false};
  }
};

struct IdleBackend final : TargetBackend {
  IdleBackend(StringRef name, StringRef preset) : name(name), preset(preset) {}
  StringRef getName() const override { return name; }
  StringRef getPreset() const override { return preset; }
  void buildTranslationPipeline(OpPassManager &pm) const override {}

  StringRef name, preset;
};

} // namespace

static void addBackend(std::unique_ptr<TargetBackend> backend) {
  llvm::logAllUnhandledErrors(registerTargetBackend(std::move(backend)),
                              llvm::errs());
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Backends", "1", [](DialectRegistry *) {
            addBackend(std::make_unique<ForeignBackend>());
            addBackend(std::make_unique<IdleBackend>("idle", "{}"));
            addBackend(std::make_unique<IdleBackend>("metal", "{}"));
            addBackend(std::make_unique<IdleBackend>("odd", "[]"));
            addBackend(std::make_unique<RoomyBackend>());
          }};
}
