//===- Sort.cpp - Kernels that sort and merge runs ------------------------===//
//
// Each of these kernels makes sorted *runs* of a row: from entries in no order,
// or by merging two shorter runs. A *task* is a part of such a run, and a
// *team* is the neighbouring invocations that do one, a tile each.
//
//   Unstaged sort    A task is a run, which one invocation sorts in registers.
//   Unstaged merge   One invocation searches for the entries of its task, and
//                    merges them in a loop.
//   Staged sort      A task is a run. Each invocation sorts a tile, and the
//                    team merges those in rounds, in workgroup memory.
//   Staged merge     The team searches for the entries of its task, copies them
//                    to workgroup memory, and merges them there in one round.
//
// A team is no larger than its task needs, so a workgroup may sort many short
// rows at once. Workgroup memory has a tile of *slots* for each invocation.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Sort.h"

#include "Compiler/Emit/Skeletons/Ordering.h"
#include "Compiler/Emit/Words.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// The steps of an unstaged merge that are unrolled, so that their stores can
/// be grouped. Eight values of 32 bits are the widest store of a CPU.
static constexpr int64_t kMergeUnrolling = 8;

namespace {
struct Task {
  /// The indices of the row, with any in the sorted dimension.
  Indices row;
  /// Where the run starts in the row, and which part of the run this is.
  Index start, part;
  /// False for a team past the last task. It must reach the barriers, so it
  /// repeats that task and only skips the stores.
  Value isOwn;
};

class SortKernel {
public:
  SortKernel(const Sorting &sorting, SortingAttr strategy,
             KernelBuilder &kernel)
      : sorting(sorting), strategy(strategy), tile(strategy.getTile()),
        kernel(kernel), math(kernel.getIndexBuilder()),
        builder(kernel.getBuilder()), loc(kernel.getLoc()),
        arithmetic(builder, loc), ordering(sorting, kernel) {}

  void emit();

private:
  Index ceilDiv(const Index &lhs, const Index &rhs) {
    return math.div(lhs + rhs - 1, rhs);
  }
  Index countSharers(ArrayRef<Index> bounds);
  void planTasks();
  Task getTask(const Index &team);

  Index getPosition(Value found);
  Entry load(const Task &task, const Index &position);
  Entry loadClamped(const Task &task, const Index &offset);
  void store(const Task &task, const Index &offset, const Entry &entry);
  void storeIfDefined(const Task &task, const Index &offset,
                      const Entry &entry);

  void allocateSlots();
  Value getAddress(const Index &slot);
  Entry readSlot(const Index &slot);
  void writeSlot(const Index &slot, ArrayRef<Value> entry);
  void writeTile(ArrayRef<Entry> entries);
  void forEachStripe(
      function_ref<void(const Task &, const Index &offset, const Index &slot)>
          visit);

  Span getRun(Value start, Value size, Value end);
  Merge findEntries(const Task &task, function_ref<Entry(Value)> load);
  void mergeSlots(Span first, Span second, Value part, Value numParts);
  void sortAlone(const Task &task);
  void mergeAlone(const Task &task);
  void sortInTeam(const Task &task, const Index &member);
  void mergeInTeam(const Task &task, const Index &member);

  const Sorting &sorting;
  SortingAttr strategy;
  int64_t tile;
  KernelBuilder &kernel;
  IndexBuilder &math;
  OpBuilder &builder;
  Location loc;
  IndexArithmetic arithmetic;
  Ordering ordering;

  /// The entries in a row, and in a task.
  Index length, taskLength;
  /// The entries in a run of the result, in each of the two runs that it is
  /// merged from, and the most that are defined in any run.
  Index runLength, inputRunLength, count;
  /// The invocations in a team, the teams in a workgroup, and the tasks in a
  /// run.
  Index sharers = 1, numTeams, numParts = 1;
  /// The sizes of the inputs, with the number of tasks in place of `length`.
  Indices taskSizes;
  /// An array of slots for each key and, if there are payloads, for origins.
  Values slots;
};
} // namespace

//===----------------------------------------------------------------------===//
// Tasks
//===----------------------------------------------------------------------===//

/// Returns the least power of two of invocations whose tiles cover the least of
/// `bounds`, or all of them if none does.
Index SortKernel::countSharers(ArrayRef<Index> bounds) {
  Index enough = 1;
  for (int64_t tried = 1; tried < strategy.getInvocations(); tried *= 2) {
    Value areTooFew;
    for (const Index &bound : bounds) {
      if (bound.getConstant().value_or(INT32_MAX) <= tried * tile)
        return enough;
      areTooFew = math.both(areTooFew, math.isBelow(tried * tile, bound));
    }
    enough = !areTooFew
                 ? Index(2 * tried)
                 : math.addVariable(ordering.select(areTooFew,
                                                    math.materialize(2 * tried),
                                                    math.materialize(enough)),
                                    2 * tried + 1);
  }
  return enough;
}

