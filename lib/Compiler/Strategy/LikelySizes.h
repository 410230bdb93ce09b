//===- LikelySizes.h - The sizes that calls will have -----------*- C++ -*-===//
//
// A kernel needs no specializations for sizes that it will not meet. A program
// tells which it will in three ways: by hints on its arguments, by assertions,
// and by the arithmetic that computes one size from another.
//
//   func.func @f(%x: tensor<?x?xf32> {tospirv.sizes = [1, [1, 128]]})
//
// What is found here only decides which specializations are compiled. The host
// still tests the sizes of each call, so nothing here has to be true.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_LIKELYSIZES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_LIKELYSIZES_H

#include "Compiler/Strategy/DynamicSizes.h"

namespace mlir::tospirv {

/// For each kernel that is launched, by its name: what each of its arguments is
/// likely to be, if that is a size.
using LikelySizes = llvm::StringMap<SmallVector<SizeSet>>;

/// Follows the host's integers through the functions of `module`. Emits an
/// error if a hint is malformed.
FailureOr<LikelySizes> findLikelySizes(ModuleOp module);

/// Returns the sizes that are in both sets, or `lhs` if there are none.
SizeSet intersect(const SizeSet &lhs, const SizeSet &rhs);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_LIKELYSIZES_H
