//===- tospirv-opt.cpp - mlir-opt with this project's passes --------------===//

#include "Conversion/Tools.h"
#include "ConvertToSPIRV/Compiler.h"
#include "ToolIO.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
namespace cl = llvm::cl;

static constexpr StringLiteral kOverview =
    "mlir-opt with the passes of ConvertToSPIRV.\n\n"
    "  Every pass and flag of mlir-opt works too: see --list-passes and "
    "--help-hidden.\n";

/// Leaves LLVM's options and MLIR's rarer ones to --help-hidden.
static void hideRareOptions() {
  auto &options = cl::getRegisteredOptions();
  SmallPtrSet<cl::Option *, 16> shown;
  // One option stands for all the passes.
  for (StringRef name :
       {"convert-to-spirv", "emit-bytecode", "help", "help-hidden",
        "list-passes", "load-dialect-plugin", "load-pass-plugin",
        "mlir-print-ir-after-all", "mlir-print-ir-after-change", "mlir-timing",
        "pass-pipeline", "show-dialects", "split-input-file",
        "verify-diagnostics", "version"})
    shown.insert(options.lookup(name));
  for (cl::Option *option : llvm::make_second_range(options))
    if (!shown.contains(option) &&
        option->getOptionHiddenFlag() == cl::NotHidden)
      option->setHiddenFlag(cl::Hidden);
}

static bool asksForShortHelp(StringRef argument) {
  return argument == "--help" || argument == "-help" || argument == "-h";
}

/// Upstream's driver empties the output file first, and deletes it on an error.
static LogicalResult run(StringRef input, StringRef output,
                         DialectRegistry &registry,
                         const MlirOptMainConfig &config) {
  std::unique_ptr<llvm::MemoryBuffer> program = tospirv::readProgram(input);
  if (!program)
    return failure();
  if (output == "-")
    return MlirOptMain(llvm::outs(), std::move(program), registry, config);
  std::string result;
  llvm::raw_string_ostream stream(result);
  if (failed(MlirOptMain(stream, std::move(program), registry, config)))
    return failure();
  return tospirv::replaceFile(output, result);
}

int main(int argc, char **argv) {
  tospirv::registerCompilerPasses();
  // A single pass cannot be hidden, and upstream has hundreds.
  if (llvm::none_of(ArrayRef(argv, argc), asksForShortHelp))
    registerAllPasses();

  DialectRegistry registry;
  tospirv::registerCompilerDialects(registry);
  registerCLIOptions("tospirv-opt", registry);
  hideRareOptions();
  cl::opt<bool> showSPIRVDialects(
      "show-spirv-dialects",
      cl::desc("Print the dialects that convert-to-spirv takes, and exit"));
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "tospirv-opt " TOSPIRV_VERSION "\n"; });
  auto [input, output] = parseCLIOptions(argc, argv, kOverview);

  if (showSPIRVDialects) {
    tospirv::printConvertibleDialects(registry, llvm::outs());
    return 0;
  }
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, "-", registry));
  llvm::InitLLVM init(argc, argv);
  tospirv::reportLimitsAsErrors();
  return asMainReturnCode(run(input, output, registry, config));
}
