//===- VectorToSPIRV.cpp - The vector extension ---------------------------===//
//
// Attaches vector's hooks, and holds the expansions of masks, dynamic positions
// and a few special cases. Patterns.h gives the plan of the extension.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"

#include "Common/Printing.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/RestrictedPatterns.h"
#include "Patterns.h"
#include "Vector/Aggregates.h"
#include "Vector/Bitcast.h"
#include "Vector/PointerRuns.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

using Expander = FailureOr<SmallVector<Value>> (*)(ElementBuilder &,
                                                   Operation *, Value);

/// Whether `op` is a reduction that is left to upstream's Convert pattern. That
/// pattern is good for a float sum or product of a native vector, and even
/// finds dot products. But it does not keep the order of the terms, so it needs
/// `reassoc`. OpenCL has no dot product of more than four elements.
static bool convertsDirectly(Operation *op, const spirv::TargetEnv &targetEnv) {
  auto reduction = dyn_cast<vector::ReductionOp>(op);
  return reduction &&
         bitEnumContainsAll(reduction.getFastmath(),
                            arith::FastMathFlags::reassoc) &&
         isNativeVector(reduction.getSourceVectorType(), targetEnv) &&
         reduction.getSourceVectorType().getNumElements() <= 4 &&
         isa<FloatType>(reduction.getType()) &&
         (reduction.getKind() == vector::CombiningKind::ADD ||
          reduction.getKind() == vector::CombiningKind::MUL);
}

/// Expands a `vector.mask` together with the op in it, whose expansion applies
/// the mask.
static LogicalResult expandMask(vector::MaskOp op, PatternRewriter &rewriter) {
  Operation *masked = op.getMaskableOp();
  ElementBuilder b(op.getLoc(), rewriter);
  FailureOr<SmallVector<Value>> results =
      SmallVector<Value>(op.getMaskBlock()->back().getOperands());
  if (masked)
    results = isa<VectorTransferOpInterface, vector::GatherOp>(masked)
                  ? expandMemoryOp(b, masked, op.getMask())
                  : expandArithmeticOp(b, masked, op.getMask());
  if (failed(results))
    return failure();
  if (op.getPassthru())
    results->front() = arith::SelectOp::create(
        b, op.getMask(), results->front(), op.getPassthru());
  rewriter.replaceOp(op, *results);
  return success();
}

/// Expands `vector.create_mask`. An element is set if its position is below the
/// bound in every dimension.
static LogicalResult expandCreateMask(vector::CreateMaskOp op,
                                      PatternRewriter &rewriter) {
  ElementBuilder b(op.getLoc(), rewriter);
  // A mask of rank 0 has one bound, like a mask of one element.
  SmallVector<int64_t> shape(op.getType().getShape());
  shape.resize(op.getNumOperands(), 1);
  // The mask of the dimensions so far. It starts as one null, meaning true.
  SmallVector<Value> bits = {Value()};
  for (auto [size, bound] : llvm::zip_equal(shape, op.getOperands())) {
    SmallVector<Value> inside, refined;
    for (int64_t step : llvm::seq(size))
      inside.push_back(b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt,
                                                     b.getIndex(step), bound));
    for (Value outer : bits)
      for (Value inner : inside)
        refined.push_back(outer ? b.createOrFold<arith::AndIOp>(outer, inner)
                                : inner);
    bits = std::move(refined);
  }
  rewriter.replaceOp(op, b.join(op.getType(), bits));
  return success();
}

static LogicalResult expandConstantMask(vector::ConstantMaskOp op,
                                        PatternRewriter &rewriter) {
  ElementBuilder b(op.getLoc(), rewriter);
  SmallVector<Value> bounds;
  for (int64_t size : op.getMaskDimSizes())
    bounds.push_back(b.getIndex(size));
  rewriter.replaceOpWithNewOp<vector::CreateMaskOp>(op, op.getType(), bounds);
  return success();
}

