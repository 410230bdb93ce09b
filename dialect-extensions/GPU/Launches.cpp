//===- Launches.cpp - What launches say of their kernels ------------------===//
//
// Outlining makes an argument of every value that a launch uses from outside.
// Some of those cannot be passed to a shader, such as a view of workgroup
// memory, and others should not be, such as a loop's constant step. So before a
// kernel is converted, the host's ops that make such values are *sunk*: copied
// into the kernel.
//
//   %tile = memref.alloc() : memref<16xf32, #gpu.address_space<workgroup>>
//   gpu.launch_func @m::@f_kernel ... args(%c0, %tile)
//
//   gpu.func @f_kernel(%i: index, %t: memref<16xf32, ...>) {
//     memref.load %t[%i]
//
// becomes
//
//   gpu.func @f_kernel(%i: index, %t: memref<16xf32, ...>) {
//     %c0 = arith.constant 0 : index
//     %tile = memref.alloc() : memref<16xf32, #gpu.address_space<workgroup>>
//     memref.load %tile[%c0]
//
// The signature stays, so the launch is still valid. The sizes of the workgroup
// and of its dynamic memory, which a shader has fixed, come from the launches
// too. docs/kernel-abi.md has the rules.
//
//===----------------------------------------------------------------------===//

#include "Launches.h"

#include "ConvertToSPIRV/RootUsersInterface.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "MemRef/KernelArguments.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace mlir::tospirv;
using gpu::LaunchFuncOp;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// How many ops back `evaluate` looks. It caches nothing, so its work can grow
/// exponentially with this.
constexpr int kMaxEvaluationDepth = 6;

/// Returns the value of an integer that the host computes from constants, if it
/// fits an index of any width. Mapping loops to a GPU leaves such arithmetic,
/// as in `affine.apply (%c8 - %c0) ceildiv %c1`.
static std::optional<int32_t> evaluate(Value value,
                                       int depth = kMaxEvaluationDepth) {
  auto narrow = [](OpFoldResult number) -> std::optional<int32_t> {
    std::optional<int64_t> constant = getConstantIntValue(number);
    if (!constant || !llvm::isInt<32>(*constant))
      return std::nullopt;
    return static_cast<int32_t>(*constant);
  };
  if (std::optional<int32_t> constant = narrow(value))
    return constant;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumResults() != 1 ||
      !llvm::is_contained({"affine", "arith"},
                          op->getName().getDialectNamespace()) ||
      op->getNumRegions() != 0 || !isMemoryEffectFree(op))
    return std::nullopt;
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands()) {
    std::optional<int32_t> constant;
    if (!operand.getType().isIndex() ||
        !(constant = evaluate(operand, depth - 1)))
      return std::nullopt;
    operands.push_back(IntegerAttr::get(operand.getType(), *constant));
  }
  // A folder may change its op, so it gets a copy.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult> results;
  if (failed(copy->fold(operands, results)) || results.empty())
    return std::nullopt;
  return narrow(results.front());
}

/// Whether `op` is a constant that the conversion can take.
static bool isConstant(Operation *op) {
  return (op->hasTrait<OpTrait::ConstantLike>() ||
          isa<vector::ConstantMaskOp, vector::StepOp>(op)) &&
         isa_and_present<ConvertToSPIRVPatternInterface>(op->getDialect()) &&
         !isa<BaseMemRefType, FunctionType>(op->getResult(0).getType());
}

/// Whether outlining has made `kernel` from the place where its one `launch` is
/// now. Nothing else can be meant to launch it then. A kernel that was written
/// by hand is public, and a host outside the IR may pass it other values.
static bool isOutlinedFrom(gpu::GPUFuncOp kernel, LaunchFuncOp launch) {
  auto host = launch->getParentOfType<SymbolOpInterface>();
  return host && host.getNameAttr() &&
         kernel.getName() == (host.getName() + "_kernel").str();
}

//===----------------------------------------------------------------------===//
// Sinking
//===----------------------------------------------------------------------===//

namespace {

/// Copies values of the host into the kernel of one launch.
class Sinker {
public:
  Sinker(gpu::GPUFuncOp kernel, LaunchFuncOp launch)
      : kernel(kernel), launch(launch),
        builder(OpBuilder::atBlockBegin(&kernel.front())) {}

  /// Returns the kernel's copy of `value`, or null if it is no constant.
  Value sinkConstant(Value value);
  /// Returns the kernel's copy of `memref`, a view of an allocation or of a
  /// global. Null if it is not, or needs a number that only the host has.
  Value sinkMemory(Value memref);

private:
  /// Makes each operand of `op` that is no memref available in the kernel.
  LogicalResult sinkNumbers(Operation *op);
  void sinkGlobal(memref::GetGlobalOp use);

