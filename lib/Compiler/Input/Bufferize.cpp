//===- Bufferize.cpp - Upstream's bufferization, on one region ------------===//
//
// One-Shot Bufferize finds the tensors of a tiled program that can be updated
// in place. This file runs it on one region of a function whose other ops stay
// on tensors, and makes up for the cases in which it would give a wrong result.
//
// A tensor from outside the region is given to it as memory that it must not
// write, because later ops may read that tensor too. So a write within a tile
// goes either to a copy that was made before the loop for this purpose, or to
// an allocation of that tile's own. Tiles then race only if the program
// inserts them into overlapping slices.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Bufferize.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/Cleanup.h"
#include "IRUtils/Rewriting.h"
#include "IRUtils/Sizes.h"
#include "IRUtils/SubViews.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::registerBufferizationModels(DialectRegistry &registry) {
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerSubsetOpInterfaceExternalModels(registry);
}

bool tospirv::canBufferize(Operation *root) {
  return !contains(root, [](Operation *op) {
    // A strategy asks for a kernel that is built around its op.
    if (isa<gpu::LaunchOp>(op) || op->hasAttr(StrategyAttr::kAttrName))
      return true;
    // `yieldByCopy` would lose a write to a memref that the program chooses.
    if (isa<scf::IfOp>(op) &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
      return true;
    // An index that passes between two generics may need 64 bits, which it can
    // get only as long as it is in a tensor.
    if (isa<linalg::GenericOp>(op) &&
        llvm::any_of(op->getResults(), [](Value result) {
          return getElementTypeOrSelf(result).isIndex() &&
                 llvm::any_of(result.getUsers(),
                              llvm::IsaPred<linalg::GenericOp>);
        }))
      return true;
    if (!bufferization::hasTensorSemantics(op) ||
        isa<AsTensorOp, ReshapeOp>(op))
      return false;
    // A tensor constant would become a global. The ops of a plugin have hooks
    // that say what they mean on tensors alone.
    return !isa<arith::SelectOp>(op) &&
           !(isa_and_present<bufferization::BufferizationDialect,
                             linalg::LinalgDialect, scf::SCFDialect,
                             tensor::TensorDialect, vector::VectorDialect>(
                 op->getDialect()) &&
             isa<bufferization::BufferizableOpInterface>(op));
  });
}

//===----------------------------------------------------------------------===//
// Before
//===----------------------------------------------------------------------===//

static Value buildToTensor(OpBuilder &builder, Value memref, bool isWritable) {
  return bufferization::ToTensorOp::create(
      builder, memref.getLoc(), getTensorTypeOf(memref.getType()), memref,
      /*restrict=*/true, isWritable);
}

/// Replaces a `tospirv.reshape` with a `tensor.collapse_shape` to one dimension
/// and a `tensor.expand_shape` from there.
static void restateReshape(ReshapeOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  auto type = cast<RankedTensorType>(op.getType());
  auto getAllDims = [](int64_t rank) {
    return SmallVector<ReassociationIndices>(
        rank > 0, llvm::to_vector<2>(llvm::seq(rank)));
  };
  Value flat = op.getSource();
  int64_t rank = cast<ShapedType>(flat.getType()).getRank();
  if (rank == 0)
    flat = tensor::ExpandShapeOp::create(rewriter, loc, type.clone(1), flat,
                                         getAllDims(0));
  else if (rank > 1)
    flat =
        tensor::CollapseShapeOp::create(rewriter, loc, flat, getAllDims(rank));
  flat = rewriter.createOrFold<tensor::CastOp>(
      loc,
      type.clone(type.hasStaticShape() ? type.getNumElements()
                                       : ShapedType::kDynamic),
      flat);
  if (type.getRank() == 0)
    flat = tensor::CollapseShapeOp::create(rewriter, loc, type, flat,
                                           getAllDims(0));
  else if (type.getRank() > 1)
    flat = tensor::ExpandShapeOp::create(
        rewriter, loc, type, flat, getAllDims(type.getRank()),
        getMixedValues(type.getShape(), getDynamicSizes(type, op.getSizes()),
                       rewriter));
  rewriter.replaceOp(op, flat);
}

/// Bufferization cannot copy the destination of a write that is in a
/// `vector.mask`, so the mask becomes an operand.
///
/// It also assumes that a write at the origin overwrites a whole tensor of
/// static shape unless the vector is shorter, whatever its mask operand, rank
/// or permutation, and then drops what the tensor held. Anywhere else, it
/// assumes that a masked write overwrites the whole slice at its indices. So an
/// index is hidden behind `i | i`, which is folded afterwards.
static void prepareWrite(vector::TransferWriteOp op) {
  if (!op.getResult())
    return;
  if (auto mask = dyn_cast<vector::MaskOp>(op->getParentOp())) {
    op->moveBefore(mask);
    op.getMaskMutable().assign(mask.getMask());
    IRRewriter(mask).replaceOp(mask, op);
  }
  bool isAtOrigin = llvm::all_of(op.getIndices(), isZeroInteger);
  bool misleads =
      op.getMask() || (isAtOrigin && !op.getPermutationMap().isIdentity());
  if (!misleads || op.getIndices().empty())
    return;
  OpBuilder builder(op);
  OpOperand &index = op.getIndicesMutable()[0];
  index.set(
      arith::OrIOp::create(builder, op.getLoc(), index.get(), index.get()));
}

/// Bufferization assumes that a generic overwrites all of an output that its
/// body does not read, although it may write only a diagonal, or have an empty
/// reduction. This feigns a read, which is folded afterwards.
static void keepOutputs(linalg::GenericOp op) {
  Operation *yield = op.getBody()->getTerminator();
  ImplicitLocOpBuilder builder(op.getLoc(), yield);
  for (auto [init, yielded] :
       llvm::zip_equal(op.getDpsInitsMutable(), yield->getOpOperands()))
    if (!op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isPermutation())
      yielded.set(arith::SelectOp::create(
          builder, arith::ConstantIntOp::create(builder, 1, /*width=*/1),
          yielded.get(), op.getMatchingBlockArgument(&init)));
}

/// Whether `slice`, which is taken of a shared output, is inserted again in the
/// same place, and no other insertion may read its memory.
static bool isOwnTile(tensor::ExtractSliceOp slice, scf::ForallOp loop) {
  auto isOwn = [&](Operation *op) {
    auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(op);
    return insert && insert.getDest() == slice.getSource() &&
           insert.isSameAs(slice, isEqualConstantIntOrValue);
  };
  bufferization::BufferizationOptions options;
  bufferization::AnalysisState state(options);
  SetVector<Value> aliases;
  aliases.insert(slice);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (user->getParentOp() == loop.getTerminator() && !isOwn(user))
        return false;
      for (bufferization::AliasingValue alias : state.getAliasingValues(use))
        aliases.insert(alias.value);
    }
  }
  return llvm::any_of(slice.getSource().getUsers(), isOwn);
}

