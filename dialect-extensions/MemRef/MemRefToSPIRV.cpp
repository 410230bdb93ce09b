//===- MemRefToSPIRV.cpp - The memref extension ---------------------------===//

#include "ConvertToSPIRV/MemRef/MemRefToSPIRV.h"

#include "AllocationBounds.h"
#include "BufferKinds.h"
#include "Common/Runs.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/RestrictedPatterns.h"
#include "IRUtils/SubViews.h"
#include "InitialValues.h"
#include "KernelArguments.h"
#include "Layouts.h"
#include "MemRef/Aggregates.h"
#include "MemRef/Emulate.h"
#include "Phases.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

/// MLIR's `spirv.GlobalVariable` cannot be initialized from an ordinary
/// constant. So the initial value of a private global moves to a constant
/// global, and each kernel begins by copying it in:
///
///   memref.global @g : memref<2xi32, ...> = dense<[1, 2]>
///
/// becomes
///
///   memref.global constant @g_initial : memref<2xi32, ...> = dense<[1, 2]>
///   memref.global @g : memref<2xi32, ...> = uninitialized
///
/// with a `memref.copy` from the first to the second in each kernel.
static void initializePrivateGlobals(Operation *root,
                                     const spirv::TargetEnv &targetEnv) {
  if (!root->hasTrait<OpTrait::SymbolTable>())
    return;
  Region &body = root->getRegion(0);
  for (auto global : llvm::to_vector(body.getOps<memref::GlobalOp>())) {
    std::optional<StorageClass> storage =
        getStorageClass(global.getType().getMemorySpace(), targetEnv);
    if (global.getConstant() || global.isExternal() ||
        global.isUninitialized() ||
        (storage != StorageClass::Private && storage != StorageClass::Function))
      continue;
    memref::GlobalOp constant;
    for (auto kernel : body.getOps<FunctionOpInterface>()) {
      if (kernel.isExternal() ||
          !kernel->hasAttr(spirv::getEntryPointABIAttrName()))
        continue;
      if (!constant) {
        constant = global.clone();
        constant.setConstant(true);
        constant.setSymName((global.getName() + "_initial").str());
        SymbolTable(root).insert(constant, global->getIterator());
        global.setInitialValueAttr(UnitAttr::get(root->getContext()));
      }
      auto b =
          ImplicitLocOpBuilder::atBlockBegin(global.getLoc(), &kernel.front());
      Value from =
          memref::GetGlobalOp::create(b, global.getType(), constant.getName());
      Value to =
          memref::GetGlobalOp::create(b, global.getType(), global.getName());
      memref::CopyOp::create(b, from, to);
    }
  }
}

/// Erases an op that means nothing to a shader, which has no heap to free and
/// no cache to control. Its results, if any, are its leading operands.
template <typename Op>
static LogicalResult eraseHint(Op op, PatternRewriter &rewriter) {
  rewriter.replaceOp(op, op->getOperands().take_front(op->getNumResults()));
  return success();
}

/// Inlines the body of `op`. SPIR-V variables live as long as their function,
/// so there is nothing to free at the end of a scope.
static LogicalResult expandAllocaScope(memref::AllocaScopeOp op,
                                       PatternRewriter &rewriter) {
  rewriter.replaceOp(
      op, tospirv::inlineBlock(rewriter, op.getBodyRegion().front()));
  return success();
}

/// Asks for the address of what a view is a view of, since views do not last.
/// As on the CPU, only the byte shift of a `memref.view` moves that address.
static LogicalResult expandAddress(memref::ExtractAlignedPointerAsIndexOp op,
                                   PatternRewriter &rewriter) {
  Operation *view = op.getSource().getDefiningOp();
  if (!view || !isView(view))
    return failure();
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(
      rewriter, op.getLoc(), view->getOperand(0));
  if (auto bytes = dyn_cast<memref::ViewOp>(view))
    address = arith::AddIOp::create(rewriter, op.getLoc(), address,
                                    bytes.getByteShift());
  rewriter.replaceOp(op, address);
  return success();
}

