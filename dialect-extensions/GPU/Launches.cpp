//===- Launches.cpp - What launches say of their kernels ------------------===//
//
// Outlining makes an argument of every value that a launch uses from outside.
// Some of those cannot be passed to a shader, such as a view of workgroup
// memory, and others should not be, such as a loop's constant step. So before a
// kernel is converted, the host's ops that make such values are *sunk*: copied
// into the kernel.
//
//   %tile = memref.alloc() : memref<16xf32, #gpu.address_space<workgroup>>
//   gpu.launch_func @f_kernel::@f_kernel ... args(%c0, %tile)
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
// The signature stays, so the launch is still valid. The launches also tell
// which buffers overlap, and the sizes of the workgroup and of its dynamic
// memory, which a shader has fixed. docs/kernel-abi.md has the rules.
//
//===----------------------------------------------------------------------===//

#include "Launches.h"

#include "ConvertToSPIRV/RootUsersInterface.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "MemRef/KernelArguments.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringExtras.h"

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

/// Whether `op` is a constant that the conversion can take. An index that has a
/// value is left to `evaluate`.
static bool isConstant(Operation *op) {
  return (op->hasTrait<OpTrait::ConstantLike>() ||
          isa<vector::ConstantMaskOp, vector::StepOp>(op)) &&
         isa_and_present<ConvertToSPIRVPatternInterface>(op->getDialect()) &&
         !isa<BaseMemRefType, FunctionType>(op->getResult(0).getType()) &&
         !(op->getResult(0).getType().isIndex() &&
           getConstantIntValue(op->getResult(0)));
}

/// Whether `kernel`, whose one launch is `launch`, is as outlining leaves it:
/// it is named after the launching function, and is the only kernel of a module
/// of the same name. Outlining numbers the modules of a function's later
/// launches.
static bool isOutlinedFrom(gpu::GPUFuncOp kernel, LaunchFuncOp launch) {
  auto host = launch->getParentOfType<SymbolOpInterface>();
  if (!host || !host.getNameAttr() ||
      kernel.getName() != (host.getName() + "_kernel").str())
    return false;
  StringRef name = launch.getKernelModuleName();
  return name.consume_front(kernel.getName()) &&
         (name.empty() ||
          (name.consume_front("_") && llvm::all_of(name, llvm::isDigit))) &&
         llvm::count_if(kernel->getBlock()->getOps<gpu::GPUFuncOp>(),
                        [](gpu::GPUFuncOp each) { return each.isKernel(); }) ==
             1;
}

/// Appends the operands of `op` that are bounds of a loop or of a mask, or
/// positions or sizes in an array.
static void appendPositions(Operation *op, SetVector<Value> &positions) {
  auto isArray = llvm::IsaPred<BaseMemRefType, TensorType>;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    for (OpOperand &operand : op->getOpOperands())
      if (!llvm::is_contained(loop.getInitsMutable(), operand))
        positions.insert(operand.get());
    return;
  }
  // Indices follow their array. An index before it is the value to be stored.
  bool areIndices = isa<vector::CreateMaskOp>(op) ||
                    llvm::any_of(op->getResultTypes(), isArray);
  for (Value operand : op->getOperands()) {
    areIndices |= isArray(operand.getType());
    if (areIndices && operand.getType().isIndex())
      positions.insert(operand);
  }
}

/// Returns the integers of `kernel` that its bounds, positions and sizes are
/// computed from.
static SetVector<Value> findPositions(gpu::GPUFuncOp kernel) {
  SetVector<Value> positions;
  kernel.walk([&](Operation *op) { appendPositions(op, positions); });
  for (size_t next = 0; next != positions.size(); ++next) {
    Value value = positions[next];
    Operation *op = value.getDefiningOp();
    SmallVector<Value> sources;
    if (auto branch = dyn_cast_if_present<scf::IfOp>(op)) {
      unsigned number = cast<OpResult>(value).getResultNumber();
      sources = {branch.thenYield().getOperand(number),
                 branch.elseYield().getOperand(number)};
    } else if (auto loop = dyn_cast_if_present<scf::ForOp>(op)) {
      sources = {loop.getTiedLoopRegionIterArg(cast<OpResult>(value))};
    } else if (op) {
      sources = op->getOperands();
    } else if (auto loop =
                   dyn_cast<scf::ForOp>(value.getParentBlock()->getParentOp());
               loop && value != loop.getInductionVar()) {
      auto argument = cast<BlockArgument>(value);
      sources = {loop.getTiedLoopInit(argument)->get(),
                 loop.getTiedLoopYieldedValue(argument)->get()};
    }
    for (Value source : sources)
      if (source.getType().isIntOrIndex())
        positions.insert(source);
  }
  return positions;
}