void SortKernel::planTasks() {
  taskSizes = kernel.getSizes(sorting.inputs.front());
  length = taskSizes[sorting.dimension];
  count = sorting.count ? math.getSizes(sorting.count).front() : length;
  auto merge = dyn_cast<MergeRunsOp>(sorting.op);
  if (merge) {
    // The clamp changes nothing, but it shows the range of the scale.
    int64_t run = merge.getRunAttr().getInt();
    Value scale =
        arithmetic.min(arithmetic.max(merge.getScale(), arithmetic.constant(1)),
                       arithmetic.constant(INT32_MAX / (2 * run)));
    inputRunLength = math.get(scale) * run;
    runLength = inputRunLength * 2;
  }
  if (strategy.getStaged())
    sharers = merge ? countSharers({runLength, count}) : countSharers(length);
  numTeams = math.div(strategy.getInvocations(), sharers);
  taskLength = sharers * tile;
  if (merge)
    numParts = ceilDiv(math.min(runLength, count), taskLength);
  else
    runLength = taskLength;
  // A public op has one run in each row, unless that is empty.
  Index numRuns = isa<SortOp, TopKOp>(sorting.op) ? math.min(length, 1)
                                                  : ceilDiv(length, runLength);
  taskSizes[sorting.dimension] = math.mul(numRuns, numParts);
}

