//===- Routine.h - A block of a schedule, ready to interpret ----*- C++ -*-===//
//
// A *routine* is the body of a function or procedure, with two things worked
// out in advance.
//
// A schedule never frees an array: an array is dead once no later step can name
// it. The heap learns of that when the last reference to its storage is
// dropped, so the interpreter must drop each array right after its last use.
// Each place where arrays die therefore has a list of them.
//
// A call of a language model runs tens of thousands of steps, and the device's
// work has emptied the host's caches since the last. So what each step needs is
// small and contiguous, and its values are in *slots* that the routine keeps
// from call to call. That is safe because no routine calls itself.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H

#include "Runtime/Array.h"

namespace mlir::tospirv::runtime {

/// An index into a routine's arrays, or into its integers.
struct Slot {
  uint32_t index : 31 = 0;
  uint32_t isArray : 1 = false;
};
using Slots = std::vector<Slot>;

/// A range of `Routine::lists`.
struct SlotList {
  uint32_t first = 0, size = 0;
};

/// What the interpreter needs of nearly every `bundle::Step`.
struct Instruction {
  bundle::Opcode op;
  bool hasDescription;
  uint16_t bits;
  uint32_t elementSize, index;
  /// The first result, if there is any.
  Slot result = {};
  /// If it has a description, the operations that this counts.
  Slot flops = {};
  SlotList operands = {};
  /// The arrays that it is the last to use, and its results that are unused.
  SlotList deadAfter = {};
};

struct Region;

/// The rest of a step.
struct Details {
  const bundle::Step *step = nullptr;
  /// The values of the step's description, which are integers.
  Slots described;
  Slots results;
  std::vector<Region> regions;
  /// For a `while`: the operands whose last use is as its initial values. They
  /// die as the loop starts, so that their memory is free while it runs.
  Slots deadOnEntry;
};

/// A `bundle::Block`, with slots for its values.
struct Region {
  Slots arguments;
  std::vector<Instruction> instructions;
  /// One for each instruction.
  std::vector<Details> details;
  Slots results;
  /// Unused arguments, and in a branch, what only the other branch uses.
  Slots deadOnEntry;
  /// The arrays whose last use is as its results.
  Slots deadOnExit;
  /// Arrays with lower indices are defined outside the region.
  uint32_t firstArray = 0;
};

struct Routine {
  /// `body` must have been verified, and must outlive the routine. Its first
  /// `arrayCount` arguments are arrays, and the rest are integers.
  Routine(const bundle::Block &body, size_t arrayCount);

  std::span<const Slot> get(SlotList list) const {
    return std::span(lists).subspan(list.first, list.size);
  }
  SlotList add(std::span<const Slot> slots);

  Region body;
  Slots lists;
  /// An `integer` step needs no instruction, since its slot has its value from
  /// the start. Between calls, no array has storage.
  std::vector<int64_t> integers;
  std::vector<Array> arrays;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_ROUTINE_H
