//===- SelectStrategy.cpp - Choose or check a strategy --------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Builders.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SELECTSTRATEGYPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the op that the strategy is about: the first that needs a kernel of
/// its own, or else a generic for what the kernel stores. Returns null for a
/// kernel without tensors.
static Operation *findRoot(func::FuncOp body) {
  Operation *last = nullptr;
  for (auto root : body.getOps<KernelRootOpInterface>()) {
    if (root.needsOwnKernel())
      return root;
    if (isa<linalg::GenericOp>(root))
      last = root;
  }
  for (auto store : body.getOps<bufferization::MaterializeInDestinationOp>()) {
    Value source = store.getSource();
    if (auto generic = source.getDefiningOp<linalg::GenericOp>())
      return generic;
    // An op that only has elements gets its loops from a copy.
    OpBuilder builder(store);
    linalg::GenericOp copy =
        buildCopy(builder, source.getLoc(), source, source);
    store.getSourceMutable().set(copy.getResult(0));
    return copy;
  }
  return last;
}

/// Returns a name for what `body` computes, whatever program it is in. Tuning
/// files store these, so the text that is hashed is part of their format. In
/// it, a tensor is made of a memref by upstream's op.
static std::string computeKey(func::FuncOp body) {
  OwningOpRef<func::FuncOp> copy = body.clone();
  copy->walk([](AsTensorOp op) {
    IRRewriter(op).replaceOpWithNewOp<bufferization::ToTensorOp>(
        op, op.getType(), op.getSource());
  });
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy->print(stream, OpPrintingFlags()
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

  Attribute choose(KernelRootOpInterface root, StringRef key) {
    TargetDescription target = getTarget(root);
    if (generic)
      return root.selectStrategy(target, kSimplestStrategyRank);
    if (auto tuning =
            getOperation()->getParentOp()->getAttrOfType<DictionaryAttr>(
                kTuningAttrName))
      if (Attribute tuned = tuning.get(key))
        return tuned;
    // A search asks for this capability only to tell what f64 costs.
    if (demoteF64)
      target.capabilities.emplace_back("Float64");
    return root.selectStrategy(target, rank);
  }

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    func::FuncOp body = kernel.getBodyFunction();
    auto root =
        cast_if_present<KernelRootOpInterface>(body ? findRoot(body) : nullptr);
    if (!root)
      return;
    Attribute strategy = root->getAttr(StrategyAttr::kAttrName);
    StringAttr key;
    if (!strategy) {
      key = StringAttr::get(&getContext(), computeKey(body));
      strategy = choose(root, key);
    }
    if (!strategy) {
      root.emitOpError("has selected no strategy");
      return signalPassFailure();
    }
    if (failed(root.verifyStrategy(strategy, getTarget(kernel), [&] {
          return root.emitError("invalid strategy: ");
        })))
      return signalPassFailure();
    root->setAttr(StrategyAttr::kAttrName, strategy);
    if (key)
      kernel.setChoiceAttr(ChoiceAttr::get(&getContext(), key, strategy));
  }
};
} // namespace
