//===- KernelArguments.cpp - The memrefs that a kernel is given -----------===//
//
// On a CPU a memref argument is a descriptor, but a shader gets only a pointer,
// and only to a buffer. Before Flatten runs, this makes up the difference, by
// the ABI of docs/kernel-abi.md.
//
// The numbers that a type leaves open come from one more argument, the *layout
// buffer*. A view states them, in a way that Flatten understands:
//
//   gpu.func @k(%m: memref<?x?xf32>)
//
// becomes
//
//   gpu.func @k(%pointer: memref<?x?xf32>, %layout: memref<2xindex>) {
//     %rows = memref.load %layout[%c0]
//     %columns = memref.load %layout[%c1]
//     %m = memref.reinterpret_cast %pointer to offset: [0],
//              sizes: [%rows, %columns], strides: [%columns, 1]
//
// Where the lengths of the buffers tell all those numbers, they are used
// instead. An argument in workgroup or private memory becomes an allocation.
//
//===----------------------------------------------------------------------===//

#include "KernelArguments.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/Instruction.h"
#include "ConvertToSPIRV/KernelABI.h"
#include "IRUtils/HeldMemory.h"
#include "IRUtils/Sizes.h"
#include "IRUtils/ViewLayouts.h"
#include "Phases.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

/// The length of a buffer is asked in words of this many bytes.
constexpr int64_t kWordBytes = 4;

bool tospirv::isOwnedByKernel(Type type, const spirv::TargetEnv &targetEnv) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return false;
  std::optional<StorageClass> storage =
      getStorageClass(memref.getMemorySpace(), targetEnv);
  return storage == StorageClass::Function ||
         storage == StorageClass::Private ||
         (storage == StorageClass::Workgroup &&
          targetEnv.allows(spirv::Capability::Shader));
}

/// Returns how many numbers the host supplies for a memref of `type`. In the
/// identity layout, the strides follow from the sizes.
static int64_t countOpenNumbers(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (type.getLayout().isIdentity() ||
      failed(type.getStridesAndOffset(strides, offset)))
    return static_cast<int64_t>(type.getNumDynamicDims());
  return static_cast<int64_t>(type.getNumDynamicDims()) +
         llvm::count_if(strides, ShapedType::isDynamic) +
         ShapedType::isDynamic(offset);
}

/// Makes the users of `argument` use a view of it that states its whole layout.
/// `buildNext` builds each of the open numbers in turn.
static void applyLayout(LayoutBuilder &b, BlockArgument argument,
                        function_ref<Value()> buildNext) {
  auto type = cast<MemRefType>(argument.getType());
  auto get = [&](int64_t number) -> OpFoldResult {
    if (ShapedType::isDynamic(number))
      return buildNext();
    return b.getIndexAttr(number);
  };
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes = llvm::map_to_vector(type.getShape(), get);
  SmallVector<OpFoldResult> strides;
  if (type.getLayout().isIdentity()) {
    strides.assign(sizes.size(), b.getIndexAttr(1));
    for (size_t dim = sizes.size() - 1; dim > 0; --dim)
      strides[dim - 1] = ShapedType::isStatic(staticStrides[dim - 1])
                             ? get(staticStrides[dim - 1])
                             : b.getValue(b.mul(strides[dim], sizes[dim]));
  } else {
    strides = llvm::map_to_vector(staticStrides, get);
  }
  auto view = memref::ReinterpretCastOp::create(
      b, type, argument, get(staticOffset), sizes, strides);
  argument.replaceAllUsesExcept(view, view);
}

namespace {

/// Rewrites the arguments of one kernel.
class ArgumentLowering {
public:
  ArgumentLowering(FunctionOpInterface kernel,
                   const spirv::TargetEnv &targetEnv)
      : kernel(kernel), targetEnv(targetEnv),
        b(kernel.getLoc(), kernel.getContext()),
        isShader(targetEnv.allows(spirv::Capability::Shader)) {
    b.setInsertionPointToStart(&kernel.front());
  }

  LogicalResult run();

private:
  spirv::InterfaceVarABIAttr getBinding(unsigned index);
  BlockArgument appendArgument(Type type, spirv::InterfaceVarABIAttr binding);
  void eraseArguments(const BitVector &erased);

  std::optional<int64_t> getWordsPerStep(BlockArgument argument);
  Value buildLength(BlockArgument argument);
  Value appendLayoutBuffer(int64_t size);
  void supplyLayouts(ArrayRef<BlockArgument> dynamic);
  LogicalResult allocate(BlockArgument argument);

