//===- tospirv-compile.cpp - Programs to bundles --------------------------===//

#include "Bundle/Reader.h"
#include "Bundle/SingleFile.h"
#include "ConvertToSPIRV/Compiler.h"
#include "Driver/Driver.h"
#include "StatusLine.h"
#include "ToolIO.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"Compiler options"};
  cl::opt<std::string> input{
      cl::Positional, cl::Required,
      cl::desc("<MLIR text or bytecode, -, or a bundle>"), cl::cat(category)};
  cl::opt<std::string> output{
      "o", cl::Required, cl::value_desc("path"),
      cl::desc("Where to write the bundle: a directory, or a single file "
               "NAME.tospirv"),
      cl::cat(category)};
  cl::list<std::string> targets{
      "target", cl::value_desc("preset or file.json"),
      cl::desc("vulkan-minimal (the default), vulkan-portable, metal, glsl, "
               "hlsl or a file; may be repeated, best first"),
      cl::cat(category)};
  cl::list<std::string> functions{
      "function", cl::value_desc("name"),
      cl::desc("Compile only this public function; may be repeated"),
      cl::cat(category)};
  cl::list<std::string> weights{
      "weights", cl::value_desc("file.safetensors"),
      cl::desc("The bytes of the dense_resources that have none; may be "
               "repeated (default: PROGRAM.safetensors)"),
      cl::cat(category)};
  cl::opt<bool> demoteF64{
      "demote-f64",
      cl::desc("Compute f64 in f32; arguments and results stay f64"),
      cl::cat(category)};
  cl::opt<bool> fastMath{
      "fast-math",
      cl::desc("Use the device's own math functions, and reorder 16-bit sums"),
      cl::cat(category)};
  cl::opt<bool> debugInfo{"g",
                          cl::desc("Give the SPIR-V names and source lines"),
                          cl::cat(category)};
  cl::opt<bool> genericStrategy{
      "generic-strategy", cl::desc("Skip the tuned strategies, for comparison"),
      cl::cat(category)};
  cl::list<std::string> tuningFiles{
      "tuning", cl::value_desc("file.json"),
      cl::desc("Take the strategies that tospirv-run --tune has found"),
      cl::cat(category)};
  cl::opt<unsigned> strategyRank{
      "strategy-rank", cl::value_desc("N"),
      cl::desc("Pass over the N strategies that are expected to be fastest"),
      cl::cat(category)};
  cl::opt<unsigned> maxSpecializations{
      "max-specializations", cl::value_desc("N"),
      cl::desc("Copy a kernel for at most N classes of its dynamic sizes"),
      cl::init(tospirv::CompileOptions().maxSpecializations),
      cl::cat(category)};
  cl::list<std::string> plugins{
      "load-dialect-plugin", cl::value_desc("library"),
      cl::desc("Load dialects or back ends"), cl::cat(category)};
  cl::list<std::string> passPlugins{
      "load-pass-plugin", cl::value_desc("library"),
      cl::desc("Load passes, for the three flags that take a pipeline"),
      cl::cat(category)};
  cl::opt<std::string> programPasses{
      "program-passes", cl::value_desc("pipeline"),
      cl::desc("Run passes on the module, as it was written"),
      cl::cat(category)};
  cl::opt<std::string> normalFormPasses{
      "normal-form-passes", cl::value_desc("pipeline"),
      cl::desc("Run passes on each function, once it is in normal form"),
      cl::cat(category)};
  cl::opt<std::string> gpuCodePasses{
      "gpu-code-passes", cl::value_desc("pipeline"),
      cl::desc("Run passes on each kernel's gpu.module"), cl::cat(category)};

  const cl::opt<std::string> &getPasses(tospirv::PipelinePoint point) const {
    if (point == tospirv::PipelinePoint::Program)
      return programPasses;
    return point == tospirv::PipelinePoint::NormalForm ? normalFormPasses
                                                       : gpuCodePasses;
  }
};
} // namespace

/// Whether standard error is a terminal that nothing else will write to.
static bool canShowProgress() {
  return llvm::sys::Process::StandardErrIsDisplayed() &&
         llvm::sys::Process::GetEnv("TERM") != "dumb" &&
         llvm::none_of(cl::getRegisteredOptions(), [](const auto &entry) {
           StringRef name = entry.second->ArgStr;
           return entry.second->getNumOccurrences() != 0 &&
                  (name.starts_with("mlir-print-ir") || name == "mlir-timing" ||
                   name == "mlir-pass-statistics");
         });
}

