//===- DeviceAddresses.cpp - Accesses through device addresses ------------===//
//
// A driver knows nothing of where a device address points, so SPIR-V demands
// that each load and store through one state its alignment:
//
//   %x = spirv.Load "PhysicalStorageBuffer" %p : vector<4xf32>
//
// becomes
//
//   %x = spirv.Load "PhysicalStorageBuffer" %p ["Aligned", 4] : vector<4xf32>
//
// Stating that here covers the patterns of every dialect. The alignment is that
// of a scalar, which is the least that Vulkan allows. A larger one would be a
// promise that the host never made: it may pass the address of any element of a
// larger array.
//
//===----------------------------------------------------------------------===//

#include "Finish/Buffers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::MemoryAccess;

/// Returns the size of the largest scalar in `type`.
static unsigned getScalarAlignment(Type type) {
  if (type.isIntOrFloat())
    return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
  auto composite = dyn_cast<spirv::CompositeType>(type);
  // All else that a buffer can hold is a further address.
  if (!composite)
    return sizeof(uint64_t);
  auto members = dyn_cast<spirv::StructType>(type);
  if (!members)
    return getScalarAlignment(composite.getElementType(0));
  unsigned alignment = 1;
  for (Type member : members.getElementTypes())
    alignment = std::max(alignment, getScalarAlignment(member));
  return alignment;
}

/// If `access` goes through a device address and states no alignment, this sets
/// one. It returns `flags`, the access's memory operand, as they must then be.
template <typename Op>
static std::optional<MemoryAccess> align(Op access, Value pointer,
                                         std::optional<MemoryAccess> flags) {
  if (!isDeviceAddress(pointer.getType()) || access.getAlignment())
    return flags;
  access.setAlignment(getScalarAlignment(
      cast<spirv::PointerType>(pointer.getType()).getPointeeType()));
  return flags.value_or(MemoryAccess::None) | MemoryAccess::Aligned;
}

/// Whether `type` is a device address, or points to or holds one. A struct can
/// hold itself only through a device address, so the search ends.
static bool hasDeviceAddress(Type type) {
  if (auto pointer = dyn_cast<spirv::PointerType>(type))
    return isDeviceAddress(type) || hasDeviceAddress(pointer.getPointeeType());
  if (auto members = dyn_cast<spirv::StructType>(type))
    return llvm::any_of(members.getElementTypes(), hasDeviceAddress);
  return isa<spirv::ArrayType, spirv::RuntimeArrayType>(type) &&
         hasDeviceAddress(cast<spirv::CompositeType>(type).getElementType(0));
}

void tospirv::supportDeviceAddresses(spirv::ModuleOp module) {
  if (module.getMemoryModel() == spirv::MemoryModel::OpenCL)
    return;
  bool isUsed = false;
  module->walk([&](Operation *op) {
    isUsed |= llvm::any_of(op->getResultTypes(), hasDeviceAddress);
    TypeSwitch<Operation *>(op)
        .Case([&](spirv::GlobalVariableOp variable) {
          isUsed |= hasDeviceAddress(variable.getType());
        })
        .Case([&](spirv::FuncOp function) {
          isUsed |= llvm::any_of(function.getArgumentTypes(), hasDeviceAddress);
        })
        .Case<spirv::LoadOp, spirv::StoreOp>([](auto access) {
          access.setMemoryAccess(
              align(access, access.getPtr(), access.getMemoryAccess()));
        })
        .Case<spirv::KHRCooperativeMatrixLoadOp,
              spirv::KHRCooperativeMatrixStoreOp>([](auto access) {
          access.setMemoryOperand(
              align(access, access.getPointer(), access.getMemoryOperand()));
        });
  });
  // Upstream chooses this model wherever the target has it. A module that kept
  // it without need would still demand the feature of the device.
  if (isUsed)
    module.setAddressingModel(spirv::AddressingModel::PhysicalStorageBuffer64);
  else if (module.getAddressingModel() ==
           spirv::AddressingModel::PhysicalStorageBuffer64)
    module.setAddressingModel(spirv::AddressingModel::Logical);
}
