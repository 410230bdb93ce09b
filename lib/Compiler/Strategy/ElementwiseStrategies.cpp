//===- ElementwiseStrategies.cpp - Strategies for elementwise ops on GPUs -===//
//
// The two families for kernels without a reduction. Flat strategies differ only
// in how many elements an invocation takes, so all are tried. For a transpose,
// a block is grown until it is contiguous for some number of bytes in the
// result, and for some number in the inputs, and each pair of those is tried.
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/Transposition.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// More rounds put more loads in flight, which helps most where runs are short.
static constexpr int64_t kMaxRounds = 4;
/// An invocation that loads more elements than this, or as many words of a
/// table, adds nothing to the rate at which memory is read. It only makes the
/// code longer, and leaves room for fewer other invocations.
static constexpr int64_t kMaxShare = 16;
/// A transposing workgroup only loads at first, and only stores at the end. So
/// a unit needs several at once, and the tables must leave room for this many.
static constexpr int64_t kMinResidentBlocks = 3;
/// An input is small if the result has more than this many times its bytes.
static constexpr double kSmallInputRatio = 16;
/// The instructions that divide an index by a static size, and give the rest.
static constexpr double kOpsPerStaticDivision = 4;
/// The least and the most contiguous bytes for which a block is tried. Less
/// than a cache line is for want of workgroup memory, and the most is for an
/// array whose other side is very short.
static constexpr int64_t kMinBlockBytes = 16, kMaxBlockBytes = 4096;

static ShapedType getResultType(const Search &search) {
  return cast<ShapedType>(search.root->getResultTypes().front());
}

static const ArrayAccess &getFirstStore(const Workload &kernel) {
  return *llvm::find_if(
      kernel.perRow, [](const ArrayAccess &access) { return access.isStore; });
}

/// Returns the work with which every subgroup starts.
static Usage startUsage(int64_t invocations, const Machine &machine) {
  Usage usage;
  usage.workgroupSize = invocations;
  usage.once.time = machine.subgroupStart;
  return usage;
}

/// Returns the time to split a number into an index for each loop of `order`.
static double getSplittingTime(ArrayRef<unsigned> order, const Search &search) {
  double time = 0;
  for (unsigned loop : order.drop_front())
    time += search.kernel.isDynamic[loop]
                ? search.machine.division
                : kOpsPerStaticDivision * search.machine.op;
  return time;
}

//===----------------------------------------------------------------------===//
// Flat
//===----------------------------------------------------------------------===//

/// Returns how many elements of the first result fill a word, at least 1.
static int64_t countResultsInWord(const Search &search) {
  return llvm::divideCeilSigned(search.machine.wordBytes,
                                getFirstStore(search.kernel).elementBytes);
}

/// Whether the target has integers as narrow as `type`, and can store them.
static bool hasNarrowStores(Type type, const TargetDescription &target) {
  unsigned bits = type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
  return (bits == 8 && target.hasCapability("Int8") &&
          target.hasCapability("StorageBuffer8BitAccess")) ||
         (bits == 16 && target.hasCapability("Int16") &&
          target.hasCapability("StorageBuffer16BitAccess"));
}

/// Whether the target can store a narrow `type` as it is, with no emulation.
static bool isNative(Type type, const TargetDescription &target) {
  if (type.isF16())
    return target.hasCapability("Float16") &&
           target.hasCapability("StorageBuffer16BitAccess");
  return type.isInteger() && hasNarrowStores(type, target);
}

/// Returns how many elements of a run of `length` one instruction moves, in an
/// array that is in step with the runs. Those are aligned whatever its sizes.
static int64_t getWidthInStep(const Search &search, const ArrayAccess &access,
                              int64_t length) {
  const Machine &machine = search.machine;
  if (!access.mayMerge || length * access.elementBytes < machine.wordBytes)
    return 1;
  int64_t width = std::min(length, machine.accessBytes / access.elementBytes);
  // What is left after the last run is accessed one element at a time. An array
  // that allows this cannot have narrow elements packed into a vector of words.
  int64_t divisor = 1;
  for (int64_t size : getResultType(search).getShape())
    if (ShapedType::isStatic(size))
      divisor = std::gcd(divisor * std::gcd(size, length), length);
  if (divisor == length)
    return width;
  // If they are emulated and stored, it can have no vectors at all.
  int64_t word = countResultsInWord(search);
  if (access.isStore && word > 1 &&
      !isNative(getResultType(search).getElementType(), search.target))
    return std::min(width, word);
  return std::min(width, machine.accessBytes / machine.wordBytes);
}

