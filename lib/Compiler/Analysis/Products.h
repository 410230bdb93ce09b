//===- Products.h - Recognize sums of products ------------------*- C++ -*-===//
//
// Devices have instructions for sums of products, such as dot products and
// cooperative matrices. These functions recognize the Linalg bodies that can
// use them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Matches `accumulator + a * b`, where neither the accumulator nor the product
/// has another use. Returns the product, or null.
template <typename AddOp, typename MulOp>
MulOp matchAddedProduct(Value accumulator) {
  auto sum = accumulator.hasOneUse()
                 ? dyn_cast<AddOp>(*accumulator.user_begin())
                 : nullptr;
  if (!sum)
    return nullptr;
  Value term = sum.getLhs() == accumulator ? sum.getRhs() : sum.getLhs();
  return term.hasOneUse() ? term.getDefiningOp<MulOp>() : nullptr;
}

/// Returns the type of the factors if the body of `op` is exactly the
/// following, or its like from i8 to i32:
///
///   %x = arith.extf %a : f16 to f32
///   %y = arith.extf %b : f16 to f32
///   %product = arith.mulf %x, %y
///   %sum = arith.addf %acc, %product
std::optional<FactorType> matchWideningProduct(linalg::GenericOp op);

/// Returns the type of the factors if cooperative matrices may compute `op`.
/// That is so for a widening product. It is also so for one that stays in f16,
/// if its fastmath flags allow the terms to be summed in f32 and in any order.
std::optional<FactorType> matchMatrixProduct(linalg::GenericOp op);

/// Returns the matrices of `target` that may compute `op`.
SmallVector<MatrixShape> getMatrixShapes(linalg::GenericOp op,
                                         const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H
