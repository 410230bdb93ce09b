//===- Workgroup.cpp - Exchanges within a workgroup -----------------------===//

#include "Compiler/Emit/Skeletons/Workgroup.h"

#include "Compiler/IR/PassBase.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A step through workgroup memory costs two barriers, so it combines this
/// many.
static constexpr int64_t memoryRadix = 8;

Value tospirv::buildWord(OpBuilder &builder, Location loc, Value value) {
  Type type = value.getType();
  if (getWordType(type) == type)
    return value;
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  return arith::ExtUIOp::create(
      builder, loc, getWordType(type),
      builder.createOrFold<arith::BitcastOp>(loc, bits, value));
}

Value tospirv::buildFromWord(OpBuilder &builder, Location loc, Value word,
                             Type type) {
  if (word.getType() == type)
    return word;
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  return builder.createOrFold<arith::BitcastOp>(
      loc, type, arith::TruncIOp::create(builder, loc, bits, word));
}

Workgroup::Workgroup(OpBuilder &builder, Location loc, IndexBuilder &math,
                     StrategyAttr strategy, const TargetDescription &target)
    : builder(builder), loc(loc), math(math),
      size(strategy.getWorkgroupSize()) {
  if (strategy.getReducers() > 1 || strategy.getSharedLoop() ||
      !strategy.getMatrix().empty())
    subgroupSize = getShuffleWidth(target, size);
  if (subgroupSize == 0) {
    invocation = math.addVariable(
        gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x), size);
    return;
  }
  // Vulkan does not say how lanes relate to local ids, so those are not used.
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

Value Workgroup::reduce(Value value, const Combiner &combiner, int64_t count) {
  // Each run of `done` invocations has combined its values so far.
  int64_t done = 1;
  if (canShuffle(value.getType()))
    for (; done < std::min(count, subgroupSize); done *= 2)
      value = combiner.build(builder, loc, value,
                             shuffle(value, done, gpu::ShuffleMode::XOR));

  while (done < count) {
    int64_t run = std::min(count, done * memoryRadix);
    Value &memory = scratch[value.getType()];
    if (!memory)
      memory = allocate(value.getType(), size);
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
