//===- AddFallbacks.cpp - Kernels for sizes beyond a device's limits ------===//
//
// A kernel is made for the sizes that programs usually have, and two limits of
// a device can stand in the way of larger ones: a binding covers only so many
// bytes, and a driver may stop an invocation after so many iterations. Allowing
// for those would slow every call. So such a kernel gets copies, *fallbacks*,
// and the schedule takes the first that suits the sizes of a call:
//
//   1. the kernel itself;
//   2. one that is launched in parts, each on windows of the arrays;
//   3. the same, with a whole workgroup for each row.
//
// This pass makes the copies and chooses their strategies. ABI/Fallbacks.h
// has the windows.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Types.h"
#include "Compiler/Quirks/LongRows.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ADDFALLBACKSPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static bool hasDynamicArray(KernelOp kernel) {
  return llvm::any_of(kernel.getBodyFunction().getArgumentTypes(),
                      [](Type type) {
                        auto memref = dyn_cast<MemRefType>(type);
                        return memref && !memref.hasStaticShape();
                      });
}

/// Whether an array of `kernel`, or all of them in one binding, may be too
/// large for the target.
static bool mayExceedRange(KernelOp kernel, const TargetLimits &limits) {
  // Devices with such a range cannot allocate an array that exceeds it.
  if (hasDynamicArray(kernel))
    return limits.storageBufferRange < uint32_t(INT32_MAX);
  int64_t bytes = 0;
  for (Type type : kernel.getBodyFunction().getArgumentTypes())
    if (auto memref = dyn_cast<MemRefType>(type))
      bytes +=
          memref.getNumElements() * getStorageSize(memref.getElementType());
  return bytes > limits.storageBufferRange;
}

/// Makes a copy of `kernel` its fallback. A null `strategy` keeps the kernel's.
static KernelOp addFallback(KernelOp kernel, const Twine &name,
                            Attribute strategy, SymbolTable &symbols) {
  KernelOp fallback = kernel.clone();
  fallback.setSymName(name.str());
  fallback.removeChoiceAttr();
  if (Operation *test = fallback.lookupSymbol(KernelOp::kRowsFitName))
    test->erase();
  if (strategy)
    fallback.getRoot()->setAttr(StrategyAttr::kAttrName, strategy);
  kernel.setFallback(
      symbols.insert(fallback, std::next(kernel->getIterator())).getValue());
  return fallback;
}

static void addFallbacks(KernelOp kernel, const TargetDescription &target,
                         SymbolTable &symbols) {
  KernelRootOpInterface root = kernel.getRoot();
  StringRef name = kernel.getSymName();
  // Rows of static length have been cut to suit the target.
  auto isDynamicTensor = [](Type type) {
    return isa<TensorType>(type) && !cast<TensorType>(type).hasStaticShape();
  };
  bool isDynamic =
      hasDynamicArray(kernel) ||
      (root && llvm::any_of(root->getOperandTypes(), isDynamicTensor));
  bool mayBeLong = isDynamic && addRowsFit(kernel);
  if (mayExceedRange(kernel, target.limits)) {
    // With dynamic sizes this copy seldom runs, so it should be small.
    Attribute strategy;
    if (root && isDynamic)
      strategy = root.selectStrategy(target, kSimplestStrategyRank);
    kernel = addFallback(kernel, name + "_windows", strategy, symbols);
    mayBeLong = isDynamic && addRowsFit(kernel);
  }
  if (mayBeLong)
    addFallback(
        kernel, name + "_long_rows",
        getLongRowStrategy(cast<linalg::GenericOp>(*root), target.limits),
        symbols);
}

namespace {
struct AddFallbacksPass
    : tospirv::impl::AddFallbacksPassBase<AddFallbacksPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const TargetDescription &target = getTarget(module);
    if (!getTargetAttr(module).getPolicy().hasFallbacks)
      return;
    SymbolTable symbols(module);
    for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>()))
      if (kernel.getBodyFunction())
        addFallbacks(kernel, target, symbols);
  }
};
} // namespace
