//===- Families.h - The kinds of strategy that compete ----------*- C++ -*-===//
//
// A *family* is a set of strategies that give kernels of the same form, such as
// those that stage a matmul's inputs. Each has a file of its own, and one
// function that is declared here and listed in StrategySearch.cpp. That
// function sees whether the family suits the kernel, and then offers its
// strategies with their times. Those all come from CostModel.h, so that one
// ranking holds them. A second function gives the time of any one strategy of
// the family, even if its tiles are longer than the loops.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_FAMILIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_FAMILIES_H

#include "Compiler/IR/Dialect.h"
#include "Compiler/Strategy/CostModel.h"
#include "Compiler/Strategy/Workload.h"

#include <map>

namespace mlir::tospirv {

/// If the driver limits loop iterations, each iteration of a reduction of
/// dynamic length must cover this many elements, so that long rows fit.
constexpr int64_t kMinDynamicSpan = 16;

/// The kernel for which strategies are wanted, and those offered so far.
class Search {
public:
  Search(linalg::GenericOp root, const TargetDescription &target);

  /// Has each family offer its strategies.
  void run();

  /// Returns the time of `strategy`, which was offered for the same kernel with
  /// other sizes.
  double estimate(Attribute strategy);

  /// Adds a valid strategy to the ranking. `time` is what `estimateTime` gives
  /// for it. Tuning measures the first few of the ranking, so a family should
  /// offer only the best of strategies that are much alike.
  void offer(Attribute strategy, double time) {
    ranking.emplace(time, strategy);
  }

  /// Returns the strategy at `rank`, or null if there are not so many. Of two
  /// with the same time, the one that was offered first comes first.
  Attribute getStrategy(size_t rank) const;

  linalg::GenericOp root;
  const TargetDescription &target;
  const Workload kernel;
  const Machine machine;
  /// Whether the kernel may compute a *fault*: a value, such as a load out of
  /// bounds, that is an error only if it has an effect. Handing a value to
  /// another invocation counts as an effect, even if that one would discard it,
  /// so such a kernel must not share its loads.
  const bool mayFault;

private:
  std::multimap<double, Attribute> ranking;
};

/// Each invocation loads what it needs from the buffers. This suits any kernel.
void offerDirectStrategies(Search &search);
double estimateDirectStrategy(Search &search, StrategyAttr strategy);

/// An elementwise op runs as one long loop in the order of its result, or reads
/// inputs of another order through workgroup memory.
void offerElementwiseStrategies(Search &search);
double estimateFlatStrategy(Search &search, FlatAttr strategy);
double estimateTransposingStrategy(Search &search, TransposeAttr strategy);

/// The reducers of a row take runs of it. This suits reductions on a GPU that
/// read their largest input about once.
bool suitsRowStrategies(const Search &search);
void offerRowStrategies(Search &search);
double estimateRowStrategy(Search &search, StrategyAttr strategy);

/// A product's inputs pass through workgroup memory.
void offerStagedStrategies(Search &search);
double estimateStagedStrategy(Search &search, StrategyAttr strategy);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_FAMILIES_H
