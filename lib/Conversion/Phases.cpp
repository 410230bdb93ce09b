//===- Phases.cpp - The conversion of one root ----------------------------===//
//
// The loop that brings a root to the point where each op has a SPIR-V form. A
// phase runs only when those before it have nothing left to do, so each can
// rely on their results.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Phases.h"

#include "IRUtils/Rewriting.h"
#include "IRUtils/Vectors.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Bounds that only hooks which undo each other's work can reach.
constexpr int kMaxRounds = 64;
constexpr int64_t kMaxExpansionsPerOp = 100;
constexpr int64_t kMinExpansionLimit = 1 << 20;

bool Root::isConverted(StringRef dialect) const {
  return options.filterDialects.empty() ||
         llvm::is_contained(options.filterDialects, dialect);
}

Interfaces Root::filter(Interfaces interfaces) const {
  llvm::erase_if(interfaces, [&](const ConvertToSPIRVPatternInterface *each) {
    return !isConverted(each->getDialect()->getNamespace());
  });
  return interfaces;
}

SmallVector<Operation *> Root::getChildren() const {
  SmallVector<Operation *> children;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      children.push_back(&child);
  return children;
}

/// Refuses the types that no phase could cut into native ones.
static LogicalResult checkTypes(const Root &root, const Inventory &inventory) {
  for (auto [type, op] : inventory.types) {
    if (!root.isConverted(op->getName().getDialectNamespace()))
      continue;
    if (auto complex = dyn_cast<ComplexType>(getElementTypeOrSelf(type));
        complex && complex.getElementType().isInteger())
      return emitConversionError(op) << "no op can take the integers of "
                                     << type << " apart; use a vector of two";
    auto vector = dyn_cast<VectorType>(type);
    if (!vector || canTakeApart(vector))
      continue;
    InFlightDiagnostic error = emitConversionError(op);
    error << type;
    if (vector.isScalable())
      return error << " is scalable; use vectors of fixed size";
    return error << " has more than " << kMaxVectorElements
                 << " elements; tile the computation";
  }
  return success();
}

static InFlightDiagnostic emitEndlessRewriting(const Root &root) {
  return emitConversionError(root.op)
         << "rewriting does not end; check that the hooks of "
            "each dialect produce simpler ops than they match";
}

/// The Prepare phase.
static LogicalResult prepare(const Root &root) {
  auto isConverted = [&](StringRef name) { return root.isConverted(name); };
  for (const auto *interface : root.filter(Inventory(root.op).getInterfaces()))
    if (failed(interface->prepareRoot(root.op, root.targetEnv, isConverted)))
      return failure();
  return success();
}

/// The Expand phase. Visits only the ops that some pattern is rooted at, so an
/// op that converts directly costs one look-up.
static FailureOr<bool> expandOps(const Root &root, const Inventory &inventory) {
  RewritePatternSet patterns(root.op->getContext());
  for (const auto *interface : root.filter(inventory.getInterfaces()))
    interface->populateExpansionPatterns(root.targetEnv, patterns);
  bool matchesAny = bool(patterns.getPDLPatterns().getModule());
  DenseSet<OperationName> roots;
  for (const auto &pattern : patterns.getNativePatterns()) {
    if (std::optional<OperationName> name = pattern->getRootKind())
      roots.insert(*name);
    else
      matchesAny = true;
  }

  // The driver starts from the end of the list. Outer ops and producers must
  // come first, as upstream's lowerings expect.
  SmallVector<Operation *> candidates;
  for (Operation *op : llvm::reverse(inventory.ops))
    if (matchesAny || roots.contains(op->getName()))
      candidates.push_back(op);

  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .setMaxNumRewrites(kMinExpansionLimit +
                         kMaxExpansionsPerOp * std::ssize(inventory.ops));
  FailureOr<bool> changed =
      rewriteGreedily(candidates, std::move(patterns), config);
  if (failed(changed))
    return emitEndlessRewriting(root);
  return changed;
}

/// The Flatten phase. Memory has builtin types, so it can occur without any op
/// of the dialect that looks after it.
static FailureOr<bool> flattenMemory(const Root &root) {
  for (const auto *interface :
       root.filter(getLoadedInterfaces(root.op->getContext()))) {
    FailureOr<bool> changed = interface->flattenMemory(root.op, root.targetEnv);
    if (failed(changed) || *changed)
      return changed;
  }
  return false;
}

/// Runs the phases after Prepare up to the first that changes the IR, and
/// returns whether one did.
static FailureOr<bool> runRound(const Root &root, Inventory &inventory) {
  FailureOr<bool> changed = false;
  auto isQuiet = [&](Phase phase, function_ref<FailureOr<bool>()> run) {
    return succeeded(root.runPhase(
               phase, [&]() -> LogicalResult { return changed = run(); })) &&
           !*changed;
  };
  if (!isQuiet(Phase::Expand, [&] { return expandOps(root, inventory); }) ||
      !isQuiet(Phase::Flatten, [&] { return flattenMemory(root); }))
    return changed;
  // Without creating an op, that may have changed the types of memory.
  inventory = Inventory(root.op);
  if (isQuiet(Phase::Shape, [&] { return shapeVectors(root, inventory); }))
    isQuiet(Phase::Emulate, [&] { return emulateTypes(root, inventory); });
  return changed;
}

LogicalResult tospirv::convertRoot(const Root &root) {
  for (int round = 0; round < kMaxRounds; ++round) {
    if (failed(root.runPhase(Phase::Prepare, [&] { return prepare(root); })))
      return failure();

    Inventory inventory(root.op);
    if (failed(checkTypes(root, inventory)))
      return failure();
    FailureOr<bool> changed = runRound(root, inventory);
    if (failed(changed))
      return failure();
    if (!*changed)
      return convertOps(root, inventory);
  }
  return emitEndlessRewriting(root);
}
