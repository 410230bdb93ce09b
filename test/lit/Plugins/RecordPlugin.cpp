//===- RecordPlugin.cpp - A dialect with an aggregate type ----------------===//
//
// It has only a Convert hook, written as if every target had every type. It
// attaches its interface in the dialect's constructor, so that nothing but
// `registerConvertToSPIRVDependentDialectLoading` loads what its hook needs.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/ADT/TypeSwitch.h"

#include "RecordDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "RecordTypes.h.inc"
#define GET_OP_CLASSES
#include "RecordOps.h.inc"

#include "RecordDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "RecordTypes.cpp.inc"
#define GET_OP_CLASSES
#include "RecordOps.cpp.inc"

using namespace mlir;
using namespace record;

static bool isSeveralValues(Type type) {
  StringRef form = cast<RecordType>(type).getForm();
  return form == "values" || form == "unknown";
}

/// Returns the types of the values that stand for the first `count` members.
static SmallVector<Type> convertMembers(const TypeConverter &converter,
                                        RecordType type,
                                        size_t count = SIZE_MAX) {
  ArrayRef<Type> members = type.getMembers().getTypes().take_front(count);
  SmallVector<Type> types;
  if (type.getForm() == "unknown" ||
      failed(converter.convertTypes(members, types)))
    types.assign(members);
  return types;
}

static void convertRecord(const TypeConverter &converter, RecordType type,
                          SmallVectorImpl<Type> &results) {
  SmallVector<Type> members = convertMembers(converter, type);
  ArrayRef<uint32_t> offsets = type.getOffsets();
  if (isSeveralValues(type))
    results.append(members);
  else if (type.getForm() == "struct" || type.getForm() == "buffer")
    results.push_back(spirv::StructType::get(members, offsets));
  else if (type.getForm() == "array")
    results.push_back(spirv::ArrayType::get(members.front(), members.size(),
                                            offsets.empty() ? 0 : offsets[0]));
  else
    results.push_back(VectorType::get(std::ssize(members), members.front()));
}

/// Converts a storage buffer of records of the form "buffer" to an array of
/// structs.
static std::optional<Type> convertBuffer(const TypeConverter &converter,
                                         MemRefType type) {
  auto element = dyn_cast<RecordType>(type.getElementType());
  auto storage = spirv::StorageClass::StorageBuffer;
  if (!element || element.getForm() != "buffer" ||
      type.getMemorySpace() !=
          spirv::StorageClassAttr::get(type.getContext(), storage))
    return std::nullopt;
  Type array = spirv::RuntimeArrayType::get(converter.convertType(element));
  return spirv::PointerType::get(spirv::StructType::get(array), storage);
}

namespace {

/// Builds the ops of one pattern.
struct RecordBuilder : ImplicitLocOpBuilder {
  RecordBuilder(const TypeConverter &converter, Operation *op,
                OpBuilder &builder)
      : ImplicitLocOpBuilder(op->getLoc(), builder), converter(converter) {}

  /// Returns the values of the members, given those of the record `type`.
  SmallVector<Value> open(Type type, ValueRange whole) {
    if (isSeveralValues(type))
      return whole;
    SmallVector<Value> members;
    for (auto [index, member] :
         llvm::enumerate(convertMembers(converter, cast<RecordType>(type))))
      members.push_back(spirv::CompositeExtractOp::create(
          *this, whole.front(), static_cast<int32_t>(index)));
    return members;
  }

  /// The inverse of `open`.
  SmallVector<Value> close(Type type, ValueRange members) {
    if (isSeveralValues(type))
      return members;
    return {spirv::CompositeConstructOp::create(
        *this, converter.convertType(type), members)};
  }

  const TypeConverter &converter;
};

using Operands = ArrayRef<ValueRange>;

} // namespace

static SmallVector<Value> build(RecordBuilder &b, MakeOp op, Operands x) {
  SmallVector<Value> members;
  for (ValueRange member : x)
    llvm::append_range(members, member);
  return b.close(op.getType(), members);
}

static SmallVector<Value> build(RecordBuilder &b, GetOp op, Operands x) {
  RecordType type = op.getWhole().getType();
  SmallVector<Value> members = b.open(type, x[0]);
  return {members.begin() +
              convertMembers(b.converter, type, op.getAt()).size(),
          members.begin() +
              convertMembers(b.converter, type, op.getAt() + 1).size()};
}

