//===- Fusion.cpp - Which tensor ops share a kernel -----------------------===//
//
// There are two sweeps. Going forwards, each root takes the consumers that it
// accepts. Then, going backwards, every other op is either recomputed in the
// kernels that read it or starts a kernel of its own. That order means that all
// readers of an op have their kernels by the time it is placed.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Fusion.h"

#include "Compiler/Analysis/Dequantization.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;
using StoreOp = bufferization::MaterializeInDestinationOp;

/// The most ops in a group. It bounds the code size of a kernel, and the depth
/// to which the element emitter recurses.
static constexpr size_t kMaxGroupSize = 64;
/// A kernel has a copy of a producer's code for each way in which it indexes
/// that producer. This bounds the copies of one that only moves data.
static constexpr size_t kMaxMovementCopies = 16;
/// How many ops ahead a root looks for another to share its kernel. Searching
/// the whole function for each root would take quadratic time.
static constexpr size_t kMaxSiblingDistance = 256;
/// The name in `Reads::indexings` for reading an op as a member is computed.
static constexpr unsigned kOwnIndexing = 0;

//===----------------------------------------------------------------------===//
// Kinds of ops
//===----------------------------------------------------------------------===//

/// Whether `op` costs no memory and no kernel where the host uses it.
static bool isFreeOnHost(Operation *op) {
  return isTensorReshape(op) || isa<tensor::EmptyOp>(op);
}

/// Returns how the owner of `use` reads that operand, a tensor.
static OperandReads getReads(OpOperand &use) {
  auto user = dyn_cast<ArrayOpInterface>(use.getOwner());
  return user ? user.getOperandReads(use) : OperandReads();
}

