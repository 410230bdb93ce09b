//===- Buffers.h - Uniform buffers and device addresses ---------*- C++ -*-===//
//
// The steps of `finish-spirv` for the kinds of buffer that have stricter rules
// than a storage buffer. A *device address* is a pointer in the storage class
// PhysicalStorageBuffer: the host passes it as 64 bits, with no binding.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_FINISH_BUFFERS_H
#define CONVERTTOSPIRV_FINISH_BUFFERS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// Gives `buffer`, a kernel's argument, a layout that is legal for a uniform
/// buffer and has the same bytes, and rewrites its loads. Fails if it has
/// another kind of use or no fixed size, with a message that continues what
/// `emitError` begins.
LogicalResult layOutUniformBuffer(BlockArgument buffer,
                                  function_ref<InFlightDiagnostic()> emitError);

inline bool isDeviceAddress(Type type) {
  auto pointer = dyn_cast<spirv::PointerType>(type);
  return pointer && pointer.getStorageClass() ==
                        spirv::StorageClass::PhysicalStorageBuffer;
}

/// Gives a shader the addressing model for device addresses exactly if it has
/// any, and states the alignment of each access through one.
void supportDeviceAddresses(spirv::ModuleOp module);

/// Does for memory behind device addresses what `markCoherentBuffers` does for
/// variables.
void markCoherentAddresses(spirv::ModuleOp module);

/// Decorates as a Block each struct that buffers of several storage classes
/// share. Upstream's serializer would decorate it once for each class, which is
/// invalid.
void markSharedBlocks(spirv::ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_BUFFERS_H
