//===- GPUToSPIRV.cpp - The gpu extension ---------------------------------===//
//
// Attaches the hooks of `gpu`, which make each `gpu.module` a root of the
// conversion, and holds the patterns for its functions, barriers and matrix
// products. Exchanges.cpp and Subgroups.cpp have the ops that exchange values
// between invocations. Upstream's patterns convert the rest.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/GPU/GPUToSPIRV.h"

#include "Common/Printing.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/Signatures.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/RestrictedPatterns.h"
#include "Launches.h"
#include "Patterns.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

static spirv::EntryPointABIAttr getEntryPointABI(Operation *function) {
  return function->getAttrOfType<spirv::EntryPointABIAttr>(
      spirv::getEntryPointABIAttrName());
}

DenseI32ArrayAttr tospirv::findWorkgroupSize(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  if (!function)
    return {};
  if (spirv::EntryPointABIAttr abi = getEntryPointABI(function))
    return abi.getWorkgroupSize();
  DenseI32ArrayAttr shared;
  for (Operation &sibling : *function->getBlock()) {
    spirv::EntryPointABIAttr abi = getEntryPointABI(&sibling);
    if (!abi)
      continue;
    if (!abi.getWorkgroupSize() || (shared && shared != abi.getWorkgroupSize()))
      return {};
    shared = abi.getWorkgroupSize();
  }
  return shared;
}

/// Replaces the workgroup and private attributions of `function` by allocations
/// at its start, so that the memref extension handles them.
static void allocateAttributions(gpu::GPUFuncOp function) {
  Block &entry = function.front();
  unsigned first = function.getNumArguments();
  if (entry.getNumArguments() == first)
    return;
  auto builder = OpBuilder::atBlockBegin(&entry);
  for (BlockArgument memory : entry.getArguments().drop_front(first)) {
    auto type = cast<MemRefType>(memory.getType());
    Value allocation;
    if (memory.getArgNumber() < function.getFirstPrivateAttributionIndex())
      allocation = memref::AllocOp::create(builder, memory.getLoc(), type);
    else
      allocation = memref::AllocaOp::create(builder, memory.getLoc(), type);
    memory.replaceAllUsesWith(allocation);
  }
  entry.eraseArguments(first, entry.getNumArguments() - first);
  function->removeAttr(gpu::GPUFuncOp::getNumWorkgroupAttributionsAttrName());
  function.removeWorkgroupAttribAttrsAttr();
  function.removePrivateAttribAttrsAttr();
}

/// Whether the Shape phase would cut a value of `type` into several.
static bool isLongVector(Type type, const spirv::TargetEnv &targetEnv) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getNumElements() > 1 &&
         !tospirv::isNativeVector(vector, targetEnv);
}

/// Cutting an argument into several would shift the bindings of those after it.
/// So a kernel takes a `memref` of a long vector instead, and loads it. This is
/// done in Expand, and not in Prepare, so that a filter can hold back a kernel
/// whose signature must agree with a launch.
static LogicalResult receiveLongVectors(gpu::GPUFuncOp kernel,
                                        PatternRewriter &rewriter,
                                        const spirv::TargetEnv &targetEnv) {
  auto isLong = [&](Type type) { return isLongVector(type, targetEnv); };
  if (!kernel.isKernel() || llvm::none_of(kernel.getArgumentTypes(), isLong))
    return failure();
  rewriter.setInsertionPointToStart(&kernel.front());
  rewriter.modifyOpInPlace(kernel, [&] {
    auto arguments = kernel.getArguments().take_front(kernel.getNumArguments());
    for (BlockArgument argument : arguments) {
      if (!isLong(argument.getType()))
        continue;
      argument.setType(MemRefType::get({}, argument.getType()));
      auto load = memref::LoadOp::create(rewriter, argument.getLoc(), argument,
                                         ValueRange());
      rewriter.replaceAllUsesExcept(argument, load, load);
    }
    kernel.setFunctionType(
        rewriter.getFunctionType(ValueRange(arguments).getTypes(), {}));
  });
  return success();
}

