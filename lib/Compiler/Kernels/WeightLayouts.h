//===- WeightLayouts.h - Weights in a kernel's order ------------*- C++ -*-===//
//
// The *weights* of a product are a factor that depends only on constants. They
// can be rearranged once, so their order need not be the program's. Where each
// lane computes a result of its own, the best order is in panels (Panels.h),
// since a subgroup then loads consecutive words. With 8 lanes,
//
//   y[m, n] += x[m, k] * w[n, k]
//
// becomes
//
//   y[m, p, l] += x[m, k] * cut[p, k, l]
//
// Each result still has the same terms.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_WEIGHTLAYOUTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_WEIGHTLAYOUTS_H

#include "Compiler/Analysis/Dequantization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Gives the products of `function` their weights in panels, if its target
/// gains from that. `constants` are the tensors that are known at loading, and
/// worth storing. Returns the ops that rearrange them, for the caller to hoist,
/// or nothing if no product has been replaced.
std::optional<DenseSet<Operation *>>
layOutWeights(func::FuncOp function, const DenseSet<Value> &constants,
              const Dequantizations &dequantizations);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_WEIGHTLAYOUTS_H
