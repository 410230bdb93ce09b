//===- Fusion.cpp - Which tensor ops share a kernel -----------------------===//
//
// First each reduction takes the consumers of its rows. Then, going backwards,
// every other op is either recomputed in the kernels that read it or starts a
// kernel of its own.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Fusion.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"

using namespace mlir;
using namespace mlir::tospirv;
using StoreOp = bufferization::MaterializeInDestinationOp;

/// Bounds the code size of a kernel, and the depth of recursion in Codegen.
static constexpr size_t maxGroupSize = 64;
/// An op that only moves data is read at no more places than this, per result.
static constexpr size_t maxMovementCopies = 16;
/// A dequantization has about this many ops.
static constexpr size_t maxWideningOps = 12;

//===----------------------------------------------------------------------===//
// Kinds of ops
//===----------------------------------------------------------------------===//

/// Whether any element of the result can be computed on its own.
static bool isElementwiseComputable(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic.getNumReductionLoops() == 0;
  return isTensorReshape(op) ||
         isa<tensor::ConcatOp, tensor::EmptyOp, tensor::ExtractSliceOp,
             tensor::InsertSliceOp, tensor::PadOp>(op);
}

/// Whether `op` costs no memory and no kernel where the host uses it.
static bool isFreeOnHost(Operation *op) {
  return isTensorReshape(op) || isa<tensor::EmptyOp>(op);
}

/// Whether `op` computes nothing: a fill, a transpose, a slice and the like.
static bool isMovement(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return true;
  return op->getNumResults() == 1 &&
         llvm::all_of(generic.getBody()->without_terminator(),
                      [](Operation &inner) {
                        return inner.hasTrait<OpTrait::ConstantLike>();
                      });
}

/// Whether `op` cheaply turns one narrow input into wider values, so that
/// repeating it saves memory traffic.
static bool isWidening(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || op->getNumResults() != 1 ||
      generic.getBody()->getOperations().size() > maxWideningOps ||
      !llvm::all_of(
          generic.getBody()->without_terminator(), [](Operation &inner) {
            return isa_and_present<arith::ArithDialect, linalg::LinalgDialect>(
                inner.getDialect());
          }))
    return false;
  auto getBits = [](Value tensor) {
    return 8 * getStorageSize(getElementTypeOrSelf(tensor));
  };
  int64_t bitsRead = 0;
  for (OpOperand *input : generic.getOpOperandsMatchingBBargs())
    if (generic.payloadUsesValueFromOperand(input) &&
        generic.getRank(input) >= generic.getNumLoops())
      bitsRead += getBits(input->get());
  return bitsRead < getBits(op->getResult(0));
}

/// Whether the op of `use`, a tensor, may leave some of its elements unused.
static bool mayDiscardElements(OpOperand &use) {
  Operation *user = use.getOwner();
  auto generic = dyn_cast<linalg::GenericOp>(user);
  if (!generic)
    return isa<tensor::ExtractOp, tensor::ExtractSliceOp,
               tensor::InsertSliceOp>(user);
  SetVector<Value> faulty = followFault(generic.getMatchingBlockArgument(&use));
  return llvm::none_of(generic.getBody()->getTerminator()->getOperands(),
                       [&](Value yielded) { return faulty.contains(yielded); });
}

/// Returns the elementwise ops among `ops` whose results may hold faults
/// (Faults.h) that every reader may discard. To store such an element would be
/// an error, so the readers get copies of the op, whatever that costs.
static DenseSet<Operation *> findDiscardedFaults(ArrayRef<Operation *> ops) {
  DenseSet<Operation *> mayFault, discarded;
  auto hasFaults = [&](Operation *op) {
    return isa<CheckedOp>(op) ||
           llvm::any_of(op->getOperands(), [&](Value operand) {
             return mayFault.contains(operand.getDefiningOp());
           });
  };
  for (Operation *op : ops)
    if (isElementwiseComputable(op) && contains(op, hasFaults))
      mayFault.insert(op);
  for (Operation *op : llvm::reverse(ops))
    if (mayFault.contains(op) &&
        llvm::all_of(op->getUses(), [&](OpOperand &use) {
          return discarded.contains(use.getOwner()) || mayDiscardElements(use);
        }))
      discarded.insert(op);
  return discarded;
}

