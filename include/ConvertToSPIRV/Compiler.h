//===- Compiler.h - Linalg programs to bundles ------------------*- C++ -*-===//
//
// The compiler behind `tospirv-compile`, for use in a process of one's own.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILER_H
#define CONVERTTOSPIRV_COMPILER_H

#include "mlir/IR/BuiltinOps.h"

#include <functional>
#include <string>
#include <vector>

namespace mlir {
class OpPassManager;
class PassManager;

namespace tospirv {

/// A place in the compiler's pipeline at which other passes can run.
enum class PipelinePoint : uint8_t {
  /// On the `builtin.module`, as it was written.
  Program,
  /// On each `func.func`, once calls are inlined and ops on tensors are in the
  /// normal form that docs/extending.md describes. Passes must keep that form.
  NormalForm,
  /// On each kernel's `gpu.module`, before its arguments become bindings.
  /// Passes must keep the kernel's signature and workgroup size.
  GPUCode,
};

struct CompileOptions {
  /// Presets, JSON files or JSON text, in order of preference. None means
  /// `vulkan-minimal`.
  SmallVector<std::string> targets;
  /// The public functions to compile. What they do not use is left out, and so
  /// need not be compilable. None means all functions and kernels.
  SmallVector<std::string> functions;
  /// Give each kernel its simplest strategy, in place of a searched or tuned
  /// one. Kernels are slower, and otherwise the same.
  bool genericStrategy = false;
  /// Pass over this many strategies that are expected to be faster. Tuning
  /// tries each rank in turn.
  unsigned strategyRank = 0;
  /// Files from `tospirv-run --tune`. Each serves the target that it names.
  SmallVector<std::string> tuningFiles;
  /// If set, is shown the pass manager before it runs, to add instrumentation.
  std::function<LogicalResult(PassManager &)> configurePassManager;
  /// Compute f64 in f32, for speed. Arguments, results and memory keep their
  /// types.
  bool demoteF64 = false;
  /// Trade accuracy for speed: use the device's own math functions, and add the
  /// terms of a 16-bit sum in any order.
  bool fastMath = false;
  /// If set, is called once for each point, to add passes there. Emits an error
  /// when it fails.
  std::function<LogicalResult(PipelinePoint, OpPassManager &)> addPasses;
  /// Give the SPIR-V of Vulkan targets the names and the source lines that the
  /// program's locations have.
  bool debugInfo = false;
  /// The most copies that a kernel gets for classes of its dynamic sizes. Fewer
  /// make compiling faster and the bundle smaller, and some sizes slower.
  unsigned maxSpecializations = 20;
  /// Safetensors files. A `dense_resource<NAME>` that has no blob is the tensor
  /// NAME of one of them. The files are never in memory whole.
  SmallVector<std::string> weights;
};

/// Adds the dialects and extensions that programs may use.
void registerCompilerDialects(DialectRegistry &registry);

/// Makes `linalg-to-spirv` and its passes available to textual pipelines.
void registerCompilerPasses();

/// Verifies and compiles `program`, which stays as it is, to a bundle at
/// `path`. That is a single file if it ends in `.tospirv` and is no directory
/// yet, and otherwise a directory. Errors are diagnostics in the program's
/// context, and leave the path untouched.
LogicalResult compile(ModuleOp program, StringRef path,
                      const CompileOptions &options = {});

/// The same, but returns the bytes of a single file, and writes nothing.
FailureOr<std::vector<std::byte>>
compileToMemory(ModuleOp program, const CompileOptions &options = {});

} // namespace tospirv
} // namespace mlir

#endif // CONVERTTOSPIRV_COMPILER_H