/// Returns the arguments of `kernel` that are to be replaced if `launch` passes
/// a constant. A host outside the IR could pass another value, and would be
/// ignored. So those are only the arguments that outlining has made, and of
/// them only the ones that would cost more than one load of a scalar.
static SmallVector<BlockArgument> findFixedArguments(gpu::GPUFuncOp kernel,
                                                     LaunchFuncOp launch) {
  bool isOutlined = isOutlinedFrom(kernel, launch);
  SetVector<Value> positions;
  if (isOutlined)
    positions = findPositions(kernel);
  SmallVector<BlockArgument> fixed;
  for (auto [passed, argument] :
       llvm::zip(launch.getKernelOperands(), kernel.getArguments())) {
    unsigned number = argument.getArgNumber();
    // Whoever says where an argument is bound means to bind it.
    bool isPlaced =
        kernel.getArgAttr(number, spirv::getInterfaceVarABIAttrName()) ||
        kernel.getArgAttr(number, kPushConstantOffsetAttrName);
    // No host can pass a tensor, and poison has no value to pass.
    if (isa<TensorType>(argument.getType()) ||
        (isOutlined && !isPlaced &&
         (positions.contains(argument) || isa<VectorType>(argument.getType()) ||
          passed.getDefiningOp<ub::PoisonOp>())))
      fixed.push_back(argument);
  }
  return fixed;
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
  LogicalResult sinkGlobal(memref::GetGlobalOp use);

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

/// Returns a key for `base`, which is no view. It is the same for all uses of
/// one global.
static const void *identify(Value base) {
  auto use = base.getDefiningOp<memref::GetGlobalOp>();
  return use ? use.getNameAttr().getAsOpaquePointer()
             : base.getAsOpaquePointer();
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
/// Fails if something else has its name in the kernel's module.
LogicalResult Sinker::sinkGlobal(memref::GetGlobalOp use) {
  Operation *global =
      SymbolTable::lookupNearestSymbolFrom(use, use.getNameAttr());
  if (Operation *namesake =
          SymbolTable::lookupNearestSymbolFrom(kernel, use.getNameAttr()))
    return success(OperationEquivalence::isEquivalentTo(
        namesake, global, OperationEquivalence::IgnoreLocations));
  OpBuilder(kernel).clone(*global);
  return success();
}

Value Sinker::sinkMemory(Value memref) {
  Value base = memref;
  SmallVector<Operation *> ops = stripViews(base);
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
          base.getDefiningOp()) ||
      llvm::any_of(ops, llvm::IsaPred<memref::ReshapeOp>))
    return {};
  ops.push_back(base.getDefiningOp());
  if (llvm::any_of(ops, [&](Operation *op) { return failed(sinkNumbers(op)); }))
    return {};
  if (auto use = base.getDefiningOp<memref::GetGlobalOp>();
      use && failed(sinkGlobal(use)))
    return {};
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
    Value base = passed;
    stripViews(base);
    // The two differ if the host has cast the memory to another space.
    bool isOwned = isOwnedByKernel(base.getType(), targetEnv);
    bool looksOwned = isOwnedByKernel(argument.getType(), targetEnv);
    if ((!isOwned && !looksOwned) || argument.use_empty())
      continue;
    if (isOwned && failed(checkHostIgnores(base, launch)))
      return failure();
    Value copy = sinker && isOwned ? sinker->sinkMemory(passed) : Value();
    if (copy)
      argument.replaceAllUsesWith(copy);
    else if (isOwned != looksOwned)
      return emitConversionError(launch)
             << "argument " << argument.getArgNumber() << " is cast from "
             << base.getType() << " to " << argument.getType()
             << ", and a host can bind only buffers; pass the memory as it is, "
                "and cast it in the kernel";

    auto [entry, isFirst] = isLeft.try_emplace(identify(base), !copy);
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

/// Marks the buffers of `kernel` for which `launch` passes views of the same
/// memory. A driver would otherwise assume that they do not overlap.
static void markAliases(gpu::GPUFuncOp kernel, LaunchFuncOp launch,
                        const spirv::TargetEnv &targetEnv) {
  DenseMap<const void *, unsigned> firstUses;
  for (auto [number, passed] : llvm::enumerate(launch.getKernelOperands())) {
    Value base = passed;
    stripViews(base);
    if (!isa<BaseMemRefType>(passed.getType()) ||
        isOwnedByKernel(base.getType(), targetEnv))
      continue;
    auto [first, isFirst] = firstUses.try_emplace(identify(base), number);
    if (isFirst)
      continue;
    auto mark = UnitAttr::get(kernel.getContext());
    kernel.setArgAttr(first->second, kAliasedAttrName, mark);
    kernel.setArgAttr(number, kAliasedAttrName, mark);
  }
}

static LogicalResult specialize(gpu::GPUFuncOp kernel,
                                ArrayRef<LaunchFuncOp> launches,
                                const spirv::TargetEnv &targetEnv) {
  inferBlockSize(kernel, launches);
  allocateDynamicMemory(kernel, launches);
  // OpenCL assumes that any two pointers may overlap.
  if (targetEnv.allows(spirv::Capability::Shader))
    for (LaunchFuncOp launch : launches)
      markAliases(kernel, launch, targetEnv);
  if (launches.size() > 1)
    return success(llvm::all_of(launches, [&](LaunchFuncOp launch) {
      return succeeded(adoptMemory(kernel, launch, nullptr, targetEnv));
    }));

  LaunchFuncOp launch = launches.front();
  Sinker sinker(kernel, launch);
  for (BlockArgument argument : findFixedArguments(kernel, launch))
    if (Value constant = sinker.sinkConstant(
            launch.getKernelOperand(argument.getArgNumber())))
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
