//===- SetTarget.cpp - Record the target on a module ----------------------===//

#include "Compiler/Backends/Passes.h"

#include "Compiler/Backends/Backends.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SETTARGETPASS
#include "Compiler/Backends/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct SetTargetPass : tospirv::impl::SetTargetPassBase<SetTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetDescription> description =
        resolveTarget(target, UnknownLoc::get(&getContext()));
    if (failed(description))
      return signalPassFailure();
    setTarget(getOperation(), *description);
  }
};

} // namespace
