//===- BundleBuilder.h - From modules to a bundle ---------------*- C++ -*-===//
//
// A *bundle* is the compiler's output: a manifest, a file for each kernel and a
// file for each constant. It has a *variant* of the program for each target,
// and the variants share the constants and equal kernels.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H
#define CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H

#include "Compiler/Export/Constants.h"
#include "Compiler/IR/Dialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::tospirv {

/// Collects the compiled variants of a program.
class BundleBuilder {
public:
  explicit BundleBuilder(const Weights &weights) : constants(weights) {}

  /// Returns the contents of a kernel's file, and completes its entry.
  using Serializer =
      function_ref<FailureOr<std::string>(KernelOp, bundle::Kernel &)>;

  /// Adds `module`, which has been through the whole pipeline. Calls
  /// `serialize` on several threads at once.
  LogicalResult addVariant(ModuleOp module, Serializer serialize);
  /// Writes the bundle. Reports an error at `loc`.
  LogicalResult write(StringRef path, Location loc);
  /// Returns the bundle as a single file. Reports an error at `loc`.
  FailureOr<std::vector<std::byte>> serializeToMemory(Location loc);

private:
  /// Completes the manifest, and returns the files that it names.
  std::vector<bundle::File> finish();

  bundle::Manifest manifest;
  ConstantPool constants;
  size_t numKernels = 0;
  /// The name and the contents of each kernel's file. The contents are keys of
  /// `fileNumbers`, which gives the position of the first file that has them.
  std::vector<std::pair<std::string, StringRef>> kernelFiles;
  llvm::StringMap<size_t> fileNumbers;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H
