//===- Procedures.h - Parts of a schedule that launches share ---*- C++ -*-===//
//
// A kernel may be launched from hundreds of places. If each launch needs much
// work of the host, that work goes in a private function, a *procedure*, which
// takes the arguments of the kernel. In a bundle, a procedure takes its arrays
// before its integers, so these functions reorder the arguments.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_PROCEDURES_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_PROCEDURES_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Returns the launches in the functions of `module`, by their kernels' names.
llvm::StringMap<SmallVector<LaunchOp>> findLaunches(ModuleOp module);

struct Procedure {
  /// Its body only returns.
  func::FuncOp function;
  /// In the order of the kernel's.
  SmallVector<Value> arguments;
};

/// Adds a procedure to `symbols`, for a kernel whose arguments have `types`.
Procedure buildProcedure(Location loc, const Twine &name, ArrayRef<Type> types,
                         SymbolTable &symbols);

/// Calls `procedure` with the `arguments` of a launch.
void buildProcedureCall(OpBuilder &builder, Location loc,
                        func::FuncOp procedure, ValueRange arguments);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_PROCEDURES_H
