//===- BufferKinds.cpp - Uniform buffers and device addresses -------------===//
//
// Arguments in the storage classes Uniform and PhysicalStorageBuffer are
// converted like storage buffers, and `finish-spirv` adds what is particular to
// each. What they cannot do is refused here, where the error can still point to
// the argument.
//
// Only direct uses of an argument are examined. That is enough, because this
// runs again after Flatten has made each access name its variable.
//
//===----------------------------------------------------------------------===//

#include "BufferKinds.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/HeldMemory.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

static InFlightDiagnostic emitArgumentError(BlockArgument argument) {
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return emitError(argument.getLoc())
         << "cannot convert '" << function->getName() << "' to SPIR-V: "
         << "argument " << argument.getArgNumber() << " of '"
         << function.getName() << "' ";
}

static bool writesTo(Operation *op, Value memref) {
  // The generic atomic declares the effects of its body only.
  return isa<memref::GenericAtomicRMWOp>(op) ||
         hasEffect<MemoryEffects::Write>(op, memref);
}

static LogicalResult checkUniformBuffer(BlockArgument argument) {
  auto type = dyn_cast<MemRefType>(argument.getType());
  if (!type || !type.hasStaticShape())
    return emitArgumentError(argument)
           << "is a uniform buffer, which needs static sizes, strides and "
              "offset; give it those, or use a storage buffer";
  for (Operation *user : argument.getUsers()) {
    if (!writesTo(user, argument))
      continue;
    InFlightDiagnostic error = emitArgumentError(argument);
    error << "is a uniform buffer, which a shader cannot write; use a storage "
             "buffer";
    error.attachNote(user->getLoc()) << "it is written here";
    return error;
  }
  return success();
}

/// Checks the ops that turn `argument` into a number. On a target with device
/// addresses, upstream's pattern would take any pointer, and cut it to an
/// index.
static LogicalResult checkAddressUses(BlockArgument argument,
                                      StorageClass storage) {
  for (Operation *user : argument.getUsers()) {
    if (!isa<memref::ExtractAlignedPointerAsIndexOp>(user) || user->use_empty())
      continue;
    if (storage != StorageClass::PhysicalStorageBuffer)
      return emitConversionError(user)
             << "a buffer that is bound has no address; pass it in "
                "#spirv.storage_class<PhysicalStorageBuffer>";
    if (getIndexBitwidth(user) != 64)
      return emitConversionError(user)
             << "a device address has 64 bits, and an index has 32; set "
                "index-bitwidth=64";
  }
  return success();
}

static LogicalResult checkArgument(BlockArgument argument,
                                   const spirv::TargetEnv &targetEnv) {
  auto type = dyn_cast<BaseMemRefType>(argument.getType());
  if (!type || isHeldMemory(type))
    return success();
  StorageClass storage =
      cast<spirv::StorageClassAttr>(type.getMemorySpace()).getValue();
  if (storage == StorageClass::Uniform && failed(checkUniformBuffer(argument)))
    return failure();
  if (targetEnv.allows(spirv::Capability::PhysicalStorageBufferAddresses))
    return checkAddressUses(argument, storage);
  if (storage != StorageClass::PhysicalStorageBuffer)
    return success();
  return emitArgumentError(argument)
         << "is a device address, which needs the capability "
            "PhysicalStorageBufferAddresses; add it to spirv.target_env if the "
            "device has it, or use a storage buffer";
}

LogicalResult tospirv::checkBufferKinds(Operation *root,
                                        const spirv::TargetEnv &targetEnv) {
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
        if (!function.isExternal())
          for (BlockArgument argument : function.getArguments())
            if (failed(checkArgument(argument, targetEnv)))
              return WalkResult::interrupt();
        return WalkResult::skip();
      });
  return failure(result.wasInterrupted());
}

namespace {

/// Converts an access through a device address. Upstream's patterns must state
/// its alignment, and so give up unless the element is a scalar. This one
/// leaves that to `finish-spirv`, unless the op states one.
template <typename Op>
struct ConvertAddressedAccess final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const auto &converter =
        *this->template getTypeConverter<SPIRVTypeConverter>();
    MemRefType type = op.getMemRefType();
    auto base = dyn_cast<spirv::PointerType>(adaptor.getMemref().getType());
    if (!base || base.getStorageClass() != StorageClass::PhysicalStorageBuffer)
      return failure();
    Value pointer =
        spirv::getElementPtr(converter, type, adaptor.getMemref(),
                             adaptor.getIndices(), op.getLoc(), rewriter);
    if (!pointer ||
        cast<spirv::PointerType>(pointer.getType()).getPointeeType() !=
            converter.convertType(type.getElementType()))
      return failure();

    using enum spirv::MemoryAccess;
    spirv::MemoryAccess flags = op.getNontemporal() ? Nontemporal : None;
    IntegerAttr alignment;
    if (std::optional<uint64_t> stated = op.getAlignment();
        stated && llvm::isUInt<31>(*stated)) {
      flags = flags | Aligned;
      alignment = rewriter.getI32IntegerAttr(static_cast<int32_t>(*stated));
    }
    auto access = rewriter.getAttr<spirv::MemoryAccessAttr>(flags);
    if constexpr (std::is_same_v<Op, memref::LoadOp>)
      rewriter.replaceOpWithNewOp<spirv::LoadOp>(op, pointer, access,
                                                 alignment);
    else
      rewriter.replaceOpWithNewOp<spirv::StoreOp>(
          op, pointer, adaptor.getValue(), access, alignment);
    return success();
  }
};

} // namespace

void tospirv::populateAddressedAccessPatterns(
    const SPIRVTypeConverter &typeConverter, RewritePatternSet &patterns) {
  if (typeConverter.allows(spirv::Capability::PhysicalStorageBufferAddresses))
    patterns.add<ConvertAddressedAccess<memref::LoadOp>,
                 ConvertAddressedAccess<memref::StoreOp>>(
        typeConverter, patterns.getContext(), /*benefit=*/2);
}
