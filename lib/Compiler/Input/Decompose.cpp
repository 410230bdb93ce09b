//===- Decompose.cpp - Run the dialects' decomposition hooks --------------===//
//
// A dialect tells the compiler through `DecompositionInterface` how its ops
// become ops that the compiler knows. The interface has two hooks, and this
// file has a pass for each. tospirv-lower-front-ends lets a dialect rewrite the
// whole program as it was written. tospirv-decompose runs after inlining, and
// applies patterns that each replace one op.
//
// Hooks may come from plugins, so both passes bound their work, and report an
// error where a faulty hook would otherwise run for ever.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include <map>

namespace mlir::tospirv {
#define GEN_PASS_DEF_DECOMPOSEPASS
#define GEN_PASS_DEF_LOWERFRONTENDSPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// A dialect may lower to another that needs lowering too, so the hooks run in
/// rounds. This many rounds are taken to mean a cycle.
static constexpr unsigned kMaxLoweringRounds = 8;
/// An op and those that replace it seldom take more than a few rewrites. An
/// average of this many is taken to mean a cycle.
static constexpr int64_t kMaxRewritesPerOp = 1000;

/// Returns how many ops in `root` each dialect with the interface has. The map
/// is sorted by name, so that the hooks run in the same order every time.
static std::map<StringRef, size_t> countOps(Operation *root) {
  std::map<StringRef, size_t> counts;
  root->walk([&](Operation *op) {
    if (isa_and_present<DecompositionInterface>(op->getDialect()))
      ++counts[op->getDialect()->getNamespace()];
  });
  return counts;
}

namespace {
struct LowerFrontEndsPass
    : tospirv::impl::LowerFrontEndsPassBase<LowerFrontEndsPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    auto runPasses = [&](OpPassManager &passes) {
      return runPipeline(passes, program);
    };
    // Repeat until a round leaves as many ops of each dialect as it found.
    std::map<StringRef, size_t> counts = countOps(program), previous;
    for (unsigned round = 0; counts != previous; ++round) {
      if (round == kMaxLoweringRounds) {
        program.emitError("the dialects of this program lower to one another "
                          "without end");
        return signalPassFailure();
      }
      for (StringRef name : llvm::make_first_range(counts))
        if (failed(cast<DecompositionInterface>(
                       getContext().getLoadedDialect(name))
                       ->lowerProgram(program, runPasses)))
          return signalPassFailure();
      previous = std::exchange(counts, countOps(program));
    }
  }
};

/// Remembers the op that a pattern was last tried on, to name it in the error
/// if the rewriting does not end.
struct LastMatched final : RewriterBase::Listener {
  void notifyPatternBegin(const Pattern &, Operation *op) override {
    name = op->getName().getStringRef();
    loc = op->getLoc();
  }
  StringRef name;
  std::optional<Location> loc;
};

struct DecomposePass : tospirv::impl::DecomposePassBase<DecomposePass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      if (auto *hook = dyn_cast<DecompositionInterface>(dialect))
        hook->populateDecompositionPatterns(all);
    patterns = std::move(all);
    return success();
  }

  /// Returns the ops that a pattern may match.
  SmallVector<Operation *> findCandidates() {
    SmallVector<Operation *> ops;
    bool matchesAny = !patterns.getMatchAnyOpNativePatterns().empty();
    getOperation().getBody().walk([&](Operation *op) {
      if (matchesAny ||
          patterns.getOpSpecificNativePatterns().contains(op->getName()))
        ops.push_back(op);
    });
    return ops;
  }

  void runOnOperation() override {
    SmallVector<Operation *> ops = findCandidates();
    if (ops.empty())
      return markAllAnalysesPreserved();
    // Nothing is folded: a folder assumes that dynamic sizes agree, and could
    // remove an op before tospirv-check-shapes has asserted that they do.
    LastMatched last;
    GreedyRewriteConfig config;
    config.enableFolding(false)
        .enableConstantCSE(false)
        .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
        .setScope(&getOperation().getBody())
        .setMaxNumRewrites(kMaxRewritesPerOp * std::ssize(ops))
        .setListener(&last);
    if (succeeded(applyOpPatternsGreedily(ops, patterns, config)))
      return;
    emitError(last.loc.value_or(getOperation().getLoc()))
        << "the decomposition of '" << last.name << "' does not end";
    signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
