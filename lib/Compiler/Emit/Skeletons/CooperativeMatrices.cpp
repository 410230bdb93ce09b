//===- CooperativeMatrices.cpp - Products of cooperative matrices ---------===//

#include "Compiler/Emit/Skeletons/CooperativeMatrices.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

using namespace mlir;
using namespace mlir::tospirv;

Values tospirv::emitMatrixProduct(OpBuilder &builder, Location loc,
                                  IndexBuilder &math, Workgroup &workgroup,
                                  Staging &staging, linalg::GenericOp root,
                                  StrategyAttr strategy, ArrayRef<Row> rows) {
  ArrayRef<StagedInput> inputs = staging.getInputs();
  ArrayRef<int64_t> shape = strategy.getMatrix();
  Type factorType = inputs[0].storedType;
  if (factorType.isInteger())
    factorType = builder.getIntegerType(8, /*isSigned=*/true);
  Type sumType = getElementTypeOrSelf(root.getResult(0));
  std::array types = {
      gpu::MMAMatrixType::get({shape[0], shape[2]}, factorType, "AOp"),
      gpu::MMAMatrixType::get({shape[2], shape[1]}, factorType, "BOp"),
      gpu::MMAMatrixType::get({shape[0], shape[1]}, sumType, "COp")};

  // The subgroups form a grid over the workgroup's results. `slots` has, for
  // each input, the first slot of each matrix that this subgroup loads.
  std::array<int64_t, 2> grid =
      *arrangeSubgroups(inputs, strategy, workgroup.getSubgroupSize());
  Indices place = math.delinearize(workgroup.getSubgroup(), {grid[0], grid[1]});
  std::array<Indices, 2> slots;
  for (size_t side : {0, 1}) {
    int64_t share = inputs[side].numSlots / grid[side];
    for (int64_t offset = 0; offset < share; offset += shape[side])
      slots[side].push_back(place[side] * share + offset);
  }

  Values sums(slots[0].size() * slots[1].size(),
              gpu::SubgroupMmaConstantMatrixOp::create(
                  builder, loc, types[2], buildZero(builder, loc, sumType)));
  auto load = [&](size_t side, const Index &line) {
    int64_t stride = inputs[side].stride;
    // A line holds one k. That is a row of the second factor, which is K x N,
    // but a column of the first, which is M x K.
    UnitAttr transpose = side == 0 ? builder.getUnitAttr() : UnitAttr();
    return llvm::map_to_vector(slots[side], [&](const Index &slot) -> Value {
      return gpu::SubgroupMmaLoadMatrixOp::create(
          builder, loc, types[side], staging.getMemory(side),
          math.materialize(line * stride + slot), builder.getIndexAttr(stride),
          transpose);
    });
  };
  int64_t depth = getSlabDepth(root, strategy);
  staging.emitSlabs(sums, [&](const Staging::Slab &slab, Values &carried) {
    for (int64_t line = 0; line < depth; line += shape[2]) {
      Values lhs = load(0, slab.line + line), rhs = load(1, slab.line + line);
      for (auto [number, sum] : llvm::enumerate(carried))
        sum = gpu::SubgroupMmaComputeOp::create(
            builder, loc, types[2], lhs[number / rhs.size()],
            rhs[number % rhs.size()], sum, UnitAttr(), UnitAttr());
    }
  });

  // SPIR-V does not say which lane holds which element of a matrix, so an
  // invocation can get the sums of its rows only through memory.
  int64_t stride = padLine(inputs[1].numSlots, sumType);
  Value memory = workgroup.allocate(sumType, inputs[0].numSlots * stride);
  for (auto [number, sum] : llvm::enumerate(sums))
    gpu::SubgroupMmaStoreMatrixOp::create(
        builder, loc, sum, memory,
        math.materialize(slots[0][number / slots[1].size()] * stride +
                         slots[1][number % slots[1].size()]),
        builder.getIndexAttr(stride), UnitAttr());
  gpu::BarrierOp::create(builder, loc);
  return llvm::map_to_vector(rows, [&](const Row &row) -> Value {
    Index down = staging.getSlot(inputs[0], row);
    Index across = staging.getSlot(inputs[1], row);
    return memref::LoadOp::create(builder, loc, memory,
                                  math.materialize(down * stride + across));
  });
}
