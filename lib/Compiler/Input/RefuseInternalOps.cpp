//===- RefuseInternalOps.cpp - Keep our own ops out of programs -----------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Initializer.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_REFUSEINTERNALOPSPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult checkIsPublic(Operation *op) {
  bool isInternal = isa_and_present<ToSPIRVDialect>(op->getDialect()) &&
                    !op->hasTrait<PublicOp>();
  if (!isInternal && !op->hasAttr(kInitializerAttrName))
    return success();
  return op->emitOpError("is internal to the compiler; give it the program, "
                         "not IR that it has printed");
}

namespace {
struct RefuseInternalOpsPass
    : tospirv::impl::RefuseInternalOpsPassBase<RefuseInternalOpsPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(verifyEach(getOperation(), checkIsPublic)))
      signalPassFailure();
  }
};
} // namespace
