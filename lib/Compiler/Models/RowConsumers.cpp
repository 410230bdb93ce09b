//===- RowConsumers.cpp - What joins a kernel of rows ---------------------===//

#include "Compiler/Models/RowConsumers.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Quirks/LoopLimit.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the sizes of the loops of `op` that run within one row.
static SmallVector<int64_t> getRowSizes(linalg::GenericOp op,
                                        const RowTracker::RowMap &rows) {
  SmallVector<int64_t> sizes;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!llvm::is_contained(rows.positions, loop))
      sizes.push_back(size);
  return sizes;
}

/// Whether `other`, a reduction that uses no result of the kernel, can run in
/// the loops of `root`.
static bool isSibling(linalg::GenericOp other, linalg::GenericOp root,
                      ShapeResolver &shapes) {
  return !reusesInputs(root) && !reusesInputs(other) &&
         other.getIteratorTypes() == root.getIteratorTypes() &&
         mayReorder(other) == mayReorder(root) &&
         getAsOpFoldResult(shapes.getLoopSizes(other)) ==
             getAsOpFoldResult(shapes.getLoopSizes(root));
}

Joining tospirv::joinRowKernel(Operation *candidate,
                               ArrayRef<Operation *> members,
                               ShapeResolver &shapes) {
  auto root = cast<linalg::GenericOp>(members.front());
  auto generic = dyn_cast<linalg::GenericOp>(candidate);
  bool isConsumer = contains(candidate, [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return llvm::is_contained(members, operand.getDefiningOp());
    });
  });
  if (!isConsumer && !(generic && isSibling(generic, root, shapes)))
    return Joining::No;

  // Follow the rows through the kernel as it would be with the candidate.
  RowTracker rows(root);
  SmallVector<int64_t> rowSizes =
      getRowSizes(root, RowTracker::placeRoot(root));
  int64_t numPasses = 1;
  bool isOrdered = !mayReorder(root), passesOverRow = false;
  for (Operation *op : llvm::concat<Operation *const>(members.drop_front(),
                                                      ArrayRef(candidate))) {
    std::optional<RowTracker::RowMap> rowMap = rows.place(op);
    if (!rowMap)
      return Joining::No;
    rows.track(op, *rowMap);
    auto member = dyn_cast<linalg::GenericOp>(op);
    SmallVector<int64_t> sizes =
        member ? getRowSizes(member, *rowMap) : SmallVector<int64_t>();
    passesOverRow = !sizes.empty();
    // Work within a row is spread as the root's reduction is, so it must be of
    // that kind and size.
    if (passesOverRow && (sizes != rowSizes || reusesInputs(root)))
      return Joining::No;
    numPasses += passesOverRow ? 1 : 0;
    isOrdered |= isReduction(op) && !mayReorder(member);
  }

  auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::kAttrName);
  // If the order of any reduction matters, one invocation must make all passes
  // over a row. That conflicts with a given strategy that shares rows, and may
  // be too long for the driver.
  if (isOrdered && generic && strategy && strategy.getReducers() > 1)
    return Joining::No;
  if (isOrdered && passesOverRow &&
      mayExceedLoopLimit(getTarget(root), rowSizes, numPasses))
    return Joining::No;

  // A reshape or a broadcast costs nothing where it is read, so storing it
  // would be waste. It joins only if a later member needs it.
  bool isFree = cast<ElementOpInterface>(candidate).getElementCost() ==
                ElementCost::Moves;
  return isTensorReshape(candidate) ||
                 (isFree && !rows.isPerRow(candidate->getResult(0)))
             ? Joining::IfFollowed
             : Joining::Yes;
}