/// Bufferization lets an iteration of `loop` write in place to any slice that
/// it takes of a shared output, also to one that it does not insert. That would
/// change elements which belong to another iteration, or to none. It also lets
/// one insertion overwrite the source of the next. So only an iteration's own
/// tile is taken of the shared output. All other uses get its initial value,
/// which is the same tensor to the program.
static void keepTilesApart(scf::ForallOp loop) {
  for (auto [output, initial] :
       llvm::zip_equal(loop.getRegionOutArgs(), loop.getOutputs())) {
    output.replaceUsesWithIf(initial, [&](OpOperand &use) {
      if (auto slice = dyn_cast<tensor::ExtractSliceOp>(use.getOwner()))
        return !isOwnTile(slice, loop);
      auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(use.getOwner());
      return !isa<tensor::DimOp>(use.getOwner()) &&
             !(insert && &use == &insert.getDestMutable());
    });
  }
}

/// Gives `scope` a memref in place of each tensor that it uses from outside.
/// Where one of its own ops updates such a tensor, that is a new copy.
static void bindCapturedTensors(scf::ExecuteRegionOp scope) {
  OpBuilder outside(scope);
  auto inside = OpBuilder::atBlockBegin(&scope.getRegion().front());
  SmallVector<OpOperand *> uses;
  visitUsedValuesDefinedAbove(scope.getRegion(), [&](OpOperand *use) {
    if (isa<TensorType>(use->get().getType()))
      uses.push_back(use);
  });
  DenseMap<Value, Value> readOnly;
  for (OpOperand *use : uses) {
    Value tensor = use->get();
    Location loc = use->getOwner()->getLoc();
    if (use->getOwner()->getParentOp() == scope &&
        isa<LoopLikeOpInterface, vector::TransferWriteOp>(use->getOwner())) {
      Value copy =
          tensor.getDefiningOp<tensor::EmptyOp>()
              ? buildAlloc(outside, loc, cast<ShapedType>(tensor.getType()),
                           ShapeResolver().getSizes(tensor))
              : buildWritableCopy(outside, loc, tensor);
      use->set(buildToTensor(inside, copy, /*isWritable=*/true));
      continue;
    }
    Value &bound = readOnly[tensor];
    if (!bound)
      bound = buildToTensor(inside, buildMemRefView(outside, loc, tensor),
                            /*isWritable=*/false);
    use->set(bound);
  }
}

//===----------------------------------------------------------------------===//
// After
//===----------------------------------------------------------------------===//

static Value skipCasts(Value memref) {
  while (auto cast = memref.getDefiningOp<memref::CastOp>())
    memref = cast.getSource();
  return memref;
}

