//===- Aliasing.cpp - Whether arrays overlap ------------------------------===//
//
// Running a loop in parallel, or writing a result in place, is right only if
// the memrefs involved do not overlap. This follows each memref back through
// views and control flow to its *origins*, the allocations, arguments and
// globals that it may be part of. Memrefs with no origin in common are
// disjoint. Offsets are not compared, so two views of one array always may
// alias.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Aliasing.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::tospirv;

/// An allocation, an argument, or the name of a global.
using Origin = llvm::PointerUnion<Value, Attribute>;

/// Returns the arrays that `memref` may be part of; nothing if that is unknown.
static std::optional<DenseSet<Origin>> findOrigins(Value memref) {
  DenseSet<Origin> origins;
  SetVector<Value> reached;
  reached.insert(memref);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value base = getBaseMemRef(reached[next]);
    Operation *op = base.getDefiningOp();
    if (!op)
      op = base.getParentBlock()->getParentOp();
    if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
      origins.insert(global.getNameAttr());
    } else if (isOwnStorage(base)) {
      origins.insert(base);
    } else if (isa<memref::ViewOp, ReshapeOp>(op)) {
      reached.insert(op->getOperand(0));
    } else if (isa<arith::SelectOp>(op)) {
      reached.insert_range(op->getOperands().drop_front());
    } else if (isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp>(
                   op)) {
      RegionBranchInverseSuccessorMapping sources;
      cast<RegionBranchOpInterface>(op).getSuccessorInputOperandMapping(
          sources);
      for (OpOperand *source : sources[base])
        reached.insert(source->get());
    } else {
      return std::nullopt;
    }
  }
  return origins;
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
    memref = getBaseMemRef(memref);
    while (auto reshape = memref.getDefiningOp<ReshapeOp>())
      memref = getBaseMemRef(reshape.getSource());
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
  std::optional<DenseSet<Origin>> left = findOrigins(lhs),
                                  right = findOrigins(rhs);
  return (!left || !right || llvm::set_intersects(*left, *right)) &&
         !areSwappedApart(lhs, rhs);
}
