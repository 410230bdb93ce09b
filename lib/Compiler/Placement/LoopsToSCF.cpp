//===- LoopsToSCF.cpp - Restate loops in the scf dialect ------------------===//
//
// LaunchLoops knows two counted loops, `scf.for` and `scf.parallel`. This file
// turns the others into those, and first finds the `affine.for` loops whose
// iterations are independent. Upstream's dependence analysis does most of that,
// but it assumes that different memrefs, and different indices, never name the
// same element. The checks here keep a loop sequential where that may be false.
// It also finds the `scf.for` loops that write a separate tile of vectors in
// each iteration, as tiling and vectorization leave them.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/LoopsToSCF.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/GenericsToLoops.h"
#include "Compiler/Placement/Temporaries.h"
#include "Compiler/Rewrites/Cleanup.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `loop` uses two different memrefs that may overlap.
static bool accessesAliases(affine::AffineForOp loop) {
  SetVector<Value> memrefs;
  loop.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()))
        memrefs.insert(operand);
  });
  for (auto [position, memref] : llvm::enumerate(memrefs))
    for (Value other : memrefs.getArrayRef().take_front(position))
      if (mayAlias(memref, other))
        return true;
  return false;
}

/// Whether different indices of `memref` are sure to name different elements.
static bool isInjective(Value memref) {
  if (cast<MemRefType>(memref.getType()).getLayout().isIdentity())
    return true;
  Operation *view = memref.getDefiningOp();
  if (auto slice = dyn_cast_if_present<memref::SubViewOp>(view))
    if (llvm::any_of(slice.getStaticStrides(), [](int64_t stride) {
          return stride == 0 || ShapedType::isDynamic(stride);
        }))
      return false;
  return isMemRefView(view) && !isa<memref::ReinterpretCastOp>(view) &&
         isInjective(view->getOperand(0));
}

/// Whether the vectors that `store` writes in different iterations of `loop`
/// are disjoint: the counter is one of its indices, and steps by at least the
/// length of the vector in that dimension.
static bool separatesVectors(affine::AffineForOp loop,
                             affine::AffineVectorStoreOp store) {
  ArrayRef<AffineExpr> indices = store.getAffineMap().getResults();
  ArrayRef<int64_t> shape = store.getVectorType().getShape();
  for (auto [fromLast, index] : llvm::enumerate(llvm::reverse(indices)))
    if (auto dim = dyn_cast<AffineDimExpr>(index);
        dim &&
        store.getMapOperands()[dim.getPosition()] == loop.getInductionVar())
      return fromLast >= shape.size() ||
             loop.getStepAsInt() >= shape[shape.size() - 1 - fromLast];
  return false;
}

/// Whether accesses at different indices of a memref that `loop` writes may
/// touch the same element. They may if its layout repeats elements, or if they
/// are to vectors, unless all are to the one vector that each iteration owns.
static bool mayOverlap(affine::AffineForOp loop) {
  llvm::MapVector<Value, SmallVector<Operation *>> accesses;
  loop.walk([&](Operation *op) {
    if (isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op))
      accesses[affine::MemRefAccess(op).memref].push_back(op);
  });
  auto getType = [](Operation *access) {
    return (access->getNumResults() ? access->getResult(0)
                                    : access->getOperand(0))
        .getType();
  };
  for (const auto &[memref, ops] : accesses) {
    Operation *const *write =
        llvm::find_if(ops, llvm::IsaPred<affine::AffineWriteOpInterface>);
    if (write == ops.end())
      continue;
    if (!isInjective(memref))
      return true;
    if (llvm::none_of(ops, llvm::IsaPred<affine::AffineVectorLoadOp,
                                         affine::AffineVectorStoreOp>))
      continue;
    auto store = dyn_cast<affine::AffineVectorStoreOp>(*write);
    if (!store || !separatesVectors(loop, store) ||
        llvm::any_of(ops, [&](Operation *op) {
          return getType(op) != getType(store) ||
                 affine::MemRefAccess(op) != affine::MemRefAccess(store);
        }))
      return true;
  }
  return false;
}

