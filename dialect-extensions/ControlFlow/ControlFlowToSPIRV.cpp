//===- ControlFlowToSPIRV.cpp - The cf extension --------------------------===//
//
// A shader's control flow must be structured: each selection and loop declares
// the block where it merges. Converting `cf` branches one to one, as upstream
// does, gives invalid SPIR-V. So the Prepare phase *lifts* them to `scf` ops,
// with upstream's `transformCFGToSCF`. Most of this file steers that function
// around the inputs that it gets wrong or refuses.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/ControlFlow/ControlFlowToSPIRV.h"

#include "Common/Printing.h"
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
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/Path.h"

using namespace mlir;

/// Builds a terminator of the kind that leaves `region`, such as a return, with
/// poison operands. Returns null if no block leaves the region.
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

/// Lifting makes a `cf.switch` into an `scf.index_switch`, and casts its flag
/// to `index`. That would lose the sign of a negative case, or the upper half
/// of an i64. So `op` is made to switch on the position of the case that
/// matches:
///
///   cf.switch %flag : i64, [default: ^d, -1: ^a]
///
/// becomes
///
///   %matches = arith.cmpi eq, %flag, %minusOne : i64
///   %position = arith.select %matches, %c0, %c1 : i32
///   cf.switch %position : i32, [default: ^d, 0: ^a]
static void numberCases(RewriterBase &rewriter, cf::SwitchOp op) {
  DenseIntElementsAttr cases = op.getCaseValuesAttr();
  if (!cases)
    return;
  auto isNegative = [](const APInt &value) { return value.isNegative(); };
  if (cases.getElementType().isSignlessInteger(32) &&
      llvm::none_of(cases, isNegative))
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

/// A lifted loop that never exits still needs a terminator after it. Upstream
/// can build one only in a `func.func`; this builds one in any region.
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
    // Lifting keeps a block for each kind of terminator that leaves the region,
    // and with several kinds it keeps a branch between them. So
    // `ub.unreachable` becomes the region's ordinary exit.
    rewriter.setInsertionPoint(terminator);
    if (isa<ub::UnreachableOp>(terminator) &&
        createPoisonedExit(rewriter, terminator->getLoc(), region))
      rewriter.eraseOp(terminator);
  }
  Lifting lifting;
  DominanceInfo dominance;
  return transformCFGToSCF(region, lifting, dominance);
}

/// Returns what a failed `op` prints.
static std::string getFailureText(cf::AssertOp op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (auto source = op.getLoc()->findInstanceOf<FileLineColLoc>())
    stream << llvm::sys::path::filename(source.getFilename()) << ':'
           << source.getLine() << ':' << source.getColumn() << ": ";
  stream << "assertion failed: " << op.getMsg();
  llvm::erase(text, '\0');
  return text + '\n';
}

namespace {

/// A shader cannot trap, so it goes on after an assertion that fails. If the
/// target can print, it prints the message first.
struct ExpandAssert final : OpRewritePattern<cf::AssertOp> {
  explicit ExpandAssert(const spirv::TargetEnv &targetEnv)
      : Base(targetEnv.getContext()), targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(cf::AssertOp op,
                                PatternRewriter &rewriter) const override {
    if (tospirv::explainNoPrint(op, targetEnv).empty() &&
        !matchPattern(op.getArg(), m_One())) {
      auto branch = scf::IfOp::create(rewriter, op.getLoc(), op.getArg(),
                                      /*withElseRegion=*/true);
      rewriter.setInsertionPoint(branch.elseYield());
      tospirv::Printout message;
      message.format.append(getFailureText(op));
      tospirv::buildPrint(rewriter, op.getLoc(), message, targetEnv);
    }
    rewriter.eraseOp(op);
    return success();
  }

  const spirv::TargetEnv &targetEnv;
};

struct ControlFlowToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, scf::SCFDialect,
                         spirv::SPIRVDialect, ub::UBDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    // If a filter leaves out `scf`, lifting only trades one unconverted dialect
    // for another. A shader needs it all the same: no later run could give
    // SPIR-V's branches their structure.
    if (!isConverted(scf::SCFDialect::getDialectNamespace()) &&
        !targetEnv.allows(spirv::Capability::Shader))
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
    patterns.add<ExpandAssert>(targetEnv);
  }

  // The remaining hooks serve branches that were not lifted because of a
  // filter.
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
