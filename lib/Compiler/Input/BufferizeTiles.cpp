//===- BufferizeTiles.cpp - Tiled and vectorized code on tensors ----------===//
//
// The compiler makes a kernel of an op on whole tensors. In a program that has
// been tiled or vectorized already, such ops are small and sit in loops, and
// each iteration would launch kernels of its own. What its author means is one
// kernel for the whole loop. A kernel holds no tensors, so this pass restates
// such code on memrefs, and leaves it to the Placement stage to launch:
//
//   %r = scf.forall (%i) ... shared_outs(%out = %init) {
//     %tile = linalg.exp ins(<slice of %x>) outs(<slice of %out>)
//     scf.forall.in_parallel { tensor.parallel_insert_slice %tile into %out }
//   }
//
// becomes
//
//   %in = tospirv.as_memref %x
//   %out = <a copy of %init>
//   scf.forall (%i) ... {
//     linalg.exp ins(<subview of %in>) outs(<subview of %out>)
//   }
//   %r = tospirv.as_tensor %out
//
// The same goes for a loop that fills a tensor one element at a time.
//
// This file chooses the code, and Bufferize.cpp restates it. All other ops stay
// on tensors, where they can be fused.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Input/Bufferize.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_BUFFERIZETILESPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static bool isVectorOp(Operation *op) {
  return isa_and_present<vector::VectorDialect>(op->getDialect());
}