/// Checks `function`, replaces its attributions, and gives a kernel the
/// `spirv.entry_point_abi` that marks it as an entry point.
static LogicalResult prepareFunction(gpu::GPUFuncOp function,
                                     const spirv::TargetEnv &targetEnv) {
  auto fail = [&] { return tospirv::emitConversionError(function); };
  for (BlockArgument memory :
       function.front().getArguments().drop_front(function.getNumArguments())) {
    auto type = cast<MemRefType>(memory.getType());
    if (!type.hasStaticShape())
      return fail() << "the size of the attribution " << type
                    << " is unknown; give it a static shape";
    if (!type.getMemorySpace() &&
        memory.getArgNumber() < function.getFirstPrivateAttributionIndex())
      return fail() << "the workgroup attribution " << type
                    << " has no memory space; put it in "
                       "#gpu.address_space<workgroup>";
  }
  allocateAttributions(function);
  if (!function.isKernel())
    return success();

  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isLongVector(type, targetEnv) &&
        function.getArgAttr(index, tospirv::kPushConstantOffsetAttrName))
      return fail() << "the push constant " << type
                    << " is not a vector that the target has; pass it in a "
                       "buffer";
  if (getEntryPointABI(function))
    return success();
  std::optional<ArrayRef<int32_t>> size = function.getKnownBlockSize();
  // An OpenCL host may choose the size at each launch.
  if (!size && targetEnv.allows(spirv::Capability::Shader))
    return fail() << "the workgroup size of kernel '" << function.getName()
                  << "' is unknown; give it spirv.entry_point_abi or "
                     "known_block_size";
  function->setAttr(
      spirv::getEntryPointABIAttrName(),
      spirv::getEntryPointABIAttr(function.getContext(),
                                  size.value_or(ArrayRef<int32_t>())));
  return success();
}

namespace {

/// Converts a `gpu.func`. Unlike upstream's pattern, this one takes functions
/// that are not kernels, and kernels of which only some arguments have a
/// binding.
struct ConvertFunc final : OpConversionPattern<gpu::GPUFuncOp> {
  using Base::Base;

  /// Gives argument n the binding n in descriptor set 0, unless it has a
  /// binding or is a push constant.
  static void addDefaultBindings(gpu::GPUFuncOp op, spirv::FuncOp kernel) {
    StringRef name = spirv::getInterfaceVarABIAttrName();
    SmallVector<DictionaryAttr> all;
    for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
      NamedAttrList attributes = op.getArgAttrDict(index);
      std::optional<spirv::StorageClass> storage;
      if (type.isIntOrFloat())
        storage = spirv::StorageClass::StorageBuffer;
      if (!attributes.get(name) &&
          !attributes.get(tospirv::kPushConstantOffsetAttrName))
        attributes.set(name, spirv::getInterfaceVarABIAttr(0, index, storage,
                                                           op.getContext()));
      all.push_back(attributes.getDictionary(op.getContext()));
    }
    kernel.setAllArgAttrs(all);
  }

  LogicalResult
  matchAndRewrite(gpu::GPUFuncOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const auto &converter = *getTypeConverter<SPIRVTypeConverter>();
    SmallVector<Type> inputs, results;
    if (op.front().getNumArguments() != op.getNumArguments() ||
        failed(converter.convertTypes(op.getArgumentTypes(), inputs)) ||
        failed(converter.convertTypes(op.getResultTypes(), results)) ||
        results.size() > 1 || (op.isKernel() && !getEntryPointABI(op)))
      return failure();

    auto function =
        spirv::FuncOp::create(rewriter, op.getLoc(), op.getName(),
                              rewriter.getFunctionType(inputs, results));
    for (NamedAttribute attribute : op->getDialectAttrs())
      if (attribute.getNameDialect() != op->getDialect())
        function->setAttr(attribute.getName(), attribute.getValue());
    function.setLinkageAttributesAttr(
        op->getAttrOfType<spirv::LinkageAttributesAttr>(
            function.getLinkageAttributesAttrName()));
    function.setArgAttrsAttr(op.getArgAttrsAttr());
    if (op.isKernel() &&
        spirv::needsInterfaceVarABIAttrs(converter.getTargetEnv()))
      addDefaultBindings(op, function);

    rewriter.inlineRegionBefore(op.getBody(), function.getBody(),
                                function.end());
    TypeConverter::SignatureConversion signature(inputs.size());
    for (auto [index, type] : llvm::enumerate(inputs))
      signature.addInputs(index, type);
    rewriter.applySignatureConversion(&function.front(), signature, &converter);
    rewriter.eraseOp(op);
    return success();
  }
};

