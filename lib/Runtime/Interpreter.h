//===- Interpreter.h - Runs a schedule's steps ------------------*- C++ -*-===//
//
// Computes integers on the host, and leaves the work on arrays with an
// executor.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H

#include "Runtime/Executor.h"
#include "Runtime/Schedule.h"
#include "Runtime/Vulkan/Pipeline.h"

namespace mlir::tospirv::runtime {

/// What a schedule refers to by index.
struct Resources {
  std::vector<Pipeline> pipelines;
  std::vector<Schedule> procedures;
  /// Null for a constant that only other variants use.
  std::vector<std::shared_ptr<Storage>> constants;
};

/// Returns the schedule's results. Commands may still be pending.
std::vector<Array> interpret(const Schedule &schedule,
                             const Resources &resources, Executor &executor,
                             std::span<const Array> arguments);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H