static void addAccessInStep(const ArrayAccess &access, int64_t length,
                            int64_t width, const Machine &machine, Work &work) {
  double instructions = double(length) / double(width);
  double words =
      instructions * double(countRegisters(width * access.elementBytes));
  double lines = double(machine.lanes * length * access.elementBytes) /
                 double(machine.lineBytes);
  work.add(instructions, machine.access + std::ceil(lines) * machine.request);
  work.time += words * machine.word + lines * machine.fetch;
  if (!access.isStore) {
    work.waits = 1;
    work.loadedRegisters += words;
  }
}

namespace {
/// One run in each lane.
struct Run {
  Work work;
  /// Whether it takes several instructions to access a contiguous array, each
  /// of which then leaves gaps between the lanes.
  bool leavesGaps = false;
};
} // namespace

static Run describeRun(const Search &search, ArrayRef<OrderedSource> sources,
                       int64_t length) {
  const Workload &kernel = search.kernel;
  const Machine &machine = search.machine;
  LoopOrder order = getResultOrder(search.root);
  // A run that may pass the end of the last loop has no known structure, so
  // each of its elements is indexed and accessed on its own.
  unsigned last = order.back();
  bool isRegular = !kernel.isDynamic[last] && kernel.sizes[last] % length == 0;
  int64_t parts = isRegular ? 1 : length;
  SmallVector<int64_t> tile(order.size(), 1);
  tile[last] = length / parts;
  SubgroupTile subgroup(kernel, tile, machine, machine.lanes * parts);
  subgroup.spread(order, machine.lanes * parts);

  Run run;
  Work part;
  run.work.add(double(length * (kernel.opsPerIteration + kernel.opsPerRow)),
               machine.op);
  auto addAccess = [&](const ArrayAccess &access, bool isInStep) {
    int64_t width = isInStep ? getWidthInStep(search, access, length)
                             : subgroup.getWidth(access);
    run.leavesGaps |= width < length && access.strides[last] == 1 &&
                      access.arrayBytes > double(machine.lineBytes);
    if (isInStep)
      addAccessInStep(access, length, width, machine, run.work);
    else
      subgroup.addAccess(access, part);
  };
  for (const OrderedSource &source : sources)
    for (const ArrayAccess &access : source.accesses)
      addAccess(access, bool(getArrayInStep(source.source, search.root)));
  for (const ArrayAccess &access : kernel.perRow)
    if (access.isStore)
      addAccess(access, access.strides == getFirstStore(kernel).strides);
  if (part.size > 0)
    part.time += getSplittingTime(order, search);
  run.work.add(double(parts), part);
  return run;
}

/// Whether going through `access` in `order` uses less than a cache line before
/// it jumps elsewhere.
static bool isScattered(const ArrayAccess &access, ArrayRef<unsigned> order,
                        const Search &search) {
  int64_t consecutive = 1;
  for (unsigned loop : llvm::reverse(order)) {
    if (consecutive * access.elementBytes >= search.machine.lineBytes)
      return false;
    if (access.strides[loop] > consecutive)
      return true;
    if (access.strides[loop] == consecutive)
      consecutive *= search.kernel.sizes[loop];
  }
  return false;
}

static double countElements(const Workload &kernel) {
  double elements = 1;
  for (int64_t size : kernel.sizes)
    elements *= double(size);
  return elements;
}

/// Returns the time of `strategy`, in which each run does the work `run`.
static double estimateFlat(const Search &search, FlatAttr strategy,
                           const Work &run) {
  Usage usage = startUsage(strategy.getInvocations(), search.machine);
  usage.workgroups =
      std::ceil(countElements(search.kernel) /
                double(strategy.getLength() * strategy.getRounds() *
                       strategy.getInvocations()));
  usage.step.add(double(strategy.getRounds()), run);
  return estimateTime(usage, search.machine);
}

double tospirv::estimateFlatStrategy(Search &search, FlatAttr strategy) {
  return estimateFlat(
      search, strategy,
      describeRun(search, findOrderedSources(search.root, search.kernel),
                  strategy.getLength())
          .work);
}

static void offerFlatStrategies(Search &search,
                                ArrayRef<OrderedSource> sources) {
  const Machine &machine = search.machine;
  double elements = countElements(search.kernel);

  // Without narrow stores, less than a word takes atomics, which are a greater
  // evil than gaps.
  Type type = getResultType(search).getElementType();
  int64_t shortest =
      isNative(type, search.target) || hasNarrowStores(type, search.target)
          ? 1
          : countResultsInWord(search);
  for (int64_t length = shortest; length <= kMaxShare; length *= 2) {
    Run run = describeRun(search, sources, length);
    if (length > shortest && (run.leavesGaps || length > machine.maxRows))
      continue;
    for (int64_t rounds = 1; rounds <= kMaxRounds; rounds *= 2) {
      if (rounds > 1 &&
          (length * rounds > std::min(kMaxShare, machine.maxRows) ||
           double(length * rounds) > elements))
        break;
      for (int64_t invocations : machine.workgroupSizes) {
        auto strategy = FlatAttr::get(search.root.getContext(), length, rounds,
                                      invocations);
        search.offer(strategy, estimateFlat(search, strategy, run.work));
      }
    }
  }
}

