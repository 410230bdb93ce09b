//===- Schedule.h - A function's body, ready to interpret -------*- C++ -*-===//
//
// Numbers the values densely and finds where each dies, so that an array's
// memory is free as soon as no later step can name it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_SCHEDULE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_SCHEDULE_H

#include "Bundle/Manifest.h"

namespace mlir::tospirv::runtime {

/// Indices into the values of a call.
using Slots = std::vector<uint32_t>;

struct Region;

struct Instruction {
  const bundle::Step *step = nullptr;
  Slots operands;
  Slots results;
  std::vector<Region> regions;
  /// The operands of a `while` that only its initial values need.
  Slots deadOnEntry;
  Slots deadAfter;
};

struct Region {
  Slots arguments;
  std::vector<Instruction> instructions;
  Slots results;
  Slots deadOnEntry;
  Slots deadOnExit;
  /// Lower slots are defined outside the region.
  uint32_t firstSlot = 0;
};

struct Schedule {
  /// `body` must have been verified, and must outlive the schedule.
  explicit Schedule(const bundle::Block &body);

  Region body;
  uint32_t slotCount = 0;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_SCHEDULE_H