  FunctionOpInterface kernel;
  const spirv::TargetEnv &targetEnv;
  LayoutBuilder b;
  bool isShader;
};

} // namespace

//===----------------------------------------------------------------------===//
// The signature
//===----------------------------------------------------------------------===//

/// Returns the binding that an argument states, or else its default one.
spirv::InterfaceVarABIAttr ArgumentLowering::getBinding(unsigned index) {
  if (auto stated = kernel.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
          index, spirv::getInterfaceVarABIAttrName()))
    return stated;
  std::optional<StorageClass> storage;
  if (kernel.getArgumentTypes()[index].isIntOrIndexOrFloat())
    storage = StorageClass::StorageBuffer;
  return spirv::getInterfaceVarABIAttr(0, index, storage, b.getContext());
}

/// Appends a buffer that the kernel never writes.
BlockArgument
ArgumentLowering::appendArgument(Type type,
                                 spirv::InterfaceVarABIAttr binding) {
  NamedAttrList attributes;
  if (isShader) {
    attributes.set(spirv::getInterfaceVarABIAttrName(), binding);
    attributes.set(kReadOnlyAttrName, b.getUnitAttr());
  }
  unsigned index = kernel.getNumArguments();
  // This fails only for a kind of function that cannot have another argument.
  (void)kernel.insertArgument(
      index, type, attributes.getDictionary(b.getContext()), kernel.getLoc());
  return kernel.getArgument(index);
}

/// The default binding of an argument of a `gpu.func` is its position. So the
/// arguments that stay are made to state theirs.
void ArgumentLowering::eraseArguments(const BitVector &erased) {
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> all;
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    if (index < erased.size() && erased.test(index))
      continue;
    NamedAttrList attributes = kernel.getArgAttrDict(index);
    if (isShader && isa<gpu::GPUFuncOp>(kernel) &&
        !attributes.get(kPushConstantOffsetAttrName))
      attributes.set(spirv::getInterfaceVarABIAttrName(), getBinding(index));
    types.push_back(type);
    all.push_back(attributes.getDictionary(b.getContext()));
  }
  // Upstream's `eraseArguments` overlooks the attributions of a `gpu.func`.
  BitVector inBlock = erased;
  inBlock.resize(kernel.front().getNumArguments());
  kernel.front().eraseArguments(inBlock);
  kernel.setType(kernel.cloneTypeWith(types, kernel.getResultTypes()));
  kernel.setAllArgAttrs(all);
}

//===----------------------------------------------------------------------===//
// Dynamic layouts
//===----------------------------------------------------------------------===//

/// If the length of the buffer of `argument` tells its one open number, returns
/// how many words the buffer has for each unit of that number.
std::optional<int64_t>
ArgumentLowering::getWordsPerStep(BlockArgument argument) {
  auto type = cast<MemRefType>(argument.getType());
  int64_t bytes =
      getNaturalSize(type.getElementType(), getIndexBitwidth(kernel))
          .value_or(0);
  if (!isShader || !type.getLayout().isIdentity() ||
      type.getNumDynamicDims() != 1 || bytes % kWordBytes != 0 ||
      getStorageClass(type.getMemorySpace(), targetEnv) !=
          StorageClass::StorageBuffer ||
      kernel.getArgAttr(argument.getArgNumber(), kPushConstantOffsetAttrName))
    return std::nullopt;
  int64_t words = bytes / kWordBytes;
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      words = llvm::checkedMul(words, size).value_or(0);
  if (words == 0 || !llvm::isInt<32>(words))
    return std::nullopt;
  return words;
}

/// Builds the length in words of the buffer of `argument`. OpArrayLength counts
/// whole elements of a variable, and later phases may make those larger than
/// the memref's, as for wide accesses. So it is asked of a second variable, of
/// words, at the same binding.
Value ArgumentLowering::buildLength(BlockArgument argument) {
  auto words = MemRefType::get(
      ShapedType::kDynamic, b.getI32Type(), AffineMap(),
      b.getAttr<spirv::StorageClassAttr>(StorageClass::StorageBuffer));
  Value buffer =
      appendArgument(SPIRVTypeConverter(targetEnv.getAttr()).convertType(words),
                     getBinding(argument.getArgNumber()));
  Value length =
      createInstruction(b, b.getLoc(),
                        {.name = "OpArrayLength",
                         .opcode = kOpArrayLength,
                         .resultType = b.getI32Type(),
                         .operands = {buffer, /*member=*/LiteralWord{0}},
                         .isPure = true})
          ->getResult(0);
  return arith::IndexCastUIOp::create(b, b.getIndexType(), length);
}

