//===- Products.h - Recognize sums of products ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the product whose only use is to be added to `accumulator`.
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

/// Returns the type of the factors if `op` does nothing but widen its two
/// inputs, multiply them and add that to its result.
std::optional<FactorType> matchWideningProduct(linalg::GenericOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PRODUCTS_H
