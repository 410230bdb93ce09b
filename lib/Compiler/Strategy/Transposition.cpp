//===- Transposition.cpp - A block and its tables -------------------------===//

#include "Compiler/Strategy/Transposition.h"

#include "Bundle/Manifest.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;
using llvm::formatv;
using Problem = std::optional<std::string>;

/// The bytes of a word in each bank, on AMD's and on NVIDIA's GPUs.
static constexpr int64_t kBytesInBanks = 32 * 4;
/// Padding adds at most one word for so many.
static constexpr int64_t kWordsPerPaddingWord = 4;
/// Later groups of lanes mostly repeat the pattern of the first, so only this
/// many are examined for bank conflicts.
static constexpr int64_t kSampledGroups = 4;

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

/// Whether workgroup memory can hold values of `type` on any target.
static bool fitsTable(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType().getIntOrFloatBitWidth() >= 32;
  return type.isIntOrIndexOrFloat();
}

SmallVector<OrderedSource, 2>
tospirv::findOrderedSources(linalg::GenericOp root, const Workload &kernel) {
  // A store to a table would make an error of a fault that may yet be
  // discarded.
  bool mayFault = hasCheckedOp(*root->getBlock());
  SmallVector<OrderedSource, 2> sources;
  for (const Source &source : findSources(root)) {
    OrderedSource &ordered = sources.emplace_back(
        OrderedSource{source, kernel.trace(source.tensor, source.map), {}});
    if (ordered.accesses.empty() ||
        !fitsTable(getElementTypeOrSelf(source.tensor)) ||
        (mayFault && !getDenseArray(source.tensor)))
      continue;
    for (unsigned loop : getResultOrder(root))
      if (source.map.isFunctionOfDim(loop))
        ordered.order.push_back(loop);
    // A loop along which nothing moves in memory counts as the slowest.
    auto getKey = [&](unsigned loop) {
      int64_t stride = ordered.accesses.front().strides[loop];
      return std::tuple(stride != 0, -stride, loop);
    };
    llvm::sort(ordered.order, [&](unsigned lhs, unsigned rhs) {
      return getKey(lhs) < getKey(rhs);
    });
  }
  return sources;
}

/// Returns a pass whose runs are as long as one instruction of each of
/// `accesses` can move, unless that would leave invocations idle.
static BlockPass planPass(const LoopOrder &order,
                          ArrayRef<const ArrayAccess *> accesses,
                          ArrayRef<int64_t> divisors, ArrayRef<int64_t> block,
                          int64_t invocations) {
  unsigned last = order.back();
  int64_t length =
      std::gcd(std::gcd(block[last], kWidestAccessBytes), divisors[last]);
  for (const ArrayAccess *access : accesses) {
    if (access->strides[last] == 0)
      continue;
    bool isDense = access->mayMerge && access->strides[last] == 1;
    length =
        std::min({length, access->alignment,
                  isDense ? kWidestAccessBytes / access->elementBytes : 1});
  }
  int64_t count = 1;
  for (unsigned loop : order)
    count *= block[loop];
  while (length > 1 && count / length < invocations)
    length /= 2;
  return {order, length, count / length};
}

Transposition::Transposition(linalg::GenericOp root, const Workload &kernel,
                             ArrayRef<OrderedSource> sources,
                             ArrayRef<int64_t> wanted, int64_t invocations)
    : block(wanted) {
  SmallVector<int64_t> sizes = root.getStaticLoopRanges();
  for (auto [extent, size] : llvm::zip_equal(block, sizes))
    if (ShapedType::isStatic(size))
      extent = std::clamp<int64_t>(size, 1, extent);
  LoopOrder resultOrder = getResultOrder(root);

  SmallVector<const ArrayAccess *> inDrain;
  for (const ArrayAccess &access : kernel.perRow)
    if (access.isStore)
      inDrain.push_back(&access);
  for (const OrderedSource &source : sources) {
    // Only the loops that vary within the block have an order.
    auto select = [&](const LoopOrder &order) {
      return llvm::filter_to_vector(order, [&](unsigned loop) {
        return block[loop] > 1 && llvm::is_contained(source.order, loop);
      });
    };
    auto accesses = llvm::to_vector(llvm::make_pointer_range(source.accesses));
    if (select(source.order) == select(resultOrder)) {
      inDrain.append(accesses);
      continue;
    }
    Table &table = tables.emplace_back();
    table.input = source;
    table.fill =
        planPass(source.order, accesses, kernel.divisors, block, invocations);
    Type type = getElementTypeOrSelf(source.source.tensor);
    table.wordType = type.isIntOrFloat() ? getWordType(type) : type;
    table.elementsPerWord =
        std::min(getStorageSize(table.wordType) / getStorageSize(type),
                 table.fill.length);
    table.numWords =
        table.fill.numRuns * table.fill.length / table.elementsPerWord;
  }
  drain = planPass(resultOrder, inDrain, kernel.divisors, block, invocations);
}

