//===- NoteNames.cpp - Remember what the program wrote --------------------===//
//
// An error at run time should name the op that the user wrote. But most checks
// are added after that op has been lowered, when a `tosa.gather` has become a
// `tensor.extract` in a generic. Rewrites hand an op's location on to the ops
// that replace it, so this pass records the name there.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/Checks.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_NOTENAMESPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct NoteNamesPass : tospirv::impl::NoteNamesPassBase<NoteNamesPass> {
  void runOnOperation() override {
    // The ops of these dialects, and of any that has a decomposition, are
    // lowered to others before they are checked.
    static constexpr StringLiteral kDialects[] = {"affine", "index", "memref",
                                                  "vector"};
    getOperation().walk([](Operation *op) {
      // A `vector.mask` is expanded to code that does the work of the op inside
      // it, so an error there should name that op. The walk has noted it
      // already.
      if (auto mask = dyn_cast<vector::MaskOp>(op);
          mask && mask.getMaskableOp())
        op->setLoc(mask.getMaskableOp()->getLoc());
      else if (isa<func::ReturnOp>(op) ||
               isa_and_present<DecompositionInterface>(op->getDialect()) ||
               llvm::is_contained(kDialects,
                                  op->getName().getDialectNamespace()))
        noteWrittenName(op);
    });
  }
};
} // namespace
