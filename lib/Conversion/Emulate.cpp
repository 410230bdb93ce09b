//===- Emulate.cpp - Replace types that the target lacks ------------------===//
//
// A target need not have i8, i64, f16 or f64, and none has i4 or f8E5M2. The
// Emulate phase keeps such a value in integers that the target has, which we
// call its *carriers*, and has each dialect rewrite its ops to work on those.
//
// It goes in the steps that TypeEmulator.h lists, each a dialect conversion.
// One run of the phase takes one step only, and then returns to the loop of
// phases, because the ops that a step builds may need expanding before the
// next.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Phases.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "IRUtils/Rewriting.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::tospirv;
using Step = TypeEmulator::Step;

/// Whether every target has `type`. An i1 is native as a value, but SPIR-V
/// gives it no layout in memory.
static bool isAlwaysNative(Type type) {
  if (getElementTypeOrSelf(type).isInteger(1))
    return !isa<MemRefType>(type);
  Type scalar = getElementTypeOrSelf(getElementTypeOrSelf(type));
  return scalar.isIndex() || scalar.isInteger(32) || scalar.isF32();
}

static bool isNarrowBuffer(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getElementType().isIntOrFloat() &&
         buffer.getElementTypeBitWidth() < 32;
}

/// Returns the types of the buffers with elements under 32 bits that have an
/// atomic update. To serve any dialect, that is taken to be any op which both
/// reads and writes the buffer.
static DenseSet<Type> findAtomicBuffers(const Inventory &inventory) {
  DenseSet<Type> types;
  if (llvm::none_of(inventory.types.keys(), isNarrowBuffer))
    return types;
  for (Operation *op : inventory.ops)
    for (Value operand : op->getOperands())
      if (isNarrowBuffer(operand.getType()) &&
          hasEffect<MemoryEffects::Write>(op, operand) &&
          hasEffect<MemoryEffects::Read>(op, operand))
        types.insert(operand.getType());
  return types;
}

/// Returns why no carrier can hold the scalars of `type`; empty if one can.
static StringRef explainWidth(Type type) {
  Type scalar = getElementTypeOrSelf(getElementTypeOrSelf(type));
  if (auto complex = dyn_cast<ComplexType>(scalar))
    scalar = complex.getElementType();
  if (scalar.isInteger(0))
    return "has no bits; remove its values";
  if (scalar.isIntOrFloat() && scalar.getIntOrFloatBitWidth() > 64)
    return "is wider than 64 bits; compute in narrower pieces";
  return {};
}

/// Emits the error for an `op` that still has the emulated `type` after its
/// step.
static void explainLeftover(Operation *op, Type type,
                            const ConversionRoot &root) {
  InFlightDiagnostic error = emitConversionError(op);
  if (std::string cause = getInterface(op)->explainFailure(op, root.targetEnv);
      !cause.empty())
    error << cause;
  else
    error << "the target lacks " << type
          << ", and no Emulate pattern of the op's dialect takes it; use a "
             "32-bit type, or add the type's capabilities to spirv.target_env";
}

/// Runs the step of `emulator`. Returns whether it had anything to do.
static FailureOr<bool> runStep(const ConversionRoot &root,
                               const Inventory &inventory,
                               const TypeEmulator &emulator) {
  if (llvm::all_of(inventory.types.keys(),
                   [&](Type type) { return emulator.isLegal(type); }))
    return false;
  // Returns a type for which `op` must be rewritten, or null. An op whose hooks
  // do not run keeps its types, and casts connect it to the carriers.
  auto findPending = [&](Operation *op) {
    Type type =
        findType(op, [&](Type each) { return !emulator.isLegal(each); });
    return type && getInterface(op) && root.isConverted(op) ? type : Type();
  };
  if (llvm::none_of(inventory.ops, findPending))
    return false;

  MLIRContext *context = root.op->getContext();
  RewritePatternSet patterns(context);
  for (const auto *interface : root.filter(getLoadedInterfaces(context)))
    interface->populateTypeEmulationPatterns(emulator, patterns);

  // An op that no pattern takes is left and explained below. If it were marked
  // illegal, the driver would fail with an error that gives no cause.
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    return findPending(op) ? std::nullopt : std::optional(true);
  });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  config.buildMaterializations = false;
  if (failed(applyPartialConversion(root.getChildren(), target,
                                    std::move(patterns), config)))
    return failure();

  // Each pattern decodes its operands and builds its masks anew, so ops that
  // share an operand now repeat that work.
  IRRewriter rewriter(context);
  DominanceInfo dominance(root.op);
  eliminateCommonSubExpressions(rewriter, dominance, root.op);

  // An op that is left must not reach Convert. Upstream's type converter would
  // quietly widen its type to 32 bits, and the results would be wrong.
  SmallVector<Operation *> ops;
  for (Operation *op : Inventory(root.op).ops) {
    if (Type type = findPending(op)) {
      explainLeftover(op, type, root);
      return failure();
    }
    if (op->getNumRegions() == 0)
      ops.push_back(op);
  }
  // Patterns compute all carriers of a value, though many are constant or
  // unused. Fold those and erase them. The driver starts from the end of its
  // list.
  std::reverse(ops.begin(), ops.end());
  (void)rewriteGreedily(ops, RewritePatternSet(context));
  return true;
}

FailureOr<bool> tospirv::emulateTypes(const ConversionRoot &root,
                                      const Inventory &inventory) {
  if (llvm::all_of(inventory.types.keys(), isAlwaysNative))
    return false;
  for (auto [type, op] : inventory.types)
    if (StringRef cause = explainWidth(type);
        !cause.empty() && root.isConverted(op->getName().getDialectNamespace()))
      return emitConversionError(op) << type << ' ' << cause;
  // A function that a pattern adds is a `func.func`, which must be converted.
  Operation *functionScope = root.isConverted("func") ? root.op : nullptr;
  for (Step step : {Step::Buffers, Step::Double, Step::Narrow, Step::Wide}) {
    TypeEmulator emulator(step, root.targetEnv,
                          step == Step::Buffers ? findAtomicBuffers(inventory)
                                                : DenseSet<Type>(),
                          functionScope);
    FailureOr<bool> changed = runStep(root, inventory, emulator);
    if (failed(changed) || *changed)
      return changed;
  }
  return false;
}
