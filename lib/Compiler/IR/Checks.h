//===- Checks.h - Assertions that name their cause --------------*- C++ -*-===//
//
// What cannot be checked at compile time becomes a `cf.assert`. Its message is
// all that the user sees of a failed run, so it gives the source position and
// the op as the program wrote it, although that op may be long rewritten:
//
//   model.mlir:3:8: tensor.extract: the index is out of bounds in dimension 0
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_CHECKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_CHECKS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Marks the assertion that a slice which is extracted lies inside its source.
constexpr llvm::StringLiteral kSliceCheckAttrName = "tospirv.slice_check";

/// Notes the name of `op` in its location. Rewrites pass locations on, so the
/// name survives in the ops that replace it.
void noteWrittenName(Operation *op);

/// Returns the name of the op in the program that `op` comes from.
StringRef getWrittenName(Operation *op);

/// Returns `message` after the source position, as a failed run shows it.
std::string locateMessage(Location loc, const Twine &message);

/// Returns what to say of an index that is out of bounds in `dim`.
std::string getOutOfBoundsProblem(size_t dim);

/// Fails the run, with `message` after the source position, unless `condition`.
/// Returns the assertion, or null if none is needed.
Operation *buildCheck(OpBuilder &builder, Location loc, Value condition,
                      const Twine &message);
/// Does the same with a message that names `cause`, as the program wrote it.
Operation *buildCheck(OpBuilder &builder, Operation *cause, Value condition,
                      const Twine &problem);

/// Fails the run unless the host's `index` fits in a kernel's 32 bits.
void buildIndexCheck(OpBuilder &builder, Location loc, Value index);

/// Fails the run unless `reshape` keeps the number of elements.
void buildReshapeCheck(OpBuilder &builder, Operation *reshape, ValueRange from,
                       ValueRange to);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_CHECKS_H
