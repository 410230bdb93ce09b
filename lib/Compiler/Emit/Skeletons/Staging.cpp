//===- Staging.cpp - Inputs in workgroup memory ---------------------------===//
//
// Filling a table must suit two memories at once. In a buffer, the lanes of a
// subgroup should load neighbouring addresses. Workgroup memory has 32 *banks*,
// which take successive words, and the lanes that it serves together should
// store to different ones. Where an input lies across its table, a piece is
// transposed in registers, and padding or the order of slots keeps the lanes
// out of each other's banks.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Staging.h"

#include "Compiler/Analysis/Dequantization.h"
#include "Compiler/Emit/Skeletons/Contiguity.h"
#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// The banks of workgroup memory on the GPUs of AMD and NVIDIA.
static constexpr int64_t kNumBanks = 32;

static Type getElementType(const SlabTable &table) {
  return getElementTypeOrSelf(table.operand->get());
}

int64_t tospirv::countNeighbours(const BlockDim &dim) {
  return std::gcd(dim.tile, kWordsPerAccess);
}

void tospirv::keepRolled(OpBuilder &builder) {
  if (auto loop = dyn_cast<scf::ForOp>(builder.getBlock()->getParentOp()))
    loop->setDiscardableAttr(kDontUnrollAttrName, builder.getUnitAttr());
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

Staging::Staging(linalg::GenericOp root, const StagedLayout &layout,
                 std::optional<MatrixGrid> grid, ResultBlock &block,
                 KernelBuilder &kernel)
    : root(root), layout(layout), grid(grid), block(block), kernel(kernel),
      builder(kernel.getBuilder()), loc(kernel.getLoc()),
      math(kernel.getIndexBuilder()), fills(layout.tables.size()) {
  root.getReductionDims(reductionLoops);
  Indices loopSizes = kernel.getLoopSizes(root);
  for (unsigned loop : reductionLoops)
    sizes.push_back(loopSizes[loop]);
  length = math.product(sizes);

  storedRun = findContiguity(builder, root, /*input=*/nullptr,
                             layout.dims.back().loops, kWordsPerAccess)
                  .run;
  for (auto [table, fill] : llvm::zip_equal(layout.tables, fills))
    findDirection(table, fill);
  if (grid)
    planForMatrices();
  else
    planForScalars();
}

void Staging::findDirection(const SlabTable &table, Fill &fill) {
  // A piece should have all the quantized elements of each word that it loads.
  int64_t perWord =
      Dequantizations(root->getParentOp()).countPerWord(table.operand->get());
  int64_t widest = std::max(
      kWidestAccessBytes / getStorageSize(getElementType(table)), perWord);
  Contiguity alongLines =
      findContiguity(builder, root, table.operand, reductionLoops,
                     std::gcd(widest, layout.depth));
  fill.isAlongLines = true;
  fill.run = alongLines.run;
  if (table.dims.empty())
    return;
  Contiguity alongSlots =
      findContiguity(builder, root, table.operand,
                     layout.dims[table.dims.back()].loops, kWordsPerAccess);
  if (alongSlots.lines <= alongLines.lines) {
    fill.isAlongLines = false;
    fill.run = alongSlots.run;
    fill.packedLines = std::min(alongLines.run, perWord);
  }
}

/// Makes the pieces of `fill` smaller while some invocations would get none.
/// They keep their length in the direction in which they are loaded.
void Staging::cutIntoPieces(const SlabTable &table, Fill &fill) {
  int64_t &size = fill.isAlongLines ? fill.slots : fill.lines;
  int64_t least = fill.isAlongLines ? 1 : table.linesPerWord;
  while (size > least &&
         table.numSlots * layout.depth / (fill.slots * fill.lines) <
             layout.strategy.getWorkgroupSize())
    size /= 2;
}

/// For scalar code, a table has the words of one line after those of another.
void Staging::planForScalars() {
  // The positions of an invocation stand for runs that are no longer than any
  // operand along that dimension can move at once.
  SmallVector<int64_t> runs = llvm::map_to_vector(layout.dims, countNeighbours);
  runs.back() = std::min(runs.back(), storedRun);
  for (auto [table, fill] : llvm::zip_equal(layout.tables, fills))
    if (!fill.isAlongLines)
      runs[table.dims.back()] = std::min(runs[table.dims.back()], fill.run);
  for (auto [number, dim, run] : llvm::enumerate(layout.dims, runs)) {
    int64_t neighbours = countNeighbours(dim);
    block.setOrder(number,
                   {dim.getExtent() / neighbours, neighbours / run, run});
  }

  for (auto [table, fill] : llvm::zip_equal(layout.tables, fills)) {
    fill.memory = kernel.getWorkgroup()->allocate(
        table.wordType, layout.strategy.getStaging() * table.numWords);
    fill.slots = table.dims.empty()
                     ? 1
                     : countNeighbours(layout.dims[table.dims.back()]);
    fill.lines = std::max(table.linesPerWord, fill.packedLines);
    // A narrower piece stores parts of the table's vectors. Only Vulkan
    // promises that this leaves the other parts alone.
    bool mayNarrow = kernel.getTarget().backend == TargetDescription().backend;
    if (!fill.isAlongLines) {
      if (mayNarrow && fill.lines > table.linesPerWord)
        fill.slots = 1;
      continue;
    }
    // Neighbouring lanes store to the same slots of different lines. The lines
    // of each are shifted by an equal share of the banks, as far as the table's
    // padding allows.
    fill.lines = std::max(fill.lines, fill.run);
    fill.stacked = layout.depth / fill.lines;
    int64_t words = fill.lines / table.linesPerWord;
    if (mayNarrow) {
      fill.slots = std::clamp<int64_t>(kWordsPerAccess / words, 1, fill.slots);
      cutIntoPieces(table, fill);
    }
    int64_t unit = kWidestAccessBytes / getStorageSize(table.wordType);
    fill.skew =
        unit * std::clamp<int64_t>(kNumBanks / kWordsPerAccess / fill.stacked,
                                   1, words);
  }
}

/// For matrices, a table has the words of one slot after those of another. The
/// slots are an odd number of accesses apart, so any eight that follow each
/// other start in different banks.
void Staging::planForMatrices() {
  constexpr int64_t kSlotsPerRound = kNumBanks / kWordsPerAccess;
  Value memory = kernel.getWorkgroup()->allocate(builder.getI32Type(),
                                                 layout.countWords(*grid));
  fills[1].firstWord = layout.strategy.getStaging() * layout.tables[0].numWords;
  for (auto [table, fill] : llvm::zip_equal(layout.tables, fills)) {
    fill.memory = memory;
    int64_t perAccess = kWordsPerAccess * table.linesPerWord;
    if (fill.isAlongLines) {
      fill.lines = std::max(table.linesPerWord, fill.run);
      fill.stacked = layout.depth / fill.lines;
      // If a slot takes four accesses, the next four lanes must skip to the
      // fourth slot after it to meet the other banks.
      int64_t accesses = layout.depth / perAccess;
      if (accesses > 0 && kSlotsPerRound % accesses == 0 &&
          table.numSlots % kSlotsPerRound == 0)
        fill.order = {accesses, kSlotsPerRound / accesses, 1};
      continue;
    }

    // A lane loads a run of slots, so neighbouring lanes would store to slots
    // that are a run apart. Instead the first elements of all the runs come
    // first in the table, then the second ones, and so on. If a lane stores
    // less than a whole access, the next lanes complete it, unless too few
    // lanes would then be left to load a whole cache line.
    fill.slots =
        table.dims.size() == 1 ? std::gcd(fill.run, table.numSlots) : 1;
    fill.lines = std::gcd(perAccess, layout.depth);
    cutIntoPieces(table, fill);
    fill.stacked =
        std::min(std::gcd(perAccess, layout.depth) / fill.lines,
                 std::max<int64_t>(fill.slots / table.linesPerWord, 1));
    fill.order = {table.numSlots / fill.slots, fill.slots, 1};
    block.setOrder(table.dims.back(), fill.order.invert());
  }
}

Index Staging::getAddress(size_t number, const Index &buffer, const Index &line,
                          const Index &slot) {
  const SlabTable &table = layout.tables[number];
  const Fill &fill = fills[number];
  Index first = buffer * table.numWords + fill.firstWord;
  Index word = math.div(line, table.linesPerWord);
  if (grid)
    return first + slot * (table.numWords / table.numSlots) + word;
  return first + word * table.numSlots +
         math.div(line, fill.lines) * fill.skew + slot;
}

//===----------------------------------------------------------------------===//
// Filling
//===----------------------------------------------------------------------===//

/// Returns the op that pads `tensor`, before any reshapes, if that is an
/// *image*: two neighbouring dimensions of static sizes get a constant border.
static tensor::PadOp findPaddedImage(Value tensor) {
  while (isTensorReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  auto pad = tensor.getDefiningOp<tensor::PadOp>();
  if (!pad)
    return nullptr;
  Value padding = pad.getConstantPaddingValue();
  SmallVector<unsigned> dims = llvm::to_vector(pad.getPaddedDims().set_bits());
  // A dynamic size or amount is negative here.
  bool isImage = dims.size() == 2 && dims[0] + 1 == dims[1] && padding &&
                 matchPattern(padding, m_Constant()) &&
                 llvm::all_of(dims, [&](unsigned dim) {
                   return pad.getSourceType().getDimSize(dim) > 0 &&
                          pad.getStaticLow()[dim] >= 0;
                 });
  return isImage ? pad : nullptr;
}

/// Returns an element of `tensor`, as `ElementEmitter::emit` does. In padding,
/// that loads the nearest element and discards it. For an image, it would clamp
/// the row and the column each by itself, and so leave gaps between the
/// addresses of neighbouring lanes. This clamps the place in the whole image:
/// past the end of a row, it loads the start of the next.
static Value emitWithoutGaps(ElementEmitter &elements, Value tensor,
                             Indices indices) {
  tensor::PadOp pad = findPaddedImage(tensor);
  if (!pad)
    return elements.emit(tensor, indices);
  IndexBuilder &math = elements.getIndexBuilder();
  if (tensor != pad)
    indices = math.reshape(indices, elements.getSizes(tensor),
                           elements.getSizes(pad));
  size_t first = pad.getPaddedDims().find_first();
  MutableArrayRef<Index> pixel = MutableArrayRef(indices).slice(first, 2);
  Indices image(ArrayRef(elements.getSizes(pad.getSource())).slice(first, 2));
  Indices low = {pad.getStaticLow()[first], pad.getStaticLow()[first + 1]};
  Value isInside;
  for (auto [index, before, size] : llvm::zip_equal(pixel, low, image))
    isInside = math.both(isInside, math.isBelow(index - before, size));

  // Indices are unsigned, so this subtracts the border no further than to 0.
  Index place = math.linearize(pixel, image);
  place = place - math.min(place, math.linearize(low, image));
  llvm::copy(math.delinearize(math.min(place, math.product(image) - 1), image),
             pixel.begin());
  Value element = elements.emit(pad.getSource(), indices);
  if (!isInside)
    return element;
  OpBuilder &builder = elements.getBuilder();
  Operation *padding = pad.getConstantPaddingValue().getDefiningOp();
  return arith::SelectOp::create(builder, elements.getLoc(), isInside, element,
                                 builder.clone(*padding)->getResult(0));
}

/// Computes what belongs in `slot` for `iteration`. If `isLast`, that may be
/// past the end of the reduction, where nothing may be loaded.
Value Staging::emitElement(size_t number, const Index &slot,
                           const Index &iteration, bool isLast) {
  const SlabTable &table = layout.tables[number];
  int64_t run = fills[number].isAlongLines ? fills[number].run : 1;
  Indices positions(layout.dims.size());
  block.placeSlot(table, slot, positions);
  Indices loops =
      mergeLoops(root, block.getIndices(positions),
                 getIteration(isLast ? clampInRuns(math, iteration, length, run)
                                     : iteration));
  Value element = emitWithoutGaps(
      kernel, table.operand->get(),
      math.apply(root.getMatchingIndexingMap(table.operand), loops));
  Value isInside = isLast && takesWords
                       ? isBelowInRuns(math, iteration, length, run)
                       : Value();
  if (!isInside)
    return element;
  return arith::SelectOp::create(builder, loc, isInside, element,
                                 buildZero(builder, loc, element.getType()));
}

/// Computes this invocation's pieces of the slab that begins at `start`.
Staging::Fetches Staging::fetch(const Index &start, bool isLast) {
  Fetches fetches;
  for (auto [number, table, fill] : llvm::enumerate(layout.tables, fills)) {
    int64_t across = table.numSlots / fill.slots;
    int64_t count = across * (layout.depth / fill.lines);
    for (int64_t first = 0; first < count;
         first += layout.strategy.getWorkgroupSize()) {
      Index piece = kernel.getWorkgroup()->getInvocation() + first;
      SmallVector<Fetched, 0> &own = fetches[math.isBelow(piece, count)];
      Indices digits = math.delinearize(
          math.min(piece, count - 1),
          {count / across / fill.stacked, across, fill.stacked});
      Index firstLine = (digits[0] * fill.stacked + digits[2]) * fill.lines;
      for (int64_t offset : llvm::seq(fill.slots)) {
        Index slot = fill.order.apply(math, digits[1] * fill.slots + offset);
        for (int64_t line : llvm::seq(fill.lines)) {
          if (line % table.linesPerWord == 0)
            own.push_back({{}, number, firstLine + line, slot});
          own.back().elements.push_back(emitElement(
              number, slot, start + lineOrder.apply(math, firstLine + line),
              isLast));
        }
      }
    }
  }
  return fetches;
}

/// Stores `fetches` in `buffer`, and waits until all invocations have stored
/// theirs.
void Staging::deposit(const Fetches &fetches, const Index &buffer) {
  for (const auto &entry : fetches) {
    emitIf(math, entry.first, {}, [&] {
      for (const Fetched &word : entry.second)
        kernel.emitStore(buildPackedWord(builder, loc, word.elements),
                         getMemory(word.table),
                         getAddress(word.table, buffer, word.line, word.slot));
      return Values();
    });
  }
  gpu::BarrierOp::create(builder, loc);
}

/// A GPU waits for a load at the first instruction that uses it. So this moves
/// the arithmetic among `ops`, such as a select for padding, to the end of
/// their block, unless an op that stays needs it.
static void delayArithmetic(ArrayRef<Operation *> ops) {
  DenseSet<Operation *> moved;
  Operation *next = nullptr;
  for (Operation *op : llvm::reverse(ops)) {
    if (!isPure(op) || !llvm::all_of(op->getUsers(), [&](Operation *user) {
          return moved.contains(user);
        }))
      continue;
    op->moveBefore(op->getBlock(),
                   next ? next->getIterator() : op->getBlock()->end());
    moved.insert(next = op);
  }
}

void Staging::emitWholeSlabs(const Index &count, Values &carried,
                             Consumer consume) {
  int64_t depth = layout.depth, buffers = layout.strategy.getStaging();
  deposit(fetch(0, /*isLast=*/false), 0);
  if (count == 1) {
    consume({0, depth, 0}, carried);
    gpu::BarrierOp::create(builder, loc);
    return;
  }
  emitFor(math, 0, count, 1, carried, [&](const Index &slab, Values &values) {
    // A driver would unroll a few slabs, and issue all their loads at once.
    keepRolled(builder);
    Fetches next;
    SmallVector<Operation *> fetching;
    auto fetchNext = [&] {
      // The last slab fetches itself again, which spares a branch.
      next = fetch(math.min(slab + 1, count - 1) * depth, /*isLast=*/false);
      llvm::append_range(fetching,
                         llvm::make_pointer_range(*builder.getBlock()));
    };
    Index buffer = math.rem(slab, buffers);
    consume({slab * depth, depth, buffer, /*isLast=*/false, fetchNext}, values);
    delayArithmetic(fetching);
    if (buffers == 1)
      gpu::BarrierOp::create(builder, loc);
    deposit(next, Index(buffers - 1) - buffer);
  });
}

void Staging::emitSlabs(Values &carried, bool takesWords, Consumer consume) {
  this->takesWords = takesWords;
  // If the elements of a word must be loaded one by one, they are taken from
  // different parts of the slab, so that neighbouring lanes load neighbours.
  int64_t perWord = layout.tables.front().linesPerWord;
  bool isScattered = takesWords && llvm::any_of(fills, [&](const Fill &fill) {
                       return fill.isAlongLines && fill.run < perWord;
                     });
  if (isScattered)
    lineOrder = {layout.depth / perWord, perWord, 1};

  auto emitUnlessZero = [&](const Index &count, auto emitBody) {
    if (count == 0)
      return;
    carried = emitIf(
        math, math.isBelow(0, count), ValueRange(carried).getTypes(),
        [&] {
          Values values = carried;
          emitBody(values);
          return values;
        },
        [&] { return carried; });
  };
  Index count = math.div(length, layout.depth);
  emitUnlessZero(
      count, [&](Values &values) { emitWholeSlabs(count, values, consume); });
  Index left = math.rem(length, layout.depth);
  emitUnlessZero(left, [&](Values &values) {
    Index start = count * layout.depth;
    deposit(fetch(start, /*isLast=*/true), 0);
    consume({start, isScattered ? layout.depth : left, 0, /*isLast=*/true},
            values);
    gpu::BarrierOp::create(builder, loc);
  });
}
