//===- Panels.h - Constants with a dimension across the lanes ---*- C++ -*-===//
//
// To *cut* a tensor along a dimension is to divide that by the number of lanes,
// and to add a last dimension for the rest. With 8 lanes, and along `n`:
//
//   cut[k, p, l] = w[k, 8 * p + l]
//
// A *panel* is the part of that for one `p`. A constant that is cut is stored
// panel by panel, so a subgroup which reads one finds each step's words side by
// side, and the next step's right after them. A dequantization is cut by
// cutting the constants that it reads.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PANELS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PANELS_H

#include "Compiler/Analysis/Dequantization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Cuts the tensors of one function.
class PanelBuilder {
public:
  /// `constants` are the tensors that are known at loading, and worth storing.
  PanelBuilder(int64_t lanes, const DenseSet<Value> &constants,
               const Dequantizations &dequantizations)
      : lanes(lanes), constants(constants), dequantizations(dequantizations) {}

  /// Whether `tensor` is a constant or a dequantization.
  bool isWeights(Value tensor) const;
  /// Whether it is, and can be cut along `dim`.
  bool canCut(Value tensor, unsigned dim);
  /// Returns `tensor` cut along `dim`, which `canCut` must have allowed.
  Value cut(Value tensor, unsigned dim);

  /// Returns the ops that make what is to be stored, for the caller to hoist.
  /// Each directly follows the constant that it reads.
  const DenseSet<Operation *> &getStoredOps() const { return storedOps; }

private:
  using Cut = std::pair<Value, unsigned>;

  std::optional<SmallVector<Cut, 2>> findSources(Value tensor,
                                                 unsigned dim) const;
  SmallVector<int64_t> getCutShape(Value tensor, unsigned dim) const;
  Value cutConstant(OpBuilder &builder, Value tensor, unsigned dim);
  Value cutGeneric(OpBuilder &builder, linalg::GenericOp op, unsigned dim);

  int64_t lanes;
  const DenseSet<Value> &constants;
  const Dequantizations &dequantizations;
  DenseMap<Cut, bool> allowed;
  DenseMap<Cut, Value> built;
  DenseSet<Operation *> storedOps;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PANELS_H
