//===- SCFToSPIRV.cpp - The scf extension ---------------------------------===//
//
// Attaches the hooks of `scf`, and expands the ops that SPIR-V has no construct
// for. That leaves `scf.if`, `scf.index_switch`, `scf.for` and `scf.while`,
// which Structured.cpp converts.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Loops.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

/// Whether a parallel loop is meant to be spread over invocations. Running all
/// of it in each invocation would then repeat its effects.
static bool isMapped(Operation *op) {
  if (auto forall = dyn_cast<scf::ForallOp>(op))
    return forall.getMapping() && !forall.getMappingAttr().empty();
  return isa<scf::ParallelOp>(op) && op->hasAttr("mapping");
}

static LogicalResult expandExecuteRegion(scf::ExecuteRegionOp op,
                                         PatternRewriter &rewriter) {
  if (!op.getRegion().hasOneBlock() ||
      !isa<scf::YieldOp>(op.getRegion().front().back()))
    return failure();
  rewriter.replaceOp(op,
                     tospirv::inlineBlock(rewriter, op.getRegion().front()));
  return success();
}

static LogicalResult expandForall(scf::ForallOp op, PatternRewriter &rewriter) {
  if (isMapped(op) || op.getNumResults() != 0)
    return failure();
  return scf::forallToForLoop(rewriter, op);
}

/// Expands `scf.parallel` to a nest of `scf.for`, which one invocation runs in
/// order. The partial results of its reductions become loop-carried values.
static LogicalResult expandParallel(scf::ParallelOp op,
                                    PatternRewriter &rewriter) {
  if (isMapped(op))
    return failure();
  tospirv::serializeLoop(rewriter, op);
  return success();
}

namespace {

/// An `scf.for` compares and increments its counter implicitly, where the
/// Emulate phase cannot see it. So a loop whose counter has an emulated type,
/// or i1, becomes an `scf.while` with explicit `arith` ops.
struct ExpandEmulatedCounter final : OpRewritePattern<scf::ForOp> {
  ExpandEmulatedCounter(const spirv::TargetEnv &targetEnv)
      : Base(targetEnv.getContext()), targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(scf::ForOp op,
                                PatternRewriter &rewriter) const override {
    Type type = op.getInductionVar().getType();
    if (tospirv::isNativeScalar(type, targetEnv) && !type.isInteger(1))
      return failure();
    tospirv::restateAsWhile(rewriter, op);
    return success();
  }

  spirv::TargetEnv targetEnv;
};

struct SCFToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, spirv::SPIRVDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    patterns.add(expandExecuteRegion);
    patterns.add(expandForall);
    patterns.add(expandParallel);
    patterns.add<ExpandEmulatedCounter>(targetEnv);
  }

  void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const override {
    scf::populateSCFStructuralTypeConversions(typeConverter, patterns);
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    emulator
        .addForwardingPatterns<scf::ConditionOp, scf::ForOp, scf::IfOp,
                               scf::IndexSwitchOp, scf::WhileOp, scf::YieldOp>(
            patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    tospirv::populateStructuredControlFlowPatterns(typeConverter, patterns);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (isMapped(op))
      return "the loop is mapped to processors, but one invocation would run "
             "all of it; distribute it first";
    if (auto branch = dyn_cast<scf::IndexSwitchOp>(op);
        branch && tospirv::getIndexBitwidth(op) == 32)
      if (std::optional<int64_t> value = tospirv::findAmbiguousCase(branch))
        return llvm::formatv("an index has 32 bits, so the cases {0} and {1} "
                             "are the same; remove one",
                             *value, static_cast<int32_t>(*value));
    return {};
  }
};

} // namespace

void mlir::registerConvertSCFToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<scf::SCFDialect, SCFToSPIRVInterface>(registry);
}
