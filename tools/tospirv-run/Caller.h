//===- Caller.h - One function, ready to call -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_RUN_CALLER_H
#define CONVERTTOSPIRV_TOOLS_RUN_CALLER_H

#include "HostArray.h"
#include "Run.h"
#include "Runtime/Program.h"

namespace mlir::tospirv::runtime {

/// Calls one function, each time on the same inputs.
class Caller {
public:
  /// Compiles the program if it is source, and loads it and the inputs.
  static Caller load(const RunOptions &options);

  const bundle::Variant &getVariant() const { return program->getVariant(); }

  /// Returns the results, and then the mutable arguments.
  std::vector<HostArray> call();
  /// Returns the JSON line for `count` more calls.
  std::string benchmark(unsigned count);
  /// Returns the kernels' times in one more call.
  Statistics timeKernels();
  /// Returns the same as a table.
  std::string profile();

private:
  Caller(std::unique_ptr<Program> loaded, const std::string &name,
         std::vector<HostArray> values);

  /// Returns a call's milliseconds, and leaves only its work in the statistics.
  double timeCall();

  std::unique_ptr<Program> program;
  Executor &executor;
  const bundle::Function &function;
  std::vector<HostArray> inputs;
  std::vector<TypedArray> arguments;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_RUN_CALLER_H
