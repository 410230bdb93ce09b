//===- StagedKernel.cpp - The skeleton of a staged product ----------------===//
//
// In scalar code, each invocation keeps a tile of results in registers. Along
// each dimension it has groups of four neighbouring positions, which it reads
// from a table in one access. The groups of neighbouring invocations are
// neighbours too, so that they are in different banks. With a tile of 8:
//
//   position     0..3   4..7   ...   60..63   64..67   68..71   ...
//   invocation    0      1             15       0        1
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/StagedKernel.h"

#include "Compiler/Emit/Skeletons/CooperativeMatrices.h"
#include "Compiler/Emit/Skeletons/MultiplyAdds.h"
#include "Compiler/Emit/Skeletons/Staging.h"
#include "Compiler/Emit/Words.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most instructions of arithmetic in the code for a slab. That is all of
/// one with 32 lines and a tile of 8 x 8.
static constexpr int64_t kMaxUnrolledOps = 2048;

namespace {
class ScalarProduct {
public:
  ScalarProduct(linalg::GenericOp root, const StagedLayout &layout,
                ResultBlock &block, KernelBuilder &kernel)
      : root(root), layout(layout), block(block), kernel(kernel),
        math(kernel.getIndexBuilder()),
        staging(root, layout, std::nullopt, block, kernel),
        hasDots(layout.usesDotProducts(root, kernel.getTarget())) {}

  void run();

private:
  /// One result of the tile.
  struct Row {
    Indices indices;
    /// The slot that it reads in each table.
    Indices slots;
  };
  /// The words that have been read, by their table and their address.
  using Words = std::map<std::pair<size_t, Index>, Value>;

  Indices getPositions(const Index &row);
  int64_t chooseUnrolling(int64_t steps);
  void emitStep(const Staging::Slab &slab, const Index &line, Words &words,
                Values &sums);
  void consume(const Staging::Slab &slab, Values &sums);

  linalg::GenericOp root;
  const StagedLayout &layout;
  ResultBlock &block;
  KernelBuilder &kernel;
  IndexBuilder &math;
  Staging staging;
  /// Whether a step takes a whole word of four lines, and not just one line.
  bool hasDots;
  SmallVector<Row, 0> rows;
};
} // namespace

/// Returns the position along each dimension of this invocation's `row`.
Indices ScalarProduct::getPositions(const Index &row) {
  Indices invocations, tile;
  for (const BlockDim &dim : layout.dims) {
    invocations.push_back(dim.invocations);
    tile.push_back(dim.tile);
  }
  Indices positions;
  for (auto [dim, invocation, offset] :
       llvm::zip_equal(layout.dims,
                       math.delinearize(kernel.getWorkgroup()->getInvocation(),
                                        invocations),
                       math.delinearize(row, tile))) {
    int64_t group = countNeighbours(dim);
    positions.push_back(
        (math.div(offset, group) * dim.invocations + invocation) * group +
        math.rem(offset, group));
  }
  return positions;
}

/// Emits the iteration in `line` of `slab` for all rows, or with dot products
/// the four from there on.
void ScalarProduct::emitStep(const Staging::Slab &slab, const Index &line,
                             Words &words, Values &sums) {
  OpBuilder &builder = kernel.getBuilder();
  Location loc = kernel.getLoc();
  Indices iteration = staging.getIteration(slab.start + line);
  DenseMap<Value, Value> unpacked;
  MutableArrayRef<Value> rest = sums;
  for (const Row &row : rows) {
    MutableArrayRef<Value> own = rest.take_front(root->getNumResults());
    rest = rest.drop_front(own.size());
    Values read;
    for (auto [table, slot] : llvm::enumerate(row.slots)) {
      Index address = staging.getAddress(table, slab.buffer, line, slot);
      Value &word = words[{table, address}];
      if (!word)
        word = kernel.emitLoad(staging.getMemory(table), address);
      read.push_back(word);
    }
    if (hasDots) {
      own[0] = buildPackedDotProduct(builder, loc, read[0], read[1], own[0]);
      continue;
    }

    IRMapping mapping;
    mapping.map(root.getRegionOutputArgs(), own);
    for (auto [table, word] : llvm::zip_equal(layout.tables, read)) {
      BlockArgument argument = root.getMatchingBlockArgument(table.operand);
      Value &element = unpacked[word];
      if (!element)
        element = buildFromPackedWord(math, word, argument.getType(),
                                      math.rem(line, table.linesPerWord));
      mapping.map(argument, element);
    }
    Indices loops = mergeLoops(root, row.indices, iteration);
    for (OpOperand *input : root.getDpsInputOperands())
      if (BlockArgument argument = root.getMatchingBlockArgument(input);
          !argument.use_empty() && !mapping.contains(argument))
        mapping.map(
            argument,
            kernel.emit(input->get(),
                        math.apply(root.getMatchingIndexingMap(input), loops)));
    llvm::copy(kernel.emitBlock(*root.getBody(), mapping, loops), own.begin());
  }
}

