//===- AssignABI.cpp - Connect kernels and their launches -----------------===//

#include "Target/Passes.h"

#include "Bundle/Manifest.h"
#include "Dialect/Builders.h"
#include "Dialect/Shapes.h"
#include "Target/KernelInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ASSIGNABIPASS
#include "Target/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using Word = KernelInterface::Word;

//===----------------------------------------------------------------------===//
// Workgroups
//===----------------------------------------------------------------------===//

static LogicalResult setWorkgroupSize(KernelOp kernel, gpu::GPUFuncOp function,
                                      const TargetLimits &limits) {
  DenseI32ArrayAttr size = function.getKnownBlockSizeAttr();
  if (spirv::EntryPointABIAttr abi = spirv::lookupEntryPointABI(function))
    size = abi.getWorkgroupSize();
  if (!size || size.size() != 3)
    return emitError(function.getLoc(),
                     "the kernel has no workgroup size; give it a "
                     "'known_block_size' or a 'spirv.entry_point_abi'");
  int64_t invocations = 1;
  for (auto [axis, limit] : llvm::zip(size.asArrayRef(), limits.workgroupSize))
    if (axis < 1 || std::cmp_greater(axis, limit) ||
        (invocations *= axis) > limits.workgroupInvocations)
      return emitError(function.getLoc())
             << "a workgroup of " << size.asArrayRef()
             << " exceeds the target's limits of "
             << ArrayRef(limits.workgroupSize) << " and "
             << limits.workgroupInvocations << " invocations in all";
  function->setAttr(spirv::getEntryPointABIAttrName(),
                    spirv::getEntryPointABIAttr(kernel.getContext(), size));
  kernel.setWorkgroupSizeAttr(size);
  return success();
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

static SmallVector<Value> inlineWorkgroups(OpBuilder &builder, LaunchOp launch,
                                           func::FuncOp workgroups) {
  IRMapping mapping;
  mapping.map(workgroups.getArguments(), launch.getArguments());
  for (Operation &op : workgroups.front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      workgroups.front().back().getOperands(),
      [&](Value count) { return mapping.lookup(count); });
}

/// Copies the shared buffers into one new array before `launch`, and those that
/// it writes back afterwards. Returns that array, and fills in `offsets`.
static Value buildSharedArray(LaunchOp launch, const KernelInterface &interface,
                              DenseMap<unsigned, Value> &offsets) {
  OpBuilder builder(launch), after(launch->getBlock(), ++launch->getIterator());
  Location loc = launch.getLoc();
  IndexArithmetic math(builder, loc);
  ShapeResolver shapes;
  Value zero = math.constant(0), total = zero;
  Value padding = math.constant(bundle::kBindingAlignment);
  SmallVector<Value> lengths;
  for (const KernelInterface::Buffer &buffer : interface.sharedBuffers) {
    Value array = launch.getArguments()[buffer.argument];
    lengths.push_back(
        math.mul(math.product(shapes.getSizes(array)),
                 math.constant(getStorageSize(getElementTypeOrSelf(array)))));
    offsets[buffer.argument] = total;
    Value rounded = math.mul(math.ceilDiv(lengths.back(), padding), padding);
    total = math.add(total, math.max(rounded, padding));
  }
  Value shared = buildAlloc(
      builder, loc, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
      total);
  for (auto [buffer, length] : llvm::zip(interface.sharedBuffers, lengths)) {
    Value array = launch.getArguments()[buffer.argument];
    Value offset = offsets[buffer.argument];
    // A kernel may write only some elements, so even outputs are copied in.
    CopyOp::create(builder, loc, array, zero, shared, offset, length);
    if (buffer.write)
      CopyOp::create(after, loc, shared, offset, array, zero, length);
  }
  return shared;
}

static void rewriteLaunch(LaunchOp launch, const KernelInterface &interface,
                          func::FuncOp workgroups) {
  OpBuilder builder(launch);
  Location loc = launch.getLoc();
  SmallVector<Value> arguments;
  for (const KernelInterface::Buffer &buffer : interface.buffers)
    arguments.append(buffer.pieces, launch.getArguments()[buffer.argument]);
  DenseMap<unsigned, Value> offsets;
  if (!interface.sharedBuffers.empty())
    arguments.push_back(buildSharedArray(launch, interface, offsets));

  SmallVector<Value> words =
      llvm::map_to_vector(interface.words, [&](Word word) -> Value {
        Value value = launch.getArguments()[word.argument];
        if (word.kind != Word::Kind::High)
          return word.kind == Word::Kind::Low ? value : offsets[word.argument];
        return arith::ShRSIOp::create(
            builder, loc, value,
            arith::ConstantIntOp::create(builder, loc, value.getType(), 32));
      });
  if (auto spilled = ArrayRef(words).drop_front(interface.numPushed);
      !spilled.empty()) {
    for (Value word : spilled)
      if (word.getType().isIndex())
        buildIndexCheck(builder, loc, word);
    arguments.push_back(WriteOp::create(
        builder, loc,
        RankedTensorType::get(std::ssize(spilled), builder.getI32Type()),
        spilled));
  }
  llvm::append_range(arguments,
                     ArrayRef(words).take_front(interface.numPushed));

  LaunchOp::create(builder, loc, launch.getKernel(),
                   inlineWorkgroups(builder, launch, workgroups), arguments);
  launch.erase();
}

static LogicalResult assignABI(KernelOp kernel, ArrayRef<LaunchOp> launches,
                               const TargetLimits &limits) {
  gpu::GPUFuncOp function;
  kernel.walk<WalkOrder::PreOrder>([&](gpu::GPUFuncOp candidate) {
    if (candidate.isKernel())
      function = candidate;
    return WalkResult::skip();
  });
  if (!function)
    return kernel.emitError("expected a kernel function in a gpu.module");
  // Nothing launches a kernel that its author supplied, and knows the ABI of.
  auto workgroups = kernel.lookupSymbol<func::FuncOp>(KernelOp::workgroupsName);
  if (failed(setWorkgroupSize(kernel, function, limits)))
    return failure();
  FailureOr<KernelInterface> interface = lowerKernelInterface(
      kernel, function, limits, /*keepsArguments=*/!workgroups);
  if (failed(interface) || !workgroups)
    return interface;
  for (LaunchOp launch : launches)
    rewriteLaunch(launch, *interface, workgroups);
  workgroups.erase();
  return success();
}

namespace {
struct AssignABIPass : tospirv::impl::AssignABIPassBase<AssignABIPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    llvm::StringMap<SmallVector<LaunchOp>> launches;
    for (auto function : module.getOps<func::FuncOp>())
      function.walk([&](LaunchOp launch) {
        launches[launch.getKernel()].push_back(launch);
      });
    TargetLimits limits = getTarget(module).limits;
    for (auto kernel : module.getOps<KernelOp>())
      if (failed(assignABI(kernel, launches[kernel.getSymName()], limits)))
        return signalPassFailure();
  }
};
} // namespace
