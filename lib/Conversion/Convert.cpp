//===- Convert.cpp - The last phase, and its errors -----------------------===//
//
// Convert is one dialect conversion, with the patterns of all dialects. A
// SPIR-V op is legal only if the target allows it, so the driver rolls back a
// pattern that builds something the target lacks.
//
// When the driver cannot convert an illegal op, all it says is "failed to
// legalize". So no op is marked illegal here. The driver converts what it can,
// and we then look at each op that is left, and work out why.
//
//===----------------------------------------------------------------------===//

#include "Conversion/AggregateEmulator.h"
#include "Conversion/Phases.h"
#include "Conversion/VCECollector.h"
#include "ConvertToSPIRV/IndexBitwidth.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most errors for one root. Each has a different cause, but one mistake
/// can still lead to many, and a longer list would bury the first.
constexpr size_t kMaxErrors = 8;

namespace {

/// Finds out why ops are left after the conversion.
class Explainer {
public:
  Explainer(const spirv::TargetEnv &targetEnv, const TypeConverter &converter)
      : targetEnv(targetEnv), converter(converter) {}

  /// Notes that a pattern built the SPIR-V op `op`, for which the target lacks
  /// `missing`. The driver is about to erase `op`, but the op that the pattern
  /// was converting has the same location, and is found by that.
  void noteRejected(Operation *op, StringRef missing) {
    if (!missing.empty())
      lacks.try_emplace(op->getLoc(), missing.str());
  }

  /// Returns why `op` was not converted, and what the user can do about it.
  std::string explain(Operation *op) const;

private:
  /// The same for an op that has `type`. Empty if the type is not the cause.
  std::string explain(Type type) const;

  const spirv::TargetEnv &targetEnv;
  const TypeConverter &converter;
  DenseMap<Location, std::string> lacks;
};

/// Formulas keep their roundings with NoContraction, which only a shader may
/// use. This removes it in an OpenCL kernel, where `finish-spirv` forbids all
/// contraction instead.
struct DropNoContraction final : RewritePattern {
  static constexpr StringLiteral kAttrName = "no_contraction";

  explicit DropNoContraction(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/0, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!op->getDiscardableAttr(kAttrName))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { op->removeDiscardableAttr(kAttrName); });
    return success();
  }
};

} // namespace

