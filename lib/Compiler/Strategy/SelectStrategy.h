//===- SelectStrategy.h - Give a root its strategy --------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Puts `strategy` on `root`. Reports an error if it is null, or does not suit
/// the op or the target.
LogicalResult setStrategy(KernelRootOpInterface root, Attribute strategy);

/// Returns the target for which the strategies of `kernel` are searched.
TargetDescription getSearchTarget(KernelOp kernel, bool demoteF64);

/// Returns what the tuning files for the module of `kernel` have under `key`.
Attribute lookupTunedStrategy(KernelOp kernel, StringRef key);

/// The same, but if that strategy does not suit `root`, this
/// warns and returns null. The file may be from a release with other rules.
Attribute takeTunedStrategy(KernelRootOpInterface root, StringRef key);

/// Whether they have a strategy for `kernel`, which has not been given one yet.
bool isTuned(KernelOp kernel);

/// On a specialization: the name of the general kernel that it is a copy of.
constexpr StringLiteral kSpecializesAttrName = "tospirv.specializes";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SELECTSTRATEGY_H
