//===- CooperativeMatrices.cpp - Products of cooperative matrices ---------===//
//
// Vulkan has rules for these instructions that lavapipe does not enforce:
//
// - All lanes of a subgroup must reach one together, with the same operands.
//   Here the branches around them depend only on sizes and loop counters, and
//   their addresses only on those and on the subgroup's number.
// - A pointer and a stride must be multiples of 16 bytes, or of the length of a
//   row if that is less. Strides are whole accesses
//   (Strategy/StagedLayout.cpp), and each matrix starts a whole number of its
//   rows after such a boundary.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/CooperativeMatrices.h"

#include "Compiler/Emit/Skeletons/Staging.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "IRUtils/Branches.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Arrays of two have an entry for the rows of the result and one for its
/// columns, as in `MatrixGrid`.
class MatrixProduct {
public:
  MatrixProduct(linalg::GenericOp root, const StagedLayout &layout,
                ResultBlock &block, KernelBuilder &kernel);

  void run();

private:
  int64_t countMatrices(size_t side) const {
    return grid.share[side] / shape[side];
  }
  Values loadFactors(size_t side, const Index &buffer, int64_t line);
  void consume(const Staging::Slab &slab, Values &sums);
  void storeStrip(ArrayRef<Value> sums, const Index &strip);
  Value addInitialValue(Value word, ArrayRef<Index> row);
  void finishStrips(const Index &strip);

  linalg::GenericOp root;
  const StagedLayout &layout;
  ResultBlock &block;
  KernelBuilder &kernel;
  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  Workgroup &workgroup;
  ArrayRef<int64_t> shape;
  MatrixGrid grid;
  Staging staging;
  Type factorType, sumType;
  /// This subgroup's first slot in each table.
  std::array<Index, 2> firstSlots;
};
} // namespace

MatrixProduct::MatrixProduct(linalg::GenericOp root, const StagedLayout &layout,
                             ResultBlock &block, KernelBuilder &kernel)
    : root(root), layout(layout), block(block), kernel(kernel),
      builder(kernel.getBuilder()), loc(kernel.getLoc()),
      math(kernel.getIndexBuilder()), workgroup(*kernel.getWorkgroup()),
      shape(layout.strategy.getMatrix()),
      grid(*layout.arrangeMatrices(workgroup.getSubgroupSize())),
      staging(root, layout, grid, block, kernel) {
  if (getElementTypeOrSelf(root.getResult(0)).isInteger()) {
    factorType = builder.getIntegerType(8, /*isSigned=*/true);
    sumType = builder.getI32Type();
  } else {
    factorType = builder.getF16Type();
    sumType = builder.getF32Type();
  }
  Indices place = math.delinearize(workgroup.getSubgroup(),
                                   {grid.subgroups[0], grid.subgroups[1]});
  for (size_t side : {0, 1})
    firstSlots[side] = place[side] * grid.share[side];
}

/// Loads this subgroup's matrices of one factor, from `line` on.
Values MatrixProduct::loadFactors(size_t side, const Index &buffer,
                                  int64_t line) {
  // The lines of a slot are contiguous. They are a row of the first factor,
  // which is M x K, but a column of the second, which is K x N.
  Type type =
      side == 0
          ? gpu::MMAMatrixType::get({shape[0], shape[2]}, factorType, "AOp")
          : gpu::MMAMatrixType::get({shape[2], shape[1]}, factorType, "BOp");
  UnitAttr transpose = side == 0 ? UnitAttr() : builder.getUnitAttr();
  unsigned number = grid.tables[side];
  const SlabTable &table = layout.tables[number];
  Values factors;
  for (int64_t matrix : llvm::seq(countMatrices(side)))
    factors.push_back(gpu::SubgroupMmaLoadMatrixOp::create(
        builder, loc, type, staging.getMemory(number),
        math.materialize(staging.getAddress(
            number, buffer, line, firstSlots[side] + matrix * shape[side])),
        builder.getIndexAttr(table.numWords / table.numSlots), transpose));
  return factors;
}

void MatrixProduct::consume(const Staging::Slab &slab, Values &sums) {
  if (slab.fetchNext)
    slab.fetchNext();
  int64_t length = slab.length.getConstant().value_or(layout.depth);
  for (int64_t line = 0; line < length; line += shape[2]) {
    Values lhs = loadFactors(0, slab.buffer, line);
    Values rhs = loadFactors(1, slab.buffer, line);
    for (auto [number, sum] : llvm::enumerate(sums))
      sum = gpu::SubgroupMmaComputeOp::create(
          builder, loc, sum.getType(), lhs[number / rhs.size()],
          rhs[number % rhs.size()], sum, UnitAttr(), UnitAttr());
  }
}

