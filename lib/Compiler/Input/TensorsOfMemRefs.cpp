//===- TensorsOfMemRefs.cpp - Tensors that a program makes of memrefs -----===//
//
// On the CPU, `bufferization.to_tensor` copies nothing, so an op that uses the
// tensor sees what the memref holds when that op runs. Front ends rely on it:
//
//   %t = bufferization.to_tensor %m
//   scf.for ... { memref.store %v, %m[%i] }
//   return %t
//
// In the rest of the compiler a tensor never changes. So each use of such a
// tensor gets a copy of the memref as it is at that use, called a *snapshot*:
//
//   scf.for ... { memref.store %v, %m[%i] }
//   %copy = memref.alloc()
//   ... copy %m to %copy ...
//   %t = tospirv.as_tensor %copy
//   return %t
//
// Uses with no write to the memref between them share one snapshot.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Normalize.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `root`, or an op in it, may write to memory that `memref` covers.
static bool mayWrite(Operation *root, Value memref) {
  return contains(root, [&](Operation *op) {
    return !isMemRefView(op) &&
           llvm::any_of(op->getOperands(), [&](Value operand) {
             return isa<MemRefType>(operand.getType()) &&
                    mightHaveEffect<MemoryEffects::Write>(op, operand) &&
                    mayAlias(operand, memref);
           });
  });
}

/// Whether `op` gives a tensor that the CPU would keep in the same memory.
static bool isTensorView(Operation *op) {
  return isTensorReshape(op) || isa<tensor::ExtractSliceOp>(op);
}

/// Returns the uses that read the elements of `tensor`, or of a view of it.
static SmallVector<OpOperand *> findReads(Value tensor) {
  SmallVector<OpOperand *> reads;
  for (SmallVector<Value> views = {tensor}; !views.empty();) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (isTensorView(user) && use.getOperandNumber() == 0)
        views.push_back(user->getResult(0));
      else if (!isa<tensor::DimOp>(user))
        reads.push_back(&use);
    }
  }
  return reads;
}

/// `tensor` is the result of `load`, or a chain of views of that. Returns the
/// same views of `source`.
static Value rebuild(OpBuilder &builder, Value tensor,
                     bufferization::ToTensorOp load, Value source) {
  Operation *view = tensor.getDefiningOp();
  if (view == load)
    return source;
  IRMapping mapping;
  mapping.map(view->getOperand(0),
              rebuild(builder, view->getOperand(0), load, source));
  return builder.clone(*view, mapping)->getResult(0);
}

/// Whether `memref` may be written between `op` and a use of its results.
static bool isWrittenBeforeUse(Operation *op, Value memref) {
  Operation *last = op;
  for (Operation *user : op->getUsers()) {
    Operation *beside = op->getBlock()->findAncestorOpInBlock(*user);
    if (last->isBeforeInBlock(beside))
      last = beside;
  }
  return last != op && std::any_of(++op->getIterator(), last->getIterator(),
                                   [&](Operation &between) {
                                     return mayWrite(&between, memref);
                                   });
}

/// Whether `op` chooses one of several whole tensors, and `user`, which is `op`
/// or its terminator, offers one of them. On the CPU the chosen tensor is still
/// the memref itself, and goes on changing with it.
static bool choosesTensor(Operation *op, Operation *user) {
  if (auto select = dyn_cast<arith::SelectOp>(user))
    return select.getCondition().getType().isInteger();
  return isa<scf::YieldOp>(user) && isa<scf::IfOp, scf::IndexSwitchOp>(op);
}