static void parallelizeAffineLoops(func::FuncOp function) {
  SmallVector<affine::AffineForOp> parallel;
  for (Operation *op : getHostOps(function))
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
      if (!accessesAliases(loop) && !mayOverlap(loop) &&
          affine::isLoopParallel(loop))
        parallel.push_back(loop);
  for (affine::AffineForOp loop : parallel)
    (void)affine::affineParallelize(loop);
}

/// Whether `size` is at most `limit`, as the size of a tile is.
static bool isAtMost(OpFoldResult size, int64_t limit) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return *constant <= limit;
  Operation *op = cast<Value>(size).getDefiningOp();
  if (auto minimum = dyn_cast_if_present<affine::AffineMinOp>(op))
    return llvm::any_of(minimum.getMap().getResults(), [&](AffineExpr expr) {
      auto constant = dyn_cast<AffineConstantExpr>(expr);
      return constant && constant.getValue() <= limit;
    });
  return isa_and_present<arith::MinSIOp>(op) &&
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return getConstantIntValue(operand).value_or(INT64_MAX) <= limit;
         });
}

/// Whether `user` takes, along dimension `dim` of its memref, only elements
/// from `counter` to below `counter + step`.
static bool staysInTile(Operation *user, unsigned dim, Value counter,
                        int64_t step) {
  if (auto slice = dyn_cast<memref::SubViewOp>(user))
    return slice.getMixedOffsets()[dim] == OpFoldResult(counter) &&
           slice.hasUnitStride() && isAtMost(slice.getMixedSizes()[dim], step);
  auto transfer = dyn_cast<VectorTransferOpInterface>(user);
  if (!transfer)
    return isa<memref::DimOp>(user);
  std::optional<unsigned> along =
      transfer.getPermutationMap().getResultPosition(
          getAffineDimExpr(dim, user->getContext()));
  return transfer.getIndices()[dim] == counter &&
         (!along || transfer.getVectorType().getDimSize(*along) <= step);
}

/// Whether each iteration of `loop` has a tile of its own in every memref that
/// the loop writes, and touches no other element of it.
static bool hasSeparateTiles(scf::ForOp loop) {
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  if (step <= 0 || loop.getNumResults() > 0 || loop.getUnsignedCmp() ||
      !loop.getInductionVar().getType().isIndex())
    return false;
  SmallVector<Value> written;
  bool hasOtherEffects = contains(loop, [&](Operation *op) {
    if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        isa<cf::AssertOp>(op) || isMemoryEffectFree(op))
      return false;
    std::optional<SmallVector<MemoryEffects::EffectInstance>> effects =
        getEffectsRecursively(op);
    return !effects || llvm::any_of(*effects, [&](const auto &effect) {
      if (effect.getValue() && isa<MemoryEffects::Write>(effect.getEffect()))
        written.push_back(effect.getValue());
      return !effect.getValue();
    });
  });
  // These ops reach memory that the uses of the captured memrefs do not show.
  hasOtherEffects |= contains(loop, [&](Operation *op) {
    return isa<memref::ExtractStridedMetadataOp, memref::GetGlobalOp,
               memref::ReinterpretCastOp>(op) &&
           llvm::any_of(written, [&](Value other) {
             return mayAlias(op->getResult(0), other);
           });
  });
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(loop.getRegion(), loop.getRegion(), captured);
  captured.remove_if(
      [](Value value) { return !isa<MemRefType>(value.getType()); });
  return !hasOtherEffects && llvm::all_of(captured, [&](Value memref) {
    if (llvm::none_of(written,
                      [&](Value other) { return mayAlias(memref, other); }))
      return true;
    auto overlaps = [&](Value other) {
      return other != memref && mayAlias(memref, other);
    };
    auto separates = [&](unsigned dim) {
      return llvm::all_of(memref.getUsers(), [&](Operation *user) {
        return !loop->isAncestor(user) ||
               staysInTile(user, dim, loop.getInductionVar(), step);
      });
    };
    return isInjective(memref) && llvm::none_of(captured, overlaps) &&
           llvm::any_of(llvm::seq(cast<MemRefType>(memref.getType()).getRank()),
                        separates);
  });
}