static bool isSameView(Value lhs, Value rhs) {
  lhs = skipCasts(lhs);
  rhs = skipCasts(rhs);
  auto left = lhs.getDefiningOp<memref::SubViewOp>();
  auto right = rhs.getDefiningOp<memref::SubViewOp>();
  return lhs == rhs ||
         (left && right && left.isSameAs(right, isEqualConstantIntOrValue) &&
          isSameView(left.getSource(), right.getSource()));
}

/// The insertion of a tile that was computed in place is a copy to itself.
static LogicalResult eraseCopyToItself(memref::CopyOp op,
                                       PatternRewriter &rewriter) {
  if (!isSameView(op.getSource(), op.getTarget()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

/// Returns `size`, which `op` computes in one of its arms, as a value before
/// `op`; null if it takes more than arithmetic.
static Value computeBefore(scf::IfOp op, Value size, IRMapping &hoisted) {
  if (!op->isAncestor(size.getParentBlock()->getParentOp()))
    return size;
  if (Value known = hoisted.lookupOrNull(size))
    return known;
  Operation *step = size.getDefiningOp();
  if (!step || !isPure(step) || step->getNumRegions() > 0 ||
      !llvm::all_of(step->getOperands(), [&](Value operand) {
        return computeBefore(op, operand, hoisted) != nullptr;
      }))
    return {};
  OpBuilder(op).clone(*step, hoisted);
  return hoisted.lookup(size);
}

/// A kernel has no pointers, so a branch in it cannot choose between memrefs.
/// The tile of a `tensor.pad` has such a branch, for the case that it holds
/// only padding. This has both arms copy their memref to one that is allocated
/// before.
static void yieldByCopy(scf::IfOp op) {
  for (OpResult result : op.getResults()) {
    auto type = dyn_cast<MemRefType>(result.getType());
    if (!type)
      continue;
    SmallVector<Value, 2> chosen = {
        op.thenYield().getOperand(result.getResultNumber()),
        op.elseYield().getOperand(result.getResultNumber())};
    // The copy would hide an alias that later ops in place may count on.
    if (llvm::none_of(chosen, [&](Value memref) {
          return op->isAncestor(
              getBaseMemRef(memref).getParentBlock()->getParentOp());
        }))
      continue;
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    ShapeResolver shapes;
    IRMapping hoisted;
    SmallVector<Value> sizes;
    for (auto [ifTrue, ifFalse] : llvm::zip_equal(shapes.getSizes(chosen[0]),
                                                  shapes.getSizes(chosen[1]))) {
      Value lhs = computeBefore(op, ifTrue, hoisted);
      Value rhs = computeBefore(op, ifFalse, hoisted);
      if (lhs && rhs)
        sizes.push_back(
            builder.createOrFold<arith::SelectOp>(op.getCondition(), lhs, rhs));
    }
    auto dense = MemRefType::get(type.getShape(), type.getElementType());
    if (std::ssize(sizes) != type.getRank() ||
        !memref::CastOp::areCastCompatible(dense, type))
      continue;
    Value copy = buildAlloc(builder, op.getLoc(), type, sizes);
    result.replaceAllUsesWith(builder.createOrFold<memref::CastOp>(type, copy));
    for (auto [yield, memref] :
         llvm::zip_equal(std::array{op.thenYield(), op.elseYield()}, chosen)) {
      builder.setInsertionPoint(yield);
      memref::CopyOp::create(builder, memref, copy);
    }
  }
}

static void cleanUp(scf::ExecuteRegionOp scope) {
  RewritePatternSet patterns(scope.getContext());
  populateControlFlowCleanupPatterns(patterns);
  patterns.add(eraseCopyToItself);
  rewriteGreedily(scope, std::move(patterns));
}

LogicalResult tospirv::bufferize(scf::ExecuteRegionOp scope) {
  // Slices are the same only if their operands are the same values.
  IRRewriter rewriter(scope);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, scope);
  scope.walk([](ReshapeOp op) { restateReshape(op); });
  scope.walk([&](AsTensorOp op) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(
        op, buildToTensor(rewriter, op.getSource(), /*isWritable=*/false));
  });
  SmallVector<vector::TransferWriteOp> writes;
  scope.walk([&](vector::TransferWriteOp op) { writes.push_back(op); });
  llvm::for_each(writes, prepareWrite);
  scope.walk(keepOutputs);
  // An inner loop first, since its initial value may be an outer one's output.
  scope.walk(keepTilesApart);
  bindCapturedTensors(scope);

  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferAlignment = 0;
  bufferization::BufferizationState state;
  if (failed(runOneShotBufferize(scope, options, state)))
    return failure();

  scope.walk([](memref::SubViewOp op) {
    PatternRewriter restater(op.getContext());
    restater.setInsertionPoint(op);
    (void)restateMisreadSubView(op, restater);
  });
  cleanUp(scope);
  scope.walk(yieldByCopy);
  cleanUp(scope);
  return success();
}
