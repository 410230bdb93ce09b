//===- Variables.cpp - Convert variables and accesses --------------------===//
//
// The memref extension's Convert patterns. By now each access names a variable
// directly, and its element type is one that the target has. These patterns
// take precedence over upstream's where those are missing, invalid or slow.
//
//===----------------------------------------------------------------------===//

#include "Phases.h"

#include "Common/Atomics.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using spirv::MemorySemantics;
using spirv::StorageClass;

namespace {

/// Converts an alloca to a variable of the function. Unlike upstream's pattern,
/// this one takes any element type.
struct ConvertAlloca final : OpConversionPattern<memref::AllocaOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(memref::AllocaOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto type =
        getTypeConverter()->convertType<spirv::PointerType>(op.getType());
    if (!type || type.getStorageClass() != StorageClass::Function ||
        op.getNumOperands() != 0)
      return failure();
    rewriter.replaceOpWithNewOp<spirv::VariableOp>(op, type,
                                                   StorageClass::Function,
                                                   /*initializer=*/nullptr);
    return success();
  }
};

/// Converts an allocation of workgroup memory to a global variable. To find a
/// name, upstream's pattern counts the module's variables for each allocation,
/// which takes quadratic time. This one keeps a counter.
struct ConvertWorkgroupAlloc final : OpConversionPattern<memref::AllocOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(memref::AllocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto type =
        getTypeConverter()->convertType<spirv::PointerType>(op.getType());
    auto function = op->getParentOfType<FunctionOpInterface>();
    if (!type || type.getStorageClass() != StorageClass::Workgroup ||
        op.getNumOperands() != 0 || !function)
      return failure();
    // A run with a filter may have named some of the variables already.
    auto getName = [&] {
      return rewriter.getStringAttr("__workgroup_" + function.getName() + "_" +
                                    Twine(count++));
    };
    if (!hasNames)
      for (auto variable :
           function->getBlock()->getOps<spirv::GlobalVariableOp>())
        takenNames.insert(variable.getSymNameAttr());
    hasNames = true;
    StringAttr name = getName();
    while (takenNames.contains(name))
      name = getName();
    rewriter.setInsertionPoint(function);
    auto variable = spirv::GlobalVariableOp::create(rewriter, op.getLoc(), type,
                                                    name.getValue());
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<spirv::AddressOfOp>(op, variable);
    return success();
  }

  mutable unsigned count = 0;
  mutable DenseSet<StringAttr> takenNames;
  mutable bool hasNames = false;
};

/// Converts a global to a global variable. A constant one is erased, since
/// `ConvertGetGlobal` makes a copy of it in each function that reads it. So is
/// a private one on OpenCL.
struct ConvertGlobal final : OpConversionPattern<memref::GlobalOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(memref::GlobalOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto type =
        getTypeConverter()->convertType<spirv::PointerType>(op.getType());
    if (op.getConstant() ||
        (type && type.getStorageClass() == StorageClass::Function))
      rewriter.eraseOp(op);
    else if (type && op.isUninitialized())
      rewriter.replaceOpWithNewOp<spirv::GlobalVariableOp>(op, type,
                                                           op.getName());
    else
      return failure();
    return success();
  }
};

