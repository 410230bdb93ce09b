//===- Compile.cpp - Linalg programs to bundles ---------------------------===//

#include "ConvertToSPIRV/Compiler.h"

#include "Compiler/Backends/Backends.h"
#include "Compiler/Export/Constants.h"
#include "Compiler/Export/ExportSchedule.h"
#include "Compiler/Input/Limits.h"
#include "Compiler/Pipeline.h"
#include "Compiler/Strategy/TuningFiles.h"
#include "ConvertToSPIRV/AllExtensions.h"
#include "Finish/Finish.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Threading.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::registerCompilerDialects(DialectRegistry &registry) {
  // An op that cannot be compiled gets a better error if it can be parsed.
  registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  tospirv::registerAllExtensions(registry);
  registry.insert<ToSPIRVDialect>();
}

/// Fills in what the ABI pass has recorded on `kernel`.
static void describeABI(KernelOp kernel, bundle::Kernel &entry) {
  entry.name = kernel.getSymName();
  llvm::copy(*kernel.getWorkgroupSize(), entry.workgroupSize.begin());
  entry.workgroupMemory = kernel.getWorkgroupMemory();
  entry.subgroupSize = kernel.getSubgroupSize();
  for (auto attr : kernel.getBindingsAttr().getAsRange<BindingAttr>()) {
    bundle::Binding &binding = entry.bindings.emplace_back();
    if (!attr.getWrite())
      binding.access = bundle::Access::Read;
    else if (!attr.getRead())
      binding.access = bundle::Access::Write;
    binding.offset = attr.getOffset();
    binding.isMovable = attr.getMovable();
    if (attr.getSize() != 0)
      binding.size = attr.getSize();
  }
  for (Type type : kernel.getPushConstantsAttr().getAsValueRange<TypeAttr>())
    entry.pushConstants.push_back(type.isIndex() ? bundle::PushConstant::Index
                                                 : bundle::PushConstant::I32);
  if (ArrayAttr messages = kernel.getAssertionsAttr())
    for (StringRef message : messages.getAsValueRange<StringAttr>())
      entry.assertions.emplace_back(message);
  if (StrategyAttr strategy = kernel.getStrategyAttr()) {
    entry.key = kernel.getKey().value_or("");
    entry.strategy = llvm::to_string(strategy);
  }
}

/// Returns the contents of the file of `kernel`, and describes it in `entry`.
static FailureOr<std::string> serializeKernel(KernelOp kernel,
                                              const TargetBackend &backend,
                                              bundle::Kernel &entry) {
  spirv::ModuleOp module = *kernel.getOps<spirv::ModuleOp>().begin();
  FailureOr<SmallVector<uint32_t, 0>> binary = serializeAndValidate(
      module, kernel.getUnguarded() && backend.canQueryBufferLength());
  if (failed(binary))
    return failure();
  FailureOr<KernelFile> file = backend.serialize(module, *binary);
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

namespace {
/// Collects the compiled variants of a program.
class BundleBuilder {
public:
  LogicalResult addVariant(ModuleOp module);
  LogicalResult write(StringRef directory, Location loc);

private:
  bundle::Manifest manifest;
  ConstantPool constants;
  std::vector<std::pair<std::string, std::string>> binaries;
};
} // namespace

LogicalResult BundleBuilder::addVariant(ModuleOp module) {
  bundle::Variant &variant = manifest.variants.emplace_back();
  variant.target = getTarget(module);
  const TargetBackend *backend =
      lookupTargetBackend(variant.target, module.getLoc());
  if (!backend)
    return failure();

  auto kernels = llvm::to_vector(module.getOps<KernelOp>());
  size_t first = binaries.size();
  binaries.resize(first + kernels.size());
  variant.kernels.resize(kernels.size());
  if (failed(failableParallelForEachN(
          module.getContext(), 0, kernels.size(), [&](size_t number) {
            bundle::Kernel &entry = variant.kernels[number];
            describeABI(kernels[number], entry);
            // A symbol may be any text, so it stays out of file names.
            entry.file = "kernel_" + std::to_string(first + number);
            FailureOr<std::string> binary =
                serializeKernel(kernels[number], *backend, entry);
            if (succeeded(binary))
              binaries[first + number] = {entry.file, std::move(*binary)};
            return LogicalResult(binary);
          })))
    return failure();

  return exportSchedules(module, variant, constants);
}

LogicalResult BundleBuilder::write(StringRef directory, Location loc) {
  std::vector<bundle::File> files = constants.getFiles();
  for (const bundle::File &file : files)
    manifest.constants.push_back({file.name, file.bytes.size()});
  for (const auto &[name, bytes] : binaries)
    files.push_back({name, std::as_bytes(std::span(bytes))});
  if (Result<> written = bundle::writeBundle(directory.str(), manifest, files);
      !written)
    return emitError(loc, written.error());
  return success();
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

LogicalResult tospirv::compile(ModuleOp program, StringRef directory,
                               const CompileOptions &options) {
  if (failed(verifyWithinLimits(program)) ||
      failed(checkFunctionsExist(program, options.functions)))
    return failure();
  MLIRContext *context = program.getContext();
  context->loadDialect<ToSPIRVDialect>();
  Location nowhere = UnknownLoc::get(context);

  // Strategies add kernels and memory, so each target has a copy of the
  // program. As siblings, the copies are compiled in parallel.
  OwningOpRef<ModuleOp> variants = ModuleOp::create(program.getLoc());
  SmallVector<std::string> names = options.targets;
  if (names.empty())
    names.push_back(TargetDescription().name);
  llvm::StringSet<> taken;
  for (const std::string &name : names) {
    FailureOr<TargetDescription> target = resolveTarget(name, nowhere);
    if (failed(target))
      return failure();
    if (!taken.insert(target->name).second)
      return emitError(nowhere) << "two targets are named '" << target->name
                                << "'; give each its own \"name\"";
    ModuleOp copy = program.clone();
    copy.removeSymNameAttr();
    if (!options.functions.empty())
      hideAllBut(copy, options.functions);
    setTarget(copy, *target);
    variants->push_back(copy);
  }

  for (const std::string &path : options.tuningFiles)
    if (failed(applyTuningFile(*variants, path)))
      return failure();

  ScopedDiagnosticHandler advice(context, adviseAnotherTarget);
  auto pm = PassManager::on<ModuleOp>(context);
  if (!options.functions.empty())
    pm.addNestedPass<ModuleOp>(createSymbolDCEPass());
  // Serialization validates.
  buildCompilationPipeline(
      pm.nest<ModuleOp>(),
      {options.genericStrategy, options.strategyRank, options.demoteF64},
      /*validate=*/false);
  if ((options.configurePassManager &&
       failed(options.configurePassManager(pm))) ||
      failed(pm.run(*variants)))
    return failure();

  BundleBuilder bundle;
  for (auto variant : variants->getOps<ModuleOp>()) {
    warnOfUnusedTuning(variant);
    if (failed(bundle.addVariant(variant)))
      return failure();
  }
  return bundle.write(directory, nowhere);
}