  gpu::GPUFuncOp kernel;
  LaunchFuncOp launch;
  OpBuilder builder;
  IRMapping copies;
};

} // namespace

/// Returns the views that lead to `memref`, from the last to the first, and
/// sets `memref` to the memory that they view.
static SmallVector<Operation *> stripViews(Value &memref) {
  SmallVector<Operation *> views;
  while (isa_and_present<ViewLikeOpInterface, memref::TransposeOp>(
      memref.getDefiningOp())) {
    views.push_back(memref.getDefiningOp());
    memref = views.back()->getOperand(0);
  }
  return views;
}

Value Sinker::sinkConstant(Value value) {
  if (std::optional<int32_t> number = evaluate(value);
      number && value.getType().isIndex())
    return arith::ConstantIndexOp::create(builder, value.getLoc(), *number);
  Operation *op = value.getDefiningOp();
  return op && isConstant(op) ? builder.clone(*op)->getResult(0) : Value();
}

LogicalResult Sinker::sinkNumbers(Operation *op) {
  for (Value operand : op->getOperands()) {
    if (isa<BaseMemRefType>(operand.getType()) || copies.contains(operand))
      continue;
    Value copy = sinkConstant(operand);
    for (auto [passed, argument] :
         llvm::zip(launch.getKernelOperands(), kernel.getArguments()))
      if (!copy && passed == operand)
        copy = argument;
    if (!copy)
      return failure();
    copies.map(operand, copy);
  }
  return success();
}

/// Outlining has copied the global already if the kernel also names it itself.
void Sinker::sinkGlobal(memref::GetGlobalOp use) {
  if (!SymbolTable::lookupNearestSymbolFrom(kernel, use.getNameAttr()))
    OpBuilder(kernel).clone(
        *SymbolTable::lookupNearestSymbolFrom(use, use.getNameAttr()));
}

Value Sinker::sinkMemory(Value memref) {
  Value base = memref;
  SmallVector<Operation *> ops = stripViews(base);
  // A cast may have brought other memory into this memory space.
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
          base.getDefiningOp()) ||
      llvm::any_of(ops,
                   llvm::IsaPred<memref::MemorySpaceCastOp, memref::ReshapeOp>))
    return {};
  ops.push_back(base.getDefiningOp());
  if (llvm::any_of(ops, [&](Operation *op) { return failed(sinkNumbers(op)); }))
    return {};
  if (auto use = base.getDefiningOp<memref::GetGlobalOp>())
    sinkGlobal(use);
  for (Operation *op : llvm::reverse(ops))
    if (!copies.contains(op))
      builder.clone(*op, copies);
  return copies.lookup(memref);
}

//===----------------------------------------------------------------------===//
// Memory that the shader owns
//===----------------------------------------------------------------------===//

/// Emits an error if the host reads or writes `base`, or a view of it. The
/// kernel gets memory of its own, so the two would not see each other's values.
static LogicalResult checkHostIgnores(Value base, LaunchFuncOp launch) {
  SmallVector<Value> pending = {base};
  while (!pending.empty()) {
    Value memref = pending.pop_back_val();
    for (Operation *user : memref.getUsers()) {
      if (isa<ViewLikeOpInterface, memref::TransposeOp>(user))
        pending.push_back(user->getResult(0));
      auto effects = dyn_cast<MemoryEffectOpInterface>(user);
      if (!effects || (!effects.getEffectOnValue<MemoryEffects::Read>(memref) &&
                       !effects.getEffectOnValue<MemoryEffects::Write>(memref)))
        continue;
      InFlightDiagnostic error = emitConversionError(launch);
      error << "the host accesses " << memref.getType()
            << ", which exists only while the kernel runs; move the access "
               "into the launch, or use global memory";
      error.attachNote(user->getLoc()) << "the access is here";
      return error;
    }
  }
  return success();
}

/// Checks the workgroup and private memory that `launch` passes, and if there
/// is a `sinker`, sinks it. An argument that is left will become a variable of
/// its own, so it may not share memory with another.
static LogicalResult adoptMemory(gpu::GPUFuncOp kernel, LaunchFuncOp launch,
                                 Sinker *sinker,
                                 const spirv::TargetEnv &targetEnv) {
  // For each allocation or global, whether an argument that views it is left.
  DenseMap<const void *, bool> isLeft;
  for (auto [passed, argument] :
       llvm::zip(launch.getKernelOperands(), kernel.getArguments())) {
    if (!isOwnedByKernel(argument.getType(), targetEnv) || argument.use_empty())
      continue;
    Value base = passed;
    stripViews(base);
    if (failed(checkHostIgnores(base, launch)))
      return failure();
    Value copy = sinker ? sinker->sinkMemory(passed) : Value();
    if (copy)
      argument.replaceAllUsesWith(copy);

    auto global = base.getDefiningOp<memref::GetGlobalOp>();
    auto [entry, isFirst] =
        isLeft.try_emplace(global ? global.getNameAttr().getAsOpaquePointer()
                                  : base.getAsOpaquePointer(),
                           !copy);
    if (!isFirst && (entry->second || !copy))
      return emitConversionError(launch)
             << "argument " << argument.getArgNumber()
             << " shares workgroup or private memory with an earlier one; "
                "pass the memory once, and make the views in the kernel";
  }
  return success();
}

