//===- tospirv-serialize.cpp - Converted IR to .spv files -----------------===//

#include "ConvertToSPIRV/Compiler.h"
#include "ConvertToSPIRV/SPIRVFiles.h"
#include "Driver/SourceNames.h"
#include "ToolIO.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"Serializer options"};
  cl::opt<std::string> input{cl::Positional, cl::init("-"),
                             cl::desc("<MLIR text or bytecode, or ->"),
                             cl::cat(category)};
  cl::opt<std::string> output{"o", cl::Required, cl::value_desc("directory"),
                              cl::desc("Where to write the files"),
                              cl::cat(category)};
  cl::opt<bool> noValidate{"no-validate",
                           cl::desc("Do not check the files with SPIRV-Tools"),
                           cl::cat(category)};
  cl::opt<bool> debugInfo{"g",
                          cl::desc("Give the files names and source lines"),
                          cl::cat(category)};
  cl::list<std::string> plugins{
      "load-dialect-plugin", cl::value_desc("library"),
      cl::desc("Load dialects that host code uses"), cl::cat(category)};
};
} // namespace

static LogicalResult run(const Flags &flags) {
  DialectRegistry registry;
  tospirv::registerCompilerDialects(registry);
  if (failed(tospirv::loadDialectPlugins(flags.plugins, registry)))
    return failure();

  std::unique_ptr<llvm::MemoryBuffer> file = tospirv::readProgram(flags.input);
  if (!file)
    return failure();
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(file), {});

  MLIRContext context(registry);
  // Host code is only passed over, so its dialects need not be known.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler diagnostics(*sources, &context);
  OwningOpRef<ModuleOp> program = parseSourceFile<ModuleOp>(sources, &context);
  if (!program)
    return failure();
  if (flags.debugInfo)
    tospirv::nameValuesAsInSource(*program, *sources);
  return tospirv::writeSPIRVFiles(
      *program, flags.output,
      {.validate = !flags.noValidate, .debugInfo = flags.debugInfo});
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  tospirv::reportLimitsAsErrors();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "tospirv-serialize " TOSPIRV_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      argc, argv,
      "Writes each spirv.module of a program to a validated .spv file.\n\n"
      "  tospirv-opt kernels.mlir --convert-to-spirv=convert-gpu-modules=true "
      "\\\n    | tospirv-serialize -o out\n");
  return failed(run(flags));
}
