//===- VCECollector.cpp - What SPIR-V ops ask of a target -----------------===//

#include "Conversion/VCECollector.h"

#include "ConvertToSPIRV/Instruction.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Capability;
using spirv::Extension;
using spirv::Version;

/// Returns the version that took `extension` into the core specification.
static std::optional<Version> getCoreVersion(Extension extension) {
  switch (extension) {
  case Extension::SPV_KHR_16bit_storage:
  case Extension::SPV_KHR_storage_buffer_storage_class:
  case Extension::SPV_KHR_variable_pointers:
    return Version::V_1_3;
  case Extension::SPV_KHR_float_controls:
  case Extension::SPV_KHR_no_integer_wrap_decoration:
    return Version::V_1_4;
  case Extension::SPV_EXT_physical_storage_buffer:
  case Extension::SPV_KHR_8bit_storage:
  case Extension::SPV_KHR_physical_storage_buffer:
  case Extension::SPV_KHR_vulkan_memory_model:
    return Version::V_1_5;
  case Extension::SPV_KHR_integer_dot_product:
  case Extension::SPV_KHR_non_semantic_info:
    return Version::V_1_6;
  default:
    return std::nullopt;
  }
}

template <typename Enum>
static std::string joinAlternatives(ArrayRef<Enum> alternatives) {
  auto name = [](Enum each) { return spirv::stringifyEnum(each); };
  return llvm::join(llvm::map_range(alternatives, name), " or ");
}

bool VCECollector::add(std::optional<Version> least) {
  if (least > targetEnv.getVersion()) {
    missing = ("SPIR-V " + spirv::stringifyVersion(*least)).str();
    return false;
  }
  version = std::max(version, least.value_or(version));
  return true;
}

bool VCECollector::add(ArrayRef<Extension> alternatives) {
  if (std::optional<Extension> chosen = targetEnv.allows(alternatives)) {
    // A target also allows the extensions that its version has absorbed. Unless
    // it lists this one by name, the device may not accept a module that
    // declares it, so require the version instead.
    std::optional<Version> core = getCoreVersion(*chosen);
    if (core &&
        !llvm::is_contained(targetEnv.getAttr().getExtensions(), *chosen))
      return add(core);
    extensions.insert(*chosen);
    return true;
  }
  for (Extension extension : alternatives)
    if (std::optional<Version> core = getCoreVersion(extension))
      if (add(core))
        return true;
  missing = "the extension " + joinAlternatives(alternatives);
  return false;
}

bool VCECollector::add(ArrayRef<Capability> alternatives) {
  std::optional<Capability> chosen = targetEnv.allows(alternatives);
  if (!chosen) {
    missing = "the capability " + joinAlternatives(alternatives);
    return false;
  }
  if (capabilities.contains(*chosen))
    return true;
  // A capability itself comes with an extension, or with a version.
  std::optional<ArrayRef<Extension>> enablers = spirv::getExtensions(*chosen);
  // Groups has been in the core since SPIR-V 1.0, and OpenCL takes it as it is.
  // MLIR lists an extension for it, but only Vulkan needs that.
  if (*chosen == Capability::Groups && !targetEnv.allows(Capability::Shader))
    enablers.reset();
  if (enablers ? !add(*enablers) : !add(spirv::getMinVersion(*chosen)))
    return false;
  capabilities.insert(*chosen);
  return true;
}

bool VCECollector::add(Type type) {
  if (allowedTypes.contains(type))
    return true;
  auto spirvType = dyn_cast<spirv::SPIRVType>(type);
  if (!spirvType) {
    missing.clear();
    return false;
  }
  SmallVector<ArrayRef<Capability>, 8> typeCapabilities;
  SmallVector<ArrayRef<Extension>, 4> typeExtensions;
  spirvType.getCapabilities(typeCapabilities);
  spirvType.getExtensions(typeExtensions);
  // MLIR does not say so, but narrow types need the same behind a device
  // address as in a storage buffer.
  if (auto pointer = dyn_cast<spirv::PointerType>(type);
      pointer &&
      pointer.getStorageClass() == spirv::StorageClass::PhysicalStorageBuffer) {
    auto pointee = cast<spirv::SPIRVType>(pointer.getPointeeType());
    pointee.getCapabilities(typeCapabilities,
                            spirv::StorageClass::StorageBuffer);
    pointee.getExtensions(typeExtensions, spirv::StorageClass::StorageBuffer);
  }
  auto addEach = [&](auto each) { return add(each); };
  if (!llvm::all_of(typeCapabilities, addEach) ||
      !llvm::all_of(typeExtensions, addEach))
    return false;
  allowedTypes.insert(type);
  return true;
}

bool VCECollector::add(Operation *op) {
  auto addEach = [&](auto each) { return add(each); };
  if (auto query = dyn_cast<spirv::QueryMinVersionInterface>(op))
    if (!add(query.getMinVersion()))
      return false;
  if (auto query = dyn_cast<spirv::QueryCapabilityInterface>(op))
    if (!llvm::all_of(query.getCapabilities(), addEach))
      return false;
  if (auto query = dyn_cast<spirv::QueryExtensionInterface>(op))
    if (!llvm::all_of(query.getExtensions(), addEach))
      return false;
  return llvm::all_of(op->getOperandTypes(), addEach) &&
         llvm::all_of(op->getResultTypes(), addEach) && addUndeclared(op);
}

/// Adds what `op` needs although its availability interfaces do not say so: the
/// capabilities of a built-in variable and of an atomic on certain types, and
/// the needs of an instruction that the dialect lacks.
bool VCECollector::addUndeclared(Operation *op) {
  if (spirv::VerCapExtAttr needs = getInstructionNeeds(op)) {
    auto addEach = [&](auto each) { return add(each); };
    return add(needs.getVersion()) &&
           llvm::all_of(needs.getCapabilities(), addEach) &&
           llvm::all_of(needs.getExtensions(), addEach);
  }
  if (auto variable = dyn_cast<spirv::GlobalVariableOp>(op)) {
    std::optional<spirv::BuiltIn> builtIn =
        spirv::symbolizeBuiltIn(variable.getBuiltIn().value_or(""));
    if (builtIn)
      if (auto alternatives = spirv::getCapabilities(*builtIn))
        if (!add(*alternatives))
          return false;
    return add(variable.getType());
  }
  if (isa<spirv::AtomicAndOp, spirv::AtomicCompareExchangeOp,
          spirv::AtomicExchangeOp, spirv::AtomicIAddOp,
          spirv::AtomicIDecrementOp, spirv::AtomicIIncrementOp,
          spirv::AtomicISubOp, spirv::AtomicOrOp, spirv::AtomicSMaxOp,
          spirv::AtomicSMinOp, spirv::AtomicUMaxOp, spirv::AtomicUMinOp,
          spirv::AtomicXorOp>(op))
    return !op->getResult(0).getType().isInteger(64) ||
           add(Capability::Int64Atomics);
  if (isa<spirv::EXTAtomicFAddOp>(op)) {
    Type type = op->getResult(0).getType();
    return add(type.isF64()   ? Capability::AtomicFloat64AddEXT
               : type.isF32() ? Capability::AtomicFloat32AddEXT
                              : Capability::AtomicFloat16AddEXT);
  }
  return true;
}

spirv::VerCapExtAttr VCECollector::getAttr() const {
  auto sorted = [](const auto &set) {
    auto list = llvm::to_vector(set);
    llvm::sort(list);
    return list;
  };
  return spirv::VerCapExtAttr::get(version, sorted(capabilities),
                                   sorted(extensions), targetEnv.getContext());
}
