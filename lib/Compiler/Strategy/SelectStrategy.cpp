//===- SelectStrategy.cpp - Choose or check a strategy --------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/Strategy/StrategySearch.h"
#include "Compiler/Strategy/VerifyStrategy.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SELECTSTRATEGYPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the generic whose loops the strategy is about: the first reduction,
/// or else what the kernel stores. Returns null for a kernel without tensors.
static linalg::GenericOp findRoot(func::FuncOp body) {
  linalg::GenericOp last;
  for (auto generic : body.getOps<linalg::GenericOp>()) {
    if (isReduction(generic))
      return generic;
    last = generic;
  }
  for (auto store : body.getOps<bufferization::MaterializeInDestinationOp>()) {
    Value source = store.getSource();
    if (auto generic = source.getDefiningOp<linalg::GenericOp>())
      return generic;
    OpBuilder builder(store);
    linalg::GenericOp copy =
        buildCopy(builder, source.getLoc(), source, source);
    store.getSourceMutable().set(copy.getResult(0));
    return copy;
  }
  return last;
}

/// Returns a name for what `body` computes, whatever program it is in.
static std::string computeKey(func::FuncOp body) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  body->print(stream, OpPrintingFlags()
                          .useLocalScope()
                          .assumeVerified()
                          .printGenericOpForm()
                          .enableDebugInfo(false));
  return llvm::formatv("{0:x-16}", llvm::xxh3_64bits(text));
}

namespace {
struct SelectStrategyPass
    : tospirv::impl::SelectStrategyPassBase<SelectStrategyPass> {
  using Base::Base;

  StrategyAttr choose(linalg::GenericOp root, StringRef key,
                      TargetDescription target) {
    if (generic)
      return getGenericStrategy(root);
    if (auto tuning =
            getOperation()->getParentOp()->getAttrOfType<DictionaryAttr>(
                kTuningAttrName))
      if (auto tuned = tuning.getAs<StrategyAttr>(key))
        return tuned;
    // The search asks for this capability only to tell what f64 costs.
    if (demoteF64)
      target.capabilities.emplace_back("Float64");
    return searchStrategy(root, target, rank);
  }

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    auto body = kernel.lookupSymbol<func::FuncOp>(KernelOp::bodyName);
    linalg::GenericOp root = body ? findRoot(body) : nullptr;
    if (!root)
      return;
    TargetDescription target = getTarget(kernel);
    auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::attrName);
    if (!strategy) {
      kernel.setKey(computeKey(body));
      strategy = choose(root, *kernel.getKey(), target);
      kernel.setStrategyAttr(strategy);
      root->setAttr(StrategyAttr::attrName, strategy);
    }
    if (std::optional<std::string> fault = findFault(root, strategy, target)) {
      root.emitError("invalid strategy: ") << *fault;
      signalPassFailure();
    }
  }
};
} // namespace
