//===- AddFallbacks.cpp - Kernels for sizes beyond a device's limits ------===//
//
// A kernel is made for the sizes that programs usually have. Two limits of a
// device can stand in the way of larger ones: a binding covers only so many
// bytes, and a driver may stop an invocation after so many loop iterations.
// Allowing for those in the kernel would slow every call. So the kernel gets
// copies, called *fallbacks*, and the host launches the first of these that
// suits the sizes of a call:
//
//   1. @k, the kernel itself;
//   2. @k_windows, which is launched several times, each time with only a
//      part of each array bound, its *window*;
//   3. @k_long_rows, in which a whole workgroup shares each reduction.
//
// Each names the next in its `fallback` attribute. This pass only makes the
// copies and chooses their strategies; the ABI stage computes the windows.
// Fallbacks assume nothing of the sizes, so those of a kernel also serve its
// specializations (Specialize.cpp).
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Types.h"
#include "Compiler/Quirks/LongRows.h"
#include "Compiler/Strategy/SelectStrategy.h"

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
  // A device whose bindings cover 2 GiB is taken to allocate no array that is
  // larger than a binding.
  if (hasDynamicArray(kernel))
    return limits.storageBufferRange < uint32_t(INT32_MAX);
  int64_t bytes = 0;
  for (Type type : kernel.getBodyFunction().getArgumentTypes())
    if (auto memref = dyn_cast<MemRefType>(type))
      bytes += getStorageBytes(memref);
  return bytes > limits.storageBufferRange;
}

/// Copies `kernel`, and makes the copy its fallback.
static KernelOp addFallback(KernelOp kernel, const Twine &name,
                            SymbolTable &symbols) {
  KernelOp fallback = kernel.clone();
  fallback.setSymName(name.str());
  fallback.removeChoiceAttr();
  fallback->removeAttr(kSpecializesAttrName);
  if (Operation *test = fallback.lookupSymbol(KernelOp::kRowsFitName))
    test->erase();
  kernel.setFallback(
      symbols.insert(fallback, std::next(kernel->getIterator())).getValue());
  return fallback;
}

static LogicalResult addFallbacks(KernelOp kernel,
                                  const TargetDescription &target,
                                  SymbolTable &symbols) {
  KernelRootOpInterface root = kernel.getRoot();
  StringRef name = kernel.getSymName();
  // Only a reduction of dynamic length can be too long: CutLongReductions has
  // dealt with the static ones.
  auto isDynamicTensor = [](Type type) {
    return isa<TensorType>(type) && !cast<TensorType>(type).hasStaticShape();
  };
  bool isDynamic =
      hasDynamicArray(kernel) ||
      (root && llvm::any_of(root->getOperandTypes(), isDynamicTensor));
  bool mayBeLong = isDynamic && addRowsFit(kernel);
  bool mayBeLarge = mayExceedRange(kernel, target.limits);
  // The general kernel comes before its specializations, and so is done.
  auto general = kernel->getAttrOfType<FlatSymbolRefAttr>(kSpecializesAttrName);
  if (FlatSymbolRefAttr shared =
          general && (mayBeLong || mayBeLarge)
              ? symbols.lookup<KernelOp>(general.getAttr()).getFallbackAttr()
              : nullptr) {
    kernel.setFallbackAttr(shared);
    return success();
  }
  if (mayBeLarge) {
    kernel = addFallback(kernel, name + "_windows", symbols);
    // With dynamic sizes this copy seldom runs, so short code matters more than
    // speed. With static ones it is the copy that does the work.
    if (root && isDynamic &&
        failed(setStrategy(kernel.getRoot(),
                           root.selectStrategy(target, kSimplestStrategyRank))))
      return failure();
    mayBeLong = isDynamic && addRowsFit(kernel);
  }
  if (!mayBeLong)
    return success();
  return setStrategy(
      addFallback(kernel, name + "_long_rows", symbols).getRoot(),
      getLongRowStrategy(cast<linalg::GenericOp>(*root), target.limits));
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
      if (kernel.getBodyFunction() &&
          failed(addFallbacks(kernel, target, symbols)))
        return signalPassFailure();
  }
};
} // namespace
