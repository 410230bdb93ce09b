//===- RandomFunction.h - Random input for the analyses ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_COMPILER_RANDOMFUNCTION_H
#define CONVERTTOSPIRV_TEST_UNIT_COMPILER_RANDOMFUNCTION_H

#include "../Random.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tospirv::test {

/// What most ops of a function compute, and what its loops and branches carry.
enum class Subject : uint8_t {
  /// Any arithmetic, on `index` and on integers of several widths.
  Integers,
  /// The sums, differences and clamps of `index` that addresses are made of.
  Addresses,
  /// Allocations, globals, and views of and choices among them.
  Memrefs,
};

/// A function of random ops under nested `scf.for`, `scf.while` and `scf.if`.
/// It takes an `index`, an `i3`, a `tensor<?xi8>` and two memrefs.
struct RandomFunction {
  RandomFunction(Subject subject, unsigned seed);

  /// Returns the seed and the IR, for the message of a failure.
  std::string describe();

  unsigned seed;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  /// The places at which tests question an analysis: each block's terminator,
  /// with the values that it could use, oldest first.
  llvm::MapVector<Operation *, SmallVector<Value>> points;
};

/// Returns the name of `value` in the IR that `describe` prints.
std::string getName(Value value);

/// Returns the terminator `point` as text, and the op that it is in.
std::string getName(Operation *point);

/// Returns one of `values` that has the given type, or null. It favours the
/// newest, so that expressions grow deep and depend on the innermost loop.
Value pickValue(Random &random, ArrayRef<Value> values, Type type);

} // namespace mlir::tospirv::test

#endif // CONVERTTOSPIRV_TEST_UNIT_COMPILER_RANDOMFUNCTION_H