void MatrixProduct::storeStrip(ArrayRef<Value> sums, const Index &strip) {
  int64_t across = countMatrices(1);
  auto storeRow = [&](size_t row) {
    for (int64_t column : llvm::seq(across))
      gpu::SubgroupMmaStoreMatrixOp::create(
          builder, loc, sums[row * across + column], staging.getMemory(0),
          math.materialize(workgroup.getSubgroup() * grid.stripWords +
                           column * shape[1]),
          builder.getIndexAttr(grid.stripStride), UnitAttr());
    return Values();
  };
  buildBranchByHalves(
      builder, loc, {}, countMatrices(0),
      [&](size_t row) { return math.isBelow(strip, int64_t(row)); }, storeRow);
}

/// Returns the root's result in `row`, from the `word` that has its sum of
/// products.
Value MatrixProduct::addInitialValue(Value word, ArrayRef<Index> row) {
  Value initial = kernel.emit(root.getDpsInits().front(),
                              getResultIndices(math, root->getResult(0), row));
  if (sumType.isInteger())
    return arith::AddIOp::create(builder, loc, initial, word);
  Value sum = arith::BitcastOp::create(builder, loc, sumType, word);
  if (initial.getType() == sumType)
    return arith::AddFOp::create(builder, loc, initial, sum);
  // An accumulator of f16 is rounded only once, here.
  Value wide = arith::ExtFOp::create(builder, loc, sumType, initial);
  return arith::TruncFOp::create(
      builder, loc, initial.getType(),
      arith::AddFOp::create(builder, loc, wide, sum));
}

/// Deals out the sums of all subgroups' strips to the invocations, and emits
/// their epilogue.
void MatrixProduct::finishStrips(const Index &strip) {
  const SlabTable &rows = layout.tables[grid.tables[0]];
  const SlabTable &columns = layout.tables[grid.tables[1]];
  int64_t invocations = layout.strategy.getWorkgroupSize();
  int64_t count = shape[0] * grid.share[1] / workgroup.getSubgroupSize();
  int64_t run =
      std::gcd(staging.getStoredRun(), std::gcd(count, grid.share[1]));
  // Returns where this invocation's sum `number` is: the subgroup and the place
  // in its strip, down and then across. Neighbouring invocations get runs that
  // are neighbours in the result.
  auto locate = [&](const Index &number) {
    Index flat =
        (math.div(number, run) * invocations + workgroup.getInvocation()) *
            run +
        math.rem(number, run);
    Indices place =
        math.delinearize(flat, {grid.subgroups[0], shape[0], columns.numSlots});
    Index column = place.pop_back_val();
    if (!columns.dims.empty())
      column = block.getOrder(columns.dims.back()).invert().apply(math, column);
    place.append(math.delinearize(column, {grid.subgroups[1], grid.share[1]}));
    return place;
  };
  auto getPositions = [&](const Index &number) {
    Indices place = locate(number), positions(layout.dims.size());
    block.placeSlot(rows,
                    place[0] * grid.share[0] + strip * shape[0] + place[1],
                    positions);
    block.placeSlot(columns,
                    math.linearize({place[2], place[3]},
                                   {grid.subgroups[1], grid.share[1]}),
                    positions);
    return positions;
  };

  Values results;
  for (int64_t number : llvm::seq(count)) {
    Indices place = locate(number);
    Index subgroup = place[0] * grid.subgroups[1] + place[2];
    results.push_back(kernel.emitLoad(
        staging.getMemory(0),
        subgroup * grid.stripWords + place[1] * grid.stripStride + place[3]));
  }
  gpu::BarrierOp::create(builder, loc);
  for (auto [number, result] : llvm::enumerate(results))
    result = addInitialValue(result,
                             block.getIndices(getPositions(int64_t(number))));
  Epilogue(root, kernel).emit(results, [&](const Index &number) {
    return block.getPlace(getPositions(number));
  });
}

void MatrixProduct::run() {
  Values sums(countMatrices(0) * countMatrices(1),
              gpu::SubgroupMmaConstantMatrixOp::create(
                  builder, loc,
                  gpu::MMAMatrixType::get({shape[0], shape[1]}, sumType, "COp"),
                  buildZero(builder, loc, sumType)));
  staging.emitSlabs(sums, /*takesWords=*/true,
                    [&](const Staging::Slab &slab, Values &carried) {
                      consume(slab, carried);
                    });
  Values none;
  emitFor(math, 0, countMatrices(0), 1, none,
          [&](const Index &strip, Values &) {
            storeStrip(sums, strip);
            gpu::BarrierOp::create(builder, loc);
            finishStrips(strip);
          });
}

void tospirv::emitMatrixProduct(linalg::GenericOp root,
                                const StagedLayout &layout, ResultBlock &block,
                                KernelBuilder &kernel) {
  MatrixProduct(root, layout, block, kernel).run();
}
