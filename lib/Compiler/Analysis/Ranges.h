//===- Ranges.h - What is known of integers ---------------------*- C++ -*-===//
//
// A kernel needs 64-bit arithmetic where an `index` may not fit in 32 bits, and
// a check where it may be out of bounds. To avoid both where it can, this
// analysis finds an interval for each integer, in host and device code alike.
// `index` has 64 bits here, as it has in the program.
//
// Intervals start from constants, the bounds of loops and the limit on the size
// of an array, and go forward through arithmetic. Inside an `scf.if`, the
// comparisons in its condition, called *facts*, narrow them. There is no
// iteration to a fixed point: what a loop carries may have any value. Prover.h
// adds comparisons with sizes that are known only at run time.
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

  /// Returns a range that holds at every use of `value`.
  llvm::ConstantRange get(Value value);

  /// Returns the range of `value` at `op`, which the conditions of the branches
  /// around `op` may narrow.
  llvm::ConstantRange get(Value value, Operation *op);

  /// Returns the comparisons that hold whenever `block` runs.
  SmallVector<Fact> getFacts(Block *block);

  /// If `value` is the counter of a loop or an id of a launch, returns the
  /// value that it stays below, as a signed number. Otherwise returns null.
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
  /// A stack of the values whose ranges are wanted, which replaces recursion.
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
