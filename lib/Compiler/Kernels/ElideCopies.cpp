//===- ElideCopies.cpp - Copies of whole arrays that need not be ----------===//

#include "Compiler/Kernels/ElideCopies.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/Ownership.h"
#include "IRUtils/Branches.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// A launch that copies a whole array.
class Copy {
public:
  explicit Copy(LaunchOp launch);

  OpOperand &getSourceUse() { return *arrays.front(); }
  Value getSource() { return getStorage(arrays.front()->get()); }
  Value getTarget() { return getStorage(arrays.back()->get()); }

  bool makesNewArray();
  void replaceTarget();
  void erase();

  /// Null once the copy is erased.
  LaunchOp launch;

private:
  /// The operands for the source and the target.
  SmallVector<OpOperand *, 2> arrays;
};

class Elider {
public:
  Elider(ArrayRef<LaunchOp> launches, SymbolTable &kernels)
      : copies(launches.begin(), launches.end()), kernels(kernels) {}

  void run(func::FuncOp function);

private:
  void elideMoves(func::FuncOp function);
  bool mayWrite(OpOperand &use);
  bool mayTouch(Operation *after, Operation *last, Value memref,
                bool onlyWrites);
  bool staysEqual(Value array, Value memref, Operation *after);
  bool elideRoundTrip(Copy &there, Copy &back);

  SmallVector<Copy> copies;
  SymbolTable &kernels;
};
} // namespace

//===----------------------------------------------------------------------===//
// Copy
//===----------------------------------------------------------------------===//

Copy::Copy(LaunchOp launch) : launch(launch) {
  for (OpOperand &use : launch->getOpOperands())
    if (isa<ShapedType>(use.get().getType()))
      arrays.push_back(&use);
}

/// Whether the target is an allocation that nothing has used before the copy.
bool Copy::makesNewArray() {
  auto alloc = getTarget().getDefiningOp<memref::AllocOp>();
  auto source = dyn_cast<MemRefType>(getSource().getType());
  if (!alloc || alloc->getBlock() != launch->getBlock() ||
      alloc.getType().getMemorySpace() || (source && source.getMemorySpace()) ||
      getElementTypeOrSelf(getSource()) != alloc.getType().getElementType())
    return false;
  return llvm::none_of(alloc->getUsers(), [&](Operation *user) {
    return launch->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
        launch);
  });
}

/// Makes the target, a new array, be the source's storage.
void Copy::replaceTarget() {
  auto alloc = getTarget().getDefiningOp<memref::AllocOp>();
  IRRewriter rewriter(launch);
  Location loc = launch.getLoc();
  Value source = getSource();
  if (isa<TensorType>(source.getType()))
    source = buildMemRefView(rewriter, loc, source);
  if (source.getType() != alloc.getType() || !alloc.getType().hasStaticShape())
    source = ReshapeOp::create(rewriter, loc, alloc.getType(), source,
                               ShapeResolver().getSizes(alloc));
  rewriter.replaceOp(alloc, source);
  erase();
}

/// Erases the launch, and the op before it that describes it for profiles.
void Copy::erase() {
  Operation *description = launch;
  while (!isa<DescribeOp>(description))
    description = description->getPrevNode();
  description->erase();
  std::exchange(launch, nullptr).erase();
}

//===----------------------------------------------------------------------===//
// Elider
//===----------------------------------------------------------------------===//

/// Whether the op of `use` may write that array, or hand it to one that does.
bool Elider::mayWrite(OpOperand &use) {
  auto launch = dyn_cast<LaunchOp>(use.getOwner());
  if (!launch)
    return handsOn(use);
  Value argument = kernels.lookup<KernelOp>(launch.getKernel())
                       .getBodyFunction()
                       .getArgument(use.getOperandNumber());
  return llvm::any_of(getStorageUses(argument), [](OpOperand *inKernel) {
    Operation *user = inKernel->getOwner();
    return isa<MemRefType>(inKernel->get().getType()) &&
           !isa<memref::LoadOp, vector::LoadOp>(user);
  });
}

