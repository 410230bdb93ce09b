//===- Split.cpp - Take a dialect's aggregates apart ----------------------===//
//
// A dialect's type may hold types that the target lacks, be several values, or
// be the element of a memref. The phases that deal with such things know only
// builtin types. So the Split phase replaces the type by the builtin types in
// it. AggregateEmulator.h defines the terms.
//
// The dialect needs no hook for this, since its Convert hook already says what
// the type is made of, and how its ops get at the members. If a type is not
// native, its ops are converted *early*, as if the target had every type:
//
//   %d = my.make %a, %b : !my.dual<f16>
//   %x = my.first %d
//
// becomes
//
//   %d = spirv.CompositeConstruct %a, %b : !spirv.struct<(f16, f16)>
//   %x = spirv.CompositeExtract %d[0]
//
// The Aggregates step of the emulator then replaces %d by %a and %b, and so %x
// by %a. In the same step, the Emulate hooks make functions, loops and the like
// hand on parts, and the memref extension packs them into memory.
//
// An op whose types are all native waits for Convert as usual, joined to the
// parts by casts.
//
//===----------------------------------------------------------------------===//

#include "Conversion/AggregateEmulator.h"
#include "Conversion/Phases.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Composite ops
//===----------------------------------------------------------------------===//

namespace {

/// Where the indices of a composite op lead, among the parts of an aggregate.
struct Position {
  Position(const AggregateEmulator &emulator, Type type, ArrayAttr indices)
      : count(emulator.getNumParts(type)), rest(indices.getValue()) {
    while (!rest.empty() && emulator.isSplit(type)) {
      auto members = emulator.getMembers(type).value_or(SmallVector<Type>());
      int64_t index = cast<IntegerAttr>(rest.consume_front()).getInt();
      for (Type member : ArrayRef(members).take_front(index))
        first += emulator.getNumParts(member);
      type = members[index];
      count = emulator.getNumParts(type);
    }
  }

  /// The parts that the indices select.
  size_t first = 0, count;
  /// The indices that lead on into a single part, such as a vector.
  ArrayRef<Attribute> rest;
};

/// The base of the patterns for SPIR-V ops on a struct or array that is split.
template <typename Op>
struct SplitPattern : OpConversionPattern<Op> {
  SplitPattern(const AggregateEmulator &emulator, MLIRContext *context)
      : OpConversionPattern<Op>(emulator, context), emulator(emulator) {}

  const AggregateEmulator &emulator;
};

struct SplitConstruct final : SplitPattern<spirv::CompositeConstructOp> {
  using SplitPattern::SplitPattern;

