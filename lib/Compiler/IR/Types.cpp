//===- Types.cpp - The types that arrays and the host hold ----------------===//

#include "Compiler/IR/Types.h"

#include "IRUtils/Sizes.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isStorable(Type elementType) {
  if (auto complex = dyn_cast<ComplexType>(elementType))
    return isa<FloatType>(complex.getElementType()) &&
           isStorable(complex.getElementType());
  // Vulkan pads a vector of three, and has none longer than four.
  if (auto vector = dyn_cast<VectorType>(elementType))
    return vector.getRank() == 1 && !vector.isScalable() &&
           llvm::is_contained({1, 2, 4}, vector.getNumElements()) &&
           isStorable(vector.getElementType());
  if (auto real = dyn_cast<FloatType>(elementType))
    return real.getWidth() <= 64;
  return isHostInteger(elementType);
}

int64_t tospirv::getStorageSize(Type elementType) {
  return *getNaturalSize(elementType);
}

int64_t tospirv::getStorageBytes(ShapedType type) {
  return type.getNumElements() * getStorageSize(type.getElementType());
}

bool tospirv::isNibble(Type type) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() == 4;
}

bool tospirv::isHostInteger(Type type) {
  return type.isIndex() ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 0 &&
          type.getIntOrFloatBitWidth() <= 64);
}

/// Returns the storage class that the conversion to SPIR-V gives `type`.
static std::optional<spirv::StorageClass> getStorageClass(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  Attribute space = memref ? memref.getMemorySpace() : Attribute();
  if (auto storage = dyn_cast_if_present<spirv::StorageClassAttr>(space))
    return storage.getValue();
  auto address = dyn_cast_if_present<gpu::AddressSpaceAttr>(space);
  if (!address)
    return spirv::mapMemorySpaceToVulkanStorageClass(space);
  if (address.getValue() == gpu::AddressSpace::Workgroup)
    return spirv::StorageClass::Workgroup;
  return address.getValue() == gpu::AddressSpace::Private
             ? spirv::StorageClass::Function
             : spirv::StorageClass::StorageBuffer;
}

bool tospirv::isWorkgroupMemory(Type type) {
  return getStorageClass(type) == spirv::StorageClass::Workgroup;
}

bool tospirv::isPrivateMemory(Type type) {
  std::optional<spirv::StorageClass> storage = getStorageClass(type);
  return storage == spirv::StorageClass::Function ||
         storage == spirv::StorageClass::Private;
}
