//===- Ranges.h - What is known of integers ---------------------*- C++ -*-===//
//
// Two questions decide what a kernel pays for being right: whether an `index`
// fits in 32 bits, and whether it is within the size of an array. This analysis
// answers both, for host and device code alike. `index` has 64 bits here, as it
// has in the program.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_RANGES_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_RANGES_H

#include "Compiler/Analysis/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/IR/ConstantRange.h"

namespace mlir::tospirv {

/// A comparison that is known to hold.
struct Fact {
  arith::CmpIPredicate predicate;
  Value lhs, rhs;
};

/// Finds the range of each integer on demand, and remembers it: erase no op
/// while the analysis is in use. The range of a vector covers all its elements.
class Ranges {
public:
  explicit Ranges(ShapeResolver &shapes) : shapes(shapes) {}

  /// Returns the range of `value` wherever it is defined.
  llvm::ConstantRange get(Value value);

  /// Returns the range of `value` at `op`, which the conditions of the branches
  /// around `op` may narrow.
  llvm::ConstantRange get(Value value, Operation *op);

  /// Returns the comparisons that hold whenever `block` runs.
  SmallVector<Fact> getFacts(Block *block);

  /// If `value` counts through a loop or a launch, returns the bound that it
  /// stays below. Otherwise returns null.
  Value getUpperBound(Value value);

private:
  llvm::ConstantRange lookup(Value value);
  llvm::ConstantRange lookup(Value value, ArrayRef<Fact> facts);
  void computePending();
  llvm::ConstantRange compute(Value value);
  llvm::ConstantRange computeArgument(BlockArgument argument);
  llvm::ConstantRange computeArithmetic(Operation *op);
  llvm::ConstantRange computeCounter(Value counter, Value lower);

  ShapeResolver &shapes;
  DenseMap<Value, llvm::ConstantRange> ranges;
  DenseMap<Block *, SmallVector<Fact>> facts;
  /// The values whose ranges are wanted. Each needs those after it.
  SmallVector<Value> pending;
};

/// Returns the predicate by which `llvm::ConstantRange` compares.
llvm::CmpInst::Predicate toLLVM(arith::CmpIPredicate predicate);

/// Whether every value in `range` is a signed integer of 32 bits.
bool fitsInt32(const llvm::ConstantRange &range);

/// Whether `op` only moves elements from and to vectors. Its operands are such
/// elements or vectors, except for those that `isVectorPosition` accepts.
bool isVectorMovement(Operation *op);

/// Whether `operand` says where in a vector its op extracts or inserts.
bool isVectorPosition(OpOperand &operand);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_RANGES_H
