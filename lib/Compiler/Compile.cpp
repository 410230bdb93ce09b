//===- Compile.cpp - Linalg programs to bundles ---------------------------===//
//
// The compiler's entry point, `tospirv::compile`. It copies the program for
// each target, runs the passes of Pipeline.cpp on the copies, and has the
// Export stage write them as the variants of one bundle.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Compiler.h"

#include "Bundle/PortableTargets.h"
#include "Compiler/Backends/Backends.h"
#include "Compiler/Backends/SerializeKernel.h"
#include "Compiler/Export/BundleBuilder.h"
#include "Compiler/Input/Dialects/Decompositions.h"
#include "Compiler/Input/Limits.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Pipeline.h"
#include "Compiler/PortableVariants.h"
#include "Compiler/Strategy/TuningFiles.h"
#include "ConvertToSPIRV/AllExtensions.h"
#include "Finish/DebugInfo.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"
#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// Attaches the compiler's hooks to upstream's dialects and ops.
static void registerUpstreamHooks(DialectRegistry &registry) {
  registerLinalgDecomposition(registry);
  registerTensorDecomposition(registry);
  registerTMTensorDecomposition(registry);
  registerTosaDecomposition(registry);
  registerOpModels(registry);
}

void tospirv::registerCompilerDialects(DialectRegistry &registry) {
  // An op that cannot be compiled gets a better error if it can be parsed.
  registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  tospirv::registerAllExtensions(registry);
  registry.insert<ToSPIRVDialect>();
  registerUpstreamHooks(registry);
}

static LogicalResult checkFunctionsExist(ModuleOp program,
                                         ArrayRef<std::string> names) {
  SmallVector<StringRef> known;
  for (auto function : program.getOps<func::FuncOp>())
    if (function.isPublic())
      known.push_back(function.getName());
  for (const std::string &name : names) {
    if (llvm::is_contained(known, name))
      continue;
    InFlightDiagnostic error = emitError(UnknownLoc::get(program.getContext()))
                               << "there is no public function '" << name;
    if (known.empty())
      return error << "', nor any other";
    return error << "'; the functions are '" << llvm::join(known, "', '")
                 << "'";
  }
  return success();
}

/// Makes every symbol private but those in `names`, so that it counts as dead
/// unless one of them uses it. The uses of a `tosa.variable` name it by a plain
/// string, and so would not keep it alive.
static void hideAllBut(ModuleOp program, ArrayRef<std::string> names) {
  for (auto symbol : program.getOps<SymbolOpInterface>())
    if (symbol->hasAttr(SymbolTable::getSymbolAttrName()) &&
        symbol->getName().getStringRef() != "tosa.variable" &&
        !llvm::is_contained(names, symbol.getName()))
      symbol.setPrivate();
}

static LogicalResult eraseDeadSymbols(ModuleOp variants) {
  auto pm = PassManager::on<ModuleOp>(variants.getContext());
  pm.addNestedPass<ModuleOp>(createSymbolDCEPass());
  return pm.run(variants);
}

/// The conversion to SPIR-V advises its users to add what the target lacks to
/// `spirv.target_env`. Here that attribute is made from the target that the
/// options name, so this replaces that advice, which follows a semicolon.
static LogicalResult adviseAnotherTarget(Diagnostic &diagnostic) {
  std::string message = diagnostic.str();
  size_t advice = message.rfind(spirv::getTargetEnvAttrName());
  if (advice != std::string::npos)
    advice = message.rfind("; ", advice);
  if (advice != std::string::npos) {
    diagnostic = Diagnostic(diagnostic.getLocation(), diagnostic.getSeverity());
    diagnostic << Twine(message.substr(0, advice))
               << "; compile for a target that has it, such as the device's "
                  "from `tospirv-run --dump-target`";
  }
  // The next handler reports it.
  return failure();
}

/// Has the kernels of `variant` serialized with names and source lines. Every
/// entry point is called `main`, so its function gets the kernel's name. Other
/// back ends would make identifiers of the names, and are left alone.
static void requestDebugInfo(ModuleOp variant) {
  if (getTarget(variant).backend != TargetDescription().backend)
    return;
  for (auto kernel : variant.getOps<KernelOp>()) {
    spirv::ModuleOp module = *kernel.getOps<spirv::ModuleOp>().begin();
    module->setAttr(kDebugInfoAttrName, UnitAttr::get(module.getContext()));
    for (auto entry : module.getOps<spirv::EntryPointOp>())
      if (Operation *function = module.lookupSymbol(entry.getFn()))
        function->setLoc(
            NameLoc::get(kernel.getSymNameAttr(), function->getLoc()));
  }
}

