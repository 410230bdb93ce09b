//===- GenericsToLoops.cpp - Linalg ops as loops over memrefs -------------===//
//
// A Linalg op that is already inside a kernel cannot have a kernel of its own,
// and neither can one that is irregular. Such ops become loops before accesses
// are guarded, so that theirs are checked like those of any other loop.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/GenericsToLoops.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isRegular(linalg::GenericOp op) {
  auto isOwned = [&](OpOperand &init) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    size_t unitDims = 0;
    for (auto [expr, size] : llvm::zip(map.getResults(), op.getShape(&init)))
      unitDims += expr == 0 && size == 1 ? 1 : 0;
    return map.getNumResults() == op.getNumParallelLoops() + unitDims;
  };
  auto hasEffects = [](Operation *inner) {
    return !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isa<linalg::GenericOp, cf::AssertOp>(inner) &&
           !isMemoryEffectFree(inner);
  };
  return op.getNumDpsInits() > 0 &&
         llvm::all_of(op.getDpsInitsMutable(), isOwned) &&
         !contains(op, hasEffects);
}

/// Replaces `op` with a generic on memrefs, which writes copies of its outputs.
static linalg::GenericOp restateOnMemRefs(linalg::GenericOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (isa<TensorType>(value.getType()))
      value = op.isDpsInit(&operand) ? buildWritableCopy(rewriter, loc, value)
                                     : buildMemRefView(rewriter, loc, value);
    operands.push_back(value);
  }
  linalg::GenericOp restated = clone(rewriter, op, TypeRange(), operands);
  rewriter.replaceOp(
      op, llvm::map_to_vector(restated.getDpsInits(), [&](Value memref) {
        return buildTensorView(rewriter, loc, memref);
      }));
  return restated;
}

bool tospirv::divides(AffineMap map) {
  bool found = false;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr part) {
      found |= isa<AffineBinaryOpExpr>(part) &&
               part.getKind() != AffineExprKind::Add &&
               part.getKind() != AffineExprKind::Mul;
    });
  return found;
}

/// Whether the partial results of `op` need not be in memory until its
/// reduction ends, because nothing else could access them there.
static bool mayKeepPartialResults(linalg::GenericOp op) {
  // An indexing map that divides may divide by zero, and then has no expansion.
  if (op.getNumReductionLoops() == 0 || !isRegular(op) ||
      llvm::any_of(op.getIndexingMapsArray(), divides))
    return false;
  return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return llvm::none_of(op->getOpOperands(), [&](OpOperand &other) {
      return &other != &init && isa<MemRefType>(other.get().getType()) &&
             mayAlias(init.get(), other.get());
    });
  });
}

/// Replaces `op` with a parallel loop around its reduction loops, which carry
/// the partial results. Upstream's loops would store and load them in each
/// step.
static void lowerReduction(linalg::GenericOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  Value zero = math.constant(0), one = math.constant(1);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(op);
  SmallVector<Value> counters(sizes.size(), zero);
  SmallVector<unsigned> parallel, reduced;
  op.getParallelDims(parallel);
  op.getReductionDims(reduced);
  auto getSizes = [&](ArrayRef<unsigned> loops) {
    return llvm::map_to_vector(loops, [&](unsigned n) { return sizes[n]; });
  };
  auto enter = [&](ArrayRef<unsigned> loops, ValueRange values) {
    for (auto [loop, value] : llvm::zip_equal(loops, values))
      counters[loop] = value;
  };
  auto getIndices = [&](OpOperand &operand) {
    return *affine::expandAffineMap(
        rewriter, loc, op.getMatchingIndexingMap(&operand), counters);
  };
  auto load = [&](OpOperand &operand) -> Value {
    if (op.isScalar(&operand))
      return operand.get();
    return memref::LoadOp::create(rewriter, loc, operand.get(),
                                  getIndices(operand));
  };

  if (!parallel.empty()) {
    auto rows = scf::ParallelOp::create(
        rewriter, loc, SmallVector<Value>(parallel.size(), zero),
        getSizes(parallel), SmallVector<Value>(parallel.size(), one));
    enter(parallel, rows.getInductionVars());
    rewriter.setInsertionPointToStart(rows.getBody());
  }
  auto buildStep = [&](OpBuilder &, Location, ValueRange steps,
                       ValueRange partial) {
    enter(reduced, steps);
    for (auto index :
         llvm::make_early_inc_range(op.getBody()->getOps<linalg::IndexOp>()))
      rewriter.replaceOp(index, counters[index.getDim()]);
    SmallVector<Value> arguments;
    for (OpOperand *input : op.getDpsInputOperands())
      arguments.push_back(load(*input));
    llvm::append_range(arguments, partial);
    return cloneBlock(rewriter, *op.getBody(), arguments);
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, SmallVector<Value>(reduced.size(), zero),
      getSizes(reduced), SmallVector<Value>(reduced.size(), one),
      llvm::map_to_vector(op.getDpsInitsMutable(), load), buildStep);
  for (auto [init, result] :
       llvm::zip_equal(op.getDpsInitsMutable(), nest.results))
    memref::StoreOp::create(rewriter, loc, result, init.get(),
                            getIndices(init));
  rewriter.eraseOp(op);
}

void tospirv::lowerToLoops(linalg::GenericOp op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    op = restateOnMemRefs(op);
  if (mayKeepPartialResults(op))
    return lowerReduction(op);
  IRRewriter rewriter(op);
  if (succeeded(linalg::linalgOpToParallelLoops(rewriter, op)))
    rewriter.eraseOp(op);
}
