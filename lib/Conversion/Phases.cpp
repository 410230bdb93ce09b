//===- Phases.cpp - The conversion of one root ----------------------------===//
//
// Many ops have no SPIR-V form as they stand: they are too complex, use a view
// of memory, or have a vector or a scalar type that the target lacks. Each
// phase before Convert removes one such obstacle, and is kept simple by
// assuming that the phases before it have removed theirs.
//
// But a phase may create work for an earlier one: the ops that emulate an i64
// division may have to be expanded. So the phases run in rounds. A round starts
// with Prepare and stops at the first later phase that changes the IR. When a
// round changes nothing, Convert runs, once.
//
//   Prepare -> Expand -> Split -> Flatten -> Shape -> Emulate -> Convert
//      ^         |         |         |         |         |
//      +---------+---------+---------+---------+---------+  if the IR changed
//
//===----------------------------------------------------------------------===//

#include "Conversion/Phases.h"

#include "Conversion/Filter.h"
#include "ConvertToSPIRV/IndexBitwidth.h"
#include "IRUtils/Rewriting.h"
#include "IRUtils/Vectors.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::tospirv;

// Hooks that undo each other's work would run forever. These limits turn that
// into an error, and are meant to be far above what a correct hook needs.

/// The most rounds. Their number depends on how often the phases make work for
/// each other, not on the size of the program.
constexpr int kMaxRounds = 64;
/// One run of Expand may rewrite `kMinExpansionLimit` times, and
/// `kMaxExpansionsPerOp` more for each op of the root. The fixed part is large
/// because a single op, such as a `vector.contract`, can unroll to very many.
constexpr int64_t kMinExpansionLimit = 1 << 20;
constexpr int64_t kMaxExpansionsPerOp = 100;

StringRef tospirv::getPhaseName(Phase phase) {
  static constexpr StringLiteral kNames[] = {
      "Prepare", "Expand", "Split", "Flatten", "Shape", "Emulate", "Convert"};
  return kNames[llvm::to_underlying(phase)];
}

bool ConversionRoot::isConverted(StringRef dialect) const {
  return options.filterDialects.empty() ||
         llvm::is_contained(options.filterDialects, dialect);
}

bool ConversionRoot::isConverted(Operation *op) const {
  return isConverted(op->getName().getDialectNamespace()) && !held.contains(op);
}

Interfaces ConversionRoot::filter(Interfaces interfaces) const {
  llvm::erase_if(interfaces, [&](const ConvertToSPIRVPatternInterface *each) {
    return !isConverted(each->getDialect()->getNamespace());
  });
  return interfaces;
}

SmallVector<Operation *> ConversionRoot::getChildren() const {
  SmallVector<Operation *> children;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      children.push_back(&child);
  return children;
}

Type tospirv::findType(Operation *op, function_ref<bool(Type)> matches) {
  SmallVector<Type, 8> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  // A function or a global states its type in an attribute.
  if (isa<SymbolOpInterface>(op)) {
    for (NamedAttribute attr : op->getAttrDictionary()) {
      auto declared = dyn_cast<TypeAttr>(attr.getValue());
      if (!declared)
        continue;
      if (auto function = dyn_cast<FunctionType>(declared.getValue())) {
        llvm::append_range(types, function.getInputs());
        llvm::append_range(types, function.getResults());
      } else {
        types.push_back(declared.getValue());
      }
    }
  }
  auto *found = llvm::find_if(types, matches);
  return found == types.end() ? Type() : *found;
}

