//===- HoistConstantWork.cpp - Work that needs doing only once ------------===//
//
// Models compute on their weights alone, as when a batch normalization takes
// the root of its variances. The result is the same in each call, so this pass
// moves that work to the initializer, which leaves its results in globals:
//
//   func.func @main(%x) {               func.func @initializer() {
//     %w = linalg.matmul %a, %b   =>      %w = linalg.matmul %a, %b
//     %y = linalg.matmul %x, %w           store %w to @hoisted
//                                       func.func @main(%x) {
//                                         %y = linalg.matmul %x, @hoisted
//
// The device does the work, so each op rounds as it would have in a call.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Dequantization.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Initializer.h"
#include "Compiler/IR/Inputs.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/WeightLayouts.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_HOISTCONSTANTWORKPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// How an op that depends only on constants gets its results.
struct Derivation {
  /// The bytes of the largest constant behind them that is stored in the
  /// bundle. A splat is not.
  int64_t dataBytes = 0;
  /// Whether anything is computed, and not only moved or widened.
  bool hasWork = false;
  /// Whether the op lays weights out, which is of use only if that is stored.
  bool isLayout = false;
};

using Derivations = llvm::MapVector<Operation *, Derivation>;
} // namespace

/// Whether `op` may run at loading, if its inputs are known by then. A call may
/// never reach it, or discard its result, so it must be unable to fail.
static bool mayRunEarly(Operation *op) {
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape();
  };
  return (hasIndependentElements(op) || needsOwnKernel(op)) &&
         llvm::all_of(op->getResultTypes(), isStatic) &&
         isMemoryEffectFree(op) && !contains(op, llvm::IsaPred<CheckedOp>);
}

/// Returns the ops of the host, up to the first assertion that constants alone
/// may fail. An op may rely on an assertion before it, as a slice does for its
/// offset. The initializer would run the op without that, and out of bounds.
static SmallVector<Operation *> getOpsBeforeFailure(func::FuncOp function) {
  SmallVector<Operation *> ops = getHostOps(function);
  DenseSet<Value> fixed;
  for (auto [number, op] : llvm::enumerate(ops)) {
    if (op->getNumRegions() != 0 ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return fixed.contains(operand); }))
      continue;
    if (auto assertion = dyn_cast<cf::AssertOp>(op);
        assertion && !matchPattern(assertion.getArg(), m_One())) {
      ops.truncate(number);
      break;
    }
    if (isMemoryEffectFree(op) &&
        llvm::all_of(op->getResultTypes(), isHostInteger))
      fixed.insert_range(op->getResults());
  }
  return ops;
}

/// Returns the ops of `function` that depend only on constants, in order.
/// `layouts` are those that lay weights out.
static Derivations findDerivations(func::FuncOp function,
                                   const DenseSet<Operation *> &layouts) {
  Derivations derivations;
  for (Operation *op : getOpsBeforeFailure(function)) {
    if (Attribute value; matchPattern(op, m_Constant(&value))) {
      Value constant = op->getResult(0);
      bool isData =
          isa<TensorType>(constant.getType()) && !isa<SplatElementsAttr>(value);
      derivations[op].dataBytes =
          isData ? getStorageBytes(cast<ShapedType>(constant.getType())) : 0;
      continue;
    }
    Derivation own;
    auto addInput = [&](Value input) {
      const auto *known = derivations.find(input.getDefiningOp());
      if (known == derivations.end())
        return false;
      own.dataBytes = std::max(own.dataBytes, known->second.dataBytes);
      own.hasWork |= known->second.hasWork;
      return true;
    };
    if (!mayRunEarly(op) || !llvm::all_of(getInputs(op), addInput))
      continue;
    own.hasWork |=
        needsOwnKernel(op) ||
        cast<ElementOpInterface>(op).getElementCost() == ElementCost::Computes;
    own.isLayout = layouts.contains(op);
    derivations[op] = own;
  }
  return derivations;
}

namespace {
/// The ops of a function that depend only on constants.
struct ConstantWork {
  explicit ConstantWork(func::FuncOp function,
                        const DenseSet<Operation *> &layouts = {})
      : derivations(findDerivations(function, layouts)),
        dequantizations(function) {}

  bool isCompact(Value result) const;
  DenseSet<Value> findCompactTensors() const;
  SmallVector<Value> chooseKept() const;

  Derivations derivations;
  Dequantizations dequantizations;
};
} // namespace