static LogicalResult expandStep(vector::StepOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      op, DenseIntElementsAttr::get(
              op.getType(),
              llvm::to_vector(llvm::seq(op.getType().getNumElements()))));
  return success();
}

/// Calls `visit` with each static position in `type` that the partly dynamic
/// `position` may equal, and with the condition under which it does.
static void forEachChoice(ElementBuilder &b, VectorType type,
                          ArrayRef<OpFoldResult> position,
                          function_ref<void(ArrayRef<int64_t>, Value)> visit) {
  SmallVector<int64_t> counts;
  for (auto [size, index] : llvm::zip(type.getShape(), position))
    counts.push_back(isa<Value>(index) ? size : 1);
  forEachPosition(counts, [&](ArrayRef<int64_t> choice) {
    SmallVector<int64_t> chosen;
    Value condition;
    for (auto [step, index] : llvm::zip_equal(choice, position)) {
      auto value = dyn_cast<Value>(index);
      chosen.push_back(
          value ? step : cast<IntegerAttr>(cast<Attribute>(index)).getInt());
      if (!value)
        continue;
      Value matches = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value,
                                            b.getIndex(step));
      condition =
          condition ? arith::AndIOp::create(b, condition, matches) : matches;
    }
    visit(chosen, condition);
  });
}

namespace {

/// The base of a pattern that depends on the target.
template <typename Op>
struct TargetPattern : OpRewritePattern<Op> {
  TargetPattern(const spirv::TargetEnv &targetEnv, PatternBenefit benefit = 1)
      : OpRewritePattern<Op>(targetEnv.getContext(), benefit),
        targetEnv(targetEnv) {}

  spirv::TargetEnv targetEnv;
};

/// Only a native vector can be indexed at run time. Any other will be cut into
/// separate values, so a dynamic position becomes a select among the static
/// ones:
///
///   %r = vector.extract %v[%i] : vector<4xf32> from vector<2x4xf32>
///
/// becomes
///
///   %first = vector.extract %v[0]
///   %second = vector.extract %v[1]
///   %isSecond = arith.cmpi eq, %i, %c1 : index
///   %r = arith.select %isSecond, %second, %first
struct ExpandDynamicExtract final : TargetPattern<vector::ExtractOp> {
  using TargetPattern::TargetPattern;

  LogicalResult matchAndRewrite(vector::ExtractOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.hasDynamicPosition() ||
        isNativeVector(op.getSourceVectorType(), targetEnv))
      return failure();
    ElementBuilder b(op.getLoc(), rewriter);
    Value result;
    forEachChoice(
        b, op.getSourceVectorType(), op.getMixedPosition(),
        [&](ArrayRef<int64_t> position, Value condition) {
          Value slice = vector::ExtractOp::create(b, op.getSource(), position);
          result = result ? arith::SelectOp::create(b, condition, slice, result)
                          : slice;
        });
    rewriter.replaceOp(op, result);
    return success();
  }
};

/// The same for an insertion: every position that it may have is overwritten,
/// by a select between the new value and the old.
struct ExpandDynamicInsert final : TargetPattern<vector::InsertOp> {
  using TargetPattern::TargetPattern;

  LogicalResult matchAndRewrite(vector::InsertOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.hasDynamicPosition() || isNativeVector(op.getType(), targetEnv))
      return failure();
    ElementBuilder b(op.getLoc(), rewriter);
    Value result = op.getDest();
    forEachChoice(
        b, op.getType(), op.getMixedPosition(),
        [&](ArrayRef<int64_t> position, Value condition) {
          Value old = vector::ExtractOp::create(b, op.getDest(), position);
          Value slice =
              arith::SelectOp::create(b, condition, op.getValueToStore(), old);
          result = vector::InsertOp::create(b, slice, result, position);
        });
    rewriter.replaceOp(op, result);
    return success();
  }
};