/// Converts a use of a global to its address, unless the global is constant.
///
/// A constant array can be indexed at run time only through a variable, and
/// MLIR can initialize a global variable only from specialization constants. So
/// the array is stored to a variable of the function, a form that drivers know
/// from glslang:
///
///   %variable = spirv.Variable
///   %values = spirv.Constant dense<[1, 2]>
///   spirv.Store "Function" %variable, %values
struct ConvertGetGlobal final : OpConversionPattern<memref::GetGlobalOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(memref::GetGlobalOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const auto &converter = *getTypeConverter<SPIRVTypeConverter>();
    auto type = converter.convertType<spirv::PointerType>(op.getType());
    if (!type)
      return failure();
    if (type.getStorageClass() != StorageClass::Function) {
      rewriter.replaceOpWithNewOp<spirv::AddressOfOp>(op, type, op.getName());
      return success();
    }

    // `ConvertGlobal` may have erased the global, but the conversion driver
    // leaves it in place until the very end.
    auto global =
        symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr());
    if (!global)
      return failure();
    auto values =
        dyn_cast_or_null<DenseElementsAttr>(global.getConstantInitValue());
    if (!values && !global.isUninitialized())
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value variable = spirv::VariableOp::create(b, type, StorageClass::Function,
                                               /*initializer=*/nullptr);
    rewriter.replaceOp(op, variable);
    if (!values)
      return success();

    Value array = variable;
    if (isa<spirv::StructType>(type.getPointeeType()))
      array = spirv::AccessChainOp::create(
          b, variable,
          spirv::ConstantOp::getZero(b.getI32Type(), op.getLoc(), b)
              .getResult());
    // The Flatten phase has refused any index that would not survive this.
    if (values.getElementType().isIndex())
      values =
          values.mapValues(converter.getIndexType(), [&](const APInt &value) {
            return value.trunc(converter.getIndexTypeBitwidth());
          });
    Type arrayType = cast<spirv::PointerType>(array.getType()).getPointeeType();
    spirv::StoreOp::create(b, array,
                           spirv::ConstantOp::create(b, arrayType, values));
    return success();
  }

  mutable SymbolTableCollection symbols;
};

/// Converts the commonest access, of one whole element of a flat buffer.
/// Upstream's patterns do the same, but on the way they build and fold the
/// arithmetic of a general layout, which takes a third of the conversion time.
template <typename Op>
struct ConvertFlatAccess final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getMemRefType();
    auto pointer = dyn_cast<spirv::PointerType>(adaptor.getMemref().getType());
    if (!pointer || type.getRank() != 1 || !type.getLayout().isIdentity() ||
        op.getNontemporal() || op.getAlignment())
      return failure();
    auto block = dyn_cast<spirv::StructType>(pointer.getPointeeType());
    auto array = block ? dyn_cast<spirv::CompositeType>(block.getElementType(0))
                       : nullptr;
    if (!array || array.getElementType(0) != type.getElementType())
      return failure();

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value member = spirv::ConstantOp::getZero(b.getI32Type(), op.getLoc(), b);
    Value element = spirv::AccessChainOp::create(
        b, adaptor.getMemref(),
        ValueRange{member, adaptor.getIndices().front()});
    if constexpr (std::is_same_v<Op, memref::LoadOp>)
      rewriter.replaceOpWithNewOp<spirv::LoadOp>(op, element);
    else
      rewriter.replaceOpWithNewOp<spirv::StoreOp>(op, element,
                                                  adaptor.getValue());
    return success();
  }
};

/// The operands that every atomic instruction takes.
struct AtomicAccess {
  Value pointer;
  spirv::Scope scope;
};

} // namespace

/// Atomics are relaxed, since the memref ops promise atomicity and no ordering.
/// Upstream asks for acquire and release on no storage class, which orders
/// nothing and is invalid. A real ordering would cost a fence. Lavapipe 22.3
/// runs a fence as a control barrier, and loses invocations if some pass it
/// more often than others, as they can in a loop.
constexpr MemorySemantics kRelaxed = MemorySemantics::None;

/// Builds the pointer to the element that `op` updates. Fails unless that is a
/// whole element of the SPIR-V array, of at least 32 bits.
static FailureOr<AtomicAccess>
getAtomicAccess(Operation *op, MemRefType type, Value memory,
                ValueRange indices, const SPIRVTypeConverter &converter,
                OpBuilder &builder) {
  auto storage =
      dyn_cast_or_null<spirv::StorageClassAttr>(type.getMemorySpace());
  Value pointer = spirv::getElementPtr(converter, type, memory, indices,
                                       op->getLoc(), builder);
  if (!storage || !pointer ||
      cast<spirv::PointerType>(pointer.getType()).getPointeeType() !=
          converter.convertType(type.getElementType()) ||
      (!type.getElementType().isIndex() && type.getElementTypeBitWidth() < 32))
    return failure();

  bool isShared = storage.getValue() == StorageClass::Workgroup;
  return AtomicAccess{pointer, isShared ? spirv::Scope::Workgroup
                                        : spirv::Scope::Device};
}