DenseSet<Operation *> tospirv::findDiscardedFaults(ArrayRef<Operation *> ops) {
  DenseSet<Operation *> mayFault, discarded;
  auto hasFaults = [&](Operation *op) {
    return isa<CheckedOp>(op) ||
           llvm::any_of(op->getOperands(), [&](Value operand) {
             return mayFault.contains(operand.getDefiningOp());
           });
  };
  for (Operation *op : ops)
    if (hasIndependentElements(op) && contains(op, hasFaults))
      mayFault.insert(op);
  for (Operation *op : llvm::reverse(ops))
    if (mayFault.contains(op) &&
        llvm::all_of(op->getUses(), [&](OpOperand &use) {
          return discarded.contains(use.getOwner()) || getReads(use).mayDiscard;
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
  /// A number for each distinct way in which the kernel indexes them. Each way
  /// costs one more copy of the op's code.
  llvm::SmallSetVector<unsigned, 2> indexings;
  /// Whether many results of a reduction read the same element.
  bool isRepeated = false;
  /// Whether it does so through a sliding window, as a convolution does.
  bool isInWindow = false;
  /// Whether some elements may not be read at all.
  bool isPartial = false;
};

class Fuser {
public:
  SmallVector<FusionGroup, 0> run(func::FuncOp function);

private:
  size_t startGroup(Operation *root);
  void addMember(size_t group, Operation *op);
  Operation *findFirstUserOutside(size_t group);
  Joining askToJoin(size_t group, Operation *candidate);
  Operation *findSibling(size_t group, Operation *end);
  void addConsumers(size_t group);
  void addReads(OpOperand &use, const Reads &ofUser, Reads &reads);
  bool isWorthRecomputing(Operation *op, size_t group, const Reads &reads,
                          bool isOnlyReader);
  void storeResultsApart(Operation *op);
  void placeProducer(Operation *op);
  linalg::GenericOp insertCopy(Value tensor, Operation *before);

  SmallVector<FusionGroup, 0> groups;
  /// The groups that each op is in, and how each of them reads it.
  DenseMap<Operation *, llvm::SmallMapVector<size_t, Reads, 1>> placements;
  /// Ops that also stay on the host.
  DenseSet<Operation *> onHost;
  /// Ops whose results should not be stored; see `findDiscardedFaults`.
  DenseSet<Operation *> defersFaults;
  Dequantizations dequantizations;
  /// Numbers each indexing by that of the user and the step from there.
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
  placements[op][group].indexings.insert(kOwnIndexing);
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

Joining Fuser::askToJoin(size_t group, Operation *candidate) {
  // A consumer is computed only as far as a stored result needs it, so it must
  // have no effects. An op on which the user has put a strategy must be the
  // root of its kernel, or that strategy would be ignored.
  if (placements.contains(candidate) || !isMemoryEffectFree(candidate) ||
      candidate->hasAttr(StrategyAttr::kAttrName))
    return Joining::No;
  ArrayRef<Operation *> members = groups[group].members.getArrayRef();
  OpBuilder builder(candidate);
  SizeBuilder sizes(builder, candidate, shapes);
  return cast<KernelRootOpInterface>(members.front())
      .mayJoin(candidate, members, sizes);
}

/// Returns the next root before `end` that may share the kernel although it
/// uses none of its results: a *sibling*. In a layer normalization, for
/// example, the sum of squares is a sibling of the sum.
Operation *Fuser::findSibling(size_t group, Operation *end) {
  Operation *op = groups[group].members.back()->getNextNode();
  for (size_t distance = 0; op != end && distance < kMaxSiblingDistance;
       op = op->getNextNode(), ++distance) {
    // A write to a memref must not come between a read and its kernel.
    if (!isMemoryEffectFree(op) && !isa<cf::AssertOp>(op))
      return nullptr;
    if (needsOwnKernel(op) && askToJoin(group, op) != Joining::No)
      return op;
  }
  return nullptr;
}

/// Adds members to `group` for as long as its root accepts them.
///
/// The launch takes the place of the last member, so no op before that may need
/// one of its results. That holds because each candidate is the first user
/// outside the group, or comes before it.
void Fuser::addConsumers(size_t group) {
  SetVector<Operation *> &members = groups[group].members;
  size_t numKept = 1;
  // Half of the group is left for producers.
  while (members.size() < kMaxGroupSize / 2) {
    Operation *candidate = findFirstUserOutside(group);
    if (!candidate)
      break;
    if (Operation *sibling = findSibling(group, candidate))
      candidate = sibling;
    Joining joining = askToJoin(group, candidate);
    if (joining == Joining::No)
      break;
    members.insert(candidate);
    // The group may end here unless the candidate is only worth having for the
    // sake of a later member, or has faults that must not be stored.
    if (joining == Joining::Yes && !defersFaults.contains(candidate))
      numKept = members.size();
  }
  while (members.size() > numKept)
    members.pop_back();
  for (Operation *member : members)
    addMember(group, member);
}

/// Adds to `reads` what comes of `use`, given how its user is read.
void Fuser::addReads(OpOperand &use, const Reads &ofUser, Reads &reads) {
  OperandReads own = getReads(use);
  reads.isRepeated |= ofUser.isRepeated || own.isRepeated;
  reads.isInWindow |=
      ofUser.isInWindow ||
      (own.isRepeated && own.indexing &&
       !own.indexing.isProjectedPermutation(/*allowZeroInResults=*/true));
  reads.isPartial |= ofUser.isPartial || !own.readsAll;
  // Two chains of uses index the op alike if they apply the same maps in the
  // same order. A use that has no map is taken to differ from all others.
  const void *step = own.indexing ? own.indexing.getAsOpaquePointer() : &use;
  for (unsigned name : ofUser.indexings) {
    if (!own.indexing || !own.indexing.isIdentity())
      name = indexingNames.try_emplace({name, step}, indexingNames.size() + 1)
                 .first->second;
    reads.indexings.insert(name);
  }
}

/// Whether `group`, which reads `op` as `reads` says, should compute its
/// elements and not load them. `isOnlyReader` if nothing else needs the op.
bool Fuser::isWorthRecomputing(Operation *op, size_t group, const Reads &reads,
                               bool isOnlyReader) {
  if (isa<tensor::EmptyOp>(op))
    return true;
  const FusionGroup &into = groups[group];
  if (into.members.size() + into.producers.size() >= kMaxGroupSize ||
      op->hasAttr(StrategyAttr::kAttrName))
    return false;
  // An assertion must hold for the elements that nobody reads, too.
  if (reads.isPartial && !isMemoryEffectFree(op))
    return false;
  if (defersFaults.contains(op))
    return reads.indexings.size() <= kMaxMovementCopies;
  ElementCost cost = cast<ElementOpInterface>(op).getElementCost();
  // What a convolution reads through its window is not weights but an image,
  // which is small next to the work of dequantizing it again for each use.
  if (cost == ElementCost::Moves ||
      (dequantizations.contains(op) && !reads.isInWindow))
    return reads.indexings.size() <= kMaxMovementCopies;
  if (reads.indexings.size() > 1)
    return false;
  bool isComputedOnce = isOnlyReader && !reads.isRepeated;
  if (cost == ElementCost::Branches)
    return isComputedOnce;
  // An op from another block may be outside a loop of the host that the kernel
  // is in, and would then be recomputed in each iteration.
  return op->getBlock() == into.members.front()->getBlock() &&
         (isComputedOnce || cost == ElementCost::Widens);
}

/// The results of an op other than a generic need not have the same sizes, and
/// so cannot share the loops of one kernel. Each gets a kernel that copies it,
/// and all users read the copies.
void Fuser::storeResultsApart(Operation *op) {
  for (size_t group : llvm::make_first_range(placements[op]))
    groups[group].producers.remove(op);
  placements[op].clear();
  OpBuilder builder(op->getNextNode());
  for (Value result : op->getResults()) {
    if (result.use_empty())
      continue;
    linalg::GenericOp copy = buildCopy(builder, op->getLoc(), result, result);
    result.replaceAllUsesExcept(copy.getResult(0), copy);
    size_t group = startGroup(copy);
    groups[group].producers.insert(op);
    placements[op][group].indexings.insert(kOwnIndexing);
  }
}

/// Adds `op` to each group that should recompute it. If any reader is left, the
/// op is also stored, by a kernel of its own.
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
  else if (op->getNumResults() > 1 && !isa<linalg::GenericOp>(op))
    storeResultsApart(op);
  else
    startGroup(op);
}

SmallVector<FusionGroup, 0> Fuser::run(func::FuncOp function) {
  // A store to a memref is not computed by elements, so it cannot start a
  // kernel. A copy of its source can, and the store joins that copy below.
  function.walk([&](StoreOp store) {
    store.getSourceMutable().set(
        insertCopy(store.getSource(), store).getResult(0));
  });
  SmallVector<Operation *> ops = getHostOps(function);
  defersFaults = findDiscardedFaults(ops);
  dequantizations = Dequantizations(function);
  for (Operation *op : ops)
    if (needsOwnKernel(op) && !placements.contains(op))
      addConsumers(startGroup(op));
  for (Operation *op : llvm::reverse(ops))
    if (hasIndependentElements(op) && !placements.contains(op))
      placeProducer(op);

  for (FusionGroup &group : groups) {
    Operation *last = group.members.back();
    if (last->hasOneUse() && isa<StoreOp>(*last->user_begin()))
      group.members.insert(*last->user_begin());
  }
  return std::move(groups);
}

SmallVector<FusionGroup, 0> tospirv::formFusionGroups(func::FuncOp function) {
  return Fuser().run(function);
}
