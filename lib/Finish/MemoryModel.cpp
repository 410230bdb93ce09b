//===- MemoryModel.cpp - Make barriers order shared memory ----------------===//
//
// After a `gpu.barrier`, each invocation of a workgroup must see what the
// others wrote before it. A SPIR-V barrier alone does not promise that, and
// what more it takes depends on the module's memory model:
//
// - Under GLSL450, it orders workgroup memory, but a buffer only if that is
//   marked Coherent.
// - Under Vulkan's model, it orders only the accesses that are marked
//   NonPrivatePointer, and only if it has the semantics MakeAvailable and
//   MakeVisible.
//
// This file adds those marks.
//
//===----------------------------------------------------------------------===//

#include "Finish/Finish.h"

#include "ConvertToSPIRV/Instruction.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

/// Whether `pointer`, or an access chain into it, has a user that is not an
/// `Access`. Anything but a store may read, and anything but a load may write,
/// except for a query of the length.
template <typename Access>
static bool isUsedOtherThanBy(Value pointer) {
  return llvm::any_of(pointer.getUsers(), [](Operation *user) {
    if (isa<spirv::AccessChainOp>(user))
      return isUsedOtherThanBy<Access>(user->getResult(0));
    return !isa<Access>(user) &&
           !tospirv::isCoreInstruction(user, tospirv::kOpArrayLength);
  });
}

void tospirv::markCoherentBuffers(ArrayRef<Operation *> functions,
                                  const SymbolTable &symbols) {
  bool hasBarrier = false;
  SetVector<Operation *> read, written;
  for (Operation *function : functions)
    function->walk([&](Operation *op) {
      hasBarrier |= isa<spirv::ControlBarrierOp, spirv::MemoryBarrierOp>(op);
      auto address = dyn_cast<spirv::AddressOfOp>(op);
      if (!address)
        return;
      auto variable =
          symbols.lookup<spirv::GlobalVariableOp>(address.getVariable());
      if (variable.storageClass() != spirv::StorageClass::StorageBuffer)
        return;
      // An aliased buffer may be read or written through another variable.
      bool isAliased =
          variable->hasAttr(getAttrName(spirv::Decoration::Aliased));
      if (isAliased || isUsedOtherThanBy<spirv::StoreOp>(address))
        read.insert(variable);
      if (isAliased || isUsedOtherThanBy<spirv::LoadOp>(address))
        written.insert(variable);
    });
  for (Operation *variable : written)
    if (hasBarrier && read.contains(variable))
      variable->setAttr(getAttrName(spirv::Decoration::Coherent),
                        UnitAttr::get(variable->getContext()));
}

/// Whether other invocations can see the memory at `pointer`.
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

/// Makes a release also publish earlier writes, and an acquire also see them.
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