SmallVector<int64_t> Transposition::getPitches(const Table &table) const {
  SmallVector<int64_t> pitches(block.size());
  int64_t pitch = 1;
  for (unsigned loop : llvm::reverse(table.fill.order)) {
    pitches[loop] = pitch;
    pitch *= block[loop];
  }
  return pitches;
}

int64_t Transposition::getMemoryBound() const {
  uint64_t bytes = 0;
  for (const Table &table : tables)
    bytes +=
        llvm::alignTo((table.numWords + table.numWords / kWordsPerPaddingWord) *
                          getStorageSize(table.wordType),
                      bundle::kArrayPadding);
  return static_cast<int64_t>(bytes);
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

/// The different words that the lanes access in one instruction.
using WordSet = SmallVector<int64_t, 32>;

static int64_t pad(int64_t word, ArrayRef<Padding> paddings) {
  int64_t position = word;
  for (Padding padding : paddings)
    position += word / padding.period * padding.words;
  return position;
}

/// Returns the extra turns that bank conflicts cost `instructions`.
static int64_t countConflicts(ArrayRef<WordSet> instructions,
                              ArrayRef<Padding> paddings, int64_t banks) {
  int64_t conflicts = 0;
  for (const WordSet &words : instructions) {
    SmallVector<int64_t, 32> load(banks);
    for (int64_t word : words)
      ++load[pad(word, paddings) % banks];
    conflicts += *llvm::max_element(load) - 1;
  }
  return conflicts;
}

SmallVector<Padding, 3> Transposition::choosePadding(const Table &table) const {
  // As many lanes as there are banks are served together.
  int64_t banks = kBytesInBanks / getStorageSize(table.wordType);
  SmallVector<int64_t> pitches = getPitches(table);
  SmallVector<WordSet, 0> instructions;
  for (const BlockPass *pass : {&table.fill, &drain}) {
    int64_t end = std::min(pass->numRuns, kSampledGroups * banks);
    for (int64_t first = 0; first < end; first += banks) {
      WordSet &words = instructions.emplace_back();
      for (int64_t run : llvm::seq(first, std::min(first + banks, end))) {
        int64_t number = run * pass->length, element = 0;
        for (unsigned loop : llvm::reverse(pass->order)) {
          element += number % block[loop] * pitches[loop];
          number /= block[loop];
        }
        if (!llvm::is_contained(words, element / table.elementsPerWord))
          words.push_back(element / table.elementsPerWord);
      }
    }
  }

  // Three distances can put lanes in one bank: a whole turn through the banks;
  // a *line*, the first step of the drain that is not to the table's next
  // element; and the lines of a whole run.
  int64_t line = 1;
  for (unsigned loop : llvm::reverse(drain.order)) {
    if (block[loop] == 1 || pitches[loop] == 0)
      continue;
    bool isNext = pitches[loop] == line;
    line = isNext ? line * block[loop] : pitches[loop];
    if (!isNext)
      break;
  }
  line = llvm::divideCeilSigned(line, table.elementsPerWord);

  SmallVector<Padding, 3> best;
  int64_t fewest = countConflicts(instructions, best, banks);
  for (int64_t perTurn : llvm::seq<int64_t>(2)) {
    for (int64_t perRun : llvm::seq_inclusive<int64_t>(0, 4)) {
      for (int64_t perLine = 0; perLine < banks && fewest > 0; ++perLine) {
        SmallVector<Padding, 3> paddings = {
            {banks, perTurn}, {line, perLine}, {line * drain.length, perRun}};
        if (pad(table.numWords - 1, paddings) >=
            table.numWords + table.numWords / kWordsPerPaddingWord)
          break;
        int64_t conflicts = countConflicts(instructions, paddings, banks);
        if (conflicts < fewest)
          std::tie(fewest, best) = std::pair(conflicts, paddings);
      }
    }
  }
  llvm::erase_if(best, [](Padding padding) { return padding.words == 0; });
  return best;
}

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

Problem tospirv::findStrategyProblem(linalg::GenericOp root,
                                     TransposeAttr strategy,
                                     const TargetDescription &target) {
  int64_t invocations = strategy.getInvocations();
  if (Problem problem = findElementwiseProblem(root, invocations, target))
    return problem;
  if (strategy.getBlock().size() != root.getNumLoops())
    return formatv("'block' needs an entry for each of the op's {0} loops",
                   root.getNumLoops());
  int64_t room = kMaxElementsPerInvocation * invocations;
  for (int64_t extent : strategy.getBlock())
    if (extent < 1 || (room /= extent) < 1)
      return formatv("'block' must be positive, with at most {0} elements for "
                     "each invocation",
                     kMaxElementsPerInvocation);

  Workload kernel(root, target);
  Transposition transposition(root, kernel, findOrderedSources(root, kernel),
                              strategy.getBlock(), invocations);
  if (transposition.tables.empty())
    return "'block' needs two loops that an input has in another order than "
           "the result";
  if (transposition.getMemoryBound() > target.limits.workgroupMemory)
    return formatv("'block' takes up to {0} bytes of workgroup memory, but the "
                   "target has {1}",
                   transposition.getMemoryBound(),
                   target.limits.workgroupMemory);
  return std::nullopt;
}
