//===- Workgroup.cpp - Exchanges within a workgroup -----------------------===//

#include "Codegen/Workgroup.h"

#include "Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A step through workgroup memory costs two barriers, so it combines this
/// many.
static constexpr int64_t memoryRadix = 8;

int64_t tospirv::getShuffleWidth(const TargetDescription &target,
                                 int64_t size) {
  bool isUsable = target.subgroupSize > 1 && size % target.subgroupSize == 0 &&
                  target.hasCapability("GroupNonUniformShuffle");
  return isUsable ? target.subgroupSize : 0;
}

Workgroup::Workgroup(OpBuilder &builder, Location loc, IndexBuilder &math,
                     StrategyAttr strategy, const TargetDescription &target)
    : builder(builder), loc(loc), math(math),
      size(strategy.getWorkgroupSize()) {
  if (strategy.getReducers() > 1 || strategy.getSharedLoop())
    subgroupSize = getShuffleWidth(target, size);
  if (subgroupSize == 0) {
    invocation = math.addVariable(
        gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x), size);
    return;
  }
  // Vulkan does not say how lanes relate to local ids, so those are not used.
  Index subgroup = math.addVariable(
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

/// Shuffles of other widths than 32 bits need a further device feature.
Value Workgroup::shuffle(Value value, int64_t operand, gpu::ShuffleMode mode) {
  Type type = value.getType();
  unsigned width = type.getIntOrFloatBitWidth();
  Type bits = builder.getIntegerType(width);
  if (width < 32)
    value = arith::ExtUIOp::create(
        builder, loc, builder.getI32Type(),
        builder.createOrFold<arith::BitcastOp>(loc, bits, value));
  value =
      gpu::ShuffleOp::create(builder, loc, value, static_cast<int32_t>(operand),
                             static_cast<int32_t>(subgroupSize), mode)
          .getShuffleResult();
  if (width < 32)
    value = builder.createOrFold<arith::BitcastOp>(
        loc, type, arith::TruncIOp::create(builder, loc, bits, value));
  return value;
}

Value Workgroup::broadcast(Value value, int64_t source) {
  return shuffle(value, source, gpu::ShuffleMode::IDX);
}

Value Workgroup::getScratch(Type type) {
  Value &memory = scratch[type];
  if (!memory) {
    auto space =
        builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
    memory = builder.getBlock()
                 ->getParent()
                 ->getParentOfType<gpu::LaunchOp>()
                 .addWorkgroupAttribution(
                     MemRefType::get(size, type, AffineMap(), space), loc);
  }
  return memory;
}

Value Workgroup::reduce(Value value, const Combiner &combiner, int64_t count) {
  // Each run of `done` invocations has combined its values so far.
  int64_t done = 1;
  if (canShuffle(value.getType()))
    for (; done < std::min(count, subgroupSize); done *= 2)
      value = combiner.build(builder, loc, value,
                             shuffle(value, done, gpu::ShuffleMode::XOR));

  while (done < count) {
    int64_t run = std::min(count, done * memoryRadix);
    Value memory = getScratch(value.getType());
    memref::StoreOp::create(builder, loc, value, memory,
                            math.materialize(invocation));
    gpu::BarrierOp::create(builder, loc);
    Index start = math.div(invocation, run) * run;
    for (int64_t offset = 0; offset < run; offset += done) {
      Value part = memref::LoadOp::create(builder, loc, memory,
                                          math.materialize(start + offset));
      value = offset ? combiner.build(builder, loc, value, part) : part;
    }
    gpu::BarrierOp::create(builder, loc);
    done = run;
  }
  return value;
}