/// Replaces `gpu.dynamic_shared_memory` in `kernel` by an allocation of the
/// largest size that `launches` ask for, if all those are constant.
static void allocateDynamicMemory(gpu::GPUFuncOp kernel,
                                  ArrayRef<LaunchFuncOp> launches) {
  int32_t bytes = 0;
  for (LaunchFuncOp launch : launches) {
    Value size = launch.getDynamicSharedMemorySize();
    std::optional<int32_t> constant = size ? evaluate(size) : std::nullopt;
    if (!constant)
      return;
    bytes = std::max(bytes, *constant);
  }
  Value memory;
  kernel.walk([&](gpu::DynamicSharedMemoryOp op) {
    if (!memory) {
      auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), &kernel.front());
      auto type = cast<MemRefType>(op.getType());
      memory = memref::AllocOp::create(b, type.clone({bytes}));
      memory = memref::CastOp::create(b, type, memory);
    }
    op.replaceAllUsesWith(memory);
    op.erase();
  });
}

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

/// Gives `kernel` a `known_block_size` if it lacks one and `launches` agree.
static void inferBlockSize(gpu::GPUFuncOp kernel,
                           ArrayRef<LaunchFuncOp> launches) {
  if (kernel.getKnownBlockSize() ||
      kernel->hasAttr(spirv::getEntryPointABIAttrName()))
    return;
  SmallVector<int32_t, 3> agreed;
  for (LaunchFuncOp launch : launches) {
    SmallVector<int32_t, 3> sizes;
    for (Value size : {launch.getBlockSizeX(), launch.getBlockSizeY(),
                       launch.getBlockSizeZ()})
      if (std::optional<int32_t> constant = evaluate(size))
        sizes.push_back(*constant);
    if (sizes.size() != 3 || (!agreed.empty() && sizes != agreed))
      return;
    agreed = sizes;
  }
  kernel.setKnownBlockSize(agreed);
}

static LogicalResult specialize(gpu::GPUFuncOp kernel,
                                ArrayRef<LaunchFuncOp> launches,
                                const spirv::TargetEnv &targetEnv) {
  inferBlockSize(kernel, launches);
  allocateDynamicMemory(kernel, launches);
  if (launches.size() > 1)
    return success(llvm::all_of(launches, [&](LaunchFuncOp launch) {
      return succeeded(adoptMemory(kernel, launch, nullptr, targetEnv));
    }));

  LaunchFuncOp launch = launches.front();
  Sinker sinker(kernel, launch);
  if (isOutlinedFrom(kernel, launch))
    for (auto [passed, argument] :
         llvm::zip(launch.getKernelOperands(), kernel.getArguments()))
      if (Value constant = sinker.sinkConstant(passed))
        argument.replaceAllUsesWith(constant);
  return adoptMemory(kernel, launch, &sinker, targetEnv);
}

namespace {

struct LaunchInterface final : RootUsersInterface {
  using RootUsersInterface::RootUsersInterface;

  Operation *findUsedRoot(Operation *op,
                          SymbolTableCollection &symbols) const override {
    auto launch = dyn_cast<LaunchFuncOp>(op);
    return launch ? symbols.lookupNearestSymbolFrom(
                        op, launch.getKernelModuleName())
                  : nullptr;
  }

  LogicalResult
  specializeRoot(Operation *root, ArrayRef<Operation *> users,
                 const spirv::TargetEnv &targetEnv) const override {
    DenseMap<StringAttr, SmallVector<LaunchFuncOp, 1>> launches;
    for (Operation *user : users) {
      auto launch = cast<LaunchFuncOp>(user);
      launches[launch.getKernelName()].push_back(launch);
    }
    for (auto kernel : root->getRegion(0).getOps<gpu::GPUFuncOp>())
      if (auto found = launches.find(kernel.getNameAttr());
          found != launches.end() &&
          failed(specialize(kernel, found->second, targetEnv)))
        return failure();
    return success();
  }
};

} // namespace

void tospirv::registerLaunchInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, gpu::GPUDialect *dialect) {
    dialect->addInterfaces<LaunchInterface>();
  });
}
