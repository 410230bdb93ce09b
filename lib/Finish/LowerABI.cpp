//===- LowerABI.cpp - Kernel arguments to interface variables -------------===//
//
// The entry point of a shader takes no arguments. It gets its data from global
// variables: buffers, which the host binds by descriptor set and binding, and
// one block of push constants. Attributes on a kernel's arguments say which of
// these each one is. In outline:
//
//   spirv.func @k(%buffer {spirv.interface_var_abi = <(0, 1)>},
//                 %n: i32 {tospirv.push_constant_offset = 0})
//
// becomes
//
//   spirv.GlobalVariable @k_arg_0 bind(0, 1)
//   spirv.GlobalVariable @k_push_constants : (a struct of one i32)
//   spirv.func @k() {
//     %buffer = spirv.mlir.addressof @k_arg_0
//     %n = spirv.Load (member 0 of @k_push_constants)
//   }
//   spirv.EntryPoint "GLCompute" @k
//
// Upstream's `spirv-lower-abi-attrs` does the same for buffers. But it does not
// gather push constants into one block without a binding, nor mark buffers as
// read-only or aliased. An OpenCL kernel keeps its arguments.
//
//===----------------------------------------------------------------------===//

#include "Finish/Finish.h"

#include "ConvertToSPIRV/Instruction.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "Finish/Buffers.h"
#include "Finish/DebugInfo.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

/// Replaces the arguments of one kernel by global variables.
class ArgumentLowering {
public:
  ArgumentLowering(spirv::FuncOp kernel, SymbolTable &symbols)
      : kernel(kernel), symbols(symbols),
        builder(OpBuilder::atBlockBegin(&kernel.front())) {}

  LogicalResult run();

private:
  struct PushConstant {
    BlockArgument argument;
    uint32_t offset;
  };

  LogicalResult addPushConstant(BlockArgument argument, int64_t offset);
  LogicalResult lowerBuffer(BlockArgument argument,
                            spirv::InterfaceVarABIAttr abi);
  LogicalResult lowerPushConstants();
  void markAliases();

  spirv::GlobalVariableOp createVariable(Type type, const Twine &suffix);
  Value loadMember(Value block, int32_t index);
  InFlightDiagnostic emitArgumentError(BlockArgument argument);

  spirv::FuncOp kernel;
  SymbolTable &symbols;
  OpBuilder builder;
  SmallVector<PushConstant> pushConstants;
  /// The variables at each descriptor set and binding.
  llvm::MapVector<std::pair<uint32_t, uint32_t>, SmallVector<Operation *>>
      bindings;
};

} // namespace

std::string tospirv::getAttrName(spirv::Decoration decoration) {
  return llvm::convertToSnakeFromCamelCase(stringifyDecoration(decoration));
}

/// Returns the size of a scalar, a vector or a device address. Returns nothing
/// for other types, and for a boolean, which has no layout in memory.
static std::optional<int64_t> getSizeInBytes(Type type) {
  if (isDeviceAddress(type))
    return sizeof(uint64_t);
  auto spirvType = dyn_cast<spirv::SPIRVType>(type);
  if (!spirvType || !spirvType.isScalarOrVector())
    return std::nullopt;
  return spirvType.getSizeInBytes();
}

/// Whether `argument` serves only to ask for the length of its buffer. It then
/// aliases nothing, since no memory is accessed through it.
static bool isOnlyMeasured(BlockArgument argument) {
  return argument.hasOneUse() &&
         isCoreInstruction(*argument.user_begin(), kOpArrayLength);
}

/// Hands the name of `argument`, if it has one, to the `op` that replaces it.
static void takeName(Operation *op, BlockArgument argument) {
  if (!getDebugName(argument.getLoc()).empty())
    op->setLoc(argument.getLoc());
}

InFlightDiagnostic ArgumentLowering::emitArgumentError(BlockArgument argument) {
  return emitError(kernel.getLoc())
         << "argument " << argument.getArgNumber() << " of kernel '"
         << kernel.getName() << "' ";
}

spirv::GlobalVariableOp ArgumentLowering::createVariable(Type type,
                                                         const Twine &suffix) {
  OpBuilder moduleBuilder(kernel);
  auto variable = spirv::GlobalVariableOp::create(
      moduleBuilder, kernel.getLoc(), type, (kernel.getName() + suffix).str());
  symbols.insert(variable);
  return variable;
}

Value ArgumentLowering::loadMember(Value block, int32_t index) {
  Location loc = kernel.getLoc();
  Value position = spirv::ConstantOp::create(builder, loc, builder.getI32Type(),
                                             builder.getI32IntegerAttr(index));
  Value member = spirv::AccessChainOp::create(builder, loc, block, position);
  return spirv::LoadOp::create(builder, loc, member);
}

