//===- SubgroupSize.cpp - The subgroup size of a given kernel -------------===//
//
// A device with a range of subgroup sizes lets its driver choose one for each
// pipeline, and leave lanes idle. Code that its author has written for
// subgroups seldom expects either, so such a kernel requires a size. That is
// the one in its `spirv.entry_point_abi`, or else one that suits its ops:
//
//   gpu.shuffle xor %x, %c1, %c32 : f32      // at least 32 lanes
//
//===----------------------------------------------------------------------===//

#include "Compiler/Backends/SubgroupSize.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

static bool isMatrixOp(Operation *op) {
  return llvm::any_of(
      op->getResultTypes(),
      llvm::IsaPred<gpu::MMAMatrixType, spirv::CooperativeMatrixType>);
}

/// Returns how many lanes `op` expects a subgroup to have at least, or 0 if it
/// has nothing to do with subgroups.
static int64_t getExpectedLanes(Operation *op) {
  return TypeSwitch<Operation *, int64_t>(op)
      .Case([](gpu::ShuffleOp shuffle) {
        return getConstantIntValue(shuffle.getWidth()).value_or(1);
      })
      .Case([](gpu::RotateOp rotate) { return rotate.getWidth(); })
      .Case([](gpu::SubgroupReduceOp reduce) {
        return int64_t(reduce.getClusterSize().value_or(1)) *
               reduce.getClusterStride();
      })
      .Case<gpu::LaneIdOp, gpu::NumSubgroupsOp, gpu::SubgroupBroadcastOp,
            gpu::SubgroupIdOp, gpu::SubgroupSizeOp>([](auto) { return 1; })
      .Default([](Operation *other) {
        return isMatrixOp(other) || other->getName().getStringRef().starts_with(
                                        "spirv.GroupNonUniform");
      });
}

/// Returns the best of the `sizes` of `target` for a workgroup of this `shape`
/// whose code expects `lanes`.
static uint32_t chooseSize(ArrayRef<uint32_t> sizes,
                           const TargetDescription &target,
                           ArrayRef<int32_t> shape, int64_t lanes) {
  int64_t limit = target.limits.workgroupSubgroups;
  // The drawbacks of a size, worst first. Vulkan promises full subgroups only
  // if their size divides the workgroup's first.
  auto getDrawbacks = [&](int64_t size) {
    return std::tuple(limit != 0 && llvm::product_of(shape) > limit * size,
                      std::max<int64_t>(lanes - size, 0), shape[0] % size != 0,
                      size < target.getDefaultSubgroupSize(), size);
  };
  return *llvm::min_element(sizes, [&](uint32_t lhs, uint32_t rhs) {
    return getDrawbacks(lhs) < getDrawbacks(rhs);
  });
}

LogicalResult tospirv::settleSubgroupSize(KernelOp kernel) {
  gpu::GPUFuncOp function = kernel.getEntryPoint();
  spirv::EntryPointABIAttr abi =
      function ? spirv::lookupEntryPointABI(function) : nullptr;
  if (!abi || !abi.getWorkgroupSize() || kernel.getSubgroupSize() != 0)
    return success();
  int64_t lanes = 0;
  bool hasMatrices = false;
  kernel.walk([&](Operation *op) {
    lanes = std::max(lanes, getExpectedLanes(op));
    hasMatrices |= isMatrixOp(op);
  });

  const TargetDescription &target = getTarget(kernel);
  std::vector<uint32_t> sizes = target.getSubgroupSizes();
  int32_t stated = abi.getSubgroupSize().value_or(0);
  if (stated > 0 && llvm::is_contained(sizes, uint32_t(stated))) {
    kernel.setSubgroupSize(stated);
  } else if (lanes == 0) {
    // The size cannot change what the kernel computes.
  } else if (stated > 0) {
    if (!sizes.empty())
      return emitError(kernel.getLoc())
             << "the kernel states a subgroup size of " << stated
             << ", but the target has only " << ArrayRef(sizes);
    // The runtime will see whether the device has it.
    kernel.setSubgroupSize(stated);
  } else if (target.subgroupSizeRange[0] != 0 ||
             (hasMatrices && !sizes.empty())) {
    // Cooperative matrices need full subgroups, even where the size is fixed.
    kernel.setSubgroupSize(
        chooseSize(sizes, target, abi.getWorkgroupSize().asArrayRef(), lanes));
  }
  return success();
}
