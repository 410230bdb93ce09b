//===- tospirv-opt.cpp - mlir-opt with this project's passes --------------===//
//
// Upstream's driver does the work. This file shortens its help, which would
// bury our passes, and writes the output only when the run succeeds.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Tools.h"
#include "ConvertToSPIRV/Compiler.h"
#include "Driver/SourceNames.h"
#include "Support/Outputs.h"
#include "ToolIO.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tospirv;
namespace cl = llvm::cl;

static constexpr StringLiteral kOverview =
    "mlir-opt with the passes of ConvertToSPIRV.\n\n"
    "  Every pass and flag of mlir-opt works too: see --list-passes and "
    "--help-hidden.\n";

/// Leaves LLVM's options and MLIR's rarer ones to --help-hidden.
static void hideRareOptions() {
  auto &options = cl::getRegisteredOptions();
  SmallPtrSet<cl::Option *, 16> shown;
  // The passes are all values of one option, so naming one of them shows all.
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

/// Runs the passes on `input`. Upstream's `main` empties the output file first
/// and deletes it on an error, which loses an earlier result. So the output is
/// collected in memory, and replaces the file only on success.
static LogicalResult run(StringRef input, const std::string &output,
                         DialectRegistry &registry, MlirOptMainConfig config,
                         bool keepsNames) {
  std::unique_ptr<llvm::MemoryBuffer> program = readProgram(input);
  if (!program)
    return failure();
  if (keepsNames)
    config.setPassPipelineSetupFn(
        [rest = config, file = program->getMemBufferRef()](PassManager &pm) {
          nameValuesBeforePasses(pm, file);
          return rest.setupPassPipeline(pm);
        });
  FileContents result;
  llvm::raw_string_ostream buffer(result.header);
  raw_ostream &stream =
      output == "-" ? llvm::outs() : static_cast<raw_ostream &>(buffer);
  LogicalResult status =
      MlirOptMain(stream, std::move(program), registry, config);
  llvm::outs().flush();
  if (llvm::outs().has_error()) {
    llvm::outs().clear_error();
    return reportError("cannot write to standard output");
  }
  if (failed(status) || output == "-")
    return status;
  Result<> written = replaceFiles({&output, 1}, {&result, 1});
  return written ? success() : reportError(written.error());
}

int main(int argc, char **argv) {
  registerCompilerPasses();
  // --help lists every registered pass, and cannot hide some of them. So for
  // --help, upstream's hundreds of passes are not registered.
  if (llvm::none_of(ArrayRef(argv, argc), asksForShortHelp))
    registerAllPasses();

  DialectRegistry registry;
  registerCompilerDialects(registry);
  registerCLIOptions("tospirv-opt", registry);
  hideRareOptions();
  cl::opt<bool> showSPIRVDialects(
      "show-spirv-dialects",
      cl::desc("Print the dialects that convert-to-spirv takes, and exit"));
  cl::opt<bool> debugInfo("g", cl::desc("Print locations, with the names of "
                                        "values, for tospirv-serialize -g"));
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "tospirv-opt " TOSPIRV_VERSION "\n"; });
  auto [input, output] = parseCLIOptions(argc, argv, kOverview);

  if (showSPIRVDialects) {
    printConvertibleDialects(registry, llvm::outs());
    return 0;
  }
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, "-", registry));
  llvm::InitLLVM init(argc, argv);
  reportLimitsAsErrors();
  if (debugInfo)
    cl::getRegisteredOptions()
        .lookup("mlir-print-debuginfo")
        ->addOccurrence(0, "", "true");
  return asMainReturnCode(run(input, output, registry, config, debugInfo));
}
