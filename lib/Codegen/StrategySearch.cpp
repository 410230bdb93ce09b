//===- StrategySearch.cpp - The strategy for a kernel ---------------------===//

#include "Codegen/StrategySearch.h"

#include "Dialect/Reductions.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::canShareRows(linalg::GenericOp root) {
  return isReduction(root) &&
         llvm::all_of(root->getBlock()->getOps<linalg::GenericOp>(),
                      [](linalg::GenericOp op) {
                        return !isReduction(op) || Combiner::match(op);
                      });
}

StrategyAttr tospirv::getGenericStrategy(linalg::GenericOp root) {
  MLIRContext *context = root.getContext();
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  SmallVector<AxisAttr> axes;
  if (!parallel.empty())
    axes.push_back(
        AxisAttr::get(context, llvm::to_vector_of<int64_t>(parallel), 64));
  return StrategyAttr::get(context, SmallVector<int64_t>(root.getNumLoops(), 1),
                           axes, 1, std::nullopt);
}

StrategyAttr tospirv::searchStrategy(linalg::GenericOp root,
                                     const TargetDescription &target) {
  return getGenericStrategy(root);
}