/// Whether an op of one block, from the one behind `after` to `last`, may use
/// the storage of `memref`, or with `onlyWrites`, may write it.
bool Elider::mayTouch(Operation *after, Operation *last, Value memref,
                      bool onlyWrites) {
  auto touches = [&](Operation *op) {
    return llvm::any_of(op->getOpOperands(), [&](OpOperand &use) {
      return needsElements(use) && (!onlyWrites || mayWrite(use)) &&
             mayAlias(use.get(), memref);
    });
  };
  return std::any_of(++after->getIterator(), ++last->getIterator(),
                     [&](Operation &op) { return contains(&op, touches); });
}

/// `array` and `memref` are equal behind `after`. Returns whether they stay so
/// for as long as `array` is in use.
bool Elider::staysEqual(Value array, Value memref, Operation *after) {
  Operation *last = after;
  // Loops and branches give the storage further names.
  SetVector<Value> names;
  names.insert(array);
  for (size_t next = 0; next < names.size(); ++next) {
    for (OpOperand *use : getStorageUses(names[next])) {
      Operation *beside =
          after->getBlock()->findAncestorOpInBlock(*use->getOwner());
      if (after->isBeforeInBlock(beside)) {
        if (mayWrite(*use))
          return false;
        last = last->isBeforeInBlock(beside) ? beside : last;
      } else if (handsOn(*use)) {
        SmallVector<Value> receivers = getReceivers(*use);
        if (receivers.empty())
          return false;
        names.insert_range(receivers);
      }
    }
  }
  return !mayTouch(after, last, memref, /*onlyWrites=*/true);
}

static bool isSameMemRef(Value lhs, Value rhs) {
  auto left = lhs.getDefiningOp<memref::GetGlobalOp>(),
       right = rhs.getDefiningOp<memref::GetGlobalOp>();
  return lhs == rhs || (left && right && left.getName() == right.getName());
}

/// `there` copies a memref to a new array, and `back` copies that array, which
/// loops and branches may have carried meanwhile. If it goes back to the same
/// memref, tries to elide both, so that the ops between them work on the memref
/// itself. Returns whether it did.
bool Elider::elideRoundTrip(Copy &there, Copy &back) {
  Value memref = there.getSource();
  if (!isSameMemRef(memref, back.getTarget()) ||
      there.launch->getBlock() != back.launch->getBlock() ||
      mayTouch(there.launch, back.launch->getPrevNode(), memref,
               /*onlyWrites=*/false) ||
      !staysEqual(there.getTarget(), memref, back.launch))
    return false;
  back.erase();
  there.replaceTarget();
  return true;
}

void Elider::elideMoves(func::FuncOp function) {
  // A move does not affect whether another is possible. Deciding on all at once
  // keeps a long chain of them from being searched again for each.
  Ownership ownership;
  SmallVector<Copy *> moves;
  for (Copy &copy : copies)
    if (copy.makesNewArray() && ownership.isHandedOver(copy.getSourceUse()))
      moves.push_back(&copy);
  for (Copy *copy : moves)
    copy->replaceTarget();
  // The runtime copies a writable argument unless its caller gives it up, so
  // one that is left as it is should not count as writable.
  for (BlockArgument argument : function.getArguments())
    if (!isGivenUp(argument) || !ownership.hasReliedOn(argument))
      function.removeArgAttr(argument.getArgNumber(), kWritableAttrName);
}

void Elider::run(func::FuncOp function) {
  elideMoves(function);
  // The other two ways keep the source in use, so they come after all moves,
  // and each sees what those before have done. Both start from a *snapshot*,
  // which is a copy of a memref to a new array.
  auto isSnapshot = [](Copy &copy) {
    return copy.launch && isa<MemRefType>(copy.getSource().getType()) &&
           copy.makesNewArray();
  };
  DenseMap<Value, Copy *> snapshots;
  for (Copy &copy : copies) {
    if (!copy.launch)
      continue;
    SmallVector<Value> origins = findOrigins(copy.getSource());
    Value source = origins.size() == 1 ? origins.front() : Value();
    if (Copy *there = snapshots.lookup(source);
        there && elideRoundTrip(*there, copy))
      snapshots.erase(source);
    else if (isSnapshot(copy))
      snapshots[copy.getTarget()] = &copy;
  }
  for (Copy &copy : copies)
    if (isSnapshot(copy) &&
        staysEqual(copy.getTarget(), copy.getSource(), copy.launch))
      copy.replaceTarget();
}

void tospirv::elideCopies(func::FuncOp function, ArrayRef<LaunchOp> copies,
                          SymbolTable &kernels) {
  Elider(copies, kernels).run(function);
}
