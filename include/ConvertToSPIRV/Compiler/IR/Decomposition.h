//===- Decomposition.h - Ops that become other ops --------------*- C++ -*-===//
//
// The first of the three hooks through which an op on tensors joins the
// compiler, and the one to try first. OpInterfaces.h has the other two.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_IR_DECOMPOSITION_H
#define CONVERTTOSPIRV_COMPILER_IR_DECOMPOSITION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tospirv {

/// Says how a dialect's ops on whole arrays become ops that the compiler knows:
/// those of Linalg, `tensor`, `memref`, `scf` and `arith`, and any others that
/// have a hook. Each method is optional. Programs can be compiled on several
/// threads at once, so keep no state in the interface.
class DecompositionInterface
    : public DialectInterface::Base<DecompositionInterface> {
public:
  DecompositionInterface(Dialect *dialect) : Base(dialect) {}

  /// Loads the dialects whose ops the other methods create. Those named above,
  /// `affine`, `cf`, `func`, `gpu`, `math` and `vector` are always loaded.
  virtual void loadDependentDialects(MLIRContext *context) const {}

  /// For a front end's dialect, whose lowering changes types, signatures or
  /// globals: lowers all of `program`, as it was written. This is called before
  /// anything else if the dialect has an op there, and may be called again.
  /// `runPasses` runs a pipeline on the program. Emits an error when it fails.
  virtual LogicalResult
  lowerProgram(ModuleOp program,
               function_ref<LogicalResult(OpPassManager &)> runPasses) const {
    return success();
  }

  /// Adds patterns that each replace one op. They run after inlining, on ranked
  /// types and signless integers, until none matches. The compiler then checks
  /// at run time what the new ops assume of their dynamic sizes.
  virtual void
  populateDecompositionPatterns(RewritePatternSet &patterns) const {}
};

/// Attaches `InterfaceT` to `DialectT` when that loads, and then loads the
/// dialects that the interface depends on.
template <typename DialectT, typename InterfaceT>
void attachDecomposition(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, DialectT *dialect) {
    dialect->template addInterfaces<InterfaceT>();
    cast<DecompositionInterface>(static_cast<Dialect *>(dialect))
        ->loadDependentDialects(context);
  });
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_IR_DECOMPOSITION_H