/// Gives each read of the result of `load` a snapshot, and erases `load`. This
/// steps through the ops that follow `load` in its block, and needs a new
/// snapshot after each one that may write the memref.
static LogicalResult takeSnapshots(bufferization::ToTensorOp load) {
  Block *block = load->getBlock();
  Value memref = load.getBuffer();
  DenseMap<Operation *, SmallVector<OpOperand *, 1>> readsWithin;
  for (OpOperand *read : findReads(load))
    readsWithin[block->findAncestorOpInBlock(*read->getOwner())].push_back(
        read);

  // The reads up to the first write share a snapshot at `load` itself.
  // `current` is the latest snapshot, or null if the memref has changed since.
  OpBuilder builder(load);
  Value first = buildSnapshot(builder, load.getLoc(), memref);
  Value current = first;
  for (Operation *op = load->getNextNode(); !readsWithin.empty();
       op = op->getNextNode()) {
    bool writes = mayWrite(op, memref);
    for (OpOperand *read : readsWithin.lookup(op)) {
      Operation *user = read->getOwner();
      Location loc = user->getLoc();
      if (choosesTensor(op, user) && isWrittenBeforeUse(op, memref))
        return op->emitError("this may give the tensor of a memref that is "
                             "written afterwards; choose between memrefs, or "
                             "copy it with bufferization.alloc_tensor");
      // If `op` has regions that both read and write, as a loop may, no
      // snapshot before `op` will do: each read must see the memref as it is by
      // then.
      bool isAmidWrites = writes && user != op;
      auto extract = dyn_cast<tensor::ExtractOp>(user);
      // A single element can be read from the memref itself.
      if (isAmidWrites && extract && read->get() == load) {
        builder.setInsertionPoint(user);
        extract.replaceAllUsesWith(
            memref::LoadOp::create(builder, loc, memref, extract.getIndices())
                .getResult());
        continue;
      }
      // Only the host can take a snapshot, so not in the middle of a kernel.
      if (isAmidWrites && getHostUser(*read) != user &&
          mayWrite(getHostUser(*read), memref))
        return user->emitError(
            "this reads a view of a tensor whose memref the same kernel "
            "writes; read the memref instead");
      builder.setInsertionPoint(isAmidWrites ? getHostUser(*read) : op);
      Value snapshot = isAmidWrites ? Value() : current;
      if (!snapshot)
        snapshot = buildSnapshot(builder, loc, memref);
      if (!isAmidWrites)
        current = snapshot;
      // The operands of a view may be defined inside `op`.
      builder.setInsertionPoint(getHostUser(*read));
      if (snapshot != first)
        read->set(rebuild(builder, read->get(), load, snapshot));
    }
    readsWithin.erase(op);
    if (writes)
      current = nullptr;
  }
  IRRewriter(load).replaceOp(load, first);
  // The copy into a snapshot has an effect, so it would not be erased as dead
  // code if nothing reads the snapshot.
  if (findReads(first).empty()) {
    Value copy = first.getDefiningOp()->getOperand(0);
    for (Operation *user : llvm::make_early_inc_range(copy.getUsers()))
      if (isa<bufferization::MaterializeInDestinationOp>(user))
        user->erase();
  }
  return success();
}

/// Returns the source of `view` with `contents` in the part that it shows.
static Value updateSource(OpBuilder &builder, Operation *view, Value contents) {
  Location loc = contents.getLoc();
  Value source = view->getOperand(0);
  ShapeResolver shapes;
  auto slice = dyn_cast<tensor::ExtractSliceOp>(view);
  if (!slice)
    return ReshapeOp::create(builder, loc, source.getType(), contents,
                             shapes.getSizes(source));
  auto insert = tensor::InsertSliceOp::create(
      builder, loc, contents, source, slice.getMixedOffsets(),
      slice.getMixedSizes(), slice.getMixedStrides());
  // An insertion assumes more of its strides than an extraction does.
  OpBuilder before(insert);
  SizeBuilder sizes(before, insert, shapes);
  cast<ArrayOpInterface>(*insert).buildSizeChecks(sizes);
  return insert;
}

/// `op` promises to write the memory of its destination. If that is the tensor
/// of a writable memref, or a view of one, the program may read the memref
/// afterwards. So this replaces `op` with a store to the memref, and the same
/// view of a new `to_tensor`.
static void writeThrough(bufferization::MaterializeInDestinationOp op) {
  SmallVector<Operation *> views;
  Operation *origin = op.getDest().getDefiningOp();
  for (; origin && isTensorView(origin);
       origin = origin->getOperand(0).getDefiningOp())
    views.push_back(origin);
  auto load = dyn_cast_if_present<bufferization::ToTensorOp>(origin);
  if (!load || !load.getWritable())
    return;
  IRRewriter rewriter(op);
  Value contents = rewriter.createOrFold<tensor::CastOp>(
      op.getLoc(), op.getDest().getType(), op.getSource());
  for (Operation *view : views)
    contents = updateSource(rewriter, view, contents);
  buildStore(rewriter, op.getLoc(), contents, load.getBuffer());
  rewriter.replaceOp(op, rebuild(rewriter, op.getDest(), load,
                                 rewriter.clone(*load)->getResult(0)));
}

LogicalResult tospirv::separateTensorsFromMemRefs(Operation *function) {
  for (Operation *op : getHostOps(function))
    if (auto write = dyn_cast<bufferization::MaterializeInDestinationOp>(op))
      writeThrough(write);

  SmallVector<bufferization::ToTensorOp> loads;
  for (Operation *op : getHostOps(function)) {
    if (auto load = dyn_cast<bufferization::ToTensorOp>(op))
      loads.push_back(load);
    auto store = dyn_cast<bufferization::ToBufferOp>(op);
    if (!store)
      continue;
    // Partial bufferization leaves pairs of these ops, which are one memref.
    IRRewriter rewriter(op);
    auto load = store.getTensor().getDefiningOp<bufferization::ToTensorOp>();
    Value memref =
        load && memref::CastOp::areCastCompatible(load.getBuffer().getType(),
                                                  store.getType())
            ? load.getBuffer()
            : buildWritableCopy(rewriter, op->getLoc(), store.getTensor());
    rewriter.replaceOp(op, rewriter.createOrFold<memref::CastOp>(
                               op->getLoc(), store.getType(), memref));
  }
  return success(llvm::all_of(loads, [](bufferization::ToTensorOp load) {
    return succeeded(takeSnapshots(load));
  }));
}
