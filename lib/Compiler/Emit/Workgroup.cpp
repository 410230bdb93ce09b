//===- Workgroup.cpp - Exchanges within a workgroup -----------------------===//

#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"

#include "Compiler/Emit/Words.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"

using namespace mlir;
using namespace mlir::tospirv;

/// How many partial results one step of a reduction through workgroup memory
/// merges. A step costs two barriers, so it merges more than the two that a
/// shuffle does.
static constexpr int64_t kMemoryRadix = 8;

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
  Values state = initial;
  // Throughout, each aligned run of `done` invocations has merged its states,
  // and all of them hold the result. Shuffles double that up to a subgroup, and
  // workgroup memory does the rest.
  int64_t done = 1;
  if (llvm::all_of(initial.getTypes(),
                   [&](Type type) { return canShuffle(type); })) {
    for (; done < std::min(count, subgroupSize); done *= 2)
      state =
          merge(builder, state, llvm::map_to_vector(state, [&](Value value) {
                  return shuffle(value, done, gpu::ShuffleMode::XOR);
                }));
  }

  while (done < count) {
    int64_t run = std::min(count, done * kMemoryRadix);
    Values memories;
    for (auto [position, value] : llvm::enumerate(state)) {
      Value &memory = scratch[{value.getType(), position}];
      if (!memory)
        memory = allocate(value.getType(), size);
      memories.push_back(memory);
      memref::StoreOp::create(builder, loc, value, memory,
                              math.materialize(invocation));
    }
    gpu::BarrierOp::create(builder, loc);
    Index start = math.div(invocation, run) * run;
    for (int64_t offset = 0; offset < run; offset += done) {
      Values part = llvm::map_to_vector(memories, [&](Value memory) -> Value {
        return memref::LoadOp::create(builder, loc, memory,
                                      math.materialize(start + offset));
      });
      state = offset ? merge(builder, state, part) : part;
    }
    // The next step, or the next reduction, overwrites the same memory.
    gpu::BarrierOp::create(builder, loc);
    done = run;
  }
  return state;
}
