//===- Advice.h - Remedies that work in tospirv-compile ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DRIVER_ADVICE_H
#define CONVERTTOSPIRV_LIB_DRIVER_ADVICE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::tospirv {

/// Edits errors before they are printed. Those of MLIR's parser and verifier
/// are written for the developers of a dialect, and advise flags that
/// tospirv-compile does not have. Those of the compiler know nothing of the
/// tool's flags.
class Advice {
public:
  /// Expects errors of the parser. The handler that prints diagnostics must be
  /// in `context` already.
  Advice(MLIRContext &context, llvm::SourceMgr &sources);

  void startVerifying() { stage = Stage::Verifying; }
  void startCompiling(ModuleOp verified) {
    stage = Stage::Compiling;
    program = verified;
  }

private:
  enum class Stage : uint8_t { Parsing, Verifying, Compiling };

  void edit(Diagnostic &error);
  std::string findUnknownDialect(const Diagnostic &error);

  llvm::SourceMgr &sources;
  Stage stage = Stage::Parsing;
  ModuleOp program;
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DRIVER_ADVICE_H