/// Returns the task of a team of this workgroup. Tasks are in row-major order,
/// so those of neighbouring teams are near each other in memory.
Task SortKernel::getTask(const Index &team) {
  Index number = math.mul(kernel.getWorkgroup()->getId(), numTeams) + team;
  Index numTasks = math.product(taskSizes);
  Indices row = math.delinearize(math.min(number, numTasks - 1), taskSizes);
  Index inRow = row[sorting.dimension];
  return {row, math.mul(math.div(inRow, numParts), runLength),
          math.rem(inRow, numParts), math.isBelow(number, numTasks)};
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

/// Returns a position in a row that the kernel has `found` by comparing keys.
/// The minimum does not change it. But the host knows nothing of the keys, and
/// must see that an access stays in its row, so that it can bind a large array
/// a few rows at a time (ABI/Fallbacks.h).
Index SortKernel::getPosition(Value found) {
  return math.min(math.get(found), length - 1);
}

/// Returns the entry at `position` in the row of `task`.
Entry SortKernel::load(const Task &task, const Index &position) {
  Indices indices = task.row;
  indices[sorting.dimension] = position;
  Entry entry;
  for (unsigned key : sorting.keys)
    entry.push_back(kernel.emit(sorting.inputs[key], indices));
  entry.push_back(math.materialize(position));
  return entry;
}

/// Returns the entry at `offset` in the run of `task`, or else the row's last.
Entry SortKernel::loadClamped(const Task &task, const Index &offset) {
  return load(task, math.min(task.start + offset, length - 1));
}

/// Stores `entry` and its payloads at `offset` in the run of `task`.
void SortKernel::store(const Task &task, const Index &offset,
                       const Entry &entry) {
  Indices to = task.row, from = task.row;
  to[sorting.dimension] = task.start + offset;
  from[sorting.dimension] = getPosition(entry.back());
  for (auto [key, element] : llvm::zip_first(sorting.keys, entry))
    kernel.storeResult(sorting.op->getResult(key), to, element);
  for (unsigned payload : sorting.payloads)
    kernel.storeResult(sorting.op->getResult(payload), to,
                       kernel.emit(sorting.inputs[payload], from));
}

void SortKernel::storeIfDefined(const Task &task, const Index &offset,
                                const Entry &entry) {
  Value isDefined = math.both(math.isBelow(offset, math.min(runLength, count)),
                              math.isBelow(task.start + offset, length));
  emitIf(math, math.both(task.isOwn, isDefined), {}, [&] {
    store(task, offset, entry);
    return Values();
  });
}

//===----------------------------------------------------------------------===//
// Workgroup memory
//===----------------------------------------------------------------------===//

void SortKernel::allocateSlots() {
  int64_t size = strategy.getCapacity() + strategy.getCapacity() / kSortBanks;
  Workgroup &workgroup = *kernel.getWorkgroup();
  for (unsigned key : sorting.keys)
    slots.push_back(workgroup.allocate(
        getWordType(getElementTypeOrSelf(sorting.inputs[key])), size));
  if (sorting.hasPayloads())
    slots.push_back(workgroup.allocate(builder.getIndexType(), size));
}

Value SortKernel::getAddress(const Index &slot) {
  return math.materialize(slot + math.div(slot, kSortBanks));
}

Entry SortKernel::readSlot(const Index &slot) {
  Entry entry;
  for (Value array : slots)
    entry.push_back(
        memref::LoadOp::create(builder, loc, array, getAddress(slot)));
  for (auto [key, word] : llvm::zip_first(sorting.keys, entry))
    word = buildFromWord(builder, loc, word,
                         getElementTypeOrSelf(sorting.inputs[key]));
  if (!sorting.hasPayloads())
    entry.push_back(math.materialize(0));
  return entry;
}

/// Writes an entry, or only its keys.
void SortKernel::writeSlot(const Index &slot, ArrayRef<Value> entry) {
  for (auto [array, value] : llvm::zip(slots, entry))
    memref::StoreOp::create(builder, loc, buildWord(builder, loc, value), array,
                            getAddress(slot));
}

/// Writes the slots of this invocation, for all others to read.
void SortKernel::writeTile(ArrayRef<Entry> entries) {
  for (int64_t entry : llvm::seq(tile))
    writeSlot(kernel.getWorkgroup()->getInvocation() * tile + entry,
              entries[entry]);
  gpu::BarrierOp::create(builder, loc);
}

/// Deals out all slots, so that neighbouring invocations get entries that are
/// neighbours in memory. `visit` gets each with its offset in its task.
void SortKernel::forEachStripe(
    function_ref<void(const Task &, const Index &, const Index &)> visit) {
  bool isAcross = isStrided(sorting.inputs.front(), sorting.dimension);
  for (int64_t stripe : llvm::seq(tile)) {
    Index number = kernel.getWorkgroup()->getInvocation() +
                   stripe * strategy.getInvocations();
    if (!isAcross) {
      visit(getTask(math.div(number, taskLength)), math.rem(number, taskLength),
            number);
      continue;
    }
    Index team = math.rem(number, numTeams);
    Index offset = math.div(number, numTeams);
    visit(getTask(team), offset, math.mul(team, taskLength) + offset);
  }
}

//===----------------------------------------------------------------------===//
// Sorting and merging
//===----------------------------------------------------------------------===//

/// Returns the entries that are defined of a run at `start`, up to `end`.
Span SortKernel::getRun(Value start, Value size, Value end) {
  Value defined = arithmetic.min(size, math.materialize(count));
  return {arithmetic.min(start, end),
          arithmetic.min(arithmetic.add(start, defined), end)};
}

/// Returns the entries of the inputs that `task` has to merge.
Merge SortKernel::findEntries(const Task &task,
                              function_ref<Entry(Value)> load) {
  Value size = math.materialize(inputRunLength), end = math.materialize(length);
  Value start = math.materialize(task.start);
  Merge whole = {getRun(start, size, end),
                 getRun(arithmetic.add(start, size), size, end), start, load};
  // The two runs may have more than `count` entries together. No task has the
  // parts beyond those, but the halving must still cover them.
  Index numAllParts = ceilDiv(math.min(inputRunLength, count) * 2, taskLength);
  return ordering.cut(whole, math.materialize(task.part),
                      math.materialize(numAllParts),
                      math.materialize(taskLength));
}

/// Merges two spans of slots, together with the others of `numParts`
/// invocations. This one's `part` of the result goes to its own slots.
void SortKernel::mergeSlots(Span first, Span second, Value part,
                            Value numParts) {
  auto read = [&](Value slot) { return readSlot(math.get(slot)); };
  Value anchor =
      math.materialize(kernel.getWorkgroup()->getInvocation() * tile);
  Merge own = ordering.cut({first, second, anchor, read}, part, numParts,
                           math.materialize(tile));
  Values state = ordering.start(own);
  SmallVector<Entry> entries(tile);
  for (Entry &entry : entries)
    entry = ordering.step(own, state);
  gpu::BarrierOp::create(builder, loc);
  writeTile(entries);
}

void SortKernel::sortAlone(const Task &task) {
  SmallVector<Entry> entries;
  for (int64_t offset : llvm::seq(tile))
    entries.push_back(loadClamped(task, offset));
  ordering.sort(entries, length - task.start);
  int64_t numStored = std::min(tile, count.getConstant().value_or(tile));
  for (int64_t offset : llvm::seq(numStored))
    storeIfDefined(task, offset, entries[offset]);
}

void SortKernel::mergeAlone(const Task &task) {
  auto loadAt = [&](Value position) {
    return load(task, getPosition(position));
  };
  Merge own = findEntries(task, loadAt);
  Index first = task.part * tile;
  Index size = math.min(math.get(arithmetic.add(ordering.getSize(own.first),
                                                ordering.getSize(own.second))),
                        count - first);
  // Stores can be grouped only if none of them needs a test.
  int64_t unrolling = std::gcd(tile, kMergeUnrolling);
  bool isWhole = llvm::all_of(
      ArrayRef<Index>({inputRunLength, length, count}),
      [&](const Index &end) { return math.rem(end, unrolling) == 0; });
  Index numRounds = math.min(math.ceilDiv(size, unrolling), tile / unrolling);
  Values state = ordering.start(own);
  emitFor(math, 0, numRounds, 1, state, [&](const Index &round, Values &state) {
    for (int64_t step : llvm::seq(unrolling)) {
      Index offset = first + round * unrolling + step;
      Entry entry = ordering.step(own, state);
      if (isWhole)
        store(task, offset, entry);
      else
        storeIfDefined(task, offset, entry);
    }
  });
}

void SortKernel::sortInTeam(const Task &task, const Index &member) {
  forEachStripe([&](const Task &owner, const Index &offset, const Index &slot) {
    writeSlot(slot, ArrayRef<Value>(loadClamped(owner, offset)).drop_back());
  });
  gpu::BarrierOp::create(builder, loc);

  Index invocation = kernel.getWorkgroup()->getInvocation();
  Index size = math.min(length - task.start, taskLength);
  SmallVector<Entry> entries;
  for (int64_t offset : llvm::seq(tile)) {
    entries.push_back(readSlot(invocation * tile + offset));
    entries.back().back() =
        math.materialize(task.start + member * tile + offset);
  }
  ordering.sort(entries, size - math.min(member * tile, size));
  writeTile(entries);

  // In each round, twice as many invocations share a merge.
  Value end = math.materialize((invocation - member) * tile + size);
  Values none;
  emitFor(math, 0, ordering.countBits(math.materialize(sharers - 1)), 1, none,
          [&](const Index &round, Values &) {
            Index half = math.get(builder.createOrFold<arith::ShLIOp>(
                loc, math.materialize(1), math.materialize(round)));
            Value part =
                arith::AndIOp::create(builder, loc, math.materialize(member),
                                      math.materialize(half * 2 - 1));
            Index start = (invocation - math.get(part)) * tile;
            Value width = math.materialize(half * tile);
            Span first = getRun(math.materialize(start), width, end);
            Span second =
                getRun(math.materialize(start + half * tile), width, end);
            mergeSlots(first, second, part, math.materialize(half * 2));
          });
}

void SortKernel::mergeInTeam(const Task &task, const Index &member) {
  auto loadAt = [&](Value position) {
    return load(task, getPosition(position));
  };
  Merge own = findEntries(task, loadAt);
  // The team's slots get the first span, and right after it the second.
  Index base = (kernel.getWorkgroup()->getInvocation() - member) * tile;
  Value middle = ordering.getSize(own.first);
  Value end = arithmetic.add(middle, ordering.getSize(own.second));
  for (int64_t stripe : llvm::seq(tile)) {
    Index offset = member + sharers * stripe;
    Value number = math.materialize(offset);
    Value position = arithmetic.add(
        number,
        ordering.select(ordering.isBelow(number, middle), own.first.begin,
                        arithmetic.sub(own.second.begin, middle)));
    writeSlot(base + offset,
              loadAt(ordering.select(ordering.isBelow(number, end), position,
                                     own.anchor)));
  }
  gpu::BarrierOp::create(builder, loc);
  Value start = math.materialize(base);
  Value boundary = arithmetic.add(start, middle);
  mergeSlots({start, boundary}, {boundary, arithmetic.add(start, end)},
             math.materialize(member), math.materialize(sharers));
}

void SortKernel::emit() {
  planTasks();
  Index numTasks = math.product(taskSizes);
  Index invocation =
      kernel.launch(ceilDiv(numTasks, numTeams), strategy.getInvocations())
          .getInvocation();
  if (numTasks == 0)
    return;
  Task task = getTask(math.div(invocation, sharers));
  bool isMerge = isa<MergeRunsOp>(sorting.op);
  if (!strategy.getStaged()) {
    emitIf(math, std::exchange(task.isOwn, {}), {}, [&] {
      isMerge ? mergeAlone(task) : sortAlone(task);
      return Values();
    });
    return;
  }
  allocateSlots();
  Index member = math.rem(invocation, sharers);
  isMerge ? mergeInTeam(task, member) : sortInTeam(task, member);
  forEachStripe([&](const Task &owner, const Index &offset, const Index &slot) {
    storeIfDefined(owner, math.mul(owner.part, taskLength) + offset,
                   readSlot(slot));
  });
}

void tospirv::emitSortKernel(const Sorting &sorting, SortingAttr strategy,
                             KernelBuilder &kernel) {
  SortKernel(sorting, strategy, kernel).emit();
}