/// Converts the return of a value, which only a function that is not a kernel
/// has. Upstream's pattern takes only a return without operands.
struct ConvertReturnOfValue final : OpConversionPattern<gpu::ReturnOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(gpu::ReturnOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (op.getNumOperands() != 1)
      return failure();
    rewriter.replaceOpWithNewOp<spirv::ReturnValueOp>(op,
                                                      adaptor.getOperands()[0]);
    return success();
  }
};

/// `gpu.barrier` orders the workgroup's accesses to all memory. Upstream's
/// pattern orders only workgroup memory, so this one adds buffers.
struct ConvertBarrier final : OpConversionPattern<gpu::BarrierOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(gpu::BarrierOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    using enum spirv::MemorySemantics;
    bool isShader = getTypeConverter<SPIRVTypeConverter>()->allows(
        spirv::Capability::Shader);
    rewriter.replaceOpWithNewOp<spirv::ControlBarrierOp>(
        op, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
        AcquireRelease | WorkgroupMemory |
            (isShader ? UniformMemory : CrossWorkgroupMemory));
    return success();
  }
};

/// Converts a matrix product. OpCooperativeMatrixMulAddKHR ignores the
/// signedness of the types, and takes integers as unsigned unless a flag says
/// otherwise. Upstream's pattern sets no flags.
struct ConvertMatrixProduct final
    : OpConversionPattern<gpu::SubgroupMmaComputeOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(gpu::SubgroupMmaComputeOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    using enum spirv::CooperativeMatrixOperandsKHR;
    auto getSign = [](Value matrix, spirv::CooperativeMatrixOperandsKHR sign) {
      Type type = cast<gpu::MMAMatrixType>(matrix.getType()).getElementType();
      return type.isSignedInteger() ? sign | CSigned | ResultSigned : None;
    };
    auto signs = getSign(op.getOpA(), ASigned) | getSign(op.getOpB(), BSigned);
    rewriter.replaceOpWithNewOp<spirv::KHRCooperativeMatrixMulAddOp>(
        op, adaptor.getOpC().getType(), adaptor.getOpA(), adaptor.getOpB(),
        adaptor.getOpC(),
        signs == None
            ? nullptr
            : rewriter.getAttr<spirv::CooperativeMatrixOperandsKHRAttr>(signs));
    return success();
  }
};

} // namespace

/// Replaces `gpu.block_dim` by a constant. Vulkan has no variable to read the
/// size from: the built-in WorkgroupSize may only decorate a constant.
static LogicalResult expandBlockDim(gpu::BlockDimOp op,
                                    PatternRewriter &rewriter) {
  DenseI32ArrayAttr sizes = tospirv::findWorkgroupSize(op);
  if (!sizes)
    return failure();
  auto dimension = static_cast<int64_t>(op.getDimension());
  rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(
      op, dimension < sizes.size() ? sizes[dimension] : 1);
  return success();
}

/// Whether upstream's pattern is right for `op`. The other ops are converted by
/// our own patterns, expanded, or refused.
static bool isRightUpstream(Operation *op, bool isShader) {
  // Upstream turns a uniform reduction into an instruction of the capability
  // Groups, which is for OpenCL. That takes no cluster size and no type under
  // 32 bits, and skips NaN.
  auto suitsGroups = [&](auto reduce) {
    Type type = reduce.getType();
    return !isShader && reduce.getUniform() && type.isIntOrFloat() &&
           type.getIntOrFloatBitWidth() >= 32 &&
           reduce.getOp() != gpu::AllReduceOperation::MINIMUMF &&
           reduce.getOp() != gpu::AllReduceOperation::MAXIMUMF;
  };
  if (auto reduce = dyn_cast<gpu::AllReduceOp>(op))
    return suitsGroups(reduce);
  if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
    return suitsGroups(reduce) && !reduce.getClusterSize();
  // For an unknown size it reads the built-in, which a shader cannot do.
  if (isa<gpu::BlockDimOp>(op))
    return !isShader || spirv::lookupLocalWorkGroupSize(op);
  return !isa<gpu::BarrierOp, gpu::GPUFuncOp, gpu::PrintfOp, gpu::ShuffleOp,
              gpu::SubgroupMmaComputeOp>(op);
}

