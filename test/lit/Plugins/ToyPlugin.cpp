//===- ToyPlugin.cpp - A dialect from outside the project -----------------===//
//
// It sees only the public headers, and attaches its interface in the way that
// its author would find simplest: in the dialect's constructor.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

namespace {

template <typename Concrete>
struct UnaryOp : Op<Concrete, OpTrait::OneOperand, OpTrait::OneResult,
                    OpTrait::Elementwise> {
  using UnaryOp::Op::Op;
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

/// Has only a Convert pattern.
struct TwiceOp : UnaryOp<TwiceOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TwiceOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.twice"; }
};

/// Expands to a dialect that the input need not use. Its pattern does not check
/// the type, so on integers it leaves invalid IR.
struct ErfOp : UnaryOp<ErfOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ErfOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.erf"; }
};

/// Expands to itself.
struct EndlessOp : UnaryOp<EndlessOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EndlessOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.endless"; }
};

/// The Flatten hook replaces it by a copy, in every round.
struct RestlessOp : UnaryOp<RestlessOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RestlessOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.restless"; }
};

/// Has no pattern. The dialect explains that for integers.
struct StuckOp : UnaryOp<StuckOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StuckOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.stuck"; }
};

/// Hands its operand on, so it can do that for each carrier of an emulated one.
struct CopyOp : UnaryOp<CopyOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CopyOp)
  using UnaryOp::UnaryOp;
  static StringRef getOperationName() { return "toy.copy"; }
};

struct ConvertTwice final : ConversionPattern {
  ConvertTwice(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, TwiceOp::getOperationName(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<spirv::FAddOp>(op, operands[0], operands[0]);
    return success();
  }
};

struct ToyInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<math::MathDialect, spirv::SPIRVDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    patterns.add(+[](ErfOp op, PatternRewriter &rewriter) {
      rewriter.replaceOpWithNewOp<math::ErfOp>(op, op.getOperand());
      return success();
    });
    patterns.add(+[](EndlessOp op, PatternRewriter &rewriter) {
      rewriter.modifyOpInPlace(op, [] {});
      return success();
    });
  }

  FailureOr<bool> flattenMemory(Operation *root,
                                const spirv::TargetEnv &) const override {
    // This attribute makes the hook report a change that it did not make.
    bool changed = root->hasAttr("toy.changed");
    IRRewriter rewriter(root->getContext());
    root->walk([&](RestlessOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(op, rewriter.clone(*op));
      changed = true;
    });
    return changed;
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    emulator.addPiecewisePatterns<CopyOp>(patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    patterns.add<ConvertTwice>(typeConverter, patterns.getContext());
    patterns.add(+[](CopyOp op, PatternRewriter &rewriter) {
      rewriter.replaceOp(op, op.getOperand());
      return success();
    });
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    return op->getResult(0).getType().isInteger() ? "toys take floats" : "";
  }
};

struct ToyDialect final : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)

  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<TwiceOp, ErfOp, EndlessOp, RestlessOp, StuckOp, CopyOp>();
    addInterfaces<ToyInterface>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

/// A conversion pass of one's own, built on the gathering function.
struct GatherPass final : PassWrapper<GatherPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GatherPass)

  StringRef getArgument() const override { return "toy-gather"; }

  void runOnOperation() override {
    spirv::TargetEnvAttr targetEnv =
        spirv::lookupTargetEnvOrDefault(getOperation());
    std::unique_ptr<ConversionTarget> target =
        SPIRVConversionTarget::get(targetEnv);
    SPIRVTypeConverter typeConverter(targetEnv);
    RewritePatternSet patterns(&getContext());
    populateConversionTargetFromOperation(getOperation(), *target,
                                          typeConverter, patterns);
    if (failed(applyPartialConversion(getOperation(), *target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Toy", "1", [](DialectRegistry *registry) {
            registry->insert<ToyDialect>();
            PassRegistration<GatherPass>();
          }};
}
