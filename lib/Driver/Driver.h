//===- Driver.h - From source to a program that can be compiled -*- C++ -*-===//
//
// `tospirv::compile` takes a module, and reports to its context. The driver is
// what tospirv-compile and the compiler's C API put around that: it parses the
// source, and turns diagnostics into text.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_DRIVER_DRIVER_H
#define CONVERTTOSPIRV_LIB_DRIVER_DRIVER_H

#include "ConvertToSPIRV/Compiler.h"
#include "Driver/Advice.h"
#include "Driver/Progress.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tospirv {

/// Holds the context and the program of one compilation.
class Driver {
public:
  /// `source` is from `prepareSource`. All diagnostics in the context are
  /// written to `diagnostics`, and `progress` follows the passes.
  Driver(const DialectRegistry &registry,
         std::unique_ptr<llvm::MemoryBuffer> source, raw_ostream &diagnostics,
         Progress &progress);

  MLIRContext &getContext() { return context; }

  /// Returns the program, which is not verified yet, or null after an error.
  /// With `keepsNames`, the locations of its values have their names.
  ModuleOp parse(bool keepsNames);

  /// The compiler's `configurePassManager` option must call this.
  void watch(PassManager &pm);

private:
  /// The constants of a program in bytecode point into the source, and keep it
  /// alive.
  std::shared_ptr<llvm::SourceMgr> sources;
  MLIRContext context;
  SourceMgrDiagnosticHandler printer;
  Advice advice;
  Progress &progress;
  OwningOpRef<ModuleOp> program;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DRIVER_DRIVER_H
