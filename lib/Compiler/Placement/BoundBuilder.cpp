//===- BoundBuilder.cpp - The host's bounds of an index -------------------===//

#include "Compiler/Placement/BoundBuilder.h"

#include "Compiler/IR/HostOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The range of a size that is computed from an array's reaches at least this
/// far, even after a few divisions. A smaller range comes from the size of a
/// tile, and so is a good bound.
static constexpr int64_t kMaxConstantBound = 1 << 16;

Value BoundBuilder::getInvariant(Value index, unsigned depth) {
  if (!owner->isAncestor(index.getParentBlock()->getParentOp()))
    return index;
  if (Value known = invariants.lookupOrNull(index))
    return known;
  Operation *op = index.getDefiningOp();
  if (depth == 0 || !op || !isHostArithmetic(op) || !isPure(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return getInvariant(operand, depth - 1) != nullptr;
      }))
    return {};
  builder.clone(*op, invariants);
  return invariants.lookup(index);
}

Value BoundBuilder::getSymbolicBound(Value index, unsigned depth) {
  if (Value invariant = getInvariant(index, depth))
    return invariant;
  Operation *op = index.getDefiningOp();
  if (depth == 0 ||
      !isa_and_present<arith::MaxSIOp, arith::MinSIOp, arith::SelectOp>(op))
    return {};
  ValueRange choices = op->getOperands().take_back(2);
  Value lhs = getUpperBound(choices[0], depth - 1);
  Value rhs = getUpperBound(choices[1], depth - 1);
  if (!isa<arith::MinSIOp>(op))
    return lhs && rhs ? builder.createOrFold<arith::MaxSIOp>(lhs, rhs)
                      : Value();
  if (lhs && rhs)
    return builder.createOrFold<arith::MinSIOp>(lhs, rhs);
  return lhs ? lhs : rhs;
}

Value BoundBuilder::getUpperBound(Value index, unsigned depth) {
  int64_t largest = ranges.get(index).getSignedMax().getSExtValue();
  return largest <= kMaxConstantBound ? math.constant(largest)
                                      : getSymbolicBound(index, depth);
}
