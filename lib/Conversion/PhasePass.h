//===- PhasePass.h - A phase, as the pass manager sees it -------*- C++ -*-===//
//
// `convert-to-spirv` does most of its work in phases, and someone who debugs it
// wants to see the IR between them. MLIR's flags that print IR and time passes
// know only passes. So each phase runs as a nested pass, which does nothing but
// call back into the conversion. The flags then reach the phases in any tool.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_CONVERSION_PHASEPASS_H
#define CONVERTTOSPIRV_CONVERSION_PHASEPASS_H

#include "Conversion/Phases.h"
#include "mlir/Pass/PassManager.h"

#include <array>
#include <string>

namespace mlir::tospirv {

class PhasePass final : public PassWrapper<PhasePass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PhasePass)

  explicit PhasePass(Phase phase)
      : name((getPhaseName(phase) + "Phase").str()) {}

  StringRef getName() const override { return name; }
  /// Sharing the argument of the whole pass makes a flag such as
  /// `--mlir-print-ir-after=convert-to-spirv` select the phases too.
  StringRef getArgument() const override { return "convert-to-spirv"; }

  void runOnOperation() override {
    // Verifying would cost more than the phase, so it is left to the option
    // `verify-phases`. The pass manager skips it after a pass that claims to
    // preserve all analyses. The claim does no harm, since the enclosing pass
    // invalidates them.
    markAllAnalysesPreserved();
    if (failed(work()))
      signalPassFailure();
  }

  /// What the next run does.
  function_ref<LogicalResult()> work;

private:
  std::string name;
};

/// A pipeline of one PhasePass for each phase before Convert. Convert has none,
/// because it may replace the root, and a pass cannot replace the op that it
/// runs on. The timer tells passes apart by their addresses, so the pipelines
/// are reused: all runs of a phase then add up to one line of the report.
class PhasePipelines {
public:
  PhasePipelines() {
    for (auto [index, pipeline] : llvm::enumerate(pipelines))
      pipeline.addPass(std::make_unique<PhasePass>(static_cast<Phase>(index)));
  }

  /// Returns the pipeline of `phase`, set to call `work` when it runs.
  OpPassManager &get(Phase phase, function_ref<LogicalResult()> work) {
    OpPassManager &pipeline = pipelines[llvm::to_underlying(phase)];
    static_cast<PhasePass &>(*pipeline.begin()).work = work;
    return pipeline;
  }

private:
  std::array<OpPassManager, llvm::to_underlying(Phase::Convert)> pipelines;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_PHASEPASS_H
