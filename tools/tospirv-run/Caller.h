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

  /// Calls the function. Returns its results, and then the final contents of
  /// its mutable arguments. `print` gets what this call prints; the text of any
  /// other is dropped.
  std::vector<HostArray> call(Executor::PrintHandler print = nullptr);
  /// Times `count` calls, and returns the line of JSON that `--benchmark`
  /// prints.
  std::string benchmark(unsigned count);
  /// Makes one call in which each kernel is timed. From then on, all calls run
  /// their kernels one at a time.
  Statistics timeKernels();
  /// Makes `count` such calls, and returns the launches of the one whose time
  /// in kernels is the median.
  std::vector<TimedLaunch> profile(unsigned count);
  const std::string &getDeviceName() const {
    return executor.getDevice()->getTarget().name;
  }

private:
  Caller(std::unique_ptr<Program> loaded, const std::string &name,
         std::vector<HostArray> values);

  /// Undoes what the last call may have written to its arguments.
  void restoreArguments();
  /// Returns the milliseconds of one call. Afterwards the executor's statistics
  /// are those of that call alone.
  double timeCall();

  std::unique_ptr<Program> program;
  Executor &executor;
  const bundle::Function &function;
  std::vector<HostArray> inputs;
  std::vector<TypedArray> arguments;
  bool hasCalled = false;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_RUN_CALLER_H
