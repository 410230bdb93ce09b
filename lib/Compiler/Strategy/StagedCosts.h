//===- StagedCosts.h - How long a staged product would take -----*- C++ -*-===//
//
// This describes the code of Emit/Skeletons/StagedKernel.h to the cost model
// (CostModel.h). A *step* of that model is one slab. StagedLayout.h introduces
// the terms.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDCOSTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDCOSTS_H

#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/MatmulView.h"
#include "Compiler/Strategy/StagedLayout.h"

namespace mlir::tospirv {

class StagedCosts {
public:
  StagedCosts(const Search &search, const MatmulView &view);

  /// Returns the time of a valid strategy whose axes are the sides of the view,
  /// or infinity if it should not be used.
  double estimate(StrategyAttr strategy) const;

private:
  double addAccesses(Work &work, double elements, const Stretch &stretch,
                     int64_t span, int64_t run) const;
  void addScalarProducts(Usage &usage, const StagedLayout &layout) const;
  void addMatrixProducts(Usage &usage, const StagedLayout &layout) const;
  double addStores(Usage &usage, const StagedLayout &layout) const;
  double addFetches(Usage &usage, const StagedLayout &layout) const;
  bool fits(const Usage &usage, StrategyAttr strategy) const;
  double estimate(const Usage &usage, StrategyAttr strategy,
                  double waste) const;

  linalg::GenericOp root;
  const TargetDescription &target;
  const Workload &kernel;
  const Machine &machine;
  const MatmulView &view;
  int64_t epilogueOps;
  /// Whether the target has matrices that can compute this product.
  bool mayUseMatrices;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDCOSTS_H