//===----------------------------------------------------------------------===//
// Transposes
//===----------------------------------------------------------------------===//

/// Enlarges `block` until `count` of its iterations are consecutive in `order`.
static void growBlock(MutableArrayRef<int64_t> block, ArrayRef<unsigned> order,
                      int64_t count, const Workload &kernel) {
  for (unsigned loop : llvm::reverse(order)) {
    int64_t size = kernel.sizes[loop];
    // A loop that is not much longer is taken whole, so that no block is partly
    // empty.
    bool isWhole = !kernel.isDynamic[loop] && size < 2 * count;
    block[loop] = std::max(block[loop], isWhole ? size : count);
    if (!isWhole)
      return;
    count = llvm::divideCeilSigned(count, size);
  }
}

/// Adds the work of `pass`, in which each run makes `accesses` and `perRun`.
static void addPass(const Search &search, const BlockPass &pass,
                    ArrayRef<int64_t> block, ArrayRef<ArrayAccess> accesses,
                    Work perRun, int64_t invocations, Work &work) {
  SmallVector<int64_t> tile(block.size(), 1);
  tile[pass.order.back()] = pass.length;
  SubgroupTile subgroup(search.kernel, tile, search.machine);
  for (unsigned loop : llvm::reverse(pass.order))
    subgroup.spread(loop, block[loop] / tile[loop]);
  for (const ArrayAccess &access : accesses)
    subgroup.addAccess(access, perRun);
  perRun.add(kOpsPerStaticDivision, search.machine.op);
  work.add(double(llvm::divideCeilSigned(pass.numRuns, invocations)), perRun);
}

static Usage describeTransposition(const Search &search,
                                   ArrayRef<OrderedSource> sources,
                                   const Transposition &plan,
                                   int64_t invocations) {
  const Workload &kernel = search.kernel;
  const Machine &machine = search.machine;
  Usage usage = startUsage(invocations, machine);
  usage.workgroupMemory = plan.getMemoryBound();
  for (auto [size, extent] : llvm::zip_equal(kernel.sizes, plan.block))
    usage.workgroups *= double(llvm::divideCeilSigned(size, extent));
  usage.once.time += getSplittingTime(plan.drain.order, search);

  Work result;
  result.add(
      double(plan.drain.length * (kernel.opsPerIteration + kernel.opsPerRow)),
      machine.op);
  for (const Table &table : plan.tables) {
    Work deposit;
    deposit.add(double(table.fill.length) / double(table.elementsPerWord),
                machine.workgroupWord);
    addPass(search, table.fill, plan.block, table.input.accesses, deposit,
            invocations, usage.once);
    result.add(double(plan.drain.length), machine.workgroupWord);
  }
  usage.once.barriers = 1;

  SmallVector<ArrayAccess, 2> accesses = llvm::filter_to_vector<2>(
      kernel.perRow, [](const ArrayAccess &access) { return access.isStore; });
  for (const OrderedSource &source : sources)
    if (llvm::none_of(plan.tables, [&](const Table &table) {
          return table.input.source == source.source;
        }))
      accesses.append(source.accesses);
  addPass(search, plan.drain, plan.block, accesses, result, invocations,
          usage.step);
  return usage;
}

/// Whether a pass over `block` in `order` uses most of each cache line.
static bool passFillsLines(ArrayRef<int64_t> block, ArrayRef<unsigned> order,
                           const ArrayAccess &access, const Search &search) {
  double bytes = double(access.elementBytes);
  for (unsigned loop : llvm::reverse(order)) {
    bytes *= double(block[loop]);
    if (block[loop] < search.kernel.sizes[loop] ||
        search.kernel.isDynamic[loop])
      return fillsLines(bytes, access, search.machine);
  }
  return true;
}

