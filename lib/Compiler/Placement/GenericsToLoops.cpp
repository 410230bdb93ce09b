//===- GenericsToLoops.cpp - Linalg ops as loops over memrefs -------------===//
//
// A Linalg op that is already inside a kernel cannot have a kernel of its own,
// and neither can one that is irregular. Such ops become loops before accesses
// are guarded, so that theirs are checked like those of any other loop.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/GenericsToLoops.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A matmul that computes 4 x 4 results at a time needs a quarter of the loads,
/// and its 16 partial results fit in the registers of any device.
static constexpr int64_t kBlockSide = 4;
/// A body is copied for each result of a block. This admits a product of
/// quantized numbers; in a longer body the loads matter less than the code
/// size.
static constexpr size_t kMaxBlockedOps = 12;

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

/// Returns how many results `op` computes at a time along each of its
/// `parallel` loops, which have `sizes`. In a product, neighbouring results
/// need the same elements of an input, and a block of them can share those
/// loads.
static SmallVector<int64_t> chooseBlock(linalg::GenericOp op,
                                        ArrayRef<Value> sizes) {
  SmallVector<int64_t> block(sizes.size(), 1);
  if (!reusesInputs(op) ||
      op.getBody()->getOperations().size() > kMaxBlockedOps)
    return block;
  int64_t numSides = 0;
  for (auto [side, size] :
       llvm::zip(llvm::reverse(block), llvm::reverse(sizes)))
    if (numSides < 2 &&
        getConstantIntValue(size).value_or(1) % kBlockSide == 0) {
      side = kBlockSide;
      ++numSides;
    }
  return block;
}

static SmallVector<Value> buildIndices(OpBuilder &builder, OpOperand &operand,
                                       ValueRange counters) {
  auto op = cast<linalg::GenericOp>(operand.getOwner());
  return llvm::map_to_vector(op.getMatchingIndexingMap(&operand).getResults(),
                             [&](AffineExpr expr) {
                               return affine::expandAffineExpr(
                                   builder, op.getLoc(), expr, counters, {});
                             });
}

static Value buildElement(OpBuilder &builder, OpOperand &operand,
                          ValueRange counters) {
  if (!isa<MemRefType>(operand.get().getType()))
    return operand.get();
  return memref::LoadOp::create(builder, operand.getOwner()->getLoc(),
                                operand.get(),
                                buildIndices(builder, operand, counters));
}

/// Builds the iteration of `op` at `counters`, and returns its new partial
/// results.
static SmallVector<Value> buildIteration(OpBuilder &builder,
                                         linalg::GenericOp op,
                                         ValueRange counters,
                                         ValueRange partial) {
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands())
    mapping.map(op.getMatchingBlockArgument(input),
                buildElement(builder, *input, counters));
  mapping.map(op.getRegionOutputArgs(), partial);
  for (Operation &inner : op.getBody()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      mapping.map(index.getResult(), counters[index.getDim()]);
    else
      builder.clone(inner, mapping);
  }
  return llvm::map_to_vector(
      op.getBody()->getTerminator()->getOperands(),
      [&](Value yielded) { return mapping.lookupOrDefault(yielded); });
}

/// Replaces `op` with a parallel loop over blocks of its results, around its
/// reduction loops. Those carry the partial results, which upstream's loops
/// would store and load in each step. Each result still takes its terms in
/// order.
static void lowerReduction(linalg::GenericOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  IndexArithmetic math(builder, op.getLoc());
  Value zero = math.constant(0), one = math.constant(1);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(op);
  SmallVector<unsigned> parallel, reduced;
  op.getParallelDims(parallel);
  op.getReductionDims(reduced);
  auto getSizes = [&](ArrayRef<unsigned> loops) {
    return llvm::map_to_vector(loops, [&](unsigned n) { return sizes[n]; });
  };

  // The counters of all loops, for each result of the block.
  SmallVector<SmallVector<Value>> points = {SmallVector(sizes.size(), zero)};
  if (!parallel.empty()) {
    SmallVector<Value> counts = getSizes(parallel);
    SmallVector<int64_t> block = chooseBlock(op, counts);
    for (auto [count, side] : llvm::zip_equal(counts, block))
      count = math.div(count, math.constant(side));
    auto blocks =
        scf::ParallelOp::create(builder, SmallVector(counts.size(), zero),
                                counts, SmallVector(counts.size(), one));
    builder.setInsertionPointToStart(blocks.getBody());
    for (auto [loop, side, number] :
         llvm::zip_equal(parallel, block, blocks.getInductionVars()))
      for (const SmallVector<Value> &point : std::exchange(points, {}))
        for (int64_t step : llvm::seq(side))
          points.emplace_back(point)[loop] =
              math.linearize(math.constant(step), number, math.constant(side));
  }

  SmallVector<Value> initial;
  for (ValueRange point : points)
    for (OpOperand &init : op.getDpsInitsMutable())
      initial.push_back(buildElement(builder, init, point));
  size_t numOutputs = op.getNumDpsInits();
  auto buildStep = [&](OpBuilder &body, Location, ValueRange steps,
                       ValueRange partial) {
    scf::ValueVector next;
    for (SmallVector<Value> point : points) {
      for (auto [loop, step] : llvm::zip_equal(reduced, steps))
        point[loop] = step;
      llvm::append_range(
          next, buildIteration(body, op, point,
                               partial.slice(next.size(), numOutputs)));
    }
    return next;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      builder, op.getLoc(), SmallVector(reduced.size(), zero),
      getSizes(reduced), SmallVector(reduced.size(), one), initial, buildStep);
  ArrayRef<Value> results = nest.results;
  for (ValueRange point : points)
    for (OpOperand &init : op.getDpsInitsMutable())
      memref::StoreOp::create(builder, results.consume_front(), init.get(),
                              buildIndices(builder, init, point));
  op.erase();
}

/// Whether an iteration of `op` may write an element that another accesses.
static bool mayRace(linalg::GenericOp op) {
  return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return llvm::any_of(op->getOpOperands(), [&](OpOperand &other) {
      return isa<MemRefType>(other.get().getType()) &&
             (other.get() != init.get() ||
              op.getMatchingIndexingMap(&other) !=
                  op.getMatchingIndexingMap(&init)) &&
             mayAlias(init.get(), other.get());
    });
  });
}

void tospirv::lowerToLoops(linalg::GenericOp op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    op = restateOnMemRefs(op);
  if (mayKeepPartialResults(op))
    return lowerReduction(op);
  IRRewriter rewriter(op);
  if (mayRace(op) ? succeeded(linalg::linalgOpToLoops(rewriter, op))
                  : succeeded(linalg::linalgOpToParallelLoops(rewriter, op)))
    rewriter.eraseOp(op);
}
