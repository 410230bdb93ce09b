//===- Arrays.cpp - Copies and choices of whole arrays --------------------===//

#include "Compiler/Rewrites/Arrays.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;

Value tospirv::buildSnapshot(OpBuilder &builder, Location loc, Value memref) {
  return buildStoredCopy(builder, loc, buildTensorView(builder, loc, memref));
}

Value tospirv::buildStoredCopy(OpBuilder &builder, Location loc, Value tensor) {
  return buildTensorView(builder, loc, buildWritableCopy(builder, loc, tensor));
}

Value tospirv::buildWritableCopy(OpBuilder &builder, Location loc,
                                 Value tensor) {
  Value copy = buildAlloc(builder, loc, cast<ShapedType>(tensor.getType()),
                          ShapeResolver().getSizes(tensor));
  buildStore(builder, loc, tensor, copy);
  return copy;
}

SmallVector<Value> tospirv::readSizes(OpBuilder &builder, Location loc,
                                      ShapedType type, Value shape) {
  IndexArithmetic math(builder, loc);
  return llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
    if (!type.isDynamicDim(dim))
      return math.constant(type.getDimSize(dim));
    Value at = math.constant(dim);
    return buildIndexCast(
        builder, builder.getIndexType(),
        isa<TensorType>(shape.getType())
            ? builder.createOrFold<tensor::ExtractOp>(loc, shape, at)
            : builder.createOrFold<memref::LoadOp>(loc, shape, at));
  });
}

void tospirv::replaceWithBranch(arith::SelectOp select) {
  auto yield = [](Value value) {
    return [=](OpBuilder &body, Location loc) {
      scf::YieldOp::create(body, loc, value);
    };
  };
  auto branch = IRRewriter(select).replaceOpWithNewOp<scf::IfOp>(
      select, select.getCondition(), yield(select.getTrueValue()),
      yield(select.getFalseValue()));

  // A fault, such as a read out of bounds, is an error only if its value is
  // used. So the tensor that is not chosen must not be computed: move the ops
  // that only one arm needs into that arm.
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()}) {
    auto isInArm = [&](Operation *user) {
      return arm->findAncestorOpInBlock(*user);
    };
    for (SmallVector<Value> needed = {arm->back().getOperand(0)};
         !needed.empty();) {
      Value value = needed.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (!op || op->getBlock() != branch->getBlock() ||
          !isa<TensorType>(value.getType()) || !isMemoryEffectFree(op) ||
          !llvm::all_of(op->getUsers(), isInArm))
        continue;
      op->moveBefore(&arm->front());
      llvm::append_range(needed, op->getOperands());
    }
  }
}

/// Whether one iteration of `op` may write an element through `init` that
/// another reads through `input`. An elementwise update in place is safe, since
/// each iteration reads only the element that it writes.
static bool conflicts(Operation *op, OpOperand &input, OpOperand &init) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (generic && input.get() == init.get() && generic.getNumDpsInits() == 1 &&
      generic.getNumReductionLoops() == 0 &&
      generic.getMatchingIndexingMap(&input) ==
          generic.getMatchingIndexingMap(&init))
    return false;
  return mayAlias(input.get(), init.get());
}

Operation *tospirv::restateOnTensors(RewriterBase &rewriter,
                                     DestinationStyleOpInterface op) {
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<MemRefType>(value.getType())) {
      operands.push_back(value);
      continue;
    }
    // The op and the stores of its results will be one kernel, which stores
    // each element as soon as it has computed it. So it needs a copy of an
    // input that such a store may overwrite.
    bool isOverwritten =
        op.isDpsInput(&operand) &&
        llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return conflicts(op, operand, init);
        });
    // Even an update in place can read a new value. Where a tile reaches past
    // the end of an array, the surplus invocations repeat the work of a valid
    // position and store nothing, and the owner of that position may have
    // stored its result by then. A pure body only computes a value that is
    // dropped. Any other could fail an assertion or access memory with it, and
    // so needs a copy.
    if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      isOverwritten |=
          llvm::is_contained(op.getDpsInits(), value) &&
          generic.payloadUsesValueFromOperand(&operand) &&
          !llvm::all_of(llvm::make_pointer_range(*generic.getBody()), isPure);
    operands.push_back(isOverwritten ? buildSnapshot(rewriter, loc, value)
                                     : buildTensorView(rewriter, loc, value));
    // A long reduction may be cut into several launches, and the host can carry
    // the accumulator from one to the next only as a whole array, not as a
    // view. If the reduction is not cut, fusion removes this copy.
    if (isReduction(op) && op.isDpsInit(&operand) && !isWholeView(value))
      operands.back() =
          buildCopy(rewriter, loc, operands.back(), operands.back())
              .getResult(0);
  }
  ValueRange inits = ValueRange(operands).take_back(op.getNumDpsInits());
  Operation *restated = clone(rewriter, op.getOperation(), inits, operands);
  for (auto [result, memref] :
       llvm::zip_equal(restated->getResults(), op.getDpsInits()))
    buildStore(rewriter, loc, result, memref);
  rewriter.eraseOp(op);
  return restated;
}