/// Replaces `vector.fma` by `math.fma` on a vector that will be cut. Its pieces
/// may be scalars, which only the second op accepts.
struct ExpandFMA final : TargetPattern<vector::FMAOp> {
  using TargetPattern::TargetPattern;

  LogicalResult matchAndRewrite(vector::FMAOp op,
                                PatternRewriter &rewriter) const override {
    if (isNativeVector(op.getType(), targetEnv))
      return failure();
    rewriter.replaceOpWithNewOp<math::FmaOp>(op, op.getLhs(), op.getRhs(),
                                             op.getAcc());
    return success();
  }
};

/// Replaces a sum of four products of signed bytes by one instruction:
///
///   %wideA = arith.extsi %a : vector<4xi8> to vector<4xi32>
///   %wideB = arith.extsi %b : vector<4xi8> to vector<4xi32>
///   %products = arith.muli %wideA, %wideB
///   %r = vector.reduction <add>, %products, %acc
///
/// becomes
///
///   %dot = spirv.SDot %a, %b
///   %r = arith.addi %acc, %dot
///
/// Upstream's pattern uses OpSDotAccSat, which saturates when it adds the
/// accumulator. The reduction must wrap.
struct ExpandByteDotProduct final : TargetPattern<vector::ReductionOp> {
  ExpandByteDotProduct(const spirv::TargetEnv &targetEnv)
      : TargetPattern(targetEnv, /*benefit=*/2) {}

  /// Returns the four bytes from which `factor` is sign-extended, or null.
  static Value getBytes(Value factor) {
    auto extension = factor.getDefiningOp<arith::ExtSIOp>();
    auto bytes = VectorType::get(4, IntegerType::get(factor.getContext(), 8));
    return extension && extension.getIn().getType() == bytes ? extension.getIn()
                                                             : Value();
  }

  LogicalResult matchAndRewrite(vector::ReductionOp op,
                                PatternRewriter &rewriter) const override {
    auto product = op.getVector().getDefiningOp<arith::MulIOp>();
    if (!product || op.getKind() != vector::CombiningKind::ADD ||
        !op.getType().isInteger(32) || isa<vector::MaskOp>(op->getParentOp()) ||
        !getBytes(product.getLhs()) || !getBytes(product.getRhs()))
      return failure();
    Value sum = spirv::SDotOp::create(rewriter, op.getLoc(), op.getType(),
                                      getBytes(product.getLhs()),
                                      getBytes(product.getRhs()), nullptr);
    if (op.getAcc())
      sum = arith::AddIOp::create(rewriter, op.getLoc(), op.getAcc(), sum);
    rewriter.replaceOp(op, sum);
    return success();
  }
};

/// Applies an expander to an op that no `vector.mask` encloses. `expandMask`
/// handles the others.
struct ExpandUnmasked final : RewritePattern {
  ExpandUnmasked(StringRef name, Expander expander,
                 const spirv::TargetEnv &targetEnv)
      : RewritePattern(name, /*benefit=*/1, targetEnv.getContext()),
        expander(expander), targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (isa<vector::MaskOp>(op->getParentOp()) ||
        convertsDirectly(op, targetEnv))
      return failure();
    ElementBuilder b(op->getLoc(), rewriter);
    FailureOr<SmallVector<Value>> results = expander(b, op, /*mask=*/{});
    if (failed(results))
      return failure();
    rewriter.replaceOp(op, *results);
    return success();
  }

  Expander expander;
  spirv::TargetEnv targetEnv;
};

} // namespace

template <typename... Ops>
static void addExpansions(Expander expander, const spirv::TargetEnv &targetEnv,
                          RewritePatternSet &patterns) {
  for (StringRef name : {Ops::getOperationName()...})
    patterns.add<ExpandUnmasked>(name, expander, targetEnv);
}