/// Makes an `scf.forall` of each loop in `block` that writes vectors to
/// separate tiles, and then of such loops directly in it. A loop within a
/// sequential one stays as it is, since it would be launched anew for each
/// iteration of that.
static void parallelizeTileLoops(Block &block, bool isOutermost) {
  for (auto loop : llvm::make_early_inc_range(block.getOps<scf::ForOp>())) {
    // A vector that was loaded before the loop could not pass to its kernel.
    bool takesVector = false;
    visitUsedValuesDefinedAbove(
        loop.getRegion(), loop.getRegion(), [&](OpOperand *use) {
          takesVector |= isa<VectorType>(use->get().getType()) &&
                         !matchPattern(use->get(), m_Constant());
        });
    if ((isOutermost && takesVector) ||
        !contains(loop, llvm::IsaPred<vector::TransferWriteOp>) ||
        !hasSeparateTiles(loop))
      continue;
    IRRewriter rewriter(loop);
    auto tiles = scf::ForallOp::create(
        rewriter, loop.getLoc(), {loop.getLowerBound()}, {loop.getUpperBound()},
        {loop.getStep()}, ValueRange(), /*mapping=*/std::nullopt);
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(), tiles.getTerminator(),
                               tiles.getInductionVars());
    rewriter.eraseOp(loop);
    parallelizeTileLoops(*tiles.getBody(), /*isOutermost=*/false);
  }
}

scf::ParallelOp tospirv::restateAsParallel(scf::ForallOp loop) {
  // Outside a launch, it is for the compiler to map iterations to the device.
  if (!loop->getParentOfType<gpu::LaunchOp>())
    loop.removeMappingAttr();
  IRRewriter rewriter(loop);
  scf::ParallelOp parallel;
  (void)scf::forallToParallelLoop(rewriter, loop, &parallel);
  return parallel;
}

/// Whether `loop` is the outermost parallel loop of the host, and an iteration
/// has loops or memory of its own.
static bool isLoopOverTiles(scf::ForallOp loop) {
  for (Operation *op = loop->getParentOp(); op; op = op->getParentOp())
    if (hasDeviceRegions(op) ||
        isa<affine::AffineParallelOp, scf::ForallOp, scf::ParallelOp>(op))
      return false;
  return contains(loop, [&](Operation *op) {
    return op != loop &&
           (isAllocation(op) ||
            isa<linalg::GenericOp, scf::ForallOp, scf::ForOp, scf::ParallelOp>(
                op));
  });
}

/// Leaves `scf.for`, `scf.parallel` and loops over tiles as the only counted
/// loops.
static void lowerToSCF(func::FuncOp function) {
  function.walk([](scf::ForallOp loop) {
    if (!isLoopOverTiles(loop))
      restateAsParallel(loop);
  });
  RewritePatternSet patterns(function.getContext());
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  // These patterns replace a loop and its terminator separately, and the IR is
  // invalid in between. So they need the conversion driver, not the greedy one.
  ConversionTarget target(*function.getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  (void)applyPartialConversion(function, target, std::move(patterns), config);

  // Only the outermost parallel loop is spread over invocations, so a nest is
  // merged into one loop.
  RewritePatternSet merge(function.getContext());
  takeCanonicalizations<scf::ParallelOp>(merge, {"MergeNestedParallelLoops"});
  rewriteGreedily(function, std::move(merge));
}

void tospirv::lowerHostLoops(func::FuncOp function) {
  parallelizeAffineLoops(function);
  for (Block &block : function.getBody())
    parallelizeTileLoops(block, /*isOutermost=*/true);
  for (Operation *op : getHostOps(function))
    if (auto generic = dyn_cast<linalg::GenericOp>(op);
        generic && !isRegular(generic))
      lowerToLoops(generic);
  lowerToSCF(function);
}