LogicalResult ArgumentLowering::addPushConstant(BlockArgument argument,
                                                int64_t offset) {
  if (!getSizeInBytes(argument.getType()))
    return emitArgumentError(argument)
           << "is a push constant, so it must be a number or a vector, not "
           << argument.getType();
  if (!llvm::isUInt<16>(offset))
    return emitArgumentError(argument)
           << "has the push-constant offset " << offset
           << ", which is not between 0 and 65535";
  pushConstants.push_back({argument, static_cast<uint32_t>(offset)});
  return success();
}

LogicalResult ArgumentLowering::lowerBuffer(BlockArgument argument,
                                            spirv::InterfaceVarABIAttr abi) {
  auto type = dyn_cast<spirv::PointerType>(argument.getType());
  // A number or a vector is passed in a buffer of its own, as its only member.
  bool isValue = getSizeInBytes(argument.getType()).has_value();
  if (isValue)
    type = spirv::PointerType::get(
        spirv::StructType::get(argument.getType(), /*offsetInfo=*/0),
        abi.getStorageClass().value_or(spirv::StorageClass::StorageBuffer));
  if (!type || !llvm::is_contained({spirv::StorageClass::StorageBuffer,
                                    spirv::StorageClass::Uniform,
                                    spirv::StorageClass::UniformConstant,
                                    spirv::StorageClass::PushConstant},
                                   type.getStorageClass()))
    return emitArgumentError(argument)
           << "has the type " << argument.getType()
           << ", which cannot be bound; pass a number or a buffer";

  // A buffer's struct must state the offsets of its members. The conversion
  // gives them, but a module from elsewhere may not.
  auto block = dyn_cast<spirv::StructType>(type.getPointeeType());
  if (block && !block.hasOffset())
    if (spirv::StructType laidOut = VulkanLayoutUtils::decorateType(block))
      type = spirv::PointerType::get(laidOut, type.getStorageClass());

  if (!isValue && type.getStorageClass() == spirv::StorageClass::Uniform) {
    argument.setType(type);
    if (failed(layOutUniformBuffer(
            argument, [&] { return emitArgumentError(argument); })))
      return failure();
    type = cast<spirv::PointerType>(argument.getType());
  }

  unsigned index = argument.getArgNumber();
  spirv::GlobalVariableOp variable =
      createVariable(type, "_arg_" + Twine(index));
  takeName(variable, argument);
  if (type.getStorageClass() != spirv::StorageClass::PushConstant) {
    variable.setDescriptorSet(abi.getDescriptorSet());
    variable.setBinding(abi.getBinding());
    if (!isOnlyMeasured(argument))
      bindings[{abi.getDescriptorSet(), abi.getBinding()}].push_back(variable);
  }
  if (kernel.getArgAttr(index, kReadOnlyAttrName))
    variable->setAttr(getAttrName(spirv::Decoration::NonWritable),
                      builder.getUnitAttr());
  if (kernel.getArgAttr(index, kAliasedAttrName))
    variable->setAttr(getAttrName(spirv::Decoration::Aliased),
                      builder.getUnitAttr());

  if (argument.use_empty())
    return success();
  Value address =
      spirv::AddressOfOp::create(builder, kernel.getLoc(), variable);
  argument.replaceAllUsesWith(isValue ? loadMember(address, 0) : address);
  return success();
}

LogicalResult ArgumentLowering::lowerPushConstants() {
  if (pushConstants.empty())
    return success();
  llvm::sort(pushConstants, [](PushConstant a, PushConstant b) {
    return std::pair(a.offset, a.argument.getArgNumber()) <
           std::pair(b.offset, b.argument.getArgNumber());
  });
  SmallVector<Type> types;
  SmallVector<uint32_t> offsets;
  int64_t end = 0;
  for (auto [argument, offset] : pushConstants) {
    if (offset < end)
      return emitArgumentError(argument)
             << "overlaps another push constant at offset " << offset;
    end = offset + getSizeInBytes(argument.getType()).value_or(0);
    types.push_back(argument.getType());
    offsets.push_back(offset);
  }

  spirv::GlobalVariableOp variable = createVariable(
      spirv::PointerType::get(spirv::StructType::get(types, offsets),
                              spirv::StorageClass::PushConstant),
      "_push_constants");
  Value block = spirv::AddressOfOp::create(builder, kernel.getLoc(), variable);
  for (auto [index, member] : llvm::enumerate(pushConstants)) {
    Value value = loadMember(block, static_cast<int32_t>(index));
    takeName(value.getDefiningOp(), member.argument);
    member.argument.replaceAllUsesWith(value);
  }
  return success();
}

