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
// This pass makes the copies and chooses their strategies. Target/Fallbacks.h
// has the windows.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/StrategySearch.h"
#include "Compiler/Strategy/VerifyStrategy.h"
#include "IRUtils/IndexArithmetic.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ADDFALLBACKSPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// With 128 invocations and a limit of 65535, this much unrolling takes three
/// passes over a row of 2^25 elements, the most words that one binding is sure
/// to cover.
static constexpr int64_t longRowUnrolling = 16;

static func::FuncOp getBody(KernelOp kernel) {
  return kernel.lookupSymbol<func::FuncOp>(KernelOp::bodyName);
}

/// Returns the op that has the kernel's strategy, or null for a launch.
static linalg::GenericOp getRoot(KernelOp kernel) {
  for (auto generic : getBody(kernel).getOps<linalg::GenericOp>())
    if (generic->hasAttr(StrategyAttr::attrName))
      return generic;
  return {};
}

static bool hasDynamicArray(KernelOp kernel) {
  return llvm::any_of(getBody(kernel).getArgumentTypes(), [](Type type) {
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
  for (Type type : getBody(kernel).getArgumentTypes())
    if (auto memref = dyn_cast<MemRefType>(type))
      bytes +=
          memref.getNumElements() * getStorageSize(memref.getElementType());
  return bytes > limits.storageBufferRange;
}

/// Gives `kernel` a function that tells whether its rows are short enough for
/// its strategy, unless they always are. Returns whether it did.
static bool addRowsFit(KernelOp kernel, int64_t loopLimit) {
  linalg::GenericOp root = getRoot(kernel);
  if (loopLimit == 0 || !root || !canShareRows(root))
    return false;
  func::FuncOp body = getBody(kernel);
  auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::attrName);
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(root);

  // Each reduction is a pass over the row, and so may each store be. A loop
  // takes its whole tiles, then what is left one by one, and each ends with an
  // iteration that fails the test.
  OpBuilder builder(body.front().getTerminator());
  IndexArithmetic math(builder, root.getLoc());
  Value iterations =
      math.constant(llvm::count_if(body.front(), [](Operation &op) {
        return isReduction(&op) ||
               isa<bufferization::MaterializeInDestinationOp>(op);
      }));
  Value limit = math.constant(loopLimit);
  for (unsigned loop : loops) {
    int64_t tile = strategy.getTile()[loop];
    int64_t span = tile * (loop == loops.back() ? strategy.getReducers() : 1);
    Value trips = math.add(math.div(sizes[loop], math.constant(span)),
                           math.constant(tile + 2));
    iterations = math.min(math.mul(iterations, trips), limit);
  }
  Value fits = builder.createOrFold<arith::CmpIOp>(
      root.getLoc(), arith::CmpIPredicate::ult, iterations, limit);
  bool mayNotFit = !matchPattern(fits, m_One());
  if (mayNotFit)
    buildHostFunction(body, KernelOp::rowsFitName, fits);
  eraseDeadOps(body);
  return mayNotFit;
}

static StrategyAttr getLongRowStrategy(linalg::GenericOp root,
                                       const TargetLimits &limits) {
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  SmallVector<int64_t> tile(root.getNumLoops(), 1);
  tile[loops.back()] = longRowUnrolling;
  int64_t reducers = llvm::bit_floor(
      std::min(limits.workgroupInvocations, limits.workgroupSize[0]));
  return StrategyAttr::get(root.getContext(), tile, /*axes=*/{}, reducers,
                           /*sharedLoop=*/std::nullopt, /*staging=*/0,
                           /*matrix=*/{});
}

/// Makes a copy of `kernel` its fallback. A null `strategy` keeps the kernel's.
static KernelOp addFallback(KernelOp kernel, const Twine &name,
                            StrategyAttr strategy, SymbolTable &symbols) {
  KernelOp fallback = kernel.clone();
  fallback.setSymName(name.str());
  fallback.removeKeyAttr();
  fallback.removeStrategyAttr();
  if (Operation *test = fallback.lookupSymbol(KernelOp::rowsFitName))
    test->erase();
  if (strategy)
    getRoot(fallback)->setAttr(StrategyAttr::attrName, strategy);
  kernel.setFallback(
      symbols.insert(fallback, std::next(kernel->getIterator())).getValue());
  return fallback;
}

static void addFallbacks(KernelOp kernel, const TargetDescription &target,
                         SymbolTable &symbols) {
  linalg::GenericOp root = getRoot(kernel);
  StringRef name = kernel.getSymName();
  // SplitReductions has cut the rows of static length.
  int64_t loopLimit = target.quirks.maxLoopIterations;
  bool isDynamic = hasDynamicArray(kernel) || (root && root.hasDynamicShape());
  bool mayBeLong = isDynamic && addRowsFit(kernel, loopLimit);
  if (mayExceedRange(kernel, target.limits)) {
    // With dynamic sizes this copy seldom runs, so it should be small.
    kernel = addFallback(kernel, name + "_windows",
                         root && isDynamic ? getGenericStrategy(root) : nullptr,
                         symbols);
    mayBeLong = isDynamic && addRowsFit(kernel, loopLimit);
  }
  if (mayBeLong)
    addFallback(kernel, name + "_long_rows",
                getLongRowStrategy(root, target.limits), symbols);
}

namespace {
struct AddFallbacksPass
    : tospirv::impl::AddFallbacksPassBase<AddFallbacksPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    TargetDescription target = getTarget(module);
    // Other engines know their devices' limits, and keep a simpler schedule.
    if (target.backend != TargetDescription().backend)
      return;
    SymbolTable symbols(module);
    for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>()))
      if (getBody(kernel))
        addFallbacks(kernel, target, symbols);
  }
};
} // namespace
