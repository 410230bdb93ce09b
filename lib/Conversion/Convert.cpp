//===- Convert.cpp - The last phase, and its errors -----------------------===//

#include "Conversion/Phases.h"
#include "Conversion/Requirements.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// One cause tends to stop many ops, and the first few say it all.
constexpr size_t kMaxErrors = 8;

namespace {

/// Finds out why ops are left after the conversion.
class Explainer {
public:
  Explainer(const spirv::TargetEnv &targetEnv, const TypeConverter &converter)
      : targetEnv(targetEnv), converter(converter) {}

  /// Notes that a pattern built `op`, for which the target lacks `missing`.
  void noteRejected(Operation *op, StringRef missing) {
    if (!missing.empty())
      lacks.try_emplace(op->getLoc(), missing.str());
  }

  /// The cause and the remedy.
  std::string explain(Operation *op) const;

private:
  std::string explain(Type type) const;

  const spirv::TargetEnv &targetEnv;
  const TypeConverter &converter;
  DenseMap<Location, std::string> lacks;
};

} // namespace

static SetVector<Type> getTypes(Operation *op) {
  SetVector<Type> types;
  types.insert_range(op->getOperandTypes());
  types.insert_range(op->getResultTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    types.insert_range(function.getArgumentTypes());
    types.insert_range(function.getResultTypes());
  }
  return types;
}

std::string Explainer::explain(Type type) const {
  if (isa<TensorType>(type))
    return llvm::formatv("'{0}' is a tensor; bufferize or vectorize it first",
                         type);
  if (auto vector = dyn_cast<VectorType>(type);
      vector && vector.getNumElements() > 1 && !isNativeVector(type, targetEnv))
    return llvm::formatv("'{0}' was not cut to native vectors; that needs "
                         "vector unrolling, and an op that is elementwise or "
                         "has a shaping pattern",
                         type);
  if (converter.convertType(type))
    return {};
  return llvm::formatv("'{0}' has no SPIR-V type on this target; use another "
                       "type, or add a conversion in its dialect's interface",
                       type);
}

std::string Explainer::explain(Operation *op) const {
  const ConvertToSPIRVPatternInterface *interface = getInterface(op);
  if (!interface)
    return llvm::formatv("no ConvertToSPIRVPatternInterface is registered for "
                         "the '{0}' dialect; register one, or lower the op "
                         "first",
                         op->getName().getDialectNamespace());
  if (std::string cause = interface->explainFailure(op, targetEnv);
      !cause.empty())
    return cause;
  SetVector<Type> types = getTypes(op);
  for (Type type : types)
    if (std::string cause = explain(type); !cause.empty())
      return cause;

  std::string on;
  llvm::raw_string_ostream stream(on);
  for (Type type : types)
    stream << (on.empty() ? " on '" : ", '") << type << "'";
  if (auto lack = lacks.find(op->getLoc()); lack != lacks.end())
    return llvm::formatv("the op{0} needs {1}, which the target lacks; add it "
                         "to spirv.target_env if the device has it",
                         on, lack->second);
  return llvm::formatv("its dialect has no pattern for the op{0}; lower it to "
                       "other ops first",
                       on);
}

static bool isSPIRV(Operation *op) {
  return isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect());
}

/// Emits an error for each distinct reason that ops in `scope` are not SPIR-V.
static LogicalResult reportLeftovers(ArrayRef<Operation *> scope,
                                     Operation *parent,
                                     const Explainer &explainer) {
  llvm::StringSet<> causes;
  UnrealizedConversionCastOp firstCast;
  auto visit = [&](Operation *op) {
    if (isSPIRV(op) || isa<ModuleOp>(op))
      return WalkResult::advance();
    if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op)) {
      // The signature of the op that the pass runs on cannot change.
      bool isArgument = llvm::any_of(cast.getInputs(), [&](Value input) {
        return isa<BlockArgument>(input) &&
               input.getParentBlock()->getParentOp() == parent;
      });
      if (!firstCast && !isArgument)
        firstCast = cast;
      return WalkResult::advance();
    }
    std::string cause = explainer.explain(op);
    if (causes.insert(cause).second)
      emitConversionError(op) << cause;
    // The contents of such an op tend to fail only because it did.
    return causes.size() < kMaxErrors ? WalkResult::skip()
                                      : WalkResult::interrupt();
  };
  for (Operation *op : scope)
    if (op->walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      break;
  if (!causes.empty())
    return failure();
  if (firstCast)
    return emitError(firstCast.getLoc())
           << "cannot convert to SPIR-V: a value is produced as ("
           << firstCast.getOperandTypes() << ") but used as ("
           << firstCast.getResultTypes()
           << "); make its producer and its users agree on a type";
  return success();
}

