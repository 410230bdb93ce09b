//===- SPIRVFiles.h - From converted IR to .spv files -----------*- C++ -*-===//
//
// The last step after `convert-to-spirv`, and the library behind
// `tospirv-serialize`. It takes any op that is or holds `spirv.module`s, such
// as a program with its host code, and gives a validated binary for each, with
// what a host must know to launch its kernels. The IR is not changed.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_SPIRVFILES_H
#define CONVERTTOSPIRV_SPIRVFILES_H

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/IR/Operation.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace mlir::tospirv {

/// How to launch one kernel. A shader has only the bindings and push constants
/// that its code uses, and an OpenCL kernel has only arguments.
struct SPIRVEntryPoint {
  struct Binding {
    /// The variable's name: `k_arg_2` for argument 2 of the kernel `k`.
    std::string name;
    uint32_t set;
    uint32_t binding;
    /// StorageBuffer, Uniform, or UniformConstant for an image.
    spirv::StorageClass storageClass;
    bool isReadOnly;
  };
  struct PushConstant {
    /// In bytes.
    uint32_t offset;
    /// The type of a device address is a `spirv::PointerType`.
    Type type;
  };

  std::string name;
  /// Absent if the host chooses it, as it may for OpenCL.
  std::optional<std::array<uint32_t, 3>> workgroupSize;
  /// The size that the kernel relies on, which a Vulkan host must request.
  std::optional<uint32_t> subgroupSize;
  /// Sorted by set and binding.
  std::vector<Binding> bindings;
  /// Sorted by offset.
  std::vector<PushConstant> pushConstants;
  std::vector<Type> arguments;
};

/// One serialized `spirv.module`. Its types and attributes belong to the
/// context of the IR.
struct SPIRVBinary {
  /// The name of the `gpu.module` that it was converted from, or else its own.
  /// It may be empty, and need not be unique.
  std::string name;
  SmallVector<uint32_t, 0> words;
  bool isOpenCL = false;
  /// What the binary needs of a device, which may be less than its target has.
  spirv::VerCapExtAttr requirements;
  /// The environment whose rules it meets, as `spirv-val --target-env` names
  /// it. Empty if it was not validated.
  std::string validatedFor;
  std::vector<SPIRVEntryPoint> entryPoints;
};

struct SPIRVFileOptions {
  /// Check each binary with SPIRV-Tools, for its module's `spirv.target_env`.
  /// Turn this off only where a later step does the same.
  bool validate = true;
  /// Give each binary the names and the source lines that its locations have.
  bool debugInfo = false;
};

/// Returns the binary of each `spirv.module` in `op`, in order. A module need
/// not have been through `finish-spirv`. Emits an error and fails if any module
/// is invalid, if a kernel is only partly converted, or if there is no module.
FailureOr<std::vector<SPIRVBinary>>
serializeSPIRVModules(Operation *op, const SPIRVFileOptions &options = {});

/// Writes those binaries to `directory`, which is created if it is missing, as
/// `NAME.spv`. The file `modules.json` lists them, with all else that is in a
/// `SPIRVBinary`. After a failure, no file has changed.
LogicalResult writeSPIRVFiles(Operation *op, StringRef directory,
                              const SPIRVFileOptions &options = {});

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_SPIRVFILES_H
