//===- Interpreter.h - Runs a routine's steps ------------------*- C++ -*-===//
//
// The interpreter is the host's side of a call. It computes integers and
// follows control flow itself, and hands all work on the contents of arrays to
// an executor, which defers it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H

#include "Runtime/Executor.h"
#include "Runtime/Routine.h"
#include "Runtime/Vulkan/Pipeline.h"

namespace mlir::tospirv::runtime {

/// What the steps of a schedule refer to by index.
struct Resources {
  std::vector<vulkan::Pipeline> pipelines;
  std::vector<Routine> procedures;
  /// Null for a constant that no call uses.
  std::vector<std::shared_ptr<Storage>> constants;
  /// While the initializer runs, this gives those of them that it uses.
  std::function<std::shared_ptr<Storage>(size_t)> loadConstant;
};

/// Runs `routine` and returns its results. The commands that compute them may
/// still be in the executor's batch.
std::vector<Array> interpret(Routine &routine, Resources &resources,
                             Executor &executor,
                             std::span<const Array> arguments);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_INTERPRETER_H
