//===- SelectStrategy.h - Give a root its strategy --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H

#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"

namespace mlir::tospirv {

/// Puts `strategy` on `root`. Reports an error if it is null, or does not suit
/// the op or the target.
LogicalResult setStrategy(KernelRootOpInterface root, Attribute strategy);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H
