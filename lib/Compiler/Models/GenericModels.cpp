//===- GenericModels.cpp - The op interfaces for linalg.generic -----------===//
//
// A generic has the array, element and kernel-root interfaces. Without a
// reduction loop, its elements are independent, and it can be recomputed inside
// other kernels. With one, it is the root of a kernel. These models only pass
// that work on: RowConsumers.h says which ops join the kernel,
// Strategy/StrategySearch.h chooses its strategy, and one of Emit/Skeletons
// emits its code.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/Emit/Skeletons/Elementwise.h"
#include "Compiler/Emit/Skeletons/Rows.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Models/RowConsumers.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "Compiler/Strategy/StrategySearch.h"
#include "Compiler/Strategy/Transposition.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

using linalg::GenericOp;

/// The most ops in a body that counts as cheap: about those of a
/// dequantization.
static constexpr size_t kMaxWideningOps = 12;

/// Whether `op` computes nothing: a fill, a transpose or a broadcast.
static bool onlyMoves(GenericOp op) {
  return op->getNumResults() == 1 &&
         llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
           return inner.hasTrait<OpTrait::ConstantLike>();
         });
}

/// Whether `op` cheaply turns narrow inputs into wider values. Recomputing it
/// then reads fewer bytes than loading its result would.
static bool onlyWidens(GenericOp op) {
  auto isCheap = [](Operation &inner) {
    return isa_and_present<arith::ArithDialect, linalg::LinalgDialect>(
        inner.getDialect());
  };
  if (op->getNumResults() != 1 ||
      op.getBody()->getOperations().size() > kMaxWideningOps ||
      !llvm::all_of(op.getBody()->without_terminator(), isCheap))
    return false;
  auto getBytes = [](Value tensor) {
    return getStorageSize(getElementTypeOrSelf(tensor));
  };
  // An input of lower rank, such as a scale for each row, costs next to
  // nothing.
  int64_t bytesRead = 0;
  for (OpOperand *input : op.getOpOperandsMatchingBBargs())
    if (op.payloadUsesValueFromOperand(input) &&
        op.getRank(input) >= op.getNumLoops())
      bytesRead += getBytes(input->get());
  return bytesRead < getBytes(op->getResult(0));
}

/// Returns the loops of `op` at which it computes the element of `result` at
/// `indices`. A loop that the result does not depend on is at `zero`.
template <typename T>
static SmallVector<T, 4> getLoopsAt(GenericOp op, OpResult result,
                                    ArrayRef<T> indices, T zero) {
  SmallVector<T, 4> loops(op.getNumLoops(), zero);
  for (auto [expr, index] : llvm::zip_equal(
           op.getIndexingMapMatchingResult(result).getResults(), indices))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      loops[loop.getPosition()] = index;
  return loops;
}

namespace {

/// There are no size checks here, since Input/CheckShapes.cpp has those of all
/// Linalg ops.
struct ArrayModel : ArrayOpInterface::ExternalModel<ArrayModel, GenericOp> {
  SmallVector<Value> buildResultSizes(Operation *op, OpResult result,
                                      SizeBuilder &sizes) const {
    return llvm::to_vector(
        sizes.getSizes(cast<GenericOp>(op).getTiedOpOperand(result)->get()));
  }

  bool mayGrow(Operation *) const { return false; }

