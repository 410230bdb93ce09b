//===- Scan.cpp - The kernel of a scan ------------------------------------===//
//
// A *team* of invocations goes through a *part*, which is a whole row unless
// Kernels/SplitScans.cpp has cut it. It does so in *steps*, and keeps the merge
// of all that it has passed, the *carry*. For a sum, a step is:
//
//   x[0 .. tile] = this member's tile of the step
//   before = the sum of x over the members before this one
//   total = the sum of x over all members
//   running = carry + before
//   for each i:  running += x[i];  store running
//   carry += total
//
// A team of one needs no `before`, and so keeps the program's order exactly.
//
// The merge need not have an identity. So wherever a state may stand for no
// elements at all, the code tests their number, and leaves that state out.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Scan.h"

#include "Compiler/Emit/KnownSizes.h"
#include "Compiler/Emit/Merger.h"
#include "Compiler/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// An element that a step takes from each of the rows of a team.
struct Element {
  /// How many elements of the part come before it.
  Index offset;
  /// How many of the row come before the one that is loaded, which is another
  /// if this one lies past the row's end.
  Index position;
  /// Its state in each row, and later its result.
  SmallVector<Values, 1> states;
};

using Tile = SmallVector<Element, 4>;

class ScanEmitter {
public:
  ScanEmitter(const Scan &scan, ScanningAttr strategy, KernelBuilder &kernel)
      : scan(scan), strategy(strategy), kernel(kernel),
        math(kernel.getIndexBuilder()),
        sizes(kernel.getSizes(scan.inputs.front())),
        length(sizes[scan.dimension]),
        partLength(scan.granules
                       ? math.getSizes(scan.granules).front() * scan.granule
                       : length) {}

  void run();

private:
  Values merge(ValueRange earlier, ValueRange later);
  Values append(const Index &count, ValueRange earlier, ValueRange later);
  Indices getIndices(int64_t row, const Index &index) const;
  Index getIndex(const Index &position) const;
  Values load(ValueRange tensors, ArrayRef<Index> indices);
  void store(ArrayRef<Index> indices, ValueRange state);

  Values loadCarry(int64_t row);
  int64_t getRunLength(int64_t tileSize) const;
  Tile loadTile(const Index &offset, int64_t size);
  Values scanTile(Tile &tile, int64_t row, Values running);
  void storeElements(ArrayRef<Element> elements);
  void emitStepAlone(const Index &offset, int64_t size, Values &carries);
  void emitStepsAlone(Values &carries);
  void emitStepOfTeam(const Index &offset, Values &carries);
  void emitPart(const Index &number, ArrayRef<Index> grid);

  /// Returns the state of `row` among `carries`, which has those of all rows.
  MutableArrayRef<Value> getCarry(Values &carries, int64_t row) const {
    size_t size = scan.inputs.size();
    return MutableArrayRef(carries).slice(row * size, size);
  }

  const Scan &scan;
  ScanningAttr strategy;
  KernelBuilder &kernel;
  IndexBuilder &math;
  Indices sizes;
  Index length, partLength;

  /// Null for teams of one.
  std::optional<Merger> merger;
  /// Whether the team has a part of its own, and does not just repeat
  /// another's.
  Value isOwned;
  /// The indices of the team's first row, with the number of its part in the
  /// scanned dimension.
  Indices origin;
  /// Where the part starts in the row, and its length.
  Index start, ownLength;
  /// How many states the first carry is the merge of.
  Index numCarried;
};
} // namespace

//===----------------------------------------------------------------------===//
// States
//===----------------------------------------------------------------------===//

Values ScanEmitter::merge(ValueRange earlier, ValueRange later) {
  IRMapping mapping;
  ValueRange arguments = scan.getMerge().getArguments();
  mapping.map(arguments.take_front(earlier.size()), earlier);
  mapping.map(arguments.take_back(later.size()), later);
  return kernel.emitBlock(scan.getMerge(), mapping);
}

/// Merges `later` onto `earlier`, which stands for `count` states, and has an
/// arbitrary value if that is 0.
Values ScanEmitter::append(const Index &count, ValueRange earlier,
                           ValueRange later) {
  if (count == 0)
    return later;
  Value hasEarlier = math.isBelow(0, count);
  // On an arbitrary value, a loop in the merge might never end.
  if (llvm::any_of(scan.getMerge(),
                   [](Operation &op) { return op.getNumRegions() > 0; }))
    return emitIf(
        math, hasEarlier, later.getTypes(),
        [&] { return merge(earlier, later); }, [&] { return Values(later); });
  return emitSelect(math, hasEarlier, merge(earlier, later), later);
}

/// Returns the indices in the team's `row`, with `index` in the scanned
/// dimension.
Indices ScanEmitter::getIndices(int64_t row, const Index &index) const {
  Indices indices = origin;
  indices.back() = indices.back() + row;
  indices[scan.dimension] = index;
  return indices;
}