/// Returns the types of the operands and results of `op`, and of its signature.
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
/// `parent` is the root if that was not replaced, and otherwise null.
static LogicalResult reportLeftovers(ArrayRef<Operation *> scope,
                                     Operation *parent,
                                     const Explainer &explainer) {
  llvm::StringSet<> causes;
  UnrealizedConversionCastOp firstCast;
  auto visit = [&](Operation *op) {
    if (isSPIRV(op) || isa<ModuleOp>(op))
      return WalkResult::advance();
    if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op)) {
      // A pass that runs on a function cannot change its signature, so casts of
      // the arguments must stay. Any other cast usually borders on an op that
      // is left, and is reported only if there is no such op.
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
    // Skip the op's regions, whose ops tend to be left only because it is.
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

/// Makes `cast` an instruction if it changes only the sign of integers that the
/// target has, as from `ui8` to `i8`.
static void convertCastOfSign(UnrealizedConversionCastOp cast,
                              const TypeConverter &converter) {
  if (cast.getNumOperands() != 1 || cast.getNumResults() != 1)
    return;
  Type from = cast.getOperand(0).getType(), to = cast.getType(0);
  auto getBits = [&](Type type) {
    auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
    return integer && converter.isLegal(type) ? integer.getWidth() : 0;
  };
  if (getBits(from) > 1 && getBits(from) == getBits(to) &&
      succeeded(verifyCompatibleShape(from, to)))
    IRRewriter(cast).replaceOpWithNewOp<spirv::BitcastOp>(cast, to,
                                                          cast.getOperand(0));
}

/// Whether `op` is elementwise, with a result that no SPIR-V instruction could
/// give, such as a tensor. Some of upstream's patterns crash on such an op. So
/// it is called legal, which keeps all patterns from it, and reported later.
static bool isHopeless(Operation *op, const TypeConverter &converter) {
  return op->hasTrait<OpTrait::Elementwise>() &&
         llvm::any_of(op->getResultTypes(), [&](Type type) {
           return isa<TensorType, BaseMemRefType>(type) ||
                  (isa<VectorType, IntegerType, FloatType>(type) &&
                   !converter.convertType(type));
         });
}

/// With a filter, whether `op` is left for a later run.
static bool mustWait(Operation *op, const ConversionRoot &root) {
  // A function is converted before its body, so this one stays.
  if (Operation *parent = op->getParentOp();
      op->hasTrait<OpTrait::IsTerminator>() && parent != root.op &&
      isa<FunctionOpInterface>(parent) &&
      parent->getDialect() == op->getDialect())
    return true;
  // Cutting a vector or reading a tensor can take the hook of a dialect that is
  // left out. Upstream would widen the elements of the one, and make an array
  // of the other, and no later run could undo that.
  auto needsHook = [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    if (!vector)
      return isa<TensorType>(type);
    return !isNativeVector(type, root.targetEnv) &&
           (vector.getNumElements() > 1 ||
            !isNativeScalar(vector.getElementType(), root.targetEnv));
  };
  return root.held.contains(op) || findType(op, needsHook);
}

/// Keeps the driver out of the nested roots, which have been converted for
/// their own targets, and out of SPIR-V modules that were in the input. Their
/// ops need not be legal on this root's target. A `spirv.module` that this
/// conversion creates is not among them: its contents are yet to be converted.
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

/// A parameter that is a device address must say whether others may alias it.
/// Memrefs may, so this says so for each one that no pattern has decorated.
static WalkResult decorateAddresses(spirv::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (auto pointer = dyn_cast<spirv::PointerType>(type);
        pointer &&
        pointer.getStorageClass() ==
            spirv::StorageClass::PhysicalStorageBuffer &&
        !function.getArgAttr(index, spirv::DecorationAttr::name))
      function.setArgAttr(
          index, spirv::DecorationAttr::name,
          spirv::DecorationAttr::get(function.getContext(),
                                     spirv::Decoration::Aliased));
  return WalkResult::skip();
}

LogicalResult tospirv::convertOps(const ConversionRoot &root,
                                  const Inventory &inventory) {
  MLIRContext *context = root.op->getContext();
  SPIRVTypeConverter converter(
      root.targetEnv, {.use64bitIndex = getIndexBitwidth(root.op) == 64});
  VCECollector requirements(root.targetEnv);
  Explainer explainer(root.targetEnv, converter);

  ConversionTarget target(*context);
  bool isShader = root.targetEnv.allows(spirv::Capability::Shader);
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([&](Operation *op) {
    if (!isShader && op->getDiscardableAttr(DropNoContraction::kAttrName))
      return false;
    if (requirements.add(op))
      return true;
    explainer.noteRejected(op, requirements.getMissing());
    return false;
  });
  target.addLegalOp<UnrealizedConversionCastOp>();
  skipNestedRoots(inventory, target);
  bool isFiltered = !root.options.filterDialects.empty();
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    bool stays =
        isHopeless(op, converter) || (isFiltered && mustWait(op, root));
    return stays ? std::optional(true) : std::nullopt;
  });

  // A pattern may create an op of a dialect that the IR did not use, and is
  // rolled back unless another pattern converts that op. So all loaded dialects
  // take part.
  Interfaces interfaces = inventory.getInterfaces();
  for (const auto *interface : getLoadedInterfaces(context))
    if (!inventory.dialects.contains(interface->getDialect()))
      interfaces.push_back(interface);
  RewritePatternSet patterns(context);
  if (!isShader)
    patterns.add<DropNoContraction>(context);
  for (const auto *interface : root.filter(interfaces))
    interface->populateConvertToSPIRVConversionPatterns(target, converter,
                                                        patterns);
  bool hasAggregates = hasDialectTypes(inventory);
  if (hasAggregates)
    convertMembersToo(converter);

  // The driver does not say what it replaces the root with. Remember the ops on
  // either side, to find the replacement between them.
  Block *block = root.op->getBlock();
  Operation *before = root.isReplaced ? root.op->getPrevNode() : nullptr;
  Operation *after = root.isReplaced ? root.op->getNextNode() : nullptr;
  SmallVector<Operation *> scope = {root.op};
  if (!root.isReplaced)
    scope = root.getChildren();

  Attribute statedTarget = root.op->getAttr(spirv::getTargetEnvAttrName());

  ConversionConfig config;
  config.buildMaterializations = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(
          applyPartialConversion(scope, target, std::move(patterns), config)))
    return failure();

  scope.clear();
  if (!root.isReplaced)
    scope.push_back(root.op);
  else if (!block->empty())
    for (Operation *op = before ? before->getNextNode() : &block->front();
         op != after; op = op->getNextNode())
      scope.push_back(op);
  if (hasAggregates)
    for (Operation *op : scope)
      AggregateEmulator(converter).removeRegroupings(op);
  if (!root.isReplaced)
    scope = root.getChildren();
  // Upstream gives a `spirv.module` the first target in its root's list, even
  // if the root's attribute names another.
  for (Operation *op : scope)
    if (root.isReplaced && statedTarget && isa<spirv::ModuleOp>(op))
      op->setAttr(spirv::getTargetEnvAttrName(), statedTarget);

  for (Operation *op : scope)
    op->walk<WalkOrder::PreOrder>(decorateAddresses);

  // The driver removes the pairs of casts that it made itself. Shape and
  // Emulate leave casts too, around ops that they could not rewrite but Convert
  // could, and so does an earlier run with a filter. Those can be nested, as
  // when the pieces of a vector are emulated, and each call removes one level.
  SmallVector<UnrealizedConversionCastOp> casts;
  for (Operation *op : scope)
    op->walk([&](UnrealizedConversionCastOp cast) {
      if (cast != op)
        casts.push_back(cast);
    });
  for (size_t count = 0; count != casts.size();) {
    count = casts.size();
    SmallVector<UnrealizedConversionCastOp> remaining;
    reconcileUnrealizedCasts(casts, &remaining);
    casts = std::move(remaining);
  }

  if (isFiltered)
    return success();
  for (UnrealizedConversionCastOp cast : casts)
    convertCastOfSign(cast, converter);
  return reportLeftovers(scope, root.isReplaced ? nullptr : root.op, explainer);
}
