//===- ConvertToSPIRVPass.cpp - The generic pass --------------------------===//
//
// One program can hold code for several devices, and the target decides which
// patterns apply. So the pass divides its input into *roots*, each of which is
// converted for its own target: the ops that a dialect claims as roots, such as
// `gpu.module`; nested modules that state a target; and last the op that the
// pass runs on, for what remains. Phases.cpp converts one root.
//
// With `filter-dialects`, a root may be left *unfinished*, for a later run.
//
// The pass names no dialect but `builtin` and `spirv`. All that is particular
// to another one comes from its ConvertToSPIRVPatternInterface.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ConvertToSPIRVPass.h"

#include "Conversion/Filter.h"
#include "Conversion/PhasePass.h"
#include "Conversion/Tools.h"
#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/RootUsersInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir {
#define GEN_PASS_DEF_CONVERTTOSPIRVPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Calls `loadDependentDialects` on each dialect as it loads. A pass may not
/// load a dialect while it runs, and this one cannot list the dialects that
/// others' hooks create. An extension that names no dialect applies to all.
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
    // The loader must run after the extensions that attach interfaces. A user
    // may have registered it before those, and a registry ignores an ID that it
    // has already. So it is added here under another ID.
    registry.addExtension(TypeID::get<ConvertToSPIRVPass>(),
                          std::make_unique<DependentDialectLoader>());
  }

  LogicalResult initialize(MLIRContext *context) override;
  void runOnOperation() override;

private:
  LogicalResult convert(Operation *root, bool isReplaced);
  LogicalResult convertNested(Operation *root, bool isCopy);
  LogicalResult resumeCopy(Operation *original, Operation *copy);

  RegistryFn addExtensions;
  PhasePipelines phases;
  /// In the current run, the unfinished roots and the kernels that are
  /// launched.
  DenseSet<Operation *> unfinished, exported;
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
  if (indexBitwidth != 0 && indexBitwidth != 32 && indexBitwidth != 64)
    return emitError(UnknownLoc::get(context))
           << "index-bitwidth must be 32 or 64, not "
           << unsigned(indexBitwidth);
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

/// Whether the dialect of `op` says that it is a root.
static bool isClaimedRoot(Operation *op) {
  const ConvertToSPIRVPatternInterface *interface = getInterface(op);
  return interface && interface->isConversionRoot(op);
}

/// Lists the roots inside `op`, inner ones first, so that an outer one finds
/// them converted. With `claimedOnly`, a module that states a target is no
/// root.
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

using RootUsers = DenseMap<Operation *, SmallVector<Operation *, 1>>;

/// Returns the ops in `anchor` that refer to each root from outside.
static RootUsers findRootUsers(Operation *anchor) {
  RootUsers users;
  SymbolTableCollection symbols;
  // Looking a symbol up could otherwise leave the op that the pass runs on.
  if (!anchor->hasTrait<OpTrait::SymbolTable>())
    return users;
  anchor->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getNumRegions() != 0 && isClaimedRoot(op))
      return WalkResult::skip();
    if (auto *interface =
            dyn_cast_if_present<RootUsersInterface>(op->getDialect()))
      if (Operation *root = interface->findUsedRoot(op, symbols))
        users[root].push_back(op);
    return WalkResult::advance();
  });
  return users;
}

/// Returns the target that `op` itself states, in its `spirv.target_env` or, as
/// a `gpu.module` can, as the first SPIR-V target in a list.
static spirv::TargetEnvAttr getStatedTarget(Operation *op) {
  bool isRoot = isClaimedRoot(op);
  if (isRoot || op->hasTrait<OpTrait::SymbolTable>())
    if (auto target = op->getAttrOfType<spirv::TargetEnvAttr>(
            spirv::getTargetEnvAttrName()))
      return target;
  if (isRoot)
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto list = dyn_cast<ArrayAttr>(attribute.getValue()))
        for (Attribute each : list)
          if (auto target = dyn_cast<spirv::TargetEnvAttr>(each))
            return target;
  return {};
}

