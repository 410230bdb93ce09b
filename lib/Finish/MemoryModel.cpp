//===- MemoryModel.cpp - Adopt Vulkan's memory model ----------------------===//
//
// Under GLSL450 a barrier orders every access to memory that is shared. Under
// Vulkan's model it orders only accesses that are marked as not private, and
// only if it also makes writes available and visible.
//
//===----------------------------------------------------------------------===//

#include "Finish/Finish.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

static bool isShared(Value pointer) {
  using enum spirv::StorageClass;
  return llvm::is_contained(
      {Workgroup, StorageBuffer, Uniform, PhysicalStorageBuffer},
      cast<spirv::PointerType>(pointer.getType()).getStorageClass());
}

static spirv::MemoryAccess share(std::optional<spirv::MemoryAccess> access) {
  return access.value_or(spirv::MemoryAccess::None) |
         spirv::MemoryAccess::NonPrivatePointer;
}

static spirv::MemorySemantics publish(spirv::MemorySemantics semantics) {
  using enum spirv::MemorySemantics;
  if (bitEnumContainsAny(semantics, Release | AcquireRelease))
    semantics = semantics | MakeAvailable;
  if (bitEnumContainsAny(semantics, Acquire | AcquireRelease))
    semantics = semantics | MakeVisible;
  return semantics;
}

bool tospirv::adoptVulkanMemoryModel(spirv::ModuleOp module) {
  module.setMemoryModel(spirv::MemoryModel::Vulkan);
  bool hasDeviceScope = false;
  module.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<spirv::LoadOp, spirv::StoreOp>([](auto access) {
          if (isShared(access.getPtr()))
            access.setMemoryAccess(share(access.getMemoryAccess()));
        })
        .Case<spirv::KHRCooperativeMatrixLoadOp,
              spirv::KHRCooperativeMatrixStoreOp>([](auto access) {
          access.setMemoryOperand(share(access.getMemoryOperand()));
        })
        .Case<spirv::ControlBarrierOp, spirv::MemoryBarrierOp>([](auto fence) {
          fence.setMemorySemantics(publish(fence.getMemorySemantics()));
        });
    if (auto scope = op->getAttrOfType<spirv::ScopeAttr>("memory_scope"))
      hasDeviceScope |= scope.getValue() == spirv::Scope::Device;
  });
  return hasDeviceScope;
}