/// Adds to `variants` a copy of `program` for each target of the `options`.
/// Returns those that are there only as part of `vulkan-portable`.
static FailureOr<SmallVector<ModuleOp>>
addVariants(ModuleOp variants, ModuleOp program,
            const CompileOptions &options) {
  Location nowhere = UnknownLoc::get(program.getContext());
  SmallVector<std::string> names = options.targets;
  if (names.empty())
    names.push_back(TargetDescription().name);
  SmallVector<ModuleOp> portable;
  llvm::StringSet<> taken;
  for (const std::string &name : names) {
    SmallVector<TargetDescription, 0> targets;
    if (name == kPortablePreset)
      targets = getUsablePortableTargets(program);
    else if (auto target = resolveTarget(name, nowhere); succeeded(target))
      targets.push_back(std::move(*target));
    else
      return failure();

    for (const TargetDescription &target : targets) {
      if (!taken.insert(target.name).second)
        return emitError(nowhere) << "two targets are named '" << target.name
                                  << "'; give each its own \"name\"";
      ModuleOp copy = program.clone();
      copy.removeSymNameAttr();
      if (!options.functions.empty())
        hideAllBut(copy, options.functions);
      setTarget(copy, target);
      variants.push_back(copy);
      if (name == kPortablePreset)
        portable.push_back(copy);
    }
  }
  return portable;
}

/// Runs `pm` on some of the children of `variants`, as if it had no others.
static LogicalResult runOn(ArrayRef<ModuleOp> chosen, ModuleOp variants,
                           PassManager &pm) {
  if (chosen.empty())
    return success();
  auto all = llvm::to_vector(variants.getOps<ModuleOp>());
  for (ModuleOp variant : all)
    if (!llvm::is_contained(chosen, variant))
      variant->remove();
  LogicalResult result = pm.run(variants);
  for (ModuleOp variant : all) {
    variant->remove();
    variants.push_back(variant);
  }
  return result;
}

/// Compiles `program`, and has `output` take the bundle. That refers to the
/// compiled IR and the open weights, and so lives only during the call.
static LogicalResult
compileBundle(ModuleOp program, const CompileOptions &options,
              function_ref<LogicalResult(BundleBuilder &)> output) {
  if (failed(verifyWithinLimits(program)) ||
      failed(checkFunctionsExist(program, options.functions)))
    return failure();
  MLIRContext *context = program.getContext();
  // The caller may have registered only the dialects that the program uses.
  DialectRegistry hooks;
  registerUpstreamHooks(hooks);
  context->appendDialectRegistry(hooks);
  context->loadDialect<ToSPIRVDialect>();

  // Strategies add kernels and memory, so each target has a copy of the
  // program. As siblings, the copies are compiled in parallel.
  OwningOpRef<ModuleOp> variants = ModuleOp::create(program.getLoc());
  FailureOr<SmallVector<ModuleOp>> portable =
      addVariants(*variants, program, options);
  if (failed(portable))
    return failure();
  for (const std::string &path : options.tuningFiles)
    if (failed(applyTuningFile(*variants, path)))
      return failure();
  eraseRedundantVariants(*portable);
  // The functions that are left out need no weights.
  if (!options.functions.empty() && failed(eraseDeadSymbols(*variants)))
    return failure();
  FailureOr<Weights> weights =
      Weights::open(options.weights, &variants->getBody()->front());
  if (failed(weights))
    return failure();

  ScopedDiagnosticHandler advice(context, adviseAnotherTarget);
  // A kernel has a copy for each target and each fallback, and what is wrong
  // with one is often wrong with all. Each error or warning is reported once.
  std::set<std::pair<const void *, std::string>> reported;
  ScopedDiagnosticHandler repeats(context, [&](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() != DiagnosticSeverity::Remark &&
                   !reported
                        .emplace(diagnostic.getLocation().getAsOpaquePointer(),
                                 diagnostic.str())
                        .second);
  });
  auto pm = PassManager::on<ModuleOp>(context);
  // Serialization validates.
  if (failed(buildCompilationPipeline(pm.nest<ModuleOp>(), options,
                                      /*validate=*/false)) ||
      (options.configurePassManager &&
       failed(options.configurePassManager(pm))))
    return failure();
  // A failure ends a run, so each variant that may fail has a run of its own.
  auto named = llvm::filter_to_vector(
      variants->getOps<ModuleOp>(), [&](ModuleOp variant) {
        return !llvm::is_contained(*portable, variant);
      });
  if (failed(runOn(named, *variants, pm)) ||
      failed(compileThoseThatCan(*portable, [&](ModuleOp variant) {
        return runOn(variant, *variants, pm);
      })))
    return failure();

  BundleBuilder bundle(*weights);
  for (auto variant : variants->getOps<ModuleOp>()) {
    warnOfUnusedTuning(variant);
    if (options.debugInfo)
      requestDebugInfo(variant);
    if (failed(bundle.addVariant(variant, serializeKernel)))
      return failure();
  }
  return output(bundle);
}

LogicalResult tospirv::compile(ModuleOp program, StringRef path,
                               const CompileOptions &options) {
  return compileBundle(program, options, [&](BundleBuilder &bundle) {
    return bundle.write(path, UnknownLoc::get(program.getContext()));
  });
}

FailureOr<std::vector<std::byte>>
tospirv::compileToMemory(ModuleOp program, const CompileOptions &options) {
  FailureOr<std::vector<std::byte>> bytes;
  (void)compileBundle(program, options, [&](BundleBuilder &bundle) {
    bytes = bundle.serializeToMemory(UnknownLoc::get(program.getContext()));
    return LogicalResult(bytes);
  });
  return bytes;
}