//===----------------------------------------------------------------------===//
// Fuser
//===----------------------------------------------------------------------===//

namespace {
/// How a kernel reads the results of one op.
struct Reads {
  /// A name for each distinct way of indexing them.
  llvm::SmallSetVector<unsigned, 2> indexings;
  /// Whether many results of a reduction read the same element.
  bool isRepeated = false;
  /// Whether some elements may not be read at all.
  bool isPartial = false;
};

class Fuser {
public:
  explicit Fuser(int64_t loopLimit) : loopLimit(loopLimit) {}

  SmallVector<FusionGroup, 0> run(func::FuncOp function);

private:
  size_t startGroup(Operation *root);
  void addMember(size_t group, Operation *op);
  Operation *findFirstUserOutside(size_t group);
  bool exceedsLoopLimit(ArrayRef<int64_t> rowSizes, int64_t passes) const;
  Operation *findSibling(size_t group, Operation *end);
  void addConsumers(size_t group, linalg::GenericOp root);
  void addReads(OpOperand &use, const Reads &ofUser, Reads &reads);
  bool isWorthRecomputing(Operation *op, size_t group, const Reads &reads,
                          bool isOnlyReader);
  void placeProducer(Operation *op);
  linalg::GenericOp insertCopy(Value tensor, Operation *before);

  int64_t loopLimit;
  SmallVector<FusionGroup, 0> groups;
  /// The groups that each op is in.
  DenseMap<Operation *, llvm::SmallMapVector<size_t, Reads, 1>> placements;
  /// Ops that also stay on the host.
  DenseSet<Operation *> onHost;
  /// Ops whose results should not be stored; see `findDiscardedFaults`.
  DenseSet<Operation *> defersFaults;
  DenseMap<std::pair<unsigned, const void *>, unsigned> indexingNames;
  ShapeResolver shapes;
};
} // namespace

size_t Fuser::startGroup(Operation *root) {
  groups.emplace_back();
  addMember(groups.size() - 1, root);
  return groups.size() - 1;
}

void Fuser::addMember(size_t group, Operation *op) {
  groups[group].members.insert(op);
  placements[op][group].indexings.insert(0);
}

linalg::GenericOp Fuser::insertCopy(Value tensor, Operation *before) {
  OpBuilder builder(before);
  Location loc = tensor.getLoc();
  return buildCopy(builder, loc, tensor,
                   buildEmpty(builder, loc,
                              cast<RankedTensorType>(tensor.getType()),
                              shapes.getSizes(tensor)));
}

Operation *Fuser::findFirstUserOutside(size_t group) {
  const SetVector<Operation *> &members = groups[group].members;
  Operation *first = nullptr;
  for (Operation *member : members) {
    for (Operation *user : member->getUsers()) {
      user = member->getBlock()->findAncestorOpInBlock(*user);
      if (!members.contains(user) && (!first || user->isBeforeInBlock(first)))
        first = user;
    }
  }
  return first;
}

/// Returns the sizes of the loops of `op` that run within one row.
static SmallVector<int64_t> getRowSizes(linalg::GenericOp op,
                                        const RowTracker::Placement &rows) {
  SmallVector<int64_t> sizes;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!llvm::is_contained(rows.positions, loop))
      sizes.push_back(size);
  return sizes;
}

bool Fuser::exceedsLoopLimit(ArrayRef<int64_t> rowSizes, int64_t passes) const {
  uint64_t iterations = passes;
  for (int64_t size : rowSizes)
    iterations = llvm::SaturatingMultiply<uint64_t>(
        iterations, ShapedType::isDynamic(size) ? loopLimit : size + 1);
  return loopLimit > 0 && std::cmp_greater_equal(iterations, loopLimit);
}