static bool givesTensor(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Whether `op` is an `scf.forall` that computes tensors, a write of a vector
/// to a tensor, or a sequential loop around such a write.
static bool isTiledCode(Operation *op) {
  if (isa<scf::ForallOp>(op))
    return contains(op, givesTensor);
  if (!isVectorOp(op) && !isa<scf::ForOp, scf::WhileOp>(op))
    return false;
  // An `scf.forall` is restated by itself, without the loops around it.
  return op
      ->walk<WalkOrder::PreOrder>([](Operation *inner) {
        if (isVectorOp(inner) && givesTensor(inner))
          return WalkResult::interrupt();
        return isa<scf::ForallOp>(inner) ? WalkResult::skip()
                                         : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` is what tospirv-decompose makes of a `tensor.insert`.
static bool insertsElement(Operation *op) {
  auto insert = dyn_cast<tensor::InsertSliceOp>(op);
  return insert && insert.getSourceType().getRank() == 0;
}

/// Whether `op` is a counted loop that inserts single elements into tensors,
/// and has nothing that needs the host or a kernel of its own. An `scf.while`
/// stays on the host, where no driver can cut it short (Quirks/LoopLimit.h).
static bool isElementLoop(Operation *op) {
  auto needsMore = [](Operation *inner) {
    if (auto box = dyn_cast<tensor::FromElementsOp>(inner))
      return !llvm::all_of(box->getUsers(), [&](Operation *user) {
        return insertsElement(user) && user->getOperand(1) != box.getResult();
      });
    if (isa<scf::ForOp, scf::IfOp>(inner) || insertsElement(inner))
      return false;
    return givesTensor(inner) || inner->getNumRegions() > 0;
  };
  return isa<scf::ForOp>(op) && contains(op, insertsElement) &&
         !contains(op, needsMore);
}

/// Turns the insertions of single elements in `loop` back into `tensor.insert`,
/// which is bufferized to a plain store.
static void restoreInsertions(Operation *loop) {
  SmallVector<tensor::InsertSliceOp> insertions;
  loop->walk([&](tensor::InsertSliceOp op) { insertions.push_back(op); });
  for (tensor::InsertSliceOp op : insertions) {
    IRRewriter rewriter(op);
    Value element = rewriter.createOrFold<tensor::ExtractOp>(
        op.getLoc(), op.getSource(), ValueRange());
    rewriter.replaceOpWithNewOp<tensor::InsertOp>(
        op, element, op.getDest(),
        IndexArithmetic(rewriter, op.getLoc()).get(op.getMixedOffsets()));
  }
  loop->walk([](tensor::FromElementsOp box) { box.erase(); });
}

/// Whether the op that gives `value` should be computed again in the kernel
/// that uses it. Most vectors cannot pass from one kernel to the next, and each
/// write in a chain would otherwise copy its tensor.
static bool shouldSink(Value value, Block *block) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return false;
  if (isa<TensorType>(value.getType()))
    return isVectorOp(op) && op->getBlock() == block && value.hasOneUse() &&
           isa<vector::TransferWriteOp>(*value.user_begin());
  auto hasEffects = [](Operation *inner) {
    return !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isa<cf::AssertOp>(inner) && !isMemoryEffectFree(inner);
  };
  return isa<VectorType>(value.getType()) && !contains(op, hasEffects) &&
         canBufferize(op);
}

/// Copies into `region` the ops that `shouldSink` accepts, of those that lead
/// to the values which it captures. Erases the originals that are then unused.
static void sinkProducers(Region &region) {
  SetVector<Value> needed;
  getUsedValuesDefinedAbove(region, region, needed);
  SetVector<Operation *> producers;
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *op = needed[next].getDefiningOp();
    if (!shouldSink(needed[next], region.getParentOp()->getBlock()) ||
        !producers.insert(op))
      continue;
    needed.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), needed);
  }
  producers = topologicalSort(producers);
  auto builder = OpBuilder::atBlockBegin(&region.front());
  IRMapping mapping;
  for (Operation *op : producers)
    for (auto [old, copy] :
         llvm::zip(op->getResults(), builder.clone(*op, mapping)->getResults()))
      replaceAllUsesInRegionWith(old, copy, region);
  for (Operation *op : llvm::reverse(producers))
    if (op->use_empty())
      op->erase();
}

/// Moves `op` into a region of its own, which yields memrefs for its tensors.
static scf::ExecuteRegionOp isolate(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto types = llvm::map_to_vector(op->getResultTypes(), [](Type type) -> Type {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                  : type;
  });
  auto scope = scf::ExecuteRegionOp::create(builder, types);
  for (auto [own, given] : llvm::zip(op->getResults(), scope.getResults()))
    own.replaceAllUsesWith(own.getType() == given.getType()
                               ? given
                               : buildTensorView(builder, op->getLoc(), given));
  Block *block = builder.createBlock(&scope.getRegion());
  op->moveBefore(block, block->end());
  SmallVector<Value> results = op->getResults();
  for (auto [result, type] : llvm::zip_equal(results, types))
    if (result.getType() != type)
      result = bufferization::ToBufferOp::create(builder, type, result,
                                                 /*read_only=*/true);
  scf::YieldOp::create(builder, results);
  return scope;
}

/// Replaces an `scf.forall` that cannot be bufferized with loops on the host,
/// so the kernels of its iterations are launched one after another:
///
///   scf.for %i ... iter_args(%out = %init) {
///     %next = tensor.insert_slice %tile into %out
///     scf.yield %next
///   }
static void serializeOnTensors(scf::ForallOp op) {
  IRRewriter rewriter(op);
  auto buildBody = [&](OpBuilder &body, Location loc, ValueRange indices,
                       ValueRange carried) {
    // No iteration sees what another has inserted.
    IRMapping mapping;
    ValueRange initial = op.getOutputs();
    cloneBlock(body, *op.getBody(),
               llvm::to_vector(llvm::concat<Value>(indices, initial)),
               &mapping);
    // An insertion reads what the iteration computed, and updates `next`.
    scf::ValueVector next(carried.begin(), carried.end());
    for (Operation &yielding : op.getTerminator().getYieldingOps()) {
      auto output = cast<BlockArgument>(
          cast<tensor::ParallelInsertSliceOp>(yielding).getDest());
      Value &tensor = next[output.getArgNumber() - op.getRank()];
      auto insert =
          cast<tensor::ParallelInsertSliceOp>(body.clone(yielding, mapping));
      tensor = tensor::InsertSliceOp::create(
          body, loc, insert.getSource(), tensor, insert.getMixedOffsets(),
          insert.getMixedSizes(), insert.getMixedStrides());
      insert.erase();
    }
    return next;
  };
  rewriter.replaceOp(
      op, scf::buildLoopNest(rewriter, op.getLoc(), op.getLowerBound(rewriter),
                             op.getUpperBound(rewriter), op.getStep(rewriter),
                             op.getOutputs(), buildBody)
              .results);
}

/// Bufferizes the tiled code in `block`, which runs on the host. This goes
/// backwards, since an op takes with it some of those that it depends on.
static LogicalResult bufferizeTilesIn(Block &block, bool &changed) {
  for (Operation *op = block.empty() ? nullptr : &block.back(); op;) {
    bool hasElements = isElementLoop(op);
    if ((hasElements || isTiledCode(op)) && canBufferize(op)) {
      changed = true;
      if (hasElements)
        restoreInsertions(op);
      for (Region &region : op->getRegions())
        if (!isVectorOp(op))
          sinkProducers(region);
      scf::ExecuteRegionOp scope = isolate(op);
      sinkProducers(scope.getRegion());
      if (failed(bufferize(scope)))
        return failure();
      op = scope->getPrevNode();
      IRRewriter rewriter(scope);
      rewriter.replaceOp(scope,
                         inlineBlock(rewriter, scope.getRegion().front()));
      continue;
    }
    if (auto loop = dyn_cast<scf::ForallOp>(op); loop && givesTensor(loop)) {
      changed = true;
      Operation *next = op->getNextNode();
      serializeOnTensors(loop);
      op = next->getPrevNode();
      continue;
    }
    if (!hasDeviceRegions(op))
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          if (failed(bufferizeTilesIn(inner, changed)))
            return failure();
    op = op->getPrevNode();
  }
  return success();
}

/// Has the remaining vector ops that read a tensor read its storage. That needs
/// no analysis, since the storage of a tensor never changes.
static void readStorage(func::FuncOp function) {
  function.walk([](Operation *op) {
    if (!isa<vector::GatherOp, vector::TransferReadOp>(op))
      return;
    OpOperand &source = op->getOpOperand(0);
    if (!isa<TensorType>(source.get().getType()))
      return;
    OpBuilder builder(op->getContext());
    builder.setInsertionPointAfterValue(source.get());
    source.set(buildMemRefView(builder, op->getLoc(), source.get()));
  });
}

namespace {
struct BufferizeTilesPass
    : tospirv::impl::BufferizeTilesPassBase<BufferizeTilesPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerBufferizationModels(registry);
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    bool changed = false;
    for (Block &block : function.getBody())
      if (failed(bufferizeTilesIn(block, changed)))
        return signalPassFailure();
    readStorage(function);
    if (!changed)
      return;
    // Bufferization leaves copies and named Linalg ops.
    OpPassManager normalize(func::FuncOp::getOperationName());
    normalize.addPass(createNormalizePass());
    normalize.addPass(createCleanupPass());
    if (failed(runPipeline(normalize, function)))
      signalPassFailure();
  }
};
} // namespace
