//===- Driver.cpp - From source to a program that can be compiled ---------===//

#include "Driver/Driver.h"

#include "Driver/SourceNames.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::tospirv;

Driver::Driver(const DialectRegistry &registry,
               std::unique_ptr<llvm::MemoryBuffer> source,
               raw_ostream &diagnostics, Progress &progress)
    : sources(std::make_shared<llvm::SourceMgr>()), context(registry),
      printer(*sources, &context, diagnostics), advice(context, *sources),
      progress(progress) {
  sources->AddNewSourceBuffer(std::move(source), {});
  // An op in a note could be a whole kernel, or a model's weights.
  context.printOpOnDiagnostic(false);
}

ModuleOp Driver::parse(bool keepsNames) {
  // The compiler verifies, once it has checked that the verifier will not
  // overflow the stack.
  program = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (program && keepsNames)
    nameValuesAsInSource(*program, *sources);
  advice.startVerifying();
  return *program;
}

void Driver::watch(PassManager &pm) {
  advice.startCompiling(*program);
  progress.watch(pm);
}
