//===- ConvertToSPIRVPass.cpp - The generic pass --------------------------===//
//
// Finds the roots and their targets. All that is particular to a dialect comes
// from its interface.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ConvertToSPIRVPass.h"

#include "Conversion/PhasePass.h"
#include "Conversion/Tools.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir {
#define GEN_PASS_DEF_CONVERTTOSPIRVPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Calls `loadDependentDialects` on each dialect as it loads. Naming no
/// dialect makes an extension apply to all of them.
class DependentDialectLoader final : public DialectExtensionBase {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DependentDialectLoader)

  DependentDialectLoader() : DialectExtensionBase(/*dialectNames=*/{}) {}

  void apply(MLIRContext *context,
             MutableArrayRef<Dialect *> dialects) const override {
    for (Dialect *dialect : dialects)
      if (auto *interface = dyn_cast<ConvertToSPIRVPatternInterface>(dialect))
        interface->loadDependentDialects(context);
  }

  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<DependentDialectLoader>(*this);
  }
};

class ConvertToSPIRVPass final
    : public impl::ConvertToSPIRVPassBase<ConvertToSPIRVPass> {
public:
  explicit ConvertToSPIRVPass(const ConvertToSPIRVPassOptions &options,
                              RegistryFn addExtensions = nullptr)
      : Base(options), addExtensions(addExtensions) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    if (addExtensions)
      addExtensions(registry);
    // Under an ID of its own, the loader runs after the extensions that attach
    // interfaces, even if the user registered it before them.
    registry.addExtension(TypeID::get<ConvertToSPIRVPass>(),
                          std::make_unique<DependentDialectLoader>());
  }

  LogicalResult initialize(MLIRContext *context) override;
  void runOnOperation() override;

private:
  RegistryFn addExtensions;
  PhasePipelines phases;
};

} // namespace

void tospirv::printConvertibleDialects(const DialectRegistry &registry,
                                       raw_ostream &os) {
  // An interface is attached only when its dialect loads.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  os << "Dialects that convert to SPIR-V: ";
  llvm::interleaveComma(getLoadedInterfaces(&context), os, [&](auto *each) {
    os << each->getDialect()->getNamespace();
  });
  os << '\n';
}

LogicalResult ConvertToSPIRVPass::initialize(MLIRContext *context) {
  if (listDialects)
    printConvertibleDialects(context->getDialectRegistry(), llvm::errs());
  for (const std::string &name : filterDialects) {
    // A dialect that is absent from the IR has not been loaded yet.
    Dialect *dialect = context->getOrLoadDialect(name);
    if (!dialect)
      return emitError(UnknownLoc::get(context))
             << "filter-dialects names the unknown dialect '" << name << "'";
    if (!isa<ConvertToSPIRVPatternInterface>(dialect))
      return emitError(UnknownLoc::get(context))
             << "filter-dialects names the dialect '" << name
             << "', for which no ConvertToSPIRVPatternInterface is registered";
  }
  return success();
}

static bool isClaimedRoot(Operation *op) {
  const ConvertToSPIRVPatternInterface *interface = getInterface(op);
  return interface && interface->isConversionRoot(op);
}

/// Lists the roots inside `op`, inner ones first.
static void findRoots(Operation *op, bool claimedOnly,
                      SmallVectorImpl<Operation *> &roots) {
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps()) {
      if (child.getNumRegions() == 0)
        continue;
      if (isClaimedRoot(&child)) {
        roots.push_back(&child);
        continue;
      }
      findRoots(&child, claimedOnly, roots);
      if (!claimedOnly && isa<ModuleOp>(child) &&
          child.hasAttr(spirv::getTargetEnvAttrName()))
        roots.push_back(&child);
    }
}

/// A root may list its target among others, as `gpu.module` does. Patterns and
/// later passes look for it under one name only.
static void adoptListedTarget(Operation *root) {
  if (root->hasAttr(spirv::getTargetEnvAttrName()))
    return;
  for (NamedAttribute attribute : root->getAttrs())
    if (auto list = dyn_cast<ArrayAttr>(attribute.getValue()))
      for (Attribute target : list)
        if (isa<spirv::TargetEnvAttr>(target))
          return root->setAttr(spirv::getTargetEnvAttrName(), target);
}

static bool holdsOnlySPIRV(Operation *root) {
  return llvm::all_of(Inventory(root).ops, [](Operation *op) {
    return isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect());
  });
}

void ConvertToSPIRVPass::runOnOperation() {
  Operation *anchor = getOperation();
  const ConvertToSPIRVPassOptions options = {
      llvm::to_vector(*filterDialects), runSignatureConversion,
      runVectorUnrolling, convertGPUModules, nestInGPUModule};
  auto convert = [&](Operation *op, bool isReplaced) {
    spirv::TargetEnv targetEnv(spirv::lookupTargetEnvOrDefault(op));
    // A pass can run only on an isolated op.
    Operation *scope =
        op->hasTrait<OpTrait::IsIsolatedFromAbove>() ? op : anchor;
    auto runPhase = [&](Phase phase, function_ref<LogicalResult()> work) {
      return runPipeline(phases.get(phase, work), scope);
    };
    return succeeded(
        convertRoot({op, isReplaced, targetEnv, options, runPhase}));
  };

  SmallVector<Operation *> roots;
  if (convertGPUModules && isClaimedRoot(anchor)) {
    if (!nestInGPUModule) {
      emitError(anchor->getLoc())
          << "convert-to-spirv cannot put a module beside the op that it runs "
             "on; run it on the parent, or set nest-in-gpu-module";
      return signalPassFailure();
    }
    roots.push_back(anchor);
  } else {
    findRoots(anchor, /*claimedOnly=*/convertGPUModules, roots);
  }

  bool converted = true;
  for (Operation *root : roots) {
    if (convertGPUModules) {
      OpBuilder builder(root);
      if (nestInGPUModule)
        builder.setInsertionPointToStart(&root->getRegion(0).front());
      root = builder.clone(*root);
    }
    adoptListedTarget(root);
    if (isa<ModuleOp>(root) || filterDialects.empty()) {
      converted &= convert(root, /*isReplaced=*/!isa<ModuleOp>(root));
      continue;
    }
    // A SPIR-V module could not hold the ops that the filter leaves.
    converted &= convert(root, /*isReplaced=*/false);
    if (holdsOnlySPIRV(root) &&
        llvm::is_contained(filterDialects,
                           root->getName().getDialectNamespace()))
      converted &= convert(root, /*isReplaced=*/true);
    else if (auto symbol = dyn_cast<SymbolOpInterface>(root);
             symbol && convertGPUModules)
      SymbolTable::setSymbolName(root, ("__spv__" + symbol.getName()).str());
  }
  if (!converted ||
      (!convertGPUModules && !convert(anchor, /*isReplaced=*/false)))
    signalPassFailure();
}

std::unique_ptr<Pass>
mlir::createConvertToSPIRVPass(const ConvertToSPIRVPassOptions &options) {
  return std::make_unique<ConvertToSPIRVPass>(options);
}

std::unique_ptr<Pass>
tospirv::createPassWithExtensions(RegistryFn addExtensions) {
  return std::make_unique<ConvertToSPIRVPass>(ConvertToSPIRVPassOptions(),
                                              addExtensions);
}

void mlir::registerConvertToSPIRVPass() {
  registerPass([] { return createConvertToSPIRVPass(); });
}

void mlir::registerConvertToSPIRVDependentDialectLoading(
    DialectRegistry &registry) {
  registry.addExtension(TypeID::get<DependentDialectLoader>(),
                        std::make_unique<DependentDialectLoader>());
}