/// Variables that share a binding are the same memory, but a driver assumes
/// that two variables do not overlap unless both are marked Aliased. That is
/// harmless only if none of them is written.
void ArgumentLowering::markAliases() {
  auto isReadOnly = [](Operation *variable) {
    return variable->hasAttr(getAttrName(spirv::Decoration::NonWritable));
  };
  for (ArrayRef<Operation *> variables : llvm::make_second_range(bindings)) {
    if (variables.size() == 1 || llvm::all_of(variables, isReadOnly))
      continue;
    for (Operation *variable : variables)
      variable->setAttr(getAttrName(spirv::Decoration::Aliased),
                        builder.getUnitAttr());
  }
}

LogicalResult ArgumentLowering::run() {
  int64_t nextOffset = 0;
  for (BlockArgument argument : kernel.getArguments()) {
    unsigned index = argument.getArgNumber();
    auto abi = kernel.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
        index, spirv::getInterfaceVarABIAttrName());
    auto offset = kernel.getArgAttrOfType<IntegerAttr>(
        index, kPushConstantOffsetAttrName);
    // A device address is always a push constant, even if the conversion has
    // given it a binding by default.
    bool isPushed = offset || isDeviceAddress(argument.getType());
    if (!abi && !isPushed)
      return emitArgumentError(argument)
             << "has neither " << spirv::getInterfaceVarABIAttrName() << " nor "
             << kPushConstantOffsetAttrName;

    if (!isPushed &&
        abi.getStorageClass() != spirv::StorageClass::PushConstant) {
      if (failed(lowerBuffer(argument, abi)))
        return failure();
      continue;
    }
    // A push constant without an offset follows all earlier ones, aligned.
    int64_t size = getSizeInBytes(argument.getType()).value_or(1);
    int64_t start = offset
                        ? offset.getValue().getSExtValue()
                        : llvm::alignTo(nextOffset, llvm::PowerOf2Ceil(size));
    if (failed(addPushConstant(argument, start)))
      return failure();
    nextOffset = std::max(nextOffset, start + size);
  }
  if (failed(lowerPushConstants()))
    return failure();
  markAliases();
  return kernel.eraseArguments(BitVector(kernel.getNumArguments(), true));
}

LogicalResult tospirv::lowerABI(spirv::ModuleOp module,
                                const spirv::TargetEnv &targetEnv) {
  SymbolTable symbols(module);
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  bool isShader = module.getMemoryModel() != spirv::MemoryModel::OpenCL;
  for (spirv::FuncOp kernel : module.getOps<spirv::FuncOp>()) {
    auto abi = kernel->getAttrOfType<spirv::EntryPointABIAttr>(
        spirv::getEntryPointABIAttrName());
    if (!abi)
      continue;
    Location loc = kernel.getLoc();
    if (kernel.isExternal())
      return emitError(loc)
             << "kernel '" << kernel.getName() << "' has no body";
    if (isShader && failed(ArgumentLowering(kernel, symbols).run()))
      return failure();

    spirv::EntryPointOp::create(builder, loc,
                                isShader ? spirv::ExecutionModel::GLCompute
                                         : spirv::ExecutionModel::Kernel,
                                kernel, {});
    if (DenseI32ArrayAttr size = abi.getWorkgroupSize()) {
      if (size.size() > 3 ||
          llvm::any_of(size.asArrayRef(), [](int32_t n) { return n < 1; }))
        return emitError(loc)
               << "the workgroup size of kernel '" << kernel.getName()
               << "' must be up to three positive numbers";
      SmallVector<int32_t, 3> sizes(size.asArrayRef());
      sizes.resize(3, 1);
      spirv::ExecutionModeOp::create(builder, loc, kernel,
                                     spirv::ExecutionMode::LocalSize, sizes);
    }
    // Only OpenCL has an execution mode for the subgroup size. In Vulkan the
    // host sets it, when it creates the pipeline.
    if (std::optional<int> size = abi.getSubgroupSize()) {
      if (targetEnv.allows(spirv::Capability::SubgroupDispatch))
        spirv::ExecutionModeOp::create(
            builder, loc, kernel, spirv::ExecutionMode::SubgroupSize, *size);
      else
        kernel->setAttr(kSubgroupSizeAttrName,
                        builder.getI32IntegerAttr(*size));
    }
    kernel->removeAttr(spirv::getEntryPointABIAttrName());
  }
  return success();
}