/// Returns the nearest target that `root` or an op around it states.
static spirv::TargetEnvAttr findTarget(Operation *root) {
  for (Operation *op = root; op; op = op->getParentOp())
    if (spirv::TargetEnvAttr target = getStatedTarget(op))
      return target;
  return spirv::getDefaultTargetEnv(root->getContext());
}

static LogicalResult specializeRoot(Operation *root,
                                    ArrayRef<Operation *> users) {
  if (users.empty())
    return success();
  return cast<RootUsersInterface>(users.front()->getDialect())
      ->specializeRoot(root, users, spirv::TargetEnv(findTarget(root)));
}

/// Returns the name of the copy of a root. Upstream gives the same to the
/// `spirv.module` that replaces a root.
static std::string getCopyName(StringRef name) {
  return ("__spv__" + name).str();
}

/// Returns the copy that an earlier run has put in or beside each of `roots`,
/// and takes those copies out of `roots`.
static DenseMap<Operation *, Operation *>
takeEarlierCopies(Operation *anchor, SmallVectorImpl<Operation *> &roots) {
  SymbolTableCollection symbols;
  DenseMap<Operation *, Operation *> copies;
  DenseSet<Operation *> taken;
  for (Operation *root : roots) {
    auto symbol = dyn_cast<SymbolOpInterface>(root);
    if (!symbol || !isClaimedRoot(root))
      continue;
    auto name =
        StringAttr::get(root->getContext(), getCopyName(symbol.getName()));
    for (Operation *table : {root, root->getParentOp()}) {
      if (!table || !anchor->isAncestor(table) ||
          !table->hasTrait<OpTrait::SymbolTable>())
        continue;
      Operation *copy = symbols.lookupSymbolIn(table, name);
      if (copy &&
          (copy->getName() == root->getName() || isa<spirv::ModuleOp>(copy))) {
        copies.try_emplace(root, copy);
        taken.insert(copy);
      }
    }
  }
  llvm::erase_if(roots, [&](Operation *root) { return taken.contains(root); });
  return copies;
}

static bool holdsOnlySPIRV(Operation *root) {
  return llvm::all_of(Inventory(root).ops, [](Operation *op) {
    return isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect());
  });
}

/// Returns the width of an index if the user states none. An OpenCL module has
/// pointers as wide as its indices, and a driver loads it only if they are as
/// wide as the device's, which today means 64 bits.
static unsigned getDefaultIndexBitwidth(const spirv::TargetEnv &targetEnv) {
  using enum spirv::Capability;
  return targetEnv.allows(Kernel) && targetEnv.allows(Addresses) &&
                 targetEnv.allows(Int64)
             ? 64
             : 32;
}

/// Takes `root` through the phases.
LogicalResult ConvertToSPIRVPass::convert(Operation *root, bool isReplaced) {
  Operation *anchor = getOperation();
  ConvertToSPIRVPassOptions options = {
      .filterDialects = llvm::to_vector(*filterDialects),
      .runSignatureConversion = runSignatureConversion,
      .runVectorUnrolling = runVectorUnrolling,
      .convertGPUModules = convertGPUModules,
      .nestInGPUModule = nestInGPUModule,
      .verifyPhases = verifyPhases,
      .indexBitwidth = indexBitwidth};
  // Upstream's patterns and later passes do not look into a list of targets.
  if (spirv::TargetEnvAttr stated = getStatedTarget(root))
    root->setAttr(spirv::getTargetEnvAttrName(), stated);
  spirv::TargetEnv targetEnv(findTarget(root));
  // The anchor holds the width for the hooks, since it outlives the root.
  if ((indexBitwidth ? indexBitwidth : getDefaultIndexBitwidth(targetEnv)) ==
      64)
    anchor->setAttr(kWideIndexAttrName, UnitAttr::get(&getContext()));
  llvm::scope_exit restore([&] { anchor->removeAttr(kWideIndexAttrName); });

  // What an unfinished root still holds is for its own target, but hooks walk
  // all of this root. So those contents are set aside meanwhile.
  DenseSet<Operation *> held = exported;
  SmallVector<std::pair<Region *, std::unique_ptr<Region>>> setAside;
  if (!unfinished.empty())
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op == root || !unfinished.contains(op))
        return WalkResult::advance();
      held.insert(op);
      for (Region &region : op->getRegions()) {
        setAside.emplace_back(&region, std::make_unique<Region>());
        setAside.back().second->takeBody(region);
        region.emplaceBlock();
      }
      return WalkResult::skip();
    });
  llvm::scope_exit putBack([&] {
    for (auto &[region, contents] : setAside)
      region->takeBody(*contents);
  });
  // The verifier would miss the kernels that are set aside.
  options.verifyPhases &= setAside.empty() || exported.empty();

  // The phases are passes, which can run only on an isolated op.
  Operation *scope =
      root->hasTrait<OpTrait::IsIsolatedFromAbove>() ? root : anchor;
  auto runAsPass = [&](Phase phase, function_ref<LogicalResult()> work) {
    return runPipeline(phases.get(phase, work), scope);
  };
  return convertRoot({root, isReplaced, targetEnv, options, runAsPass, exported,
                      std::move(held)});
}

