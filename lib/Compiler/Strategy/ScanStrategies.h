//===- ScanStrategies.h - How to spread a scan over a device ----*- C++ -*-===//
//
// A scan's strategy is a `#tospirv.scanning`, which ScanOps.td describes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SCANSTRATEGIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SCANSTRATEGIES_H

#include "Compiler/IR/ScanOps.h"

namespace mlir::tospirv {

/// Returns the strategy at `rank`, as `KernelRootOpInterface` defines it.
ScanningAttr selectScanStrategy(const Scan &scan,
                                const TargetDescription &target, unsigned rank);

/// Returns why `strategy` does not suit `scan` or `target`, if it does not.
std::optional<std::string> findStrategyProblem(const Scan &scan,
                                               ScanningAttr strategy,
                                               const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SCANSTRATEGIES_H
