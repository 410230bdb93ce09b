//===- Routine.h - A block of a schedule, ready to interpret ----*- C++ -*-===//
//
// A schedule never frees an array: an array is dead once no later step can name
// it. The heap learns of that when the last reference to its storage is
// dropped, so the interpreter must drop each value right after its last use.
//
// A *routine* is the body of a function or procedure with that worked out in
// advance. Its values are numbered densely, as *slots*, and each place where
// values die has a list of their slots.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H

#include "Bundle/Manifest.h"

namespace mlir::tospirv::runtime {

/// Indices into the interpreter's array of values.
using Slots = std::vector<uint32_t>;

struct Region;

/// A `bundle::Step`, with slots for its values.
struct Instruction {
  const bundle::Step *step = nullptr;
  Slots operands;
  /// The values of the step's description. They are integers, which hold no
  /// storage, so these uses need not keep them alive.
  Slots described;
  Slots results;
  std::vector<Region> regions;
  /// For a `while`: the operands whose last use is as its initial values. They
  /// die as the loop starts, so that their memory is free while it runs.
  Slots deadOnEntry;
  /// The values that it is the last to use, and its results that are unused.
  Slots deadAfter;
};

/// A `bundle::Block`, with slots for its values.
struct Region {
  Slots arguments;
  std::vector<Instruction> instructions;
  Slots results;
  /// Unused arguments, and in a branch, what only the other branch uses.
  Slots deadOnEntry;
  /// The values whose last use is as its results.
  Slots deadOnExit;
  /// Lower slots are defined outside the region.
  uint32_t firstSlot = 0;
};

struct Routine {
  /// `body` must have been verified, and must outlive the routine.
  explicit Routine(const bundle::Block &body);

  Region body;
  uint32_t slotCount = 0;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H