  OperandReads getOperandReads(Operation *op, OpOperand &operand) const {
    auto generic = cast<GenericOp>(op);
    AffineMap map = generic.getMatchingIndexingMap(&operand);
    SetVector<Value> dependent =
        followFault(generic.getMatchingBlockArgument(&operand));
    return {.indexing = map,
            .readsAll = map.isPermutation() &&
                        generic.payloadUsesValueFromOperand(&operand),
            .isRepeated = generic.isDpsInput(&operand) && isReduction(op) &&
                          reusesInputs(generic) && !map.isPermutation(),
            .mayDiscard = llvm::none_of(
                generic.getBody()->getTerminator()->getOperands(),
                [&](Value yielded) { return dependent.contains(yielded); })};
  }
};

struct ElementModel
    : ElementOpInterface::ExternalModel<ElementModel, GenericOp> {
  bool hasIndependentElements(Operation *op) const { return !isReduction(op); }

  Value emitElement(Operation *op, OpResult result, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    auto generic = cast<GenericOp>(op);
    Indices loops = getLoopsAt<Index>(generic, result, indices, 0);
    Values yielded = emitter.emitIteration(op, loops);
    // The iteration has given an element of each other result too.
    for (auto [other, element] : llvm::zip_equal(op->getResults(), yielded))
      emitter.bind(other,
                   emitter.getIndexBuilder().apply(
                       generic.getIndexingMapMatchingResult(other), loops),
                   element);
    return yielded[result.getResultNumber()];
  }

  ElementCost getElementCost(Operation *op) const {
    if (onlyMoves(cast<GenericOp>(op)))
      return ElementCost::Moves;
    return onlyWidens(cast<GenericOp>(op)) ? ElementCost::Widens
                                           : ElementCost::Computes;
  }

  std::optional<SmallVector<ElementSource, 2>>
  estimateSources(Operation *op, OpResult result) const {
    auto generic = cast<GenericOp>(op);
    Builder builder(op);
    AffineMap indices = builder.getMultiDimIdentityMap(
        cast<ShapedType>(result.getType()).getRank());
    auto loops =
        AffineMap::get(indices.getNumDims(), 0,
                       getLoopsAt(generic, result, indices.getResults(),
                                  builder.getAffineConstantExpr(0)),
                       op->getContext());
    SmallVector<ElementSource, 2> sources;
    for (OpOperand &operand : op->getOpOperands())
      if (generic.payloadUsesValueFromOperand(&operand))
        sources.push_back(
            {operand.get(),
             generic.getMatchingIndexingMap(&operand).compose(loops)});
    return sources;
  }
};

/// A generic that does not reduce needs no kernel of its own. But if it must be
/// stored, it is the root of one, with rows of one element.
struct RootModel : KernelRootOpInterface::ExternalModel<RootModel, GenericOp> {
  bool needsOwnKernel(Operation *op) const { return isReduction(op); }

  StringRef getKernelName(Operation *op) const {
    if (!isReduction(op))
      return "elementwise";
    return reusesInputs(cast<GenericOp>(op)) ? "contraction" : "reduction";
  }

  Joining mayJoin(Operation *, Operation *candidate,
                  ArrayRef<Operation *> members, SizeBuilder &sizes) const {
    return joinRowKernel(candidate, members, sizes.getResolver());
  }

  Attribute selectStrategy(Operation *op, const TargetDescription &target,
                           unsigned rank) const {
    auto root = cast<GenericOp>(op);
    if (rank == kSimplestStrategyRank)
      return getSimplestStrategy(root);
    return searchStrategy(root, target, rank);
  }

  LogicalResult
  verifyStrategy(Operation *op, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    using Problem = std::optional<std::string>;
    Problem problem =
        TypeSwitch<Attribute, Problem>(strategy)
            .Case<FlatAttr, StrategyAttr, TransposeAttr>([&](auto known) {
              return findStrategyProblem(cast<GenericOp>(op), known, target);
            })
            .Default(Problem("a Linalg op needs a #tospirv.strategy, a "
                             "#tospirv.flat or a #tospirv.transpose"));
    if (problem)
      return emitError() << *problem;
    return success();
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    auto root = cast<GenericOp>(op);
    if (auto flat = dyn_cast<FlatAttr>(strategy))
      emitFlatKernel(root, flat, kernel);
    else if (auto transpose = dyn_cast<TransposeAttr>(strategy))
      emitTransposingKernel(root, transpose, kernel);
    else
      emitRowKernel(root, cast<StrategyAttr>(strategy), kernel);
  }
};

} // namespace

void tospirv::attachGenericModels(MLIRContext &context) {
  GenericOp::attachInterface<ArrayModel>(context);
  GenericOp::attachInterface<ElementModel, RootModel>(context);
}
