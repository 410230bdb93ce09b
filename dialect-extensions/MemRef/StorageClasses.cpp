//===- StorageClasses.cpp - Memory spaces to storage classes --------------===//
//
// Every SPIR-V pointer has a storage class. Upstream derives it from the
// memref's memory space alone, which puts a stack allocation or a constant in
// the default space into a storage buffer. Here the defining op decides first,
// and the memory space only where the op does not:
//
//   %m = memref.alloca() : memref<4xf32>
//
// becomes
//
//   %m = memref.alloca() : memref<4xf32, #spirv.storage_class<Function>>
//
// Views of %m keep the class of their own memory space. The mismatch does not
// last, since Flatten.cpp runs next and makes every access name %m itself.
//
//===----------------------------------------------------------------------===//

#include "Phases.h"

#include "IRUtils/HeldMemory.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

std::optional<StorageClass>
tospirv::getStorageClass(Attribute space, const spirv::TargetEnv &targetEnv) {
  if (auto storage = dyn_cast_or_null<spirv::StorageClassAttr>(space)) {
    // OpenCL has another name for the memory of buffers.
    if (storage.getValue() == StorageClass::StorageBuffer &&
        !targetEnv.allows(spirv::Capability::Shader))
      return StorageClass::CrossWorkgroup;
    return storage.getValue();
  }
  if (auto address = dyn_cast_or_null<gpu::AddressSpaceAttr>(space)) {
    if (address.getValue() == gpu::AddressSpace::Workgroup)
      return StorageClass::Workgroup;
    if (address.getValue() == gpu::AddressSpace::Private)
      return StorageClass::Function;
    space = {};
  }
  return targetEnv.allows(spirv::Capability::Kernel)
             ? spirv::mapMemorySpaceToOpenCLStorageClass(space)
             : spirv::mapMemorySpaceToVulkanStorageClass(space);
}

namespace {

class StorageAssigner {
public:
  explicit StorageAssigner(const spirv::TargetEnv &targetEnv)
      : targetEnv(targetEnv) {}

  /// Gives a storage class to each memref type that `op` defines.
  LogicalResult visit(Operation *op);

private:
  /// Returns a memref `type` in the storage class `wanted`, or by default in
  /// that of its memory space. Other types are returned as they are.
  Type map(Type type, std::optional<StorageClass> wanted = std::nullopt);
  /// Returns the storage class of `global`, or emits an error.
  FailureOr<StorageClass> classify(memref::GlobalOp global);

  const spirv::TargetEnv &targetEnv;
  SymbolTableCollection symbols;
  /// A type whose memory space `map` did not recognize, for `visit` to report.
  Type unknown;
};

} // namespace

Type StorageAssigner::map(Type type, std::optional<StorageClass> wanted) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref || isHeldMemory(type))
    return type;
  if (!wanted)
    wanted = getStorageClass(memref.getMemorySpace(), targetEnv);
  if (!wanted) {
    unknown = type;
    return type;
  }
  Attribute space = spirv::StorageClassAttr::get(type.getContext(), *wanted);
  if (auto ranked = dyn_cast<MemRefType>(type))
    return MemRefType(MemRefType::Builder(ranked).setMemorySpace(space));
  return UnrankedMemRefType::get(memref.getElementType(), space);
}

FailureOr<StorageClass> StorageAssigner::classify(memref::GlobalOp global) {
  if (global.isExternal())
    return emitConversionError(global)
           << "'" << global.getName() << "' is only declared, and a shader "
           << "links to nothing; pass the buffer as a kernel argument";
  // Each function that reads a constant gets a variable of its own for it.
  if (global.getConstant())
    return StorageClass::Function;
  std::optional<StorageClass> storage =
      getStorageClass(global.getType().getMemorySpace(), targetEnv);
  if (storage != StorageClass::Workgroup && storage != StorageClass::Private &&
      storage != StorageClass::Function)
    return emitConversionError(global)
           << "a shader cannot own " << global.getType()
           << ", which all invocations could write; make it constant, private "
              "or workgroup memory, or pass it as a kernel argument";
  if (!global.isUninitialized())
    return emitConversionError(global)
           << "a variable can have an initial value only if it is private and "
              "the module has a kernel; store the value explicitly";
  if (storage == StorageClass::Workgroup)
    return StorageClass::Workgroup;
  // OpenCL has no private globals, so each kernel gets a variable of its own.
  return targetEnv.allows(spirv::Capability::Shader) ? StorageClass::Private
                                                     : StorageClass::Function;
}

