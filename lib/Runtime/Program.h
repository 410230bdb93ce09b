//===- Program.h - A bundle loaded on a device ------------------*- C++ -*-===//
//
// A program holds one variant's pipelines and constants, and calls its
// functions. It is what the C API and tospirv-run are built on, and the place
// to start reading. A call goes down through:
//
//   Interpreter   follows the function's schedule, and computes its integers
//   Executor      collects launches and copies in batches, and submits them
//   Heap          gives the arrays of a batch memory, by their lifetimes
//   Vulkan/       records a batch as command buffers, and tracks them in flight
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_PROGRAM_H
#define CONVERTTOSPIRV_LIB_RUNTIME_PROGRAM_H

#include "Bundle/Reader.h"
#include "Runtime/Interpreter.h"

#include <filesystem>
#include <set>

namespace mlir::tospirv::runtime {

class Program {
public:
  /// Loads the variant that `chooseVariant` picks for the executor's device.
  /// `manifest` is that of `reader`. See `loadPipelines` for `cacheDirectory`.
  Program(std::shared_ptr<Executor> executor, const bundle::Reader &reader,
          bundle::Manifest manifest,
          const std::filesystem::path &cacheDirectory);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;

  const std::shared_ptr<Executor> &getExecutor() const { return executor; }
  const bundle::Variant &getVariant() const { return loaded->variant; }
  uint64_t getConstantBytes() const { return constantBytes; }

  /// Runs a function. Each result has storage of its own, which may be that of
  /// an argument that is given up.
  std::vector<TypedArray> call(std::string_view name,
                               std::span<const TypedArray> arguments,
                               CallMode mode = CallMode::Blocking);

private:
  /// Work in flight shares this, so the program may be destroyed at any time.
  struct Loaded {
    bundle::Variant variant;
    Resources resources;
    /// The bodies of `variant.functions`.
    std::vector<Routine> functions;
  };

  std::vector<TypedArray> run(const bundle::Function &function,
                              std::span<const TypedArray> arguments);

  std::shared_ptr<Executor> executor;
  std::shared_ptr<Loaded> loaded;
  /// Those of `resources.constants`, to look up.
  std::set<const Storage *> constants;
  uint64_t constantBytes = 0;
};

/// Returns the function of that name, or fails with the names that exist.
const bundle::Function &getFunction(const bundle::Variant &variant,
                                    std::string_view name);

/// Fails, saying what was expected, unless `function` takes `count` arguments.
void checkArgumentCount(const bundle::Function &function, size_t count);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_PROGRAM_H