/// Returns how many consecutive elements each step of a copy moves. Runs of
/// several are made wide where they are aligned, but only by the vector
/// extension, which need not be registered.
static int64_t chooseCopyStep(MemRefType from, MemRefType to) {
  auto *vectors = from.getContext()->getLoadedDialect<vector::VectorDialect>();
  if (!canHaveRuns(from) || !canHaveRuns(to) ||
      !from.getElementType().isSignlessIntOrFloat() ||
      from.isDynamicDim(from.getRank() - 1) ||
      !isa<ConvertToSPIRVPatternInterface>(static_cast<Dialect *>(vectors)))
    return 1;
  return std::gcd(from.getShape().back(), kMaxLanes);
}

/// Expands `memref.copy` to a loop nest of loads and stores.
static LogicalResult expandCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  auto from = dyn_cast<MemRefType>(op.getSource().getType());
  auto to = dyn_cast<MemRefType>(op.getTarget().getType());
  if (!from || !to)
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  // Source and target have the same shape, so either can give a size. A shader
  // does not know the dynamic sizes of its arguments, so prefer a side that is
  // static, and otherwise one that is not an argument.
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(from.getRank())) {
    bool asksTarget =
        from.isDynamicDim(dim) &&
        (!to.isDynamicDim(dim) || isa<BlockArgument>(op.getSource()));
    sizes.push_back(b.createOrFold<memref::DimOp>(
        asksTarget ? op.getTarget() : op.getSource(), dim));
  }
  SmallVector<Value> zeros(sizes.size(), arith::ConstantIndexOp::create(b, 0));
  SmallVector<Value> steps(sizes.size(), arith::ConstantIndexOp::create(b, 1));
  int64_t length = chooseCopyStep(from, to);
  if (length > 1)
    steps.back() = arith::ConstantIndexOp::create(b, length);
  scf::buildLoopNest(
      rewriter, op.getLoc(), zeros, sizes, steps,
      [&](OpBuilder &body, Location loc, ValueRange indices) {
        if (length > 1) {
          Value run = vector::LoadOp::create(
              body, loc, VectorType::get(length, from.getElementType()),
              op.getSource(), indices);
          vector::StoreOp::create(body, loc, run, op.getTarget(), indices);
          return;
        }
        Value element =
            memref::LoadOp::create(body, loc, op.getSource(), indices);
        memref::StoreOp::create(body, loc, element, op.getTarget(), indices);
      });
  rewriter.eraseOp(op);
  return success();
}

/// How many ops back `inferRange` looks. It caches nothing, so its work can
/// grow exponentially with this.
constexpr int kMaxRangeDepth = 8;

/// Returns the range of the integer `value`, as far as the ops that compute it
/// tell, looking at most `depth` ops back.
static ConstantIntRanges inferRange(Value value, int depth = kMaxRangeDepth) {
  ConstantIntRanges range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (!op || depth == 0 || !llvm::all_of(op->getOperandTypes(), [](Type type) {
        return type.isIntOrIndex();
      }))
    return range;
  SmallVector<IntegerValueRange> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(inferRange(operand, depth - 1));
  op.inferResultRangesFromOptional(
      operands, [&](Value result, const IntegerValueRange &inferred) {
        if (result == value && !inferred.isUninitialized())
          range = inferred.getValue();
      });
  return range;
}

namespace {

/// A shader has no heap, so each allocation must become a variable of a static
/// size. A dynamic size is replaced by its upper bound:
///
///   %n = arith.minui %size, %c8 : index
///   %m = memref.alloc(%n) : memref<?xf32>
///
/// becomes
///
///   %whole = memref.alloca() : memref<8xf32>
///   %m = memref.reinterpret_cast %whole
///       to offset: [0], sizes: [%n], strides: [1]
///
/// The new op is a `memref.alloc` for workgroup memory. Any other allocation
/// belongs to one invocation, and is a `memref.alloca`.
template <typename Op>
struct ExpandAllocation final : OpRewritePattern<Op> {
  ExpandAllocation(const spirv::TargetEnv &targetEnv)
      : OpRewritePattern<Op>(targetEnv.getContext()), targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    MemRefType type = op.getType();
    bool isShared = getStorageClass(type.getMemorySpace(), targetEnv) ==
                    StorageClass::Workgroup;
    bool isRightOp = isShared == std::is_same_v<Op, memref::AllocOp>;
    if (type.hasStaticShape() && isRightOp)
      return failure();
    if (!op.getSymbolOperands().empty() ||
        (!type.hasStaticShape() && !type.getLayout().isIdentity()))
      return failure();