/// Whether `user` passes its operands to another function, or returns them.
static bool crossesSignature(Operation *user) {
  return isa<CallOpInterface>(user) ||
         (user->hasTrait<OpTrait::ReturnLike>() &&
          isa<FunctionOpInterface>(user->getParentOp()));
}

LogicalResult StorageAssigner::visit(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op);
      usesHeldMemory(op) || (global && isHeldMemory(global.getType())))
    return success();
  if (isa<memref::AllocOp, memref::AllocaOp>(op) && op->getNumOperands() != 0)
    return emitConversionError(op)
           << "the size of " << op->getResult(0).getType()
           << " has no known bound, and a shader has no heap; make it static, "
              "or bound it with arith.minui or affine.min to at most "
           << kMaxInferredSize;

  std::optional<StorageClass> wanted;
  auto global = dyn_cast<memref::GlobalOp>(op);
  if (auto use = dyn_cast<memref::GetGlobalOp>(op))
    global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
        op, use.getNameAttr());
  if (global) {
    wanted = classify(global);
    if (!wanted)
      return failure();
    if (auto function = op->getParentOfType<FunctionOpInterface>();
        function && wanted == StorageClass::Function && !global.getConstant() &&
        !function->hasAttr(spirv::getEntryPointABIAttrName()))
      return emitConversionError(op)
             << "OpenCL has no private globals, so only a kernel can name '"
             << global.getName() << "'; pass the memref to this function";
    global.setType(cast<MemRefType>(map(global.getType(), wanted)));
  } else if (isa<memref::AllocaOp>(op)) {
    wanted = StorageClass::Function;
  }

  // A signature takes its classes from the memory spaces. So an alloca whose
  // space names another class than Function cannot be passed or returned.
  bool overridesSpace =
      isa<memref::AllocaOp>(op) && map(op->getResult(0).getType()) !=
                                       map(op->getResult(0).getType(), wanted);
  if (overridesSpace && llvm::any_of(op->getUsers(), crossesSignature))
    return emitConversionError(op)
           << "the allocation leaves its function, and a shader has no heap; "
              "allocate in the outermost function that uses it";

  for (Value result : op->getResults())
    result.setType(map(result.getType(), wanted));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        argument.setType(map(argument.getType()));
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    auto mapEach = [&](Type type) { return map(type); };
    function.setType(function.cloneTypeWith(
        llvm::map_to_vector(function.getArgumentTypes(), mapEach),
        llvm::map_to_vector(function.getResultTypes(), mapEach)));
  }
  if (unknown)
    return emitConversionError(op)
           << "the memory space of " << unknown << " has no storage class; use "
           << "#spirv.storage_class or #gpu.address_space";

  // A cast between two memory spaces of one storage class now does nothing.
  auto spaceCast = dyn_cast<memref::MemorySpaceCastOp>(op);
  if (spaceCast && spaceCast.getType() == spaceCast.getSource().getType()) {
    spaceCast.replaceAllUsesWith(spaceCast.getSource());
    spaceCast.erase();
  }
  return success();
}

LogicalResult tospirv::assignStorageClasses(Operation *root,
                                            const spirv::TargetEnv &targetEnv) {
  StorageAssigner assigner(targetEnv);
  return failure(root->walk([&](Operation *op) -> WalkResult {
                       return assigner.visit(op);
                     })
                     .wasInterrupted());
}
