//===- ControlFlowToSPIRV.cpp - The cf extension --------------------------===//
//
// A shader's control flow must be structured, so branches are lifted to scf.
// Converting them one to one, as upstream does, gives invalid SPIR-V.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ControlFlow/ControlFlowToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/ControlFlowToSPIRV/ControlFlowToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

/// Creates a terminator like those that leave `region`, with poison operands.
/// Returns null if nothing leaves it.
static Operation *createPoisonedExit(OpBuilder &builder, Location loc,
                                     Region &region) {
  for (Block &block : region) {
    if (!block.mightHaveTerminator() || !block.hasNoSuccessors() ||
        isa<ub::UnreachableOp>(block.back()))
      continue;
    Operation &exit = block.back();
    SmallVector<Value> operands;
    for (Type type : exit.getOperandTypes())
      operands.push_back(ub::PoisonOp::create(builder, loc, type));
    return builder.create(loc, exit.getName().getIdentifier(), operands);
  }
  return nullptr;
}

/// Makes `op` switch on the position of the case that it takes. Lifting casts
/// the flag to an index, which would lose its sign or its upper half.
static void numberCases(RewriterBase &rewriter, cf::SwitchOp op) {
  DenseIntElementsAttr cases = op.getCaseValuesAttr();
  if (!cases || (cases.getElementType().isSignlessInteger(32) &&
                 llvm::none_of(cases, [](const APInt &value) {
                   return value.isNegative();
                 })))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value position = arith::ConstantIntOp::create(b, cases.size(), 32);
  SmallVector<int32_t> positions;
  for (IntegerAttr value : cases.getValues<IntegerAttr>()) {
    positions.push_back(static_cast<int32_t>(positions.size()));
    Value matches =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, op.getFlag(),
                              arith::ConstantOp::create(b, value));
    position = arith::SelectOp::create(
        b, matches, arith::ConstantIntOp::create(b, positions.back(), 32),
        position);
  }
  op.getFlagMutable().assign(position);
  op.setCaseValuesAttr(rewriter.getI32VectorAttr(positions));
}

namespace {

/// Upstream's lifting can end an infinite loop only in a `func.func`.
struct Lifting final : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location loc,
                                                     OpBuilder &builder,
                                                     Region &region) override {
    if (Operation *exit = createPoisonedExit(builder, loc, region))
      return exit;
    InFlightDiagnostic error =
        tospirv::emitConversionError(region.getParentOp());
    return error
           << "it never returns, and a shader must end; give the loop an exit";
  }
};

} // namespace

static LogicalResult liftBranches(Region &region) {
  IRRewriter rewriter(region.getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
  for (Block &block : region) {
    Operation *terminator = block.getTerminator();
    if (auto switchOp = dyn_cast<cf::SwitchOp>(terminator))
      numberCases(rewriter, switchOp);
    // Each kind of exit would keep a block, and a branch to it.
    rewriter.setInsertionPoint(terminator);
    if (isa<ub::UnreachableOp>(terminator) &&
        createPoisonedExit(rewriter, terminator->getLoc(), region))
      rewriter.eraseOp(terminator);
  }
  Lifting lifting;
  DominanceInfo dominance;
  return transformCFGToSCF(region, lifting, dominance);
}

/// A shader can neither trap nor print, so an assertion is taken to hold.
static LogicalResult eraseAssert(cf::AssertOp op, PatternRewriter &rewriter) {
  rewriter.eraseOp(op);
  return success();
}

namespace {

struct ControlFlowToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, scf::SCFDialect,
                         spirv::SPIRVDialect, ub::UBDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    // Lifting would only trade one unconverted dialect for another.
    if (!isConverted(scf::SCFDialect::getDialectNamespace()))
      return success();
    SmallVector<Region *> regions;
    root->walk([&](Region *region) {
      if (llvm::any_of(*region, [](Block &block) {
            return !block.empty() &&
                   isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp>(
                       block.back());
          }))
        regions.push_back(region);
    });
    return success(llvm::all_of(regions, [](Region *region) {
      return succeeded(liftBranches(*region));
    }));
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    patterns.add(eraseAssert);
  }

  // These two serve the branches that a filter keeps from being lifted.
  void
  populateVectorShapingPatterns(TypeConverter &typeConverter,
                                RewritePatternSet &patterns) const override {
    cf::populateCFStructuralTypeConversions(typeConverter, patterns);
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    cf::populateCFStructuralTypeConversions(emulator, patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    cf::populateControlFlowToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::cf::registerConvertControlFlowToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<ControlFlowDialect, ControlFlowToSPIRVInterface>(
      registry);
}