/// Returns how many of the `steps` of a slab make a round, which is
/// straight-line code. If that is not all, there is a loop and one more round.
int64_t ScalarProduct::chooseUnrolling(int64_t steps) {
  // An extension of a factor is shared by many rows.
  int64_t ops = 0;
  root.getBody()->walk([&](Operation *op) {
    ops += !op->hasTrait<OpTrait::IsTerminator>() &&
           !isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op);
  });
  int64_t perStep =
      std::ssize(rows) * (hasDots ? 1 : std::max<int64_t>(ops, 1));
  if (perStep * steps <= kMaxUnrolledOps)
    return steps;
  int64_t factor = std::max<int64_t>(kMaxUnrolledOps / 2 / perStep, 1);
  while (steps % factor != 0)
    --factor;
  return factor;
}

void ScalarProduct::consume(const Staging::Slab &slab, Values &sums) {
  int64_t lines = hasDots ? int64_t(kDotProductLength) : 1;
  Index steps = math.ceilDiv(slab.length, lines);
  // The slab at the end runs only once, so it is not worth unrolling.
  int64_t factor = slab.isLast ? 1 : chooseUnrolling(steps.constant);
  auto emitRound = [&](const Index &round, Values &carried) {
    // A round is as long as the code of a loop should be.
    keepRolled(kernel.getBuilder());
    Words words;
    for (int64_t step : llvm::seq(factor))
      emitStep(slab, (round * factor + step) * lines, words, carried);
  };
  Index rounds = math.div(steps, factor);
  if (!slab.fetchNext)
    return emitFor(math, 0, rounds, 1, sums, emitRound);
  emitFor(math, 0, rounds - 1, 1, sums, emitRound);
  slab.fetchNext();
  emitRound(rounds - 1, sums);
}

void ScalarProduct::run() {
  if (!hasDots)
    fuseMultiplyAdds(root);
  int64_t numRows = 1;
  for (const BlockDim &dim : layout.dims)
    numRows *= dim.tile;
  Values sums;
  for (int64_t number : llvm::seq(numRows)) {
    Indices positions = getPositions(number);
    Row &row = rows.emplace_back(Row{block.getIndices(positions), {}});
    for (const SlabTable &table : layout.tables)
      row.slots.push_back(block.getSlot(table, positions));
    for (OpResult result : root->getResults())
      sums.push_back(kernel.emit(root.getTiedOpOperand(result)->get(),
                                 getResultIndices(math, result, row.indices)));
  }
  staging.emitSlabs(sums, /*takesWords=*/hasDots,
                    [&](const Staging::Slab &slab, Values &carried) {
                      consume(slab, carried);
                    });
  Epilogue(root, kernel).emit(sums, [&](const Index &row) {
    return block.getPlace(getPositions(row));
  });
}

void tospirv::emitStagedKernel(linalg::GenericOp root, StrategyAttr strategy,
                               KernelBuilder &kernel) {
  StagedLayout layout(root, strategy);
  ResultBlock block(root, layout, kernel);
  if (strategy.getMatrix().empty())
    ScalarProduct(root, layout, block, kernel).run();
  else
    emitMatrixProduct(root, layout, block, kernel);
}
