//===- SortModels.cpp - The op interfaces for sorting ---------------------===//
//
// Each op of SortOps.td is the root of a kernel. By the time that kernels are
// formed, Kernels/SplitSorts.cpp has replaced the public ops whose rows are too
// long for one.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Sort.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Strategy/SortStrategies.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// A kernel's indices reach up to twice the number of entries, and have 32
/// bits.
static constexpr int64_t kMaxEntries = int64_t(1) << 30;

/// Whether the results of `op` have only the entries that are defined.
static bool isCutToCount(Operation *op) {
  auto merge = dyn_cast<MergeRunsOp>(op);
  return isa<TopKOp>(op) || (merge && merge.getLast());
}

namespace {

template <typename Op>
struct ArrayModel : ArrayOpInterface::ExternalModel<ArrayModel<Op>, Op> {
  SmallVector<Value> buildResultSizes(Operation *op, OpResult result,
                                      SizeBuilder &sizes) const {
    Sorting sorting(op);
    auto resultSizes = llvm::to_vector(
        sizes.getSizes(sorting.inputs[result.getResultNumber()]));
    if (isCutToCount(op))
      resultSizes[sorting.dimension] = sorting.count;
    return resultSizes;
  }

  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    Sorting sorting(op);
    ArrayRef<Value> first = sizes.getSizes(sorting.inputs.front());
    for (Value input : sorting.inputs.drop_front())
      sizes.requireSameSizes(first, sizes.getSizes(input), "the inputs");
    sizes.require(sizes.compare(Predicate::ule, sizes.product(first),
                                sizes.constant(kMaxEntries)),
                  "there are more than 2^30 entries");
    if (!sorting.count)
      return;
    sizes.require(
        sizes.compare(Predicate::ule, sorting.count, first[sorting.dimension]),
        "the count is negative, or more than a row has");
    if (int64_t stated = getStaticLength(op->getResults(), sorting.dimension);
        isCutToCount(op) && ShapedType::isStatic(stated))
      sizes.require(
          sizes.compare(Predicate::eq, sorting.count, sizes.constant(stated)),
          "the count differs from the size of the results");
  }

  bool mayGrow(Operation *) const { return false; }

  /// All keys are read at the same indices, and a payload at other ones.
  OperandReads getOperandReads(Operation *op, OpOperand &operand) const {
    Sorting sorting(op);
    unsigned input = operand.getOperandNumber() -
                     cast<Op>(op).getInputs().getBeginOperandIndex();
    if (!llvm::is_contained(sorting.keys, input))
      return {};
    return {.indexing = Builder(op).getMultiDimIdentityMap(
                cast<ShapedType>(operand.get().getType()).getRank()),
            .readsAll = !sorting.count};
  }
};

template <typename Op>
struct RootModel : KernelRootOpInterface::ExternalModel<RootModel<Op>, Op> {
  Attribute selectStrategy(Operation *op, const TargetDescription &target,
                           unsigned rank) const {
    return selectSortStrategy(Sorting(op), target, rank);
  }

  LogicalResult
  verifyStrategy(Operation *op, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    auto own = dyn_cast<SortingAttr>(strategy);
    if (!own)
      return emitError() << "a sort needs a #tospirv.sorting";
    if (std::optional<std::string> problem =
            findStrategyProblem(Sorting(op), own, target))
      return emitError() << *problem;
    return success();
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    emitSortKernel(Sorting(op), cast<SortingAttr>(strategy), kernel);
  }
};

} // namespace

template <typename... Ops>
static void attach(MLIRContext &context) {
  (Ops::template attachInterface<ArrayModel<Ops>, RootModel<Ops>>(context),
   ...);
}

void tospirv::attachSortModels(MLIRContext &context) {
  attach<MergeRunsOp, SortOp, SortRunsOp, TopKOp>(context);
}
