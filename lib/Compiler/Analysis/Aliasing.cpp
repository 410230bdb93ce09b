//===- Aliasing.cpp - Whether arrays overlap ------------------------------===//
//
// Running a loop in parallel, or writing a result in place, is right only if
// the arrays involved do not overlap. Arrays with no origin in common are
// disjoint. Offsets are not compared, so two views of one array always may
// alias.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Aliasing.h"

#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the operands that a loop, a branch or a select may give to `value`.
static SmallVector<OpOperand *> getSenders(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    op = value.getParentBlock()->getParentOp();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return {&select.getTrueValueMutable(), &select.getFalseValueMutable()};
  if (!isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp>(op))
    return {};
  RegionBranchInverseSuccessorMapping senders;
  cast<RegionBranchOpInterface>(op).getSuccessorInputOperandMapping(senders);
  return llvm::to_vector(senders[value]);
}

bool tospirv::isCarried(Value array) { return !getSenders(array).empty(); }

SmallVector<Value>
tospirv::findOrigins(Value array, function_ref<bool(OpOperand &)> follow) {
  SmallVector<Value> origins;
  SetVector<Value> reached;
  reached.insert(getStorage(array));
  for (size_t next = 0; next < reached.size(); ++next) {
    SmallVector<OpOperand *> senders = getSenders(reached[next]);
    if (senders.empty())
      origins.push_back(reached[next]);
    for (OpOperand *sender : senders)
      if (!follow || follow(*sender))
        reached.insert(getStorage(sender->get()));
  }
  return origins;
}

/// What tells one storage from another: a value, or the name of a global.
using Identity = llvm::PointerUnion<Value, Attribute>;

/// Adds the storage that `array` may be part of. Fails if that is unknown.
static LogicalResult addIdentities(Value array, DenseSet<Identity> &into) {
  return success(llvm::all_of(findOrigins(array), [&](Value origin) {
    if (auto bytes = origin.getDefiningOp<memref::ViewOp>())
      return succeeded(addIdentities(bytes.getSource(), into));
    auto global = origin.getDefiningOp<memref::GetGlobalOp>();
    into.insert(global ? Identity(global.getNameAttr()) : origin);
    // The runtime sees to it that no argument overlaps one that is written.
    return isa<TensorType>(origin.getType()) || isOwnStorage(origin);
  }));
}

/// Whether `lhs` and `rhs` are buffers that a loop only exchanges, as in double
/// buffering:
///
///   scf.for ... iter_args(%old = %a, %new = %b) {
///     scf.yield %new, %old
///
/// Each has both origins, yet they never meet. The proof is by induction: the
/// pair is disjoint on entry, and so is each pair that takes its place.
static bool areSwappedApart(Value lhs, Value rhs) {
  auto getCarried = [](Value memref) {
    memref = getStorage(memref);
    if (auto loop = memref.getDefiningOp<scf::ForOp>())
      return loop.getTiedLoopRegionIterArg(
          loop.getTiedLoopInit(cast<OpResult>(memref)));
    return dyn_cast<BlockArgument>(memref);
  };
  DenseSet<std::pair<Value, Value>> seen;
  Block *body = nullptr;
  while (seen.insert({lhs, rhs}).second) {
    BlockArgument left = getCarried(lhs), right = getCarried(rhs);
    if (!left || !right || left.getOwner() != right.getOwner() ||
        (body && body != left.getOwner()))
      return false;
    body = left.getOwner();
    auto loop = dyn_cast<scf::ForOp>(body->getParentOp());
    if (!loop || mayAlias(loop.getTiedLoopInit(left)->get(),
                          loop.getTiedLoopInit(right)->get()))
      return false;
    lhs = loop.getTiedLoopYieldedValue(left)->get();
    rhs = loop.getTiedLoopYieldedValue(right)->get();
  }
  return true;
}

bool tospirv::mayAlias(Value lhs, Value rhs) {
  DenseSet<Identity> left, right;
  return (failed(addIdentities(lhs, left)) ||
          failed(addIdentities(rhs, right)) ||
          llvm::set_intersects(left, right)) &&
         !areSwappedApart(lhs, rhs);
}
