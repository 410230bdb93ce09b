//===- StrategySearch.cpp - The strategy for a kernel ---------------------===//
//
// Each family of strategies (Families.h) offers those that suit the kernel,
// with their estimated times, and the fastest is taken.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StrategySearch.h"

#include "Compiler/Strategy/Families.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Every target allows this size, and it fills a subgroup on any device.
static constexpr int64_t kGenericWorkgroupSize = 64;

StrategyAttr tospirv::getSimplestStrategy(linalg::GenericOp root) {
  MLIRContext *context = root.getContext();
  SmallVector<unsigned> loops;
  root.getParallelDims(loops);
  SmallVector<AxisAttr> axes;
  if (!loops.empty())
    axes.push_back(AxisAttr::get(context, llvm::to_vector_of<int64_t>(loops),
                                 kGenericWorkgroupSize));
  return StrategyAttr::get(context, SmallVector<int64_t>(root.getNumLoops(), 1),
                           axes, /*reducers=*/1, /*sharedLoop=*/std::nullopt,
                           /*staging=*/0, /*matrix=*/{});
}

/// Only a loop loads through device addresses, and the costs for a target that
/// has those are fitted to such loops. A kernel without a reduction has none.
/// Its code is as long and as slow as if the target had no addresses.
static Machine getMachine(const Workload &kernel, TargetDescription target) {
  if (kernel.reductionLoops.empty())
    target.costs["addressed_word"] = 0;
  return Machine::get(target);
}

Search::Search(linalg::GenericOp root, const TargetDescription &target)
    : root(root), target(target), kernel(root, target),
      machine(getMachine(kernel, target)),
      mayFault(hasCheckedOp(*root->getBlock())) {}

Attribute Search::getStrategy(size_t rank) const {
  DenseSet<Attribute> seen;
  for (Attribute strategy : llvm::make_second_range(ranking))
    if (seen.insert(strategy).second && seen.size() > rank)
      return strategy;
  return nullptr;
}

void Search::run() {
  // These families count on lanes that access memory together, and on fast
  // workgroup memory. A CPU has neither.
  if (target.deviceKind == DeviceKind::GPU) {
    offerElementwiseStrategies(*this);
    offerRowStrategies(*this);
    offerStagedStrategies(*this);
  }
  offerDirectStrategies(*this);
}

double Search::estimate(Attribute strategy) {
  if (auto flat = dyn_cast<FlatAttr>(strategy))
    return estimateFlatStrategy(*this, flat);
  if (auto transpose = dyn_cast<TransposeAttr>(strategy))
    return estimateTransposingStrategy(*this, transpose);
  auto tiled = cast<StrategyAttr>(strategy);
  if (tiled.getRun() > 0)
    return estimateRowStrategy(*this, tiled);
  if (tiled.getStaging() > 0)
    return estimateStagedStrategy(*this, tiled);
  return estimateDirectStrategy(*this, tiled);
}

Attribute tospirv::searchStrategy(linalg::GenericOp root,
                                  const TargetDescription &target,
                                  size_t rank) {
  Search search(root, target);
  search.run();
  Attribute strategy = search.getStrategy(rank);
  return strategy ? strategy : getSimplestStrategy(root);
}