static SmallVector<Value> build(RecordBuilder &b, ZeroOp op, Operands) {
  Value whole =
      spirv::UndefOp::create(b, b.converter.convertType(op.getType()));
  for (auto [index, type] : llvm::enumerate(
           convertMembers(b.converter, cast<RecordType>(op.getType()))))
    whole = spirv::CompositeInsertOp::create(
        b, spirv::ConstantOp::getZero(type, b.getLoc(), b), whole,
        static_cast<int32_t>(index));
  return {whole};
}

static SmallVector<Value> build(RecordBuilder &b, PickOp op, Operands x) {
  return {spirv::CompositeExtractOp::create(b, x[0].front(), op.getPath())};
}

static SmallVector<Value> build(RecordBuilder &b, PutOp op, Operands x) {
  return {spirv::CompositeInsertOp::create(b, x[0].front(), x[1].front(),
                                           op.getPath())};
}

template <typename ScalarOp>
static SmallVector<Value> buildSum(RecordBuilder &b, Type type, Operands x) {
  SmallVector<Value> sums = b.open(type, x[0]);
  for (auto [sum, term] : llvm::zip_equal(sums, b.open(type, x[1])))
    sum = ScalarOp::create(b, sum, term);
  return b.close(type, sums);
}

static SmallVector<Value> build(RecordBuilder &b, AddOp op, Operands x) {
  return buildSum<arith::AddFOp>(b, op.getType(), x);
}

static SmallVector<Value> build(RecordBuilder &b, DirectAddOp op, Operands x) {
  return buildSum<spirv::FAddOp>(b, op.getType(), x);
}

template <typename... Ops>
static void addPatterns(const TypeConverter &converter,
                        RewritePatternSet &patterns) {
  (tospirv::addConversions<Ops>(
       converter, patterns,
       [&converter](Operation *op, Operands operands,
                    ConversionPatternRewriter &rewriter) {
         RecordBuilder b(converter, op, rewriter);
         rewriter.replaceOpWithMultiple(op,
                                        {build(b, cast<Ops>(op), operands)});
         return success();
       }),
   ...);
}

namespace {

struct RecordToSPIRV final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    typeConverter.addConversion(
        [&typeConverter](RecordType type, SmallVectorImpl<Type> &results) {
          convertRecord(typeConverter, type, results);
          return success();
        });
    typeConverter.addConversion([&typeConverter](MemRefType type) {
      return convertBuffer(typeConverter, type);
    });
    addPatterns<MakeOp, GetOp, ZeroOp, PickOp, PutOp, AddOp, DirectAddOp>(
        typeConverter, patterns);
  }
};

/// A conversion pass of one's own, which knows nothing of `arith`. It says
/// whether that is loaded, since building one of its ops would otherwise abort.
template <bool LoadsDependents>
struct OwnPass final : PassWrapper<OwnPass<LoadsDependents>, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OwnPass)

  StringRef getArgument() const override {
    return LoadsDependents ? "record-own-pass" : "record-forgetful-pass";
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<spirv::SPIRVDialect>();
    if (LoadsDependents)
      registerConvertToSPIRVDependentDialectLoading(registry);
  }

  void runOnOperation() override {
    Operation *op = this->getOperation();
    if (!op->getContext()->getLoadedDialect("arith")) {
      op->emitError("arith is not loaded");
      return this->signalPassFailure();
    }
    ConversionTarget target(*op->getContext());
    target.addIllegalDialect<RecordDialect>();
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    SPIRVTypeConverter typeConverter(spirv::lookupTargetEnvOrDefault(op));
    RewritePatternSet patterns(op->getContext());
    populateConversionTargetFromOperation(op, target, typeConverter, patterns);
    if (failed(applyPartialConversion(op, target, std::move(patterns))))
      this->signalPassFailure();
  }
};

} // namespace

void RecordDialect::initialize() {
  addTypes<RecordType>();
  addOperations<
#define GET_OP_LIST
#include "RecordOps.cpp.inc"
      >();
  addInterfaces<RecordToSPIRV>();
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Record", "1",
          [](DialectRegistry *registry) {
            registry->insert<RecordDialect>();
            PassRegistration<OwnPass<true>>();
            PassRegistration<OwnPass<false>>();
          }};
}