  LogicalResult
  matchAndRewrite(spirv::CompositeConstructOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> parts;
    for (ValueRange member : adaptor.getConstituents())
      llvm::append_range(parts, member);
    Type type = op->getResult(0).getType();
    SmallVector<Type> types;
    if (!emulator.isSplit(type) || failed(emulator.convertType(type, types)) ||
        !llvm::equal(ValueRange(parts).getTypes(), types))
      return failure();
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

struct SplitExtract final : SplitPattern<spirv::CompositeExtractOp> {
  using SplitPattern::SplitPattern;

  LogicalResult
  matchAndRewrite(spirv::CompositeExtractOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = op->getOperand(0).getType();
    if (!emulator.isSplit(type))
      return failure();
    Position at(emulator, type, op.getIndices());
    ValueRange parts = adaptor.getComposite().slice(at.first, at.count);
    if (at.rest.empty())
      rewriter.replaceOpWithMultiple(op, {parts});
    else
      rewriter.replaceOpWithNewOp<spirv::CompositeExtractOp>(
          op, op->getResult(0).getType(), parts.front(),
          rewriter.getArrayAttr(at.rest));
    return success();
  }
};

struct SplitInsert final : SplitPattern<spirv::CompositeInsertOp> {
  using SplitPattern::SplitPattern;

  LogicalResult
  matchAndRewrite(spirv::CompositeInsertOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = op->getResult(0).getType();
    if (!emulator.isSplit(type))
      return failure();
    Position at(emulator, type, op.getIndices());
    SmallVector<Value> parts(adaptor.getComposite());
    Value &part = parts[at.first];
    if (at.rest.empty())
      llvm::copy(adaptor.getObject(), &part);
    else
      part = spirv::CompositeInsertOp::create(
          rewriter, op.getLoc(), part.getType(), adaptor.getObject().front(),
          part, rewriter.getArrayAttr(at.rest));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

struct SplitUndef final : SplitPattern<spirv::UndefOp> {
  using SplitPattern::SplitPattern;

  LogicalResult
  matchAndRewrite(spirv::UndefOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = op->getResult(0).getType();
    SmallVector<Type> types;
    if (!emulator.isSplit(type) || failed(emulator.convertType(type, types)))
      return failure();
    SmallVector<Value> parts;
    for (Type part : types)
      parts.push_back(spirv::UndefOp::create(rewriter, op.getLoc(), part));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

//===----------------------------------------------------------------------===//
// The phase
//===----------------------------------------------------------------------===//

class Splitter {
public:
  Splitter(const ConversionRoot &root, const Inventory &inventory);

  FailureOr<bool> run();

private:
  LogicalResult checkTypes() const;
  Type findLackedType(Operation *op) const;
  bool isEarly(Operation *op) const;
  bool isPending(Operation *op) const;
  LogicalResult convert(RewritePatternSet patterns,
                        function_ref<bool(Operation *)> isChosen);
  LogicalResult checkLeftover(Operation *op) const;

  const ConversionRoot &root;
  const Inventory &inventory;
  SPIRVTypeConverter toSPIRV;
  AggregateEmulator emulator;
  RewritePatternSet convertPatterns;
  /// The ops for which a dialect has a pattern in the Aggregates step.
  DenseSet<OperationName> forwarded;
  /// The SPIR-V ops of the input, which may be for another target.
  DenseSet<Operation *> finished;
  /// The name of the op at each location that is converted early, for errors.
  DenseMap<Location, OperationName> earlyOps;
  ChangeListener listener;
};

} // namespace

static bool isSPIRV(Operation *op) {
  return isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect());
}

Splitter::Splitter(const ConversionRoot &root, const Inventory &inventory)
    : root(root), inventory(inventory),
      toSPIRV(root.targetEnv,
              {.use64bitIndex = getIndexBitwidth(root.op) == 64}),
      emulator(toSPIRV), convertPatterns(root.op->getContext()) {
  // Upstream's converter widens a type that the target lacks, or refuses it. A
  // hook that converts its members must get them back as they are.
  toSPIRV.addConversion([this](Type type) -> std::optional<Type> {
    if (isa<IntegerType, FloatType, ComplexType, VectorType>(type) &&
        !emulator.isNative(type))
      return type;
    return std::nullopt;
  });
  MLIRContext *context = root.op->getContext();
  ConversionTarget unused(*context);
  for (const auto *interface : root.filter(getLoadedInterfaces(context)))
    interface->populateConvertToSPIRVConversionPatterns(unused, toSPIRV,
                                                        convertPatterns);
  convertMembersToo(toSPIRV);
}

LogicalResult Splitter::checkTypes() const {
  for (auto [type, op] : inventory.types) {
    bool isStored = emulator.holdsAggregates(type);
    Type aggregate = isStored ? getElementTypeOrSelf(type) : type;
    if (!isDialectType(aggregate) || !(isStored || emulator.isSplit(type)))
      continue;
    if (emulator.isTooLarge(aggregate))
      return emitConversionError(op)
             << aggregate << " must be taken apart, and has more than "
             << kMaxVectorElements << " members; keep them in a memref";
    if (StringRef fault = isStored ? emulator.getLayout(aggregate).fault : "";
        !fault.empty())
      return emitConversionError(op)
             << aggregate << " cannot be kept in memory, because it " << fault
             << "; change its conversion, or store its members";
  }
  return success();
}

/// Returns a type of `op` that is not native, or null. Only the dialects' types
/// count, unless `op` is a SPIR-V op, which no later phase would emulate.
Type Splitter::findLackedType(Operation *op) const {
  return findType(op, [&](Type type) {
    return (isSPIRV(op) || isDialectType(type)) && !emulator.isNative(type);
  });
}

/// Whether `op` is converted early. An op on memory cannot be, since pointers
/// get their types in later phases.
bool Splitter::isEarly(Operation *op) const {
  return getInterface(op) && root.isConverted(op) &&
         !forwarded.contains(op->getName()) && findLackedType(op) &&
         !findType(op, llvm::IsaPred<BaseMemRefType>);
}

/// Whether the Aggregates step rewrites `op`.
bool Splitter::isPending(Operation *op) const {
  if (isSPIRV(op))
    return !finished.contains(op) && findLackedType(op);
  return (forwarded.contains(op->getName()) ||
          isa<IndexedAccessOpInterface>(op)) &&
         root.isConverted(op) &&
         findType(op, [&](Type type) { return !emulator.isLegal(type); });
}

/// Applies `patterns` to the chosen ops. One that they cannot convert is left.
LogicalResult Splitter::convert(RewritePatternSet patterns,
                                function_ref<bool(Operation *)> isChosen) {
  ConversionTarget target(*root.op->getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) -> std::optional<bool> {
        return isChosen(op) ? std::nullopt : std::optional(true);
      });
  ConversionConfig config;
  config.listener = &listener;
  config.buildMaterializations = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root.getChildren(), target, std::move(patterns),
                                config);
}

/// Emits an error if `op` has kept a type that no later phase could convert.
LogicalResult Splitter::checkLeftover(Operation *op) const {
  if (isSPIRV(op)) {
    if (!isPending(op))
      return success();
    OperationName name = earlyOps.lookup_or(op->getLoc(), op->getName());
    return emitError(op->getLoc())
           << "cannot convert '" << name << "' to SPIR-V: its pattern builds '"
           << op->getName() << "' on " << findLackedType(op)
           << ", which the target lacks; compute on the members with arith "
              "ops, which can be emulated";
  }
  if (!getInterface(op) || !root.isConverted(op))
    return success();
  if (isa<FunctionOpInterface>(op) && isPending(op) &&
      op->hasAttr(spirv::getEntryPointABIAttrName()))
    return emitConversionError(op)
           << "the kernel argument "
           << findType(op, [&](Type type) { return emulator.isSplit(type); })
           << " is several values on this target; pass it in a memref";
  Type type = findLackedType(op);
  if (!type)
    type = findType(op, [&](Type t) { return emulator.holdsAggregates(t); });
  if (!type)
    return success();
  if (std::string cause = getInterface(op)->explainFailure(op, root.targetEnv);
      !cause.empty())
    return emitConversionError(op) << cause;
  if (findType(op, llvm::IsaPred<BaseMemRefType>))
    return emitConversionError(op)
           << type << " must be taken apart before memory has a SPIR-V type; "
           << "expand the op to memref.load and memref.store, or declare it a "
              "plain load or store";
  return emitConversionError(op)
         << type << " holds a type that the target lacks, and no Convert "
         << "pattern takes the op with it; expand the op to others";
}

FailureOr<bool> Splitter::run() {
  if (llvm::none_of(inventory.types.keys(), [&](Type type) {
        return (isDialectType(type) && emulator.isSplit(type)) ||
               emulator.holdsAggregates(type);
      }))
    return false;
  if (failed(checkTypes()))
    return failure();

  // The hooks of all dialects are asked, even with a filter, since some of
  // their patterns are for the SPIR-V ops that early conversion builds.
  MLIRContext *context = root.op->getContext();
  RewritePatternSet patterns(context);
  patterns.add<SplitConstruct, SplitExtract, SplitInsert, SplitUndef>(emulator,
                                                                      context);
  for (const auto *interface : getLoadedInterfaces(context))
    interface->populateTypeEmulationPatterns(emulator, patterns);
  for (const auto &pattern : patterns.getNativePatterns())
    if (std::optional<OperationName> name = pattern->getRootKind())
      forwarded.insert(*name);
  for (Operation *op : inventory.ops) {
    if (isSPIRV(op))
      finished.insert(op);
    else if (isEarly(op))
      earlyOps.try_emplace(op->getLoc(), op->getName());
  }

  if (failed(convert(std::move(convertPatterns),
                     [&](Operation *op) { return isEarly(op); })) ||
      failed(convert(std::move(patterns),
                     [&](Operation *op) { return isPending(op); })))
    return failure();
  if (listener.changed)
    emulator.removeRegroupings(root.op);
  for (Operation *op : Inventory(root.op).ops)
    if (failed(checkLeftover(op)))
      return failure();
  return listener.changed;
}

bool tospirv::hasDialectTypes(const Inventory &inventory) {
  return llvm::any_of(inventory.types.keys(), [](Type type) {
    auto memref = dyn_cast<BaseMemRefType>(type);
    return isDialectType(memref ? memref.getElementType() : type);
  });
}

void tospirv::convertMembersToo(TypeConverter &converter) {
  converter.addConversion(
      [&converter, hooks = converter](Type type, SmallVectorImpl<Type> &results)
          -> std::optional<LogicalResult> {
        SmallVector<Type> members, converted;
        if (!isDialectType(type) || failed(hooks.convertType(type, members)) ||
            llvm::is_contained(members, type) ||
            llvm::all_of(members, llvm::IsaPred<spirv::SPIRVType>) ||
            failed(converter.convertTypes(members, converted)))
          return std::nullopt;
        results.append(converted);
        return success();
      });
}

FailureOr<bool> tospirv::splitAggregates(const ConversionRoot &root,
                                         const Inventory &inventory) {
  return Splitter(root, inventory).run();
}
