//===- SelectStrategy.cpp - Choose or check a strategy --------------------===//
//
// A kernel may hold several fused ops, but only one of them, its *root*,
// supplies the loops. A *strategy* is an attribute on the root that says how
// those loops are spread over a device. This pass finds the root, and takes its
// strategy from the program, from a tuning file or from the root itself, in
// that order of preference.
//
// What a strategy holds is the root's own affair (KernelRootOpInterface). For a
// Linalg op, StrategySearch.cpp chooses it and StrategyRules.cpp checks it.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/Strategy/SelectStrategy.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SELECTSTRATEGYPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the first op that needs a kernel of its own, such as a reduction. If
/// there is none, returns the generic that computes the first stored tensor,
/// and builds one if need be. Returns null for a kernel without tensors.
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
    // An op such as a pad can compute its elements but has no loops, so a copy
    // of its result becomes the root.
    OpBuilder builder(store);
    linalg::GenericOp copy =
        buildCopy(builder, source.getLoc(), source, source);
    store.getSourceMutable().set(copy.getResult(0));
    return copy;
  }
  // Nothing is stored, so the kernel is there for its assertions.
  return last;
}

/// Returns a hash of what `body` computes, which is the same in any program.
///
/// Tuning files identify kernels by these keys, so the text that is hashed is
/// part of their format. That text has `bufferization.to_tensor` where the
/// kernel has `tospirv.as_tensor`.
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

LogicalResult tospirv::setStrategy(KernelRootOpInterface root,
                                   Attribute strategy) {
  if (!strategy)
    return root.emitOpError("has selected no strategy");
  if (failed(root.verifyStrategy(strategy, getTarget(root), [&] {
        return root.emitError("invalid strategy: ");
      })))
    return failure();
  root->setAttr(StrategyAttr::kAttrName, strategy);
  return success();
}

TargetDescription tospirv::getSearchTarget(KernelOp kernel, bool demoteF64) {
  TargetDescription target = getTarget(kernel);
  // Demoted f64 is not emulated, so it costs no more than on a target that has
  // f64. The search uses this capability only for that cost.
  if (demoteF64)
    target.capabilities.emplace_back("Float64");
  return target;
}

static DictionaryAttr getTuning(KernelOp kernel) {
  return kernel->getParentOp()->getAttrOfType<DictionaryAttr>(kTuningAttrName);
}

Attribute tospirv::lookupTunedStrategy(KernelOp kernel, StringRef key) {
  DictionaryAttr tuning = getTuning(kernel);
  return tuning ? tuning.get(key) : nullptr;
}

Attribute tospirv::takeTunedStrategy(KernelRootOpInterface root,
                                     StringRef key) {
  Attribute tuned = lookupTunedStrategy(root->getParentOfType<KernelOp>(), key);
  auto warn = [&] {
    return emitWarning(root.getLoc(), "the tuned strategy is ignored: ");
  };
  return tuned && succeeded(root.verifyStrategy(tuned, getTarget(root), warn))
             ? tuned
             : nullptr;
}

bool tospirv::isTuned(KernelOp kernel) {
  if (!getTuning(kernel))
    return false;
  OwningOpRef<func::FuncOp> body = kernel.getBodyFunction().clone();
  return findRoot(*body) && lookupTunedStrategy(kernel, computeKey(*body));
}

namespace {
struct SelectStrategyPass
    : tospirv::impl::SelectStrategyPassBase<SelectStrategyPass> {
  using Base::Base;

  Attribute choose(KernelRootOpInterface root, StringRef key) {
    TargetDescription target = getSearchTarget(getOperation(), demoteF64);
    if (generic)
      return root.selectStrategy(target, kSimplestStrategyRank);
    if (Attribute tuned = takeTunedStrategy(root, key))
      return tuned;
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
    if (failed(setStrategy(root, strategy)))
      return signalPassFailure();
    if (key)
      kernel.setChoiceAttr(ChoiceAttr::get(&getContext(), key, strategy));
  }
};
} // namespace