template <typename Op>
static Value createAtomic(ImplicitLocOpBuilder &b, const AtomicAccess &access,
                          Value value) {
  return Op::create(b, value.getType(), access.pointer, access.scope, kRelaxed,
                    value);
}

namespace {

/// Converts the atomic updates that are one instruction. The Flatten phase has
/// made the others into `memref.generic_atomic_rmw`.
struct ConvertAtomic final : OpConversionPattern<memref::AtomicRMWOp> {
  using Base::Base;

  using Creator = Value (*)(ImplicitLocOpBuilder &, const AtomicAccess &,
                            Value);

  static Creator getCreator(arith::AtomicRMWKind kind) {
    using enum arith::AtomicRMWKind;
    switch (kind) {
    case addf:
      return createAtomic<spirv::EXTAtomicFAddOp>;
    case addi:
      return createAtomic<spirv::AtomicIAddOp>;
    case andi:
      return createAtomic<spirv::AtomicAndOp>;
    case assign:
      return createAtomic<spirv::AtomicExchangeOp>;
    case maxs:
      return createAtomic<spirv::AtomicSMaxOp>;
    case maxu:
      return createAtomic<spirv::AtomicUMaxOp>;
    case mins:
      return createAtomic<spirv::AtomicSMinOp>;
    case minu:
      return createAtomic<spirv::AtomicUMinOp>;
    case ori:
      return createAtomic<spirv::AtomicOrOp>;
    case xori:
      return createAtomic<spirv::AtomicXorOp>;
    default:
      return nullptr;
    }
  }

  LogicalResult
  matchAndRewrite(memref::AtomicRMWOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Creator create = getCreator(op.getKind());
    if (!create)
      return failure();
    FailureOr<AtomicAccess> access = getAtomicAccess(
        op, op.getMemRefType(), adaptor.getMemref(), adaptor.getIndices(),
        *getTypeConverter<SPIRVTypeConverter>(), rewriter);
    if (failed(access))
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    rewriter.replaceOp(op, create(b, *access, adaptor.getValue()));
    return success();
  }
};

/// Converts a generic atomic update to a compare-and-exchange loop around its
/// body.
struct ConvertGenericAtomic final
    : OpConversionPattern<memref::GenericAtomicRMWOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(memref::GenericAtomicRMWOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const auto &converter = *getTypeConverter<SPIRVTypeConverter>();
    if (!converter.convertType<IntegerType>(op.getType()))
      return failure();
    FailureOr<AtomicAccess> access =
        getAtomicAccess(op, op.getMemRefType(), adaptor.getMemref(),
                        adaptor.getIndices(), converter, rewriter);
    if (failed(access))
      return failure();

    auto update = [&](Block *body, Value old) {
      Operation *yield = op.getAtomicBody().front().getTerminator();
      rewriter.mergeBlocks(&op.getAtomicBody().front(), body, old);
      Value updated = rewriter.getRemappedValue(yield->getOperand(0));
      rewriter.eraseOp(yield);
      return updated;
    };
    rewriter.replaceOp(
        op, tospirv::buildExchangeLoop(rewriter, op.getLoc(), access->pointer,
                                       access->scope, kRelaxed, update));
    return success();
  }
};

} // namespace

void tospirv::populateVariableAndAtomicPatterns(
    const SPIRVTypeConverter &typeConverter, RewritePatternSet &patterns) {
  patterns.add<ConvertAlloca, ConvertWorkgroupAlloc, ConvertGlobal,
               ConvertGetGlobal, ConvertFlatAccess<memref::LoadOp>,
               ConvertFlatAccess<memref::StoreOp>, ConvertAtomic,
               ConvertGenericAtomic>(typeConverter, patterns.getContext(),
                                     /*benefit=*/2);
}
