//===- BlockTypes.cpp - Decorate the structs of buffers -------------------===//
//
// The contents of a buffer are a struct, which SPIR-V calls a *block*. In MLIR
// its decorations are part of its type. So to add one, this replaces the type
// of the buffer's pointer, wherever the module has it.
//
//===----------------------------------------------------------------------===//

#include "Finish/Buffers.h"

#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Decoration;
using spirv::StorageClass;

namespace {

/// The parts of a struct type, which can be changed and put together again.
struct StructParts {
  explicit StructParts(spirv::StructType type)
      : members(type.getElementTypes()) {
    if (type.hasOffset())
      for (unsigned member : llvm::seq(type.getNumElements()))
        offsets.push_back(type.getMemberOffset(member));
    type.getMemberDecorations(memberDecorations);
    type.getStructDecorations(decorations);
  }

  spirv::StructType getType() const {
    return spirv::StructType::get(members, offsets, memberDecorations,
                                  decorations);
  }

  SmallVector<Type> members;
  SmallVector<spirv::StructType::OffsetInfo> offsets;
  SmallVector<spirv::StructType::MemberDecorationInfo> memberDecorations;
  SmallVector<spirv::StructType::StructDecorationInfo> decorations;
};

using BlockEditor = function_ref<void(spirv::PointerType, StructParts &)>;

} // namespace

/// Returns the struct that `type` points to, if it can be rebuilt. One that has
/// a name cannot, but is its author's to decorate.
static spirv::StructType getBlock(Type type) {
  auto pointer = dyn_cast<spirv::PointerType>(type);
  auto block =
      pointer ? dyn_cast<spirv::StructType>(pointer.getPointeeType()) : nullptr;
  return block && !block.isIdentified() && block.getNumElements() != 0
             ? block
             : nullptr;
}

/// Returns `type` with `edit` applied to each block in it. MLIR's replacer does
/// not look inside the types of the `spirv` dialect.
static Type editBlocks(Type type, BlockEditor edit) {
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return spirv::ArrayType::get(editBlocks(array.getElementType(), edit),
                                 array.getNumElements(),
                                 array.getArrayStride());
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return spirv::RuntimeArrayType::get(
        editBlocks(array.getElementType(), edit), array.getArrayStride());
  if (auto members = dyn_cast<spirv::StructType>(type);
      members && !members.isIdentified() && members.getNumElements() != 0) {
    StructParts parts(members);
    for (Type &member : parts.members)
      member = editBlocks(member, edit);
    return parts.getType();
  }
  auto pointer = dyn_cast<spirv::PointerType>(type);
  if (!pointer)
    return type;
  Type pointee = editBlocks(pointer.getPointeeType(), edit);
  if (getBlock(pointer)) {
    StructParts block(cast<spirv::StructType>(pointee));
    edit(pointer, block);
    pointee = block.getType();
  }
  return spirv::PointerType::get(pointee, pointer.getStorageClass());
}

static void editBlocks(spirv::ModuleOp module, BlockEditor edit) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](spirv::SPIRVType type) {
    return std::pair(editBlocks(type, edit), WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void tospirv::markCoherentAddresses(spirv::ModuleOp module) {
  if (module.getAddressingModel() !=
      spirv::AddressingModel::PhysicalStorageBuffer64)
    return;
  // Any two addresses may be the same, so they are all treated as one buffer.
  bool hasBarrier = false, isRead = false, isWritten = false;
  module->walk([&](Operation *op) {
    hasBarrier |= isa<spirv::ControlBarrierOp, spirv::MemoryBarrierOp>(op);
    if (isa<spirv::AccessChainOp>(op) ||
        llvm::none_of(op->getOperandTypes(), isDeviceAddress))
      return;
    isRead |= !isa<spirv::StoreOp>(op);
    isWritten |= !isa<spirv::LoadOp>(op);
  });
  if (!hasBarrier || !isRead || !isWritten)
    return;
  editBlocks(module, [&](spirv::PointerType pointer, StructParts &block) {
    if (!isDeviceAddress(pointer))
      return;
    for (uint32_t member : llvm::seq<uint32_t>(block.members.size())) {
      spirv::StructType::MemberDecorationInfo coherent(
          member, Decoration::Coherent, UnitAttr::get(module.getContext()));
      if (!llvm::is_contained(block.memberDecorations, coherent))
        block.memberDecorations.push_back(coherent);
    }
  });
}

void tospirv::markSharedBlocks(spirv::ModuleOp module) {
  DenseMap<Type, StorageClass> firstClasses;
  DenseSet<Type> shared;
  auto note = [&](Type type) {
    spirv::StructType block = getBlock(type);
    if (!block || !block.hasOffset() || block.hasDecoration(Decoration::Block))
      return;
    StorageClass storage = cast<spirv::PointerType>(type).getStorageClass();
    if (!llvm::is_contained(
            {StorageClass::PhysicalStorageBuffer, StorageClass::PushConstant,
             StorageClass::StorageBuffer, StorageClass::Uniform},
            storage))
      return;
    if (firstClasses.try_emplace(block, storage).first->second != storage)
      shared.insert(block);
  };
  for (auto variable : module.getOps<spirv::GlobalVariableOp>()) {
    note(variable.getType());
    // The device addresses of a kernel are members of its push constants.
    if (spirv::StructType block = getBlock(variable.getType()))
      llvm::for_each(block.getElementTypes(), note);
  }
  if (shared.empty())
    return;
  // The serializer adds no decoration to a struct that has it in its type.
  editBlocks(module, [&](spirv::PointerType pointer, StructParts &block) {
    if (shared.contains(pointer.getPointeeType()))
      block.decorations.emplace_back(Decoration::Block,
                                     UnitAttr::get(module.getContext()));
  });
}
