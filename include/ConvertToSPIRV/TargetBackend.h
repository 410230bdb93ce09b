//===- TargetBackend.h - How kernels reach one graphics API -----*- C++ -*-===//
//
// docs/back-ends.md shows how to write a back end and load it as a plugin.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TARGETBACKEND_H
#define CONVERTTOSPIRV_TARGETBACKEND_H

#include "ConvertToSPIRV/ABIPolicy.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>

namespace mlir {
class OpPassManager;

namespace tospirv {

/// A kernel's file in a bundle. All but the first two members are fields of the
/// manifest, which docs/bundle-format.md describes.
struct KernelFile {
  std::string contents;
  /// The end of the file's name, such as ".spv".
  std::string suffix;
  std::string entryPoint;
  /// Empty for a SPIR-V binary, which is all that the runtime runs.
  std::string language;
  std::string languageVersion;
  std::optional<unsigned> pushConstantSlot;
  std::optional<unsigned> workgroupCountSlot;
};

/// Takes kernels from GPU code, by way of SPIR-V, to their files. The defaults
/// are the Vulkan back end. Methods may be called on several threads at once.
class TargetBackend {
public:
  virtual ~TargetBackend() = default;

  /// Returns the `backend` of the targets that this one serves.
  virtual StringRef getName() const = 0;

  /// Returns the JSON of the preset, which by default has the back end's name.
  /// The preset also fills in what a target file for this back end leaves out.
  virtual StringRef getPreset() const { return "{}"; }

  /// Adds the passes for an op that holds a kernel's `gpu.module`. They must
  /// leave one finished `spirv.module` beside it. The compiler loads the
  /// dialects that they depend on, and validates their result.
  virtual void buildTranslationPipeline(OpPassManager &pm) const;

  /// Whether a kernel can ask a buffer for its length. If so, the accesses that
  /// the compiler cannot check are clamped to it.
  virtual bool canQueryBufferLength() const { return true; }

  /// Returns what the compiler may count on when it assigns bindings.
  virtual ABIPolicy getABIPolicy() const {
    return {/*hasFallbacks=*/false, /*clampsAccesses=*/canQueryBufferLength()};
  }

  /// Returns the file for `module`, whose validated form is `binary`, or emits
  /// an error.
  virtual FailureOr<KernelFile> serialize(spirv::ModuleOp module,
                                          ArrayRef<uint32_t> binary) const;
};

/// Makes `backend` available to every later compilation in this process. Fails
/// if its name or its preset's is taken, or if its preset is not valid.
llvm::Error registerTargetBackend(std::unique_ptr<TargetBackend> backend);

} // namespace tospirv
} // namespace mlir

#endif // CONVERTTOSPIRV_TARGETBACKEND_H