/// Returns the blocks that are contiguous for at least `least` bytes in each
/// array, or for as many as it has. With `mustFillLines`, it returns only those
/// that fill the cache lines of all.
static std::set<SmallVector<int64_t>>
listBlocks(const Search &search, ArrayRef<OrderedSource> sources, int64_t least,
           bool mustFillLines) {
  const Workload &kernel = search.kernel;
  LoopOrder resultOrder = getResultOrder(search.root);
  auto isReordered = [&](const OrderedSource &source) {
    return source.order !=
           llvm::filter_to_vector(resultOrder, [&](unsigned loop) {
             return llvm::is_contained(source.order, loop);
           });
  };
  if (llvm::none_of(sources, isReordered))
    return {};
  const ArrayAccess &result = getFirstStore(kernel);
  auto listLengths = [&](const ArrayAccess &access) {
    SmallVector<int64_t> lengths = {getLongPieceBytes(access, search.machine)};
    for (int64_t bytes = least; bytes <= kMaxBlockBytes; bytes *= 2)
      lengths.push_back(bytes);
    return lengths;
  };
  auto reordered = llvm::make_filter_range(sources, isReordered);

  std::set<SmallVector<int64_t>> blocks;
  for (int64_t out : listLengths(result)) {
    for (int64_t in : listLengths(reordered.begin()->accesses.front())) {
      SmallVector<int64_t> block(resultOrder.size(), 1);
      growBlock(block, resultOrder,
                llvm::divideCeilSigned(out, result.elementBytes), kernel);
      for (const OrderedSource &source : reordered)
        growBlock(
            block, source.order,
            llvm::divideCeilSigned(in, source.accesses.front().elementBytes),
            kernel);
      if (!mustFillLines ||
          (passFillsLines(block, resultOrder, result, search) &&
           llvm::all_of(reordered, [&](const OrderedSource &source) {
             return passFillsLines(block, source.order, source.accesses.front(),
                                   search);
           })))
        blocks.insert(block);
    }
  }
  return blocks;
}

/// Offers the strategies that have `block`, and returns whether there are any.
static bool offerBlock(Search &search, ArrayRef<OrderedSource> sources,
                       ArrayRef<int64_t> block) {
  const Machine &machine = search.machine;
  auto fits = [&](const Transposition &plan) {
    // Padding seldom takes what it may, so it counts only against the limit.
    int64_t unpadded = 0;
    for (const Table &table : plan.tables)
      unpadded += table.numWords * getStorageSize(table.wordType);
    return plan.getMemoryBound() <= search.target.limits.workgroupMemory &&
           (machine.unitMemory == 0 ||
            unpadded * kMinResidentBlocks <= machine.unitMemory);
  };
  double elements = 1;
  for (int64_t extent : block)
    elements *= double(extent);

  bool hasOffered = false;
  for (int64_t invocations : llvm::reverse(machine.workgroupSizes)) {
    if (elements > double(invocations *
                          std::min(machine.maxRows, kMaxElementsPerInvocation)))
      break;
    Transposition plan(search.root, search.kernel, sources, block, invocations);
    // The largest workgroup is offered whatever the share of an invocation.
    if (plan.tables.empty() || !fits(plan) ||
        (hasOffered && plan.tables.front().numWords > invocations * kMaxShare))
      continue;
    search.offer(
        TransposeAttr::get(search.root.getContext(), block, invocations),
        estimateTime(describeTransposition(search, sources, plan, invocations),
                     machine));
    hasOffered = true;
  }
  return hasOffered;
}

/// Returns whether there are any.
static bool offerTransposingStrategies(Search &search,
                                       ArrayRef<OrderedSource> sources) {
  auto offerBlocks = [&](int64_t least, bool mustFillLines) {
    bool hasOffered = false;
    for (ArrayRef<int64_t> block :
         listBlocks(search, sources, least, mustFillLines))
      hasOffered |= offerBlock(search, sources, block);
    return hasOffered;
  };
  // The demands are lowered until some block fits in workgroup memory.
  int64_t least = search.machine.lineBytes;
  if (offerBlocks(least, /*mustFillLines=*/true))
    return true;
  for (; least >= kMinBlockBytes; least /= 2)
    if (offerBlocks(least, /*mustFillLines=*/false))
      return true;
  return false;
}

void tospirv::offerElementwiseStrategies(Search &search) {
  linalg::GenericOp root = search.root;
  if (findElementwiseProblem(root, /*invocations=*/1, search.target) ||
      llvm::is_contained(root.getStaticLoopRanges(), 0))
    return;
  SmallVector<OrderedSource, 2> sources =
      findOrderedSources(root, search.kernel);
  // A flat strategy would waste most of each cache line of such an input. A
  // small one stays in the cache, where that matters less.
  auto needsTable = [&](const OrderedSource &source) {
    return !source.order.empty() &&
           source.accesses.front().arrayBytes * kSmallInputRatio >=
               getFirstStore(search.kernel).arrayBytes &&
           isScattered(source.accesses.front(), getResultOrder(root), search);
  };
  if (!offerTransposingStrategies(search, sources) ||
      llvm::none_of(sources, needsTable))
    offerFlatStrategies(search, sources);
}

double tospirv::estimateTransposingStrategy(Search &search,
                                            TransposeAttr strategy) {
  SmallVector<OrderedSource, 2> sources =
      findOrderedSources(search.root, search.kernel);
  Transposition plan(search.root, search.kernel, sources, strategy.getBlock(),
                     strategy.getInvocations());
  return estimateTime(
      describeTransposition(search, sources, plan, strategy.getInvocations()),
      search.machine);
}
