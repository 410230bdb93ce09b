//===- ResultBlock.cpp - The results of one staged workgroup --------------===//

#include "Compiler/Emit/Skeletons/ResultBlock.h"

#include "Compiler/Emit/Skeletons/Contiguity.h"

using namespace mlir;
using namespace mlir::tospirv;

Index Interleaving::apply(IndexBuilder &math, const Index &index) const {
  if (rows == 1 || columns == 1)
    return index;
  // Neither function looks at the outermost size, unless it is 1.
  Indices digits = math.delinearize(index, {0, rows, columns, run});
  std::swap(digits[1], digits[2]);
  return math.linearize(digits, {0, columns, rows, run});
}

Index tospirv::clampInRuns(IndexBuilder &math, const Index &index,
                           const Index &size, int64_t maxRun) {
  int64_t run = getKnownFactor(size, maxRun);
  Index number = math.div(index, run);
  Index clamped = math.min(number, math.div(size, run) - 1);
  return clamped == number ? index : clamped * run + math.rem(index, run);
}

Value tospirv::isBelowInRuns(IndexBuilder &math, const Index &index,
                             const Index &size, int64_t maxRun) {
  int64_t run = getKnownFactor(size, maxRun);
  return math.isBelow(math.div(index, run), math.div(size, run));
}

ResultBlock::ResultBlock(linalg::GenericOp root, const StagedLayout &layout,
                         KernelBuilder &kernel)
    : root(root), layout(layout), math(kernel.getIndexBuilder()) {
  Indices loopSizes = kernel.getLoopSizes(root), grid;
  for (const BlockDim &shape : layout.dims) {
    Dim &dim = dims.emplace_back();
    for (unsigned loop : shape.loops)
      dim.sizes.push_back(loopSizes[loop]);
    dim.size = math.product(dim.sizes);
    grid.push_back(math.ceilDiv(dim.size, shape.getExtent()));
  }
  Workgroup &workgroup =
      kernel.launch(math.product(grid), layout.strategy.getWorkgroupSize(),
                    /*usesSubgroups=*/!layout.strategy.getMatrix().empty());
  for (auto [dim, shape, number] : llvm::zip_equal(
           dims, layout.dims, math.delinearize(workgroup.getId(), grid)))
    dim.start = number * shape.getExtent();
}

Index ResultBlock::getFlatIndex(const Dim &dim, const Index &position) {
  return dim.start + dim.order.apply(math, position);
}

Indices ResultBlock::getIndices(ArrayRef<Index> positions) {
  Indices loops(root.getNumLoops());
  for (auto [dim, shape, position] :
       llvm::zip_equal(dims, layout.dims, positions)) {
    // No block starts past the end.
    Index flat = getFlatIndex(dim, position);
    if (shape.getExtent() > 1)
      flat = clampInRuns(math, flat, dim.size, kWordsPerAccess);
    for (auto [loop, index] :
         llvm::zip_equal(shape.loops, math.delinearize(flat, dim.sizes)))
      loops[loop] = index;
  }
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  return llvm::map_to_vector<4>(parallel,
                                [&](unsigned loop) { return loops[loop]; });
}

ResultPlace ResultBlock::getPlace(ArrayRef<Index> positions) {
  ResultPlace place{getIndices(positions), {}};
  for (auto [dim, shape, position] :
       llvm::zip_equal(dims, layout.dims, positions))
    if (shape.getExtent() > 1)
      place.isOwned = math.both(place.isOwned,
                                isBelowInRuns(math, getFlatIndex(dim, position),
                                              dim.size, kWordsPerAccess));
  return place;
}

Indices ResultBlock::getExtents(const SlabTable &table) const {
  return llvm::map_to_vector<4>(table.dims, [&](unsigned dim) {
    return Index(layout.dims[dim].getExtent());
  });
}

void ResultBlock::placeSlot(const SlabTable &table, const Index &slot,
                            MutableArrayRef<Index> positions) {
  for (auto [dim, position] :
       llvm::zip_equal(table.dims, math.delinearize(slot, getExtents(table))))
    positions[dim] = position;
}

Index ResultBlock::getSlot(const SlabTable &table, ArrayRef<Index> positions) {
  Indices digits = llvm::map_to_vector<4>(
      table.dims, [&](unsigned dim) { return positions[dim]; });
  return math.linearize(digits, getExtents(table));
}