/// Returns the index of the element that has `position` elements before it.
Index ScanEmitter::getIndex(const Index &position) const {
  return scan.isReverse ? length - 1 - position : position;
}

Values ScanEmitter::load(ValueRange tensors, ArrayRef<Index> indices) {
  return llvm::map_to_vector(
      tensors, [&](Value tensor) { return kernel.emit(tensor, indices); });
}

void ScanEmitter::store(ArrayRef<Index> indices, ValueRange state) {
  for (auto [result, value] : llvm::zip_equal(scan.op->getOpResults(), state))
    kernel.storeResult(result, indices, value);
}

/// Returns the merge of all that comes before the part in `row`.
Values ScanEmitter::loadCarry(int64_t row) {
  auto loadInitial = [&]() -> Values {
    if (scan.inits.empty())
      return llvm::map_to_vector(scan.inputs, [&](Value input) {
        return buildZero(kernel.getBuilder(), kernel.getLoc(),
                         getElementTypeOrSelf(input));
      });
    Indices indices = getIndices(row, 0);
    indices.erase(indices.begin() + scan.dimension);
    return load(scan.inits, indices);
  };
  if (scan.carries.empty())
    return loadInitial();
  Index part = origin[scan.dimension];
  return emitIf(
      math, math.isBelow(0, part),
      scan.getMerge().getTerminator()->getOperandTypes(),
      [&] { return load(scan.carries, getIndices(row, part - 1)); },
      loadInitial);
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// Returns the length of a *run*: the consecutive elements of a tile that are
/// known to lie all inside of a part, or all beyond it.
int64_t ScanEmitter::getRunLength(int64_t tileSize) const {
  return getCommonDivisor(partLength, getCommonDivisor(length, tileSize));
}

/// Loads `size` elements of the part, from `offset` on.
Tile ScanEmitter::loadTile(const Index &offset, int64_t size) {
  // All members of a team take part in each step, so one whose tile lies past
  // the end of the row repeats its last elements. Those come after all others,
  // and so affect no result. They are taken a whole run at a time, which
  // keeps the addresses aligned.
  int64_t run = getRunLength(size);
  Tile tile;
  for (int64_t number : llvm::seq(size)) {
    Element &element = tile.emplace_back();
    element.offset = offset + number;
    element.position = start + element.offset;
    if (merger) {
      Index first = math.div(element.position - number % run, run);
      element.position =
          math.min(first, math.div(length, run) - 1) * run + number % run;
    }
    for (int64_t row : llvm::seq(strategy.getWidth()))
      element.states.push_back(
          load(scan.inputs, getIndices(row, getIndex(element.position))));
  }
  return tile;
}

/// Replaces the states of `tile` in `row` with their results. `running` is the
/// merge of all before the tile. Returns the merge up to its end.
Values ScanEmitter::scanTile(Tile &tile, int64_t row, Values running) {
  for (Element &element : tile) {
    Values &state = element.states[row];
    Values next = &element == tile.begin()
                      ? append(numCarried + element.offset, running, state)
                      : merge(running, state);
    state = scan.isExclusive ? running : next;
    running = std::move(next);
  }
  return running;
}

void ScanEmitter::storeElements(ArrayRef<Element> elements) {
  for (const Element &element : elements)
    for (auto [row, state] : llvm::enumerate(element.states))
      store(getIndices(static_cast<int64_t>(row), getIndex(element.position)),
            state);
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

void ScanEmitter::emitStepAlone(const Index &offset, int64_t size,
                                Values &carries) {
  Tile tile = loadTile(offset, size);
  for (int64_t row : llvm::seq(strategy.getWidth())) {
    MutableArrayRef<Value> carry = getCarry(carries, row);
    llvm::copy(scanTile(tile, row, Values(carry)), carry.begin());
  }
  if (!scan.givesTotals)
    storeElements(tile);
}

/// Emits the whole steps of a team of one, and then what is left of its part.
void ScanEmitter::emitStepsAlone(Values &carries) {
  int64_t step = strategy.getTile() * strategy.getRounds();
  Index numSteps = math.div(ownLength, step), end = numSteps * step;
  emitFor(math, 0, numSteps, 1, carries,
          [&](const Index &number, Values &inside) {
            emitStepAlone(number * step, step, inside);
          });
  if (getCommonDivisor(partLength, step) == step &&
      (scan.givesTotals || getCommonDivisor(length, step) == step))
    return;
  if (std::optional<int64_t> rest = (ownLength - end).getConstant())
    return emitStepAlone(end, *rest, carries);
  emitFor(math, end, ownLength, 1, carries,
          [&](const Index &offset, Values &inside) {
            emitStepAlone(offset, 1, inside);
          });
}

void ScanEmitter::emitStepOfTeam(const Index &offset, Values &carries) {
  int64_t size = strategy.getTile(), span = size * strategy.getTeam();
  Index member = merger->getMember();
  SmallVector<Tile, 0> tiles;
  for (int64_t round : llvm::seq(strategy.getRounds()))
    tiles.push_back(loadTile(offset + round * span + member * size, size));

  // The sums of all tiles pass through the same barriers.
  SmallVector<Merger::State> sums;
  for (const Tile &tile : tiles) {
    for (int64_t row : llvm::seq(strategy.getWidth())) {
      Values sum = tile.front().states[row];
      for (const Element &element : llvm::drop_begin(tile))
        sum = merge(sum, element.states[row]);
      sums.push_back({sum,
                      [&](OpBuilder &, ValueRange earlier, ValueRange later) {
                        return merge(earlier, later);
                      },
                      /*reduction=*/std::nullopt});
    }
  }
  SmallVector<Values> before = merger->scan(sums);

  size_t number = 0;
  for (auto [round, tile] : llvm::enumerate(tiles)) {
    Index passed = numCarried + offset + static_cast<int64_t>(round) * span;
    for (int64_t row : llvm::seq(strategy.getWidth())) {
      MutableArrayRef<Value> carry = getCarry(carries, row);
      Values earlier(carry);
      scanTile(tile, row,
               emitSelect(math, math.isBelow(member, 1), earlier,
                          append(passed, earlier, before[number])));
      llvm::copy(append(passed, earlier, sums[number++].values), carry.begin());
    }
  }
  if (scan.givesTotals)
    return;
  int64_t run = getRunLength(size);
  for (ArrayRef<Element> rest : tiles) {
    for (; !rest.empty(); rest = rest.drop_front(run)) {
      Value isInPart = math.isBelow(rest.front().offset, ownLength);
      emitIf(math, math.both(isOwned, isInPart), {}, [&] {
        storeElements(rest.take_front(run));
        return Values();
      });
    }
  }
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

/// Emits the work of the team that has this `number` in `grid`.
void ScanEmitter::emitPart(const Index &number, ArrayRef<Index> grid) {
  origin = math.delinearize(number, grid);
  origin.back() = origin.back() * strategy.getWidth();
  start = math.mul(origin[scan.dimension], partLength);
  bool areAllWhole = scan.carries.empty() ||
                     math.mul(grid[scan.dimension], partLength) == length;
  ownLength = areAllWhole ? partLength : math.min(partLength, length - start);
  numCarried = scan.givesTotals ? 0 : start + (scan.inits.empty() ? 0 : 1);

  Values carries;
  for (int64_t row : llvm::seq(strategy.getWidth()))
    carries.append(loadCarry(row));
  if (merger) {
    // All teams of a workgroup must take equally many steps.
    int64_t step =
        strategy.getTeam() * strategy.getTile() * strategy.getRounds();
    Index numSteps = math.ceilDiv(math.min(partLength, length), step);
    emitFor(math, 0, numSteps, 1, carries,
            [&](const Index &counter, Values &inside) {
              emitStepOfTeam(counter * step, inside);
              // The next step overwrites the memory that this one reads.
              if (merger->usesMemory() && numSteps != 1)
                gpu::BarrierOp::create(kernel.getBuilder(), kernel.getLoc());
            });
  } else {
    emitStepsAlone(carries);
  }
  if (!scan.givesTotals)
    return;
  Value isFirst = merger ? math.isBelow(merger->getMember(), 1) : Value();
  emitIf(math, math.both(isOwned, isFirst), {}, [&] {
    for (int64_t row : llvm::seq(strategy.getWidth()))
      store(getIndices(row, origin[scan.dimension]),
            Values(getCarry(carries, row)));
    return Values();
  });
}

void ScanEmitter::run() {
  // There is a team for each part of each `width` rows.
  Indices grid = sizes;
  grid.back() = math.div(grid.back(), strategy.getWidth());
  Index &numParts = grid[scan.dimension] = 1;
  if (scan.givesTotals)
    numParts = kernel.getSizes(scan.op->getResult(0))[scan.dimension];
  else if (!scan.carries.empty())
    numParts = kernel.getSizes(scan.carries.front())[scan.dimension] + 1;
  Index numTeams = math.mul(math.product(grid), math.min(length, 1));

  int64_t size = strategy.getInvocations(), team = strategy.getTeam();
  Workgroup &workgroup = kernel.launch(math.ceilDiv(numTeams, size / team),
                                       size, /*usesSubgroups=*/team > 1);
  if (numTeams == 0)
    return;
  Index first = workgroup.getId() * (size / team);
  if (team == 1) {
    Index number = first + workgroup.getInvocation();
    emitIf(math, math.isBelow(number, numTeams), {}, [&] {
      emitPart(number, grid);
      return Values();
    });
    return;
  }
  merger.emplace(workgroup, team, strategy.getStride());
  Index number = first + merger->getTeam();
  isOwned = math.isBelow(number, numTeams);
  emitPart(math.min(number, numTeams - 1), grid);
}

void tospirv::emitScanKernel(const Scan &scan, ScanningAttr strategy,
                             KernelBuilder &kernel) {
  ScanEmitter(scan, strategy, kernel).run();
}