/// Whether `result`, of one of those ops, is a tensor that is no dearer to load
/// than its data. One that is larger, such as a broadcast, or that is a step of
/// a dequantization, is cheaper to compute.
bool ConstantWork::isCompact(Value result) const {
  Operation *op = result.getDefiningOp();
  auto type = dyn_cast<RankedTensorType>(result.getType());
  return type && !dequantizations.contains(op) &&
         getStorageBytes(type) <= derivations.lookup(op).dataBytes;
}

DenseSet<Value> ConstantWork::findCompactTensors() const {
  DenseSet<Value> tensors;
  for (Operation *op : llvm::make_first_range(derivations))
    for (Value result : op->getResults())
      if (isCompact(result))
        tensors.insert(result);
  return tensors;
}

/// Returns the tensors that are worth keeping from loading on, in reverse
/// order. The op of any other stays in the calls, and its inputs are kept.
SmallVector<Value> ConstantWork::chooseKept() const {
  SmallVector<Value> kept;
  DenseSet<Operation *> staying;
  auto isNeededInCalls = [&](Value result) {
    return llvm::any_of(result.getUses(), [&](OpOperand &use) {
      Operation *user = getHostUser(use);
      return !derivations.contains(user) || staying.contains(user);
    });
  };
  for (const auto &[op, derivation] : llvm::reverse(derivations)) {
    for (Value result :
         llvm::make_filter_range(op->getResults(), isNeededInCalls)) {
      if (derivation.isLayout || needsOwnKernel(op) ||
          (derivation.hasWork && isCompact(result)))
        kept.push_back(result);
      else
        staying.insert(op);
    }
  }
  return kept;
}

namespace {
class Hoister {
public:
  explicit Hoister(ModuleOp module) : symbols(module) {}

  void hoist(func::FuncOp function);

private:
  OpBuilder getBuilderInInitializer(Location loc);

  SymbolTable symbols;
  func::FuncOp initializer;
};
} // namespace

OpBuilder Hoister::getBuilderInInitializer(Location loc) {
  if (!initializer) {
    OpBuilder builder(loc.getContext());
    initializer = func::FuncOp::create(builder, loc, "initializer",
                                       builder.getFunctionType({}, {}));
    initializer->setDiscardableAttr(kInitializerAttrName,
                                    builder.getUnitAttr());
    symbols.insert(initializer);
    builder.setInsertionPointToEnd(initializer.addEntryBlock());
    func::ReturnOp::create(builder, loc);
  }
  return OpBuilder::atBlockTerminator(&initializer.front());
}

void Hoister::hoist(func::FuncOp function) {
  ConstantWork work(function);
  if (std::optional<DenseSet<Operation *>> layouts = layOutWeights(
          function, work.findCompactTensors(), work.dequantizations)) {
    // The ops that have been replaced would keep their inputs in the calls, and
    // the analyses do not know the new ones.
    eraseDeadOps(function);
    work = ConstantWork(function, *layouts);
  }
  SmallVector<Value> kept = work.chooseKept();
  if (kept.empty())
    return;
  // Those that nothing kept depends on are erased again below.
  OpBuilder early = getBuilderInInitializer(function.getLoc());
  IRMapping mapping;
  for (Operation *op : llvm::make_first_range(work.derivations))
    early.clone(*op, mapping);

  auto late = OpBuilder::atBlockBegin(&function.front());
  for (auto [number, tensor] : llvm::enumerate(llvm::reverse(kept))) {
    Location loc = tensor.getLoc();
    auto shaped = cast<ShapedType>(tensor.getType());
    auto type = MemRefType::get(shaped.getShape(), shaped.getElementType());
    OpBuilder detached(loc.getContext());
    StringAttr name = symbols.insert(memref::GlobalOp::create(
        detached, loc, (function.getName() + "_hoisted_" + Twine(number)).str(),
        detached.getStringAttr("private"), type,
        /*initial_value=*/detached.getUnitAttr(), /*constant=*/false,
        /*alignment=*/nullptr));
    // The runtime frees a constant after its last use, so that should be soon.
    early.setInsertionPointAfterValue(mapping.lookup(tensor));
    buildStore(early, loc, mapping.lookup(tensor),
               memref::GetGlobalOp::create(early, loc, type, name));
    Value(tensor).replaceAllUsesWith(buildTensorView(
        late, loc, memref::GetGlobalOp::create(late, loc, type, name)));
  }
  eraseDeadOps(function);
  eraseDeadOps(initializer);
}

namespace {
struct HoistConstantWorkPass
    : tospirv::impl::HoistConstantWorkPassBase<HoistConstantWorkPass> {
  void runOnOperation() override {
    Hoister hoister(getOperation());
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      hoister.hoist(function);
  }
};
} // namespace
