//===- PhasePass.h - A phase, as the pass manager sees it -------*- C++ -*-===//
//
// `convert-to-spirv` runs each phase as a nested pass. So the flags that print
// IR and time passes reach the phases, in any tool.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_CONVERSION_PHASEPASS_H
#define CONVERTTOSPIRV_CONVERSION_PHASEPASS_H

#include "Conversion/Phases.h"
#include "mlir/Pass/PassManager.h"

#include <array>

namespace mlir::tospirv {

class PhasePass final : public PassWrapper<PhasePass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PhasePass)

  explicit PhasePass(StringRef name) : name(name) {}

  StringRef getName() const override { return name; }
  /// A flag that names the whole pass names its phases too.
  StringRef getArgument() const override { return "convert-to-spirv"; }

  void runOnOperation() override {
    // This skips the verifier, which would cost more than the phases. No
    // analysis outlives the enclosing pass.
    markAllAnalysesPreserved();
    if (failed(work()))
      signalPassFailure();
  }

  function_ref<LogicalResult()> work;

private:
  StringRef name;
};

/// A pipeline for each phase. They are kept, since timers go by a pass's
/// address.
class PhasePipelines {
public:
  PhasePipelines() {
    for (auto [pipeline, name] : llvm::zip_equal(pipelines, kPhaseNames))
      pipeline.addPass(std::make_unique<PhasePass>(name));
  }

  /// Returns the pipeline of `phase`, which now does `work`.
  OpPassManager &get(Phase phase, function_ref<LogicalResult()> work) {
    OpPassManager &pipeline = pipelines[llvm::to_underlying(phase)];
    static_cast<PhasePass &>(*pipeline.begin()).work = work;
    return pipeline;
  }

private:
  std::array<OpPassManager, kPhaseNames.size()> pipelines;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_PHASEPASS_H