    SmallVector<OpFoldResult> sizes = op.getMixedSizes();
    SmallVector<int64_t> bounds;
    for (OpFoldResult size : sizes) {
      std::optional<int64_t> bound = getConstantIntValue(size);
      if (!bound)
        bound = inferRange(cast<Value>(size)).smax().getSExtValue();
      if (isa<Value>(size) && (*bound < 0 || *bound > kMaxInferredSize))
        return failure();
      bounds.push_back(*bound);
    }

    LayoutBuilder b(op.getLoc(), rewriter);
    MemRefType staticType = MemRefType::Builder(type).setShape(bounds);
    Value memory;
    if (isShared)
      memory = memref::AllocOp::create(b, staticType);
    else
      memory = memref::AllocaOp::create(b, staticType);
    if (staticType != type) {
      SmallVector<OpFoldResult> strides(sizes.size(), b.getIndexAttr(1));
      for (size_t dim = sizes.size() - 1; dim > 0; --dim)
        strides[dim - 1] = b.mul(strides[dim], sizes[dim]);
      memory = memref::ReinterpretCastOp::create(
          b, type, memory, b.getIndexAttr(0), sizes, strides);
    }
    rewriter.replaceOp(op, memory);
    return success();
  }

  spirv::TargetEnv targetEnv;
};

struct MemRefToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    tospirv::loadSupportDialects(context);
    context->loadDialect<arith::ArithDialect, scf::SCFDialect,
                         spirv::SPIRVDialect, vector::VectorDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    initializePrivateGlobals(root, targetEnv);
    stateAllocationBounds(root);
    return success();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    memref::populateExpandOpsPatterns(patterns);
    patterns.add(eraseHint<memref::AssumeAlignmentOp>);
    patterns.add(eraseHint<memref::DeallocOp>);
    patterns.add(eraseHint<memref::DistinctObjectsOp>);
    patterns.add(eraseHint<memref::PrefetchOp>);
    patterns.add(expandAddress);
    patterns.add(expandAllocaScope);
    patterns.add(expandCopy);
    patterns.add(tospirv::restateMisreadSubView);
    patterns.add<ExpandAllocation<memref::AllocOp>,
                 ExpandAllocation<memref::AllocaOp>>(targetEnv);
  }

  FailureOr<bool>
  flattenMemory(Operation *root,
                const spirv::TargetEnv &targetEnv) const override {
    if (failed(lowerKernelArguments(root, targetEnv)) ||
        failed(assignStorageClasses(root, targetEnv)) ||
        failed(checkBufferKinds(root, targetEnv)) ||
        failed(densifyInitialValues(root)))
      return failure();
    return flattenMemRefs(root, targetEnv);
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    tospirv::populateAggregateMemoryPatterns(emulator, patterns);
    tospirv::populateMemRefEmulation(emulator, patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    // Upstream's atomics have memory semantics that are invalid.
    RewritePatternSet upstream(patterns.getContext());
    populateMemRefToSPIRVPatterns(typeConverter, upstream);
    addRestrictedPatterns(patterns, std::move(upstream), [](Operation *op) {
      return !isa<memref::AtomicRMWOp>(op);
    });
    populateVariableAndAtomicPatterns(typeConverter, patterns);
    populateAddressedAccessPatterns(typeConverter, patterns);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (isa<memref::ReallocOp>(op))
      return "a shader has no heap; allocate the largest size at once";
    if (isa<memref::ExtractAlignedPointerAsIndexOp, memref::MemorySpaceCastOp>(
            op))
      return "a logical pointer has no address, and belongs to one storage "
             "class; access the memref where it is";
    if (isView(op))
      return "a logical pointer cannot be offset, so a view must be of an "
             "argument, an allocation or a global, and only be accessed at "
             "indices; pass other ops the whole buffer, or give them the "
             "IndexedAccessOpInterface";
    return {};
  }
};

} // namespace

void mlir::registerConvertMemRefToSPIRVInterface(DialectRegistry &registry) {
  attachInterface<memref::MemRefDialect, MemRefToSPIRVInterface>(registry);
}
