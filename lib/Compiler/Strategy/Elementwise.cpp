//===- Elementwise.cpp - The arrays of an elementwise kernel --------------===//

#include "Compiler/Strategy/Elementwise.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Strategy/Workload.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;
using llvm::formatv;
using Problem = std::optional<std::string>;

AffineMap tospirv::getResultMap(linalg::GenericOp root) {
  return root.getIndexingMapMatchingResult(root->getOpResult(0));
}

LoopOrder tospirv::getResultOrder(linalg::GenericOp root) {
  return llvm::map_to_vector<4>(
      getResultMap(root).getResults(),
      [](AffineExpr expr) { return cast<AffineDimExpr>(expr).getPosition(); });
}

SmallVector<Source> tospirv::findSources(linalg::GenericOp root) {
  SetVector<std::pair<Value, AffineMap>> read;
  // `loops` gives the loops of `op` in terms of the root's.
  auto addOperands = [&](linalg::GenericOp op, AffineMap loops) {
    for (OpOperand &operand : op->getOpOperands())
      if (isa<TensorType>(operand.get().getType()) &&
          op.payloadUsesValueFromOperand(&operand))
        read.insert({operand.get(),
                     op.getMatchingIndexingMap(&operand).compose(loops)});
  };
  addOperands(root, Builder(root).getMultiDimIdentityMap(root.getNumLoops()));

  SmallVector<Source> sources;
  for (size_t next = 0; next < read.size(); ++next) {
    auto [tensor, map] = read[next];
    auto producer = tensor.getDefiningOp<linalg::GenericOp>();
    AffineMap written =
        producer ? producer.getIndexingMapMatchingResult(cast<OpResult>(tensor))
                 : AffineMap();
    if (producer && map.isProjectedPermutation() && written.isPermutation())
      addOperands(producer, inversePermutation(written).compose(map));
    else
      sources.push_back({tensor, map});
  }
  return sources;
}

Value tospirv::getArrayInStep(const Source &source, linalg::GenericOp root) {
  return source.map == getResultMap(root) ? getDenseArray(source.tensor)
                                          : Value();
}

Problem tospirv::findElementwiseProblem(linalg::GenericOp root,
                                        int64_t invocations,
                                        const TargetDescription &target) {
  auto isOfRoot = [&](bufferization::MaterializeInDestinationOp store) {
    return store.getSource().getDefiningOp() == root;
  };
  if (isReduction(root) || root.getNumLoops() == 0 ||
      !getResultMap(root).isPermutation() ||
      !llvm::all_of(
          root->getBlock()->getOps<bufferization::MaterializeInDestinationOp>(),
          isOfRoot))
    return "it needs an op whose loops are parallel, and each index one "
           "dimension of its first result";
  int64_t limit = std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  if (invocations < 1 || invocations > limit)
    return formatv("a workgroup has 1 to {0} invocations on this target",
                   limit);
  return std::nullopt;
}

Problem tospirv::findStrategyProblem(linalg::GenericOp root, FlatAttr strategy,
                                     const TargetDescription &target) {
  if (Problem problem =
          findElementwiseProblem(root, strategy.getInvocations(), target))
    return problem;
  int64_t length = strategy.getLength(), rounds = strategy.getRounds();
  if (length < 1 || rounds < 1 || rounds > kMaxElementsPerInvocation / length)
    return formatv("'length' and 'rounds' must be positive, with a product of "
                   "at most {0}",
                   kMaxElementsPerInvocation);
  // The elements after the last whole run take an invocation each.
  if (length > strategy.getInvocations())
    return "'length' must be at most 'invocations'";
  return std::nullopt;
}