static LogicalResult addPasses(const cl::opt<std::string> &flag,
                               OpPassManager &pm) {
  if (flag.empty())
    return success();
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (failed(parsePassPipeline(flag, pm, stream)))
    return tospirv::reportError("--" + flag.ArgStr + ": " +
                                StringRef(problem).rtrim());
  return success();
}

static bool hasResourceWithoutBytes(ModuleOp program) {
  auto search = [](Operation *op) {
    for (NamedAttribute named : op->getAttrDictionary())
      if (auto resource = dyn_cast<DenseResourceElementsAttr>(named.getValue());
          resource && !resource.getRawHandle().getBlob())
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return program.walk(search).wasInterrupted();
}

/// Returns the files that the flags name, or else the one beside the program.
static SmallVector<std::string> findWeights(const Flags &flags,
                                            ModuleOp program) {
  if (!flags.weights.empty() || flags.input == "-")
    return {flags.weights.begin(), flags.weights.end()};
  SmallString<128> path(flags.input);
  llvm::sys::path::replace_extension(path, "safetensors");
  if (llvm::sys::fs::exists(path) && hasResourceWithoutBytes(program))
    return {std::string(path)};
  return {};
}

/// Writes a bundle that is compiled already in the form that `-o` asks for.
static LogicalResult copyBundle(const Flags &flags) {
  for (cl::Option *option : llvm::make_second_range(cl::getRegisteredOptions()))
    if (option->getNumOccurrences() != 0 && option != &flags.output)
      return tospirv::reportError("the option '" + option->ArgStr +
                                  "' is for a source file, and '" +
                                  flags.input + "' is a bundle");
  tospirv::Result<> copied =
      tospirv::bundle::copyBundle(flags.input, flags.output);
  return copied ? success() : tospirv::reportError(copied.error());
}

static LogicalResult run(const Flags &flags) {
  if (tospirv::bundle::isBundle(flags.input))
    return copyBundle(flags);
  DialectRegistry registry;
  tospirv::registerCompilerDialects(registry);
  if (failed(tospirv::loadDialectPlugins(flags.plugins, registry)))
    return failure();
  for (const std::string &path : flags.passPlugins) {
    llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
    if (!plugin)
      return tospirv::reportError(llvm::toString(plugin.takeError()));
    plugin->registerPassRegistryCallbacks();
  }

  std::unique_ptr<llvm::MemoryBuffer> file = tospirv::readProgram(flags.input);
  if (!file)
    return failure();
  tospirv::Progress progress;
  tospirv::Driver driver(registry, std::move(file), llvm::errs(), progress);
  std::optional<tospirv::StatusLine> statusLine;
  if (canShowProgress())
    statusLine.emplace(driver.getContext(), progress);
  ModuleOp program = driver.parse(/*keepsNames=*/flags.debugInfo);
  if (!program)
    return failure();

  tospirv::CompileOptions options;
  options.targets.assign(flags.targets.begin(), flags.targets.end());
  options.functions.assign(flags.functions.begin(), flags.functions.end());
  options.weights = findWeights(flags, program);
  options.demoteF64 = flags.demoteF64;
  options.fastMath = flags.fastMath;
  options.debugInfo = flags.debugInfo;
  options.genericStrategy = flags.genericStrategy;
  options.strategyRank = flags.strategyRank;
  options.maxSpecializations = flags.maxSpecializations;
  options.tuningFiles.assign(flags.tuningFiles.begin(),
                             flags.tuningFiles.end());
  options.addPasses = [&](tospirv::PipelinePoint point, OpPassManager &pm) {
    return addPasses(flags.getPasses(point), pm);
  };
  options.configurePassManager = [&](PassManager &pm) {
    driver.watch(pm);
    applyDefaultTimingPassManagerCLOptions(pm);
    return applyPassManagerCLOptions(pm);
  };
  return tospirv::compile(program, flags.output, options);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  tospirv::reportLimitsAsErrors();
  Flags flags;
  // Pipelines, and flags such as --mlir-print-ir-after, name passes.
  registerAllPasses();
  tospirv::registerCompilerPasses();
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(flags.category);
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "tospirv-compile " TOSPIRV_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles a program to a bundle of SPIR-V, Metal, GLSL or HLSL "
      "kernels.\n\n"
      "  MLIR's --mlir-timing and --mlir-print-ir-* flags work too.\n");
  return failed(run(flags)) ? 1 : 0;
}