Value ArgumentLowering::appendLayoutBuffer(int64_t size) {
  uint32_t binding = kernel.getNumArguments();
  for (unsigned index : llvm::seq(kernel.getNumArguments()))
    if (spirv::InterfaceVarABIAttr taken = getBinding(index);
        taken.getDescriptorSet() == 0)
      binding = std::max(binding, taken.getBinding() + 1);
  return appendArgument(
      MemRefType::get(size, b.getIndexType()),
      spirv::getInterfaceVarABIAttr(0, binding, std::nullopt, b.getContext()));
}

/// Gives their layouts to those of the `dynamic` arguments that need them.
/// Where each number comes from depends on the types alone, and not on which
/// are needed, so that a host can tell.
void ArgumentLowering::supplyLayouts(ArrayRef<BlockArgument> dynamic) {
  bool usesLengths = true;
  int64_t total = 0;
  for (BlockArgument argument : dynamic) {
    usesLengths &= getWordsPerStep(argument).has_value();
    total += countOpenNumbers(cast<MemRefType>(argument.getType()));
  }
  Value layoutBuffer;
  int64_t end = 0;
  for (BlockArgument argument : dynamic) {
    auto memref = cast<TypedValue<MemRefType>>(Value(argument));
    int64_t next = end;
    end += countOpenNumbers(memref.getType());
    if (!memref.getType().isStrided() || !needsDynamicLayout(memref))
      continue;
    applyLayout(b, argument, [&]() -> Value {
      if (usesLengths)
        return b.getValue(b.div(buildLength(argument),
                                getWordsPerStep(argument).value_or(1)));
      if (!layoutBuffer)
        layoutBuffer = appendLayoutBuffer(total);
      return memref::LoadOp::create(b, layoutBuffer,
                                    b.getValue(b.getIndexAttr(next++)));
    });
  }
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

/// Makes the users of `argument` use a new allocation.
LogicalResult ArgumentLowering::allocate(BlockArgument argument) {
  auto type = cast<MemRefType>(argument.getType());
  if (countOpenNumbers(type) != 0 ||
      type.getLayout().getAffineMap().getNumSymbols() != 0)
    return emitConversionError(kernel)
           << "argument " << argument.getArgNumber() << ", " << type
           << ", becomes a variable of the kernel, so its sizes, strides and "
              "offset must be static; or else allocate it inside the launch";
  Value memory;
  if (getStorageClass(type.getMemorySpace(), targetEnv) ==
      StorageClass::Workgroup)
    memory = memref::AllocOp::create(b, argument.getLoc(), type);
  else
    memory = memref::AllocaOp::create(b, argument.getLoc(), type);
  argument.replaceAllUsesWith(memory);
  return success();
}

LogicalResult ArgumentLowering::run() {
  BitVector erased(kernel.getNumArguments());
  SmallVector<BlockArgument> dynamic;
  // A kernel with held memory may still have to agree with its launch.
  bool isHeld = llvm::any_of(kernel.getArgumentTypes(), isHeldMemory);
  for (unsigned index : llvm::seq(kernel.getNumArguments())) {
    BlockArgument argument = kernel.getArgument(index);
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (isOwnedByKernel(argument.getType(), targetEnv)) {
      if (!argument.use_empty() && failed(allocate(argument)))
        return failure();
      erased.set(index);
    } else if (isa<TensorType>(argument.getType()) && argument.use_empty() &&
               !isHeld) {
      // A constant table that has been taken from the launch.
      erased.set(index);
    } else if (type && !isHeldMemory(type) && countOpenNumbers(type) != 0) {
      dynamic.push_back(argument);
    }
  }
  if (!kernel->hasAttr(kPointersOnlyAttrName))
    supplyLayouts(dynamic);
  if (erased.any())
    eraseArguments(erased);
  return success();
}

static bool isKernel(FunctionOpInterface function) {
  auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(*function);
  return !function.isExternal() &&
         (gpuFunction ? gpuFunction.isKernel()
                      : function->hasAttr(spirv::getEntryPointABIAttrName()));
}

LogicalResult tospirv::lowerKernelArguments(Operation *root,
                                            const spirv::TargetEnv &targetEnv) {
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
        if (function != root && isKernel(function) &&
            failed(ArgumentLowering(function, targetEnv).run()))
          return WalkResult::interrupt();
        return WalkResult::skip();
      });
  return failure(result.wasInterrupted());
}