/// Returns the next reduction before `end` that has the same loops as the root,
/// as the mean of a layer normalization has beside its variance.
Operation *Fuser::findSibling(size_t group, Operation *end) {
  auto root = cast<linalg::GenericOp>(groups[group].members.front());
  if (reusesInputs(root))
    return nullptr;
  for (Operation *op = groups[group].members.back()->getNextNode(); op != end;
       op = op->getNextNode()) {
    // A write to a memref must not come between a read and its kernel.
    if (!isMemoryEffectFree(op) && !isa<cf::AssertOp>(op))
      return nullptr;
    auto other = dyn_cast<linalg::GenericOp>(op);
    if (other && !placements.contains(op) && !reusesInputs(other) &&
        other.getIteratorTypes() == root.getIteratorTypes() &&
        Combiner::match(other).has_value() ==
            Combiner::match(root).has_value() &&
        getAsOpFoldResult(shapes.getLoopSizes(other)) ==
            getAsOpFoldResult(shapes.getLoopSizes(root)))
      return op;
  }
  return nullptr;
}

/// Taking only the first user outside the group each time means that nothing
/// needs a result before the kernel's place.
void Fuser::addConsumers(size_t group, linalg::GenericOp root) {
  SetVector<Operation *> &members = groups[group].members;
  SmallVector<int64_t> rowSizes =
      getRowSizes(root, RowTracker::placeRoot(root));
  RowTracker rows(root);
  int64_t passes = 1;
  bool isOrdered = !Combiner::match(root);
  auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::attrName);
  while (members.size() < maxGroupSize / 2) {
    Operation *user = findFirstUserOutside(group);
    if (Operation *sibling = user ? findSibling(group, user) : nullptr)
      user = sibling;
    // A consumer is computed only as far as a stored result needs it.
    if (!user || placements.contains(user) || !isMemoryEffectFree(user) ||
        user->hasAttr(StrategyAttr::attrName))
      break;
    std::optional<RowTracker::Placement> placement = rows.place(user);
    if (!placement)
      break;
    // Work within a row is spread as the root's reduction is, so it must be of
    // that kind and size.
    if (auto generic = dyn_cast<linalg::GenericOp>(user)) {
      SmallVector<int64_t> sizes = getRowSizes(generic, *placement);
      if (!sizes.empty() && (sizes != rowSizes || reusesInputs(root)))
        break;
      // An order that matters leaves all passes over a row to one invocation.
      isOrdered |= isReduction(user) && !Combiner::match(generic);
      if (isOrdered && strategy && strategy.getReducers() > 1)
        break;
      passes += sizes.empty() ? 0 : 1;
      if (!sizes.empty() && isOrdered && exceedsLoopLimit(sizes, passes))
        break;
    }
    rows.track(user, *placement);
    members.insert(user);
  }
  // A final reshape or broadcast is cheaper wherever it is read, and only there
  // can a fault be discarded.
  while (isTensorReshape(members.back()) ||
         defersFaults.contains(members.back()) ||
         (members.size() > 1 && isMovement(members.back()) &&
          !rows.isPerRow(members.back()->getResult(0))))
    members.pop_back();
  for (Operation *member : members)
    addMember(group, member);
}

