//===- Workgroup.cpp - Exchanges within a workgroup -----------------------===//

#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"

#include "Compiler/Emit/Merger.h"
#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"

using namespace mlir;
using namespace mlir::tospirv;

Workgroup::Workgroup(IndexBuilder &math, Index id, int64_t size,
                     int64_t subgroupSize)
    : builder(math.getBuilder()), loc(math.getLoc()), math(math), size(size),
      subgroupSize(subgroupSize), id(std::move(id)) {
  if (subgroupSize == 0) {
    invocation = math.addVariable(
        gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x), size);
    return;
  }
  // Vulkan does not say which local ids make up a subgroup. So invocations are
  // numbered by subgroup and lane, which puts neighbours in one subgroup.
  subgroup = math.addVariable(
      gpu::SubgroupIdOp::create(builder, loc, /*upper_bound=*/nullptr),
      size / subgroupSize);
  lane = math.addVariable(
      gpu::LaneIdOp::create(builder, loc, /*upper_bound=*/nullptr),
      subgroupSize);
  invocation = subgroup * subgroupSize + lane;
}

bool Workgroup::canShuffle(Type type) const {
  return subgroupSize > 0 && type.isIntOrFloat() &&
         type.getIntOrFloatBitWidth() <= 32;
}

Value Workgroup::shuffle(Value value, int64_t operand, gpu::ShuffleMode mode) {
  // A shuffle takes no `index`, which has 32 bits in a kernel.
  if (Type type = value.getType(); type.isIndex())
    return buildIndexCast(
        builder, type,
        shuffle(buildIndexCast(builder, builder.getI32Type(), value), operand,
                mode));
  auto exchange = gpu::ShuffleOp::create(
      builder, loc, buildWord(builder, loc, value),
      static_cast<int32_t>(operand), static_cast<int32_t>(subgroupSize), mode);
  return buildFromWord(builder, loc, exchange.getShuffleResult(),
                       value.getType());
}

Value Workgroup::broadcast(Value value, int64_t source) {
  return shuffle(value, source, gpu::ShuffleMode::IDX);
}

Value Workgroup::allocate(Type type, int64_t count) {
  auto space =
      builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  return builder.getBlock()
      ->getParent()
      ->getParentOfType<gpu::LaunchOp>()
      .addWorkgroupAttribution(MemRefType::get(count, type, AffineMap(), space),
                               loc);
}

Values Workgroup::reduce(ValueRange initial, MergeFn merge, int64_t count) {
  Merger merger(*this, count, /*stride=*/1);
  Merger::State state{initial, merge, /*reduction=*/std::nullopt};
  merger.merge(state);
  // The caller may be in a loop, or go on to another reduction. Either would
  // overwrite the memory that this one reads.
  if (merger.usesMemory())
    gpu::BarrierOp::create(builder, loc);
  return state.values;
}