/// Refuses the types that no phase could cut into native ones. This comes
/// before Expand, whose patterns take vectors apart element by element.
static LogicalResult checkTypes(const ConversionRoot &root,
                                const Inventory &inventory) {
  bool lacksIndex = getIndexBitwidth(root.op) == 64 &&
                    !root.targetEnv.allows(spirv::Capability::Int64);
  for (auto [type, op] : inventory.types) {
    if (!root.isConverted(op->getName().getDialectNamespace()))
      continue;
    if (lacksIndex &&
        (isa<BaseMemRefType>(type) || getElementTypeOrSelf(type).isIndex()))
      return emitConversionError(op)
             << "an index of 64 bits needs the capability Int64, which the "
                "target lacks; add it to spirv.target_env if the device has "
                "it, or set index-bitwidth=32";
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

//===----------------------------------------------------------------------===//
// Prepare, Expand and Flatten
//===----------------------------------------------------------------------===//

/// Emits the error for a `phase` that keeps changing the IR, at an op that is
/// involved. That op may no longer exist, so it is given by name and location.
static LogicalResult emitEndlessRewriting(Phase phase, OperationName name,
                                          Location loc) {
  return emitError(loc) << "cannot convert '" << name
                        << "' to SPIR-V: rewriting does not end in the "
                        << getPhaseName(phase)
                        << " phase; check that the hooks of each dialect "
                           "produce simpler ops than they match";
}

namespace {
/// Remembers the last op that the greedy driver rewrote.
struct LastRewrite final : RewriterBase::Listener {
  explicit LastRewrite(Operation *root)
      : tried(root->getName(), root->getLoc()), rewritten(tried) {}

  void notifyPatternBegin(const Pattern &, Operation *op) override {
    tried = {op->getName(), op->getLoc()};
  }
  void notifyPatternEnd(const Pattern &, LogicalResult status) override {
    if (succeeded(status))
      rewritten = tried;
  }

  std::pair<OperationName, Location> tried, rewritten;
};
} // namespace

/// The Prepare phase.
static LogicalResult prepare(const ConversionRoot &root) {
  auto isConverted = [&](StringRef name) { return root.isConverted(name); };
  for (const auto *interface : root.filter(Inventory(root.op).getInterfaces()))
    if (failed(interface->prepareRoot(root.op, root.targetEnv, isConverted)))
      return failure();
  return success();
}

/// The Expand phase. Returns whether it changed the IR. Most ops need no
/// expansion, so the driver is given only those that some pattern could match.
static FailureOr<bool> expandOps(const ConversionRoot &root,
                                 const Inventory &inventory) {
  RewritePatternSet patterns(root.op->getContext());
  for (const auto *interface : root.filter(inventory.getInterfaces()))
    interface->populateExpansionPatterns(root.targetEnv, patterns);
  bool matchesAny = bool(patterns.getPDLPatterns().getModule());
  DenseSet<OperationName> matchedNames;
  for (const auto &pattern : patterns.getNativePatterns()) {
    if (std::optional<OperationName> name = pattern->getRootKind())
      matchedNames.insert(*name);
    else
      matchesAny = true;
  }

  // Upstream's lowerings expect to see outer ops and producers first. The
  // driver takes ops from the end of its list, so the list is in reverse.
  SmallVector<Operation *> candidates;
  for (Operation *op : llvm::reverse(inventory.ops))
    if ((matchesAny || matchedNames.contains(op->getName())) &&
        !root.held.contains(op))
      candidates.push_back(op);

  LastRewrite last(root.op);
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .setListener(&last)
      .setMaxNumRewrites(kMinExpansionLimit +
                         kMaxExpansionsPerOp * std::ssize(inventory.ops));
  FailureOr<bool> changed =
      rewriteGreedily(candidates, std::move(patterns), config);
  if (failed(changed))
    return emitEndlessRewriting(Phase::Expand, last.rewritten.first,
                                last.rewritten.second);
  return changed;
}

/// The Flatten phase. Returns whether it created ops. It asks all loaded
/// dialects, because `memref` is a builtin type: a function can take a buffer
/// without holding any op of the dialect whose hook looks after buffers.
static FailureOr<bool> flattenMemory(const ConversionRoot &root) {
  for (const auto *interface :
       root.filter(getLoadedInterfaces(root.op->getContext()))) {
    FailureOr<bool> changed = interface->flattenMemory(root.op, root.targetEnv);
    if (failed(changed) || *changed)
      return changed;
  }
  return false;
}

//===----------------------------------------------------------------------===//
// The loop
//===----------------------------------------------------------------------===//

/// With `verify-phases`, checks the IR that `phase` has left. The verifier
/// reports what is wrong, and a second error says which phase is to blame.
static LogicalResult verifyAfter(Phase phase, const ConversionRoot &root) {
  if (!root.options.verifyPhases || succeeded(verify(root.op)))
    return success();
  return emitError(root.op->getLoc())
         << "the " << getPhaseName(phase)
         << " phase of convert-to-spirv left invalid IR; check the dialects' "
            "hooks for that phase";
}

/// Runs `work` as the nested pass of `phase`. The verifier runs inside that
/// pass, so that `--mlir-print-ir-after-failure` shows the invalid IR.
static LogicalResult runPhase(Phase phase, const ConversionRoot &root,
                              function_ref<LogicalResult()> work) {
  return root.runAsPass(phase, [&] {
    return failed(work()) ? failure() : verifyAfter(phase, root);
  });
}

/// Does the work of one of the phases that repeat until they change nothing.
static FailureOr<bool> rewrite(Phase phase, const ConversionRoot &root,
                               const Inventory &inventory) {
  switch (phase) {
  case Phase::Expand:
    return expandOps(root, inventory);
  case Phase::Split:
    return splitAggregates(root, inventory);
  case Phase::Flatten:
    return flattenMemory(root);
  case Phase::Shape:
    return shapeVectors(root, inventory);
  case Phase::Emulate:
    return emulateTypes(root, inventory);
  case Phase::Prepare:
  case Phase::Convert:
    break;
  }
  llvm_unreachable("the phase does not report changes");
}

/// Runs the phases from Expand on, until one of them changes the IR. Returns
/// that phase, or Convert if there was none. `inventory` is left describing the
/// IR that the returned phase started from. With a filter, `hold` is left set
/// for that phase.
static FailureOr<Phase> runRound(ConversionRoot &root, Inventory &inventory,
                                 std::optional<HoldGuard> &hold) {
  for (Phase phase : {Phase::Expand, Phase::Split, Phase::Flatten, Phase::Shape,
                      Phase::Emulate}) {
    // Expand may replace the very ops that others wait for.
    if (phase <= Phase::Split && !root.options.filterDialects.empty() &&
        !root.isReplaced) {
      hold.emplace(root, phase);
      inventory = Inventory(root.op);
    }
    if (phase == Phase::Split && !hasDialectTypes(inventory))
      continue;
    FailureOr<bool> changed = failure();
    auto work = [&] {
      changed = rewrite(phase, root, inventory);
      return success(succeeded(changed));
    };
    if (failed(runPhase(phase, root, work)))
      return failure();
    if (*changed)
      return phase;
    // Flatten gives memrefs their storage classes in place. It does not report
    // that as a change, since no earlier phase need run again.
    if (phase == Phase::Flatten)
      inventory = Inventory(root.op);
  }
  return Phase::Convert;
}

/// Returns an op of `root` that is not in the inventory `before`, or else the
/// root itself.
static Operation *findNewOp(const ConversionRoot &root,
                            const Inventory &before) {
  DenseSet<Operation *> old(llvm::from_range, before.ops);
  for (Operation *op : Inventory(root.op).ops)
    if (!old.contains(op))
      return op;
  return root.op;
}

LogicalResult tospirv::convertRoot(ConversionRoot root) {
  for (int round = 1;; ++round) {
    if (failed(runPhase(Phase::Prepare, root, [&] { return prepare(root); })))
      return failure();

    Inventory inventory(root.op);
    if (failed(checkTypes(root, inventory)))
      return failure();
    std::optional<HoldGuard> hold;
    FailureOr<Phase> reached = runRound(root, inventory, hold);
    if (failed(reached))
      return failure();
    if (*reached == Phase::Convert)
      return convertOps(root, inventory);
    if (round == kMaxRounds) {
      Operation *op = findNewOp(root, inventory);
      return emitEndlessRewriting(*reached, op->getName(), op->getLoc());
    }
  }
}
