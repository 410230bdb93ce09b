// Compiles a module to a bundle without starting another process.

#include "ConvertToSPIRV/Compiler.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: " << argv[0] << " PROGRAM BUNDLE\n";
    return 1;
  }
  DialectRegistry registry;
  tospirv::registerCompilerDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> program = parseSourceFile<ModuleOp>(argv[1], &context);

  tospirv::CompileOptions options;
  options.targets = {"vulkan-minimal"};
  if (!program || failed(tospirv::compile(*program, argv[2], options)))
    return 1;
}
