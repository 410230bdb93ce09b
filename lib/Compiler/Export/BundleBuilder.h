//===- BundleBuilder.h - From modules to a bundle ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H
#define CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H

#include "Compiler/Export/Constants.h"
#include "Compiler/IR/Dialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Collects the compiled variants of a program.
class BundleBuilder {
public:
  /// Returns the contents of a kernel's file, and completes its entry.
  using Serializer =
      function_ref<FailureOr<std::string>(KernelOp, bundle::Kernel &)>;

  /// Calls `serialize` on several threads at once.
  LogicalResult addVariant(ModuleOp module, Serializer serialize);
  LogicalResult write(StringRef directory, Location loc);

private:
  bundle::Manifest manifest;
  ConstantPool constants;
  std::vector<std::pair<std::string, std::string>> binaries;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EXPORT_BUNDLEBUILDER_H