void Fuser::addReads(OpOperand &use, const Reads &ofUser, Reads &reads) {
  Operation *user = use.getOwner();
  reads.isRepeated |= ofUser.isRepeated;
  reads.isPartial |= ofUser.isPartial;
  const void *step = &use;
  if (auto generic = dyn_cast<linalg::GenericOp>(user)) {
    AffineMap map = generic.getMatchingIndexingMap(&use);
    step = map.isIdentity() ? nullptr : map.getAsOpaquePointer();
    reads.isPartial |=
        !map.isPermutation() || !generic.payloadUsesValueFromOperand(&use);
    reads.isRepeated |=
        generic.isDpsInput(&use) && isReduction(user) && reusesInputs(generic);
  } else {
    // Nothing is known of the indices of a gather.
    reads.isRepeated |= isa<tensor::ExtractOp>(user);
    reads.isPartial |= !isTensorReshape(user) && !isa<tensor::ConcatOp>(user);
  }
  for (unsigned name : ofUser.indexings) {
    if (step)
      name = indexingNames.try_emplace({name, step}, indexingNames.size() + 1)
                 .first->second;
    reads.indexings.insert(name);
  }
}

bool Fuser::isWorthRecomputing(Operation *op, size_t group, const Reads &reads,
                               bool isOnlyReader) {
  if (isa<tensor::EmptyOp>(op))
    return true;
  const FusionGroup &into = groups[group];
  if (into.members.size() + into.producers.size() >= maxGroupSize ||
      op->hasAttr(StrategyAttr::attrName))
    return false;
  // An assertion must hold for the elements that nobody reads, too.
  if (reads.isPartial && !isMemoryEffectFree(op))
    return false;
  if (defersFaults.contains(op))
    return reads.indexings.size() <= maxMovementCopies;
  // These branch for each element.
  if (isa<tensor::ConcatOp, tensor::InsertSliceOp>(op))
    return isOnlyReader && !reads.isRepeated && reads.indexings.size() == 1;
  if (isMovement(op))
    return reads.indexings.size() <= maxMovementCopies;
  if (reads.indexings.size() > 1 ||
      op->getBlock() != into.members.front()->getBlock())
    return false;
  return isWidening(op) || (isOnlyReader && !reads.isRepeated);
}

void Fuser::placeProducer(Operation *op) {
  llvm::SmallMapVector<size_t, Reads, 1> readers;
  bool isUsedOnHost = op->use_empty();
  for (OpOperand &use : op->getUses()) {
    Operation *user = getHostUser(use);
    auto found = placements.find(user);
    isUsedOnHost |= found == placements.end() || onHost.contains(user);
    if (found != placements.end())
      for (const auto &[group, ofUser] : found->second)
        addReads(use, ofUser, readers[group]);
  }

  bool isStored = isUsedOnHost;
  for (const auto &[group, reads] : readers) {
    if (isWorthRecomputing(op, group, reads,
                           readers.size() == 1 && !isUsedOnHost)) {
      groups[group].producers.insert(op);
      placements[op][group] = reads;
    } else {
      isStored = true;
    }
  }
  if (!isStored)
    return;
  if (isFreeOnHost(op))
    onHost.insert(op);
  else
    startGroup(op);
}

SmallVector<FusionGroup, 0> Fuser::run(func::FuncOp function) {
  // The copy is what a store is fused with, whatever its source is.
  function.walk([&](StoreOp store) {
    store.getSourceMutable().set(
        insertCopy(store.getSource(), store).getResult(0));
  });
  SmallVector<Operation *> ops = getHostOps(function);
  defersFaults = findDiscardedFaults(ops);
  for (Operation *op : ops)
    if (isReduction(op) && !placements.contains(op))
      addConsumers(startGroup(op), cast<linalg::GenericOp>(op));
  for (Operation *op : llvm::reverse(ops))
    if (isElementwiseComputable(op) && !placements.contains(op))
      placeProducer(op);

  for (FusionGroup &group : groups) {
    Operation *last = group.members.back();
    if (last->hasOneUse() && isa<StoreOp>(*last->user_begin()))
      group.members.insert(*last->user_begin());
  }
  return std::move(groups);
}

SmallVector<FusionGroup, 0> tospirv::formFusionGroups(func::FuncOp function) {
  return Fuser(getTarget(function).quirks.maxLoopIterations).run(function);
}