namespace {

struct VectorToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    tospirv::loadSupportDialects(context);
    context->loadDialect<arith::ArithDialect, math::MathDialect,
                         memref::MemRefDialect, scf::SCFDialect,
                         spirv::SPIRVDialect, ub::UBDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    readConstantsFromGlobals(root);
    return success();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    tospirv::populateVectorBitcastExpansion(targetEnv, patterns);
    addExpansions<vector::CompressStoreOp, vector::ExpandLoadOp,
                  vector::GatherOp, vector::LoadOp, vector::MaskedLoadOp,
                  vector::MaskedStoreOp, vector::ScatterOp, vector::StoreOp,
                  vector::TransferReadOp, vector::TransferWriteOp>(
        expandMemoryOp, targetEnv, patterns);
    addExpansions<vector::ContractionOp, vector::MultiDimReductionOp,
                  vector::OuterProductOp, vector::ReductionOp, vector::ScanOp>(
        expandArithmeticOp, targetEnv, patterns);
    patterns.add(expandConstantMask);
    patterns.add(expandCreateMask);
    patterns.add(expandMask);
    patterns.add(expandStep);
    addPrintExpansion(vector::PrintOp::getOperationName(), targetEnv, patterns);
    patterns.add<ExpandDynamicExtract, ExpandDynamicInsert, ExpandFMA>(
        targetEnv);
    if (targetEnv.allows(spirv::Capability::Int8) &&
        targetEnv.allows(spirv::Capability::DotProduct) &&
        targetEnv.allows(spirv::Capability::DotProductInput4x8Bit) &&
        targetEnv.allows(spirv::Extension::SPV_KHR_integer_dot_product))
      patterns.add<ExpandByteDotProduct>(targetEnv);
  }

  /// Hooks run in the order of their dialects' names, so that of `memref` has
  /// made wide whichever runs it can.
  FailureOr<bool>
  flattenMemory(Operation *root,
                const spirv::TargetEnv &targetEnv) const override {
    DenseSet<Operation *> kept;
    return preparePointerRuns(root, targetEnv, kept) ||
           cutRunsIntoScalars(root, kept);
  }

  void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const override {
    populateMovementShapingPatterns(typeConverter, patterns);
  }

  void
  populateTypeEmulationPatterns(const TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    if (emulator.getStep() == TypeEmulator::Step::Aggregates)
      populateMemberVectorPatterns(emulator, patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    // Upstream reduces floats in any order and skips NaN. Its loads and stores
    // cast a pointer, which a shader cannot do, and by default assume that a
    // whole vector is aligned. All of those are expanded.
    const spirv::TargetEnv &targetEnv = typeConverter.getTargetEnv();
    auto isRightUpstream = [&targetEnv](Operation *op) {
      if (auto reduction = dyn_cast<vector::ReductionOp>(op))
        return !isa<FloatType>(reduction.getType()) ||
               convertsDirectly(op, targetEnv);
      return !isa<vector::LoadOp, vector::StoreOp>(op) ||
             (!targetEnv.allows(spirv::Capability::Shader) &&
              cast<AlignmentAttrOpInterface>(op).getMaybeAlign());
    };
    RewritePatternSet upstream(patterns.getContext());
    populateVectorToSPIRVPatterns(typeConverter, upstream);
    addRestrictedPatterns(patterns, std::move(upstream), isRightUpstream);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (isa<vector::ContractionOp>(op))
      return "it would unroll to more than 262144 multiplications; tile it";
    if (isa<vector::MaskedLoadOp, vector::MaskedStoreOp>(op))
      return "its memory must hold scalars, and have all of the vector's "
             "dimensions";
    if (isa<vector::PrintOp>(op))
      return explainNoPrint(op, targetEnv);
    return {};
  }
};

} // namespace

void mlir::registerConvertVectorToSPIRVInterface(DialectRegistry &registry) {
  attachInterface<vector::VectorDialect, VectorToSPIRVInterface>(registry);
}