/// Converts a root other than the anchor, and replaces it if its dialect does.
LogicalResult ConvertToSPIRVPass::convertNested(Operation *root, bool isCopy) {
  if (filterDialects.empty())
    return convert(root, /*isReplaced=*/!isa<ModuleOp>(root));
  // A `spirv.module` holds only SPIR-V ops, and the filter may leave others. So
  // convert the contents first, and the root only if none is left.
  LogicalResult status = convert(root, /*isReplaced=*/false);
  if (succeeded(status) && !isa<ModuleOp>(root) && holdsOnlySPIRV(root) &&
      llvm::is_contained(filterDialects, root->getName().getDialectNamespace()))
    return convert(root, /*isReplaced=*/true);
  unfinished.insert(root);
  if (auto symbol = dyn_cast<SymbolOpInterface>(root); symbol && isCopy)
    SymbolTable::setSymbolName(root, getCopyName(symbol.getName()));
  return status;
}

/// Goes on with the `copy` that an earlier run has made of `original`.
LogicalResult ConvertToSPIRVPass::resumeCopy(Operation *original,
                                             Operation *copy) {
  bool isFinished = isa<spirv::ModuleOp>(copy);
  if (!isFinished)
    SymbolTable::setSymbolName(copy, SymbolTable::getSymbolName(original));
  // Converting in place replaces the original, and this is its replacement.
  if (!convertGPUModules && filterDialects.empty()) {
    copy->moveBefore(original);
    original->erase();
  } else {
    unfinished.insert(original);
  }
  return isFinished ? success() : convertNested(copy, /*isCopy=*/true);
}

void ConvertToSPIRVPass::runOnOperation() {
  Operation *anchor = getOperation();
  unfinished.clear();
  exported.clear();
  if (!filterDialects.empty() && !convertGPUModules)
    exported = findExportedSymbols(anchor);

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

  RootUsers users = roots.empty() ? RootUsers() : findRootUsers(anchor);
  DenseMap<Operation *, Operation *> copies = takeEarlierCopies(anchor, roots);
  bool converted = true;
  for (Operation *original : roots) {
    if (Operation *copy = copies.lookup(original)) {
      converted &= succeeded(resumeCopy(original, copy));
      continue;
    }
    Operation *root = original;
    if (convertGPUModules) {
      OpBuilder builder(original);
      if (nestInGPUModule)
        builder.setInsertionPointToStart(&original->getRegion(0).front());
      root = builder.clone(*original);
    }
    converted &= succeeded(specializeRoot(root, users[original])) &&
                 succeeded(convertNested(root, /*isCopy=*/convertGPUModules));
  }
  if (!converted ||
      (!convertGPUModules && failed(convert(anchor, /*isReplaced=*/false))))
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