/// Whether `op` gives a result that no SPIR-V instruction could. Some of
/// upstream's patterns crash on such an op, so it is kept from them.
static bool isHopeless(Operation *op, const TypeConverter &converter) {
  return op->hasTrait<OpTrait::Elementwise>() &&
         llvm::any_of(op->getResultTypes(), [&](Type type) {
           return isa<TensorType, BaseMemRefType>(type) ||
                  (isa<VectorType, IntegerType, FloatType>(type) &&
                   !converter.convertType(type));
         });
}

/// Leaves alone the modules inside the root that had a target of their own.
static void skipNestedRoots(const Inventory &inventory,
                            ConversionTarget &target) {
  DenseSet<Operation *> finished;
  finished.insert_range(
      llvm::make_filter_range(inventory.ops, llvm::IsaPred<spirv::ModuleOp>));
  target.addLegalOp<ModuleOp>();
  target.markOpRecursivelyLegal<ModuleOp>(
      [](Operation *op) { return op->hasAttr(spirv::getTargetEnvAttrName()); });
  target.addLegalOp<spirv::ModuleOp>();
  target.markOpRecursivelyLegal<spirv::ModuleOp>(
      [finished](Operation *op) { return finished.contains(op); });
}

LogicalResult tospirv::convertOps(const Root &root,
                                  const Inventory &inventory) {
  MLIRContext *context = root.op->getContext();
  SPIRVTypeConverter converter(root.targetEnv);
  Requirements requirements(root.targetEnv);
  Explainer explainer(root.targetEnv, converter);

  ConversionTarget target(*context);
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([&](Operation *op) {
    if (requirements.add(op))
      return true;
    explainer.noteRejected(op, requirements.getMissing());
    return false;
  });
  target.addLegalOp<UnrealizedConversionCastOp>();
  skipNestedRoots(inventory, target);
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    return isHopeless(op, converter) ? std::optional(true) : std::nullopt;
  });

  // The driver rolls back a pattern that creates an op which no other pattern
  // converts, so the dialects that are absent from the IR take part too.
  Interfaces interfaces = inventory.getInterfaces();
  for (const auto *interface : getLoadedInterfaces(context))
    if (!inventory.dialects.contains(interface->getDialect()))
      interfaces.push_back(interface);
  RewritePatternSet patterns(context);
  for (const auto *interface : root.filter(interfaces))
    interface->populateConvertToSPIRVConversionPatterns(target, converter,
                                                        patterns);

  // What replaces the root is found again by its neighbors.
  Block *block = root.op->getBlock();
  Operation *before = root.isReplaced ? root.op->getPrevNode() : nullptr;
  Operation *after = root.isReplaced ? root.op->getNextNode() : nullptr;
  SmallVector<Operation *> scope = {root.op};
  if (!root.isReplaced)
    scope = root.getChildren();

  ConversionConfig config;
  config.buildMaterializations = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(
          applyPartialConversion(scope, target, std::move(patterns), config)))
    return failure();

  scope.clear();
  if (!root.isReplaced)
    scope = root.getChildren();
  else if (!block->empty())
    for (Operation *op = before ? before->getNextNode() : &block->front();
         op != after; op = op->getNextNode())
      scope.push_back(op);

  // Earlier phases leave casts too, around ops that convert directly.
  SmallVector<UnrealizedConversionCastOp> casts;
  for (Operation *op : scope)
    op->walk([&](UnrealizedConversionCastOp cast) {
      if (cast != op)
        casts.push_back(cast);
    });
  reconcileUnrealizedCasts(casts);

  if (!root.options.filterDialects.empty())
    return success();
  return reportLeftovers(scope, root.isReplaced ? nullptr : root.op, explainer);
}