namespace {

struct GPUToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    tospirv::loadSupportDialects(context);
    context->loadDialect<arith::ArithDialect, memref::MemRefDialect,
                         scf::SCFDialect, spirv::SPIRVDialect,
                         vector::VectorDialect>();
  }

  bool isConversionRoot(Operation *op) const override {
    return isa<gpu::GPUModuleOp>(op);
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    if (!isConversionRoot(root))
      return success();
    for (auto function : root->getRegion(0).getOps<gpu::GPUFuncOp>())
      if (failed(prepareFunction(function, targetEnv)))
        return failure();
    return success();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    // This comes first, so that a long vector is not received as words.
    tospirv::addRewrite(patterns, gpu::GPUFuncOp::getOperationName(),
                        [&targetEnv](Operation *op, PatternRewriter &rewriter) {
                          return receiveLongVectors(cast<gpu::GPUFuncOp>(op),
                                                    rewriter, targetEnv);
                        });
    tospirv::addEntryPointExpansion(targetEnv, patterns,
                                    gpu::GPUFuncOp::getOperationName());
    patterns.add(expandBlockDim);
    tospirv::addPrintExpansion(gpu::PrintfOp::getOperationName(), targetEnv,
                               patterns);
    tospirv::populateExchangeExpansionPatterns(targetEnv, patterns);
  }

  void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const override {
    tospirv::addSignatureConversion(typeConverter, patterns,
                                    gpu::GPUFuncOp::getOperationName());
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    tospirv::addSignatureConversion(emulator, patterns,
                                    gpu::GPUFuncOp::getOperationName());
    emulator.addForwardingPatterns<gpu::ReturnOp>(patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateMMAToSPIRVCoopMatrixTypeConversion(typeConverter);
    RewritePatternSet upstream(patterns.getContext());
    populateGPUToSPIRVPatterns(typeConverter, upstream);
    populateGpuWMMAToSPIRVCoopMatrixKHRConversionPatterns(typeConverter,
                                                          upstream);
    bool isShader = typeConverter.allows(spirv::Capability::Shader);
    tospirv::addRestrictedPatterns(
        patterns, std::move(upstream),
        [=](Operation *op) { return isRightUpstream(op, isShader); });
    tospirv::populateSubgroupConversionPatterns(typeConverter, patterns);
    patterns.add<ConvertFunc, ConvertReturnOfValue, ConvertBarrier,
                 ConvertMatrixProduct>(typeConverter, patterns.getContext(),
                                       /*benefit=*/2);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (auto reduce = dyn_cast<gpu::AllReduceOp>(op);
        reduce && !tospirv::isReachedByAll(reduce))
      return "it takes barriers, which all invocations of the workgroup must "
             "reach; mark it uniform if they do";
    if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
      return tospirv::explainCluster(reduce, targetEnv).str();
    if (isa<gpu::BlockDimOp, gpu::AllReduceOp>(op))
      return "the workgroup size is unknown here; use the op in a kernel that "
             "states its size";
    if (isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op))
      return "a launch is host code; outline the kernels and set "
             "convert-gpu-modules, which leaves the host alone";
    if (isa<gpu::PrintfOp>(op))
      return tospirv::explainNoPrint(op, targetEnv);
    if (isa<gpu::DynamicSharedMemoryOp>(op))
      return "workgroup memory needs a static size; use the op in a kernel "
             "whose launches give it a constant size, or use a workgroup "
             "attribution";
    return {};
  }
};

} // namespace

void mlir::registerConvertGPUToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<gpu::GPUDialect, GPUToSPIRVInterface>(registry);
  tospirv::registerLaunchInterface(registry);
}
