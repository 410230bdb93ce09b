//===- LaunchLoops.cpp - Move loops over memrefs to the device ------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/GuardRead.h"
#include "Compiler/Placement/LoopsToSCF.h"
#include "Compiler/Quirks/LongLoops.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Loops.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_LAUNCHLOOPSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Every target allows this size, and it fills a subgroup on any device.
static constexpr int64_t kLoopWorkgroupSize = 64;
/// Vulkan states no limit on an invocation's own memory, so stay far below what
/// drivers take.
static constexpr int64_t kMaxPrivateBytes = 16384;

/// Whether `op` can run on the host alone, or launches kernels of its own.
static bool needsHost(Operation *op) {
  if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
    auto type = cast<MemRefType>(op->getResultTypes().front());
    return !type.hasStaticShape() ||
           type.getNumElements() * getStorageSize(type.getElementType()) >
               kMaxPrivateBytes;
  }
  // A kernel has no pointers to choose between.
  if ((op->getNumRegions() > 0 || isa<arith::SelectOp>(op)) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return true;
  return isa<gpu::LaunchOp, bufferization::MaterializeInDestinationOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Restates the contents of a launch with ops that an invocation can run.
static void lowerInsideLaunch(gpu::LaunchOp launch) {
  launch.walk([](linalg::GenericOp op) { lowerToLoops(op); });
  launch.walk([](memref::AllocOp op) {
    if (!op.getType().getMemorySpace())
      IRRewriter(op).replaceOpWithNewOp<memref::AllocaOp>(op, op.getType(),
                                                          op.getDynamicSizes());
  });
}

static scf::ForOp serialize(scf::ParallelOp loop) {
  IRRewriter rewriter(loop);
  return serializeLoop(rewriter, loop);
}

/// An invocation runs the iterations of a parallel loop inside it in order. One
/// with a mapping is left for the conversion to refuse.
static void serializeNestedLoops(Operation *owner) {
  owner->walk([](scf::ParallelOp loop) {
    if (!loop->hasAttr("mapping"))
      serialize(loop);
  });
}

/// Returns the type in which an array carries `value` from one kernel to the
/// next. The program does not store that value, so an index keeps all its bits.
static Type getCarrierType(Value value) {
  ShapeResolver shapes;
  return value.getType().isIndex() && !fitsInt32(Ranges(shapes).get(value))
             ? IntegerType::get(value.getContext(), 64)
             : value.getType();
}

/// Folds `values` into `init` with the region of an `scf.reduce`.
static Value buildReduction(OpBuilder &builder, Value values, Value init,
                            Region &combiner) {
  Location loc = combiner.getLoc();
  Type own = init.getType(), carrier = getElementTypeOrSelf(values);
  auto type = RankedTensorType::get({}, carrier);
  MLIRContext *context = builder.getContext();
  Value start = tensor::FromElementsOp::create(
      builder, loc, type, buildIndexCast(builder, carrier, init));
  auto generic = linalg::GenericOp::create(
      builder, loc, type, buildTensorView(builder, loc, values), start,
      {builder.getDimIdentityMap(), AffineMap::get(1, 0, context)},
      utils::IteratorType::reduction,
      [&](OpBuilder &body, Location, ValueRange arguments) {
        Value partial = buildIndexCast(body, own, arguments[1]);
        Value next =
            cloneBlock(body, combiner.front(),
                       {partial, buildIndexCast(body, own, arguments[0])})
                .front();
        linalg::YieldOp::create(body, loc, buildIndexCast(body, carrier, next));
      });
  return buildIndexCast(
      builder, own,
      tensor::ExtractOp::create(builder, loc, generic.getResult(0)));
}

/// Gives each iteration of `loop` an invocation.
static void launchParallel(scf::ParallelOp loop, const TargetLimits &limits) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(rewriter, loc);
  SmallVector<Value> trips;
  for (auto [lower, upper, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    buildCheck(rewriter, loc,
               rewriter.createOrFold<arith::CmpIOp>(
                   loc, arith::CmpIPredicate::sgt, step, math.constant(0)),
               "the step of a parallel loop is not positive");
    trips.push_back(math.countTrips(lower, upper, step));
  }
  // The product saturates, so that it cannot wrap around. After the check, the
  // minimum changes nothing, but it shows that the counts fit in 32 bits.
  Value limit = math.constant(INT32_MAX), total = math.constant(1);
  Value tooMany = math.add(limit, total);
  for (Value &count : trips) {
    total = math.min(math.mul(total, math.min(count, tooMany)), tooMany);
    count = math.min(count, limit);
  }
  buildCheck(rewriter, loc,
             rewriter.createOrFold<arith::CmpIOp>(
                 loc, arith::CmpIPredicate::ule, total, limit),
             "a parallel loop has more than 2^31 - 1 iterations");
  total = math.min(total, limit);
  SmallVector<Value> contributions =
      llvm::map_to_vector(loop.getResults(), [&](Value result) {
        return buildAlloc(
            rewriter, loc,
            MemRefType::get(ShapedType::kDynamic, getCarrierType(result)),
            total);
      });

  Value size = math.constant(kLoopWorkgroupSize);
  Value workgroup = buildLinearLaunch(rewriter, loc, math.ceilDiv(total, size),
                                      kLoopWorkgroupSize, limits);
  Value id =
      math.linearize(gpu::ThreadIdOp::create(rewriter, loc, gpu::Dimension::x),
                     workgroup, size);
  auto guard = scf::IfOp::create(
      rewriter, loc,
      arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::ult, id,
                            total));
  rewriter.setInsertionPoint(guard.thenYield());
  SmallVector<Value> indices(trips.size());
  Value rest = id;
  for (size_t dim = trips.size(); dim-- > 0;) {
    // An empty loop launches nothing, but its kernel must not divide by zero.
    Value count = math.max(trips[dim], math.constant(1));
    indices[dim] =
        InductionOp::create(rewriter, loc, dim ? math.rem(rest, count) : rest,
                            loop.getLowerBound()[dim],
                            loop.getUpperBound()[dim], loop.getStep()[dim]);
    rest = math.div(rest, count);
  }

  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), guard.thenYield(), indices);
  for (auto [value, memref] : llvm::zip(reduce.getOperands(), contributions))
    memref::StoreOp::create(
        rewriter, loc,
        buildIndexCast(rewriter, getElementTypeOrSelf(memref), value), memref,
        id);
  rewriter.setInsertionPoint(loop);
  SmallVector<Value> results;
  for (auto [memref, init, combiner] :
       llvm::zip(contributions, loop.getInitVals(), reduce.getReductions()))
    results.push_back(buildReduction(rewriter, memref, init, combiner));
  rewriter.eraseOp(reduce);
  rewriter.replaceOp(loop, results);
}

/// Runs `op` in one invocation.
static void launchWhole(Operation *op, const TargetLimits &limits) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  // To store a result that nothing uses would make an error of a fault in it.
  auto results = llvm::filter_to_vector(
      op->getResults(), [](Value result) { return !result.use_empty(); });
  SmallVector<Value> slots = llvm::map_to_vector(results, [&](Value result) {
    return buildAlloc(builder, loc, MemRefType::get({}, getCarrierType(result)),
                      {});
  });
  OpBuilder inside = builder;
  buildLinearLaunch(inside, loc, IndexArithmetic(builder, loc).constant(1),
                    /*workgroupSize=*/1, limits);
  for (auto [result, slot] : llvm::zip(results, slots))
    result.replaceAllUsesWith(
        buildIndexCast(builder, result.getType(),
                       tensor::ExtractOp::create(
                           builder, loc, buildTensorView(builder, loc, slot))));
  op->moveBefore(&*inside.getInsertionPoint());
  for (auto [result, slot] : llvm::zip(results, slots))
    memref::StoreOp::create(
        inside, loc, buildIndexCast(inside, getElementTypeOrSelf(slot), result),
        slot);
}

/// Runs `op` in one invocation, or in one for each piece if it is long.
static void launchSerial(Operation *op, const TargetDescription &target) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (scf::ForOp last = cutIntoPieces(loop, target))
      launchWhole(last, target.limits);
  // Whether a lone read is discarded shows only outside its kernel.
  if (auto load = dyn_cast<memref::LoadOp>(op))
    op = guardRead(load, load, load.getMemref(), load.getIndices());
  launchWhole(op, target.limits);
}

/// Whether `op` should run whole in one invocation.
static bool isSerialDeviceCode(Operation *op, const TargetDescription &target) {
  auto launchesKernels = [](Operation *inner) {
    return needsHost(inner) || isa<scf::ParallelOp, linalg::GenericOp>(inner);
  };
  auto isHostWork = [](Operation *inner) {
    return isHostArithmetic(inner) || isMemRefView(inner) ||
           isa_and_present<scf::SCFDialect>(inner->getDialect()) ||
           isa<cf::AssertOp, ShapedDimOpInterface>(inner);
  };
  if (!llvm::all_of(op->getResultTypes(), isStorable) ||
      contains(op, launchesKernels) || enclosesLongLoop(op, target))
    return false;
  if (op->getNumRegions() > 0)
    return contains(op, std::not_fn(isHostWork));
  return !isMemoryEffectFree(op) &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
}

static bool isLongVector(Value value) {
  return isa<VectorType>(value.getType()) && !isStorable(value.getType());
}

/// No array can take a long vector from one kernel to the next. So this makes
/// one op of all from `first` to the last use of such, and returns the last op
/// that it has dealt with.
static Operation *groupLongVectors(Operation *first) {
  Block *block = first->getBlock();
  Operation *last = first;
  SmallVector<Operation *> ops;
  for (Operation *op = first; op != last->getNextNode();
       op = op->getNextNode()) {
    if (!op->getNextNode() || contains(op, needsHost))
      return first;
    ops.push_back(op);
    for (Value vector : llvm::make_filter_range(op->getResults(), isLongVector))
      for (Operation *user : vector.getUsers())
        if (user = block->findAncestorOpInBlock(*user);
            last->isBeforeInBlock(user))
          last = user;
  }
  SmallVector<Value> results;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return last->isBeforeInBlock(block->findAncestorOpInBlock(*user));
          }))
        results.push_back(result);
  if (!llvm::all_of(ValueRange(results).getTypes(), isStorable))
    return first;

  OpBuilder builder(first);
  auto group = scf::ExecuteRegionOp::create(builder, first->getLoc(),
                                            ValueRange(results).getTypes());
  builder.createBlock(&group.getRegion());
  auto yield = scf::YieldOp::create(builder, first->getLoc(), results);
  for (Operation *op : ops)
    op->moveBefore(yield);
  for (auto [inner, outer] : llvm::zip_equal(results, group.getResults()))
    inner.replaceUsesWithIf(outer, [&](OpOperand &use) {
      return !group->isAncestor(use.getOwner());
    });
  return group;
}

/// An iteration becomes an invocation, and how those are grouped is not the
/// program's to know.
static LogicalResult checkIgnoresWorkgroups(scf::ParallelOp loop) {
  // Such memory from outside the loop would be one array for all iterations.
  auto isLocalOutside = [&](Value value) {
    return (isWorkgroupMemory(value.getType()) ||
            isPrivateMemory(value.getType())) &&
           loop.isDefinedOutsideOfLoop(value);
  };
  return failure(contains(loop, [&](Operation *op) {
    if (!isa_and_present<gpu::GPUDialect>(op->getDialect()) &&
        llvm::none_of(op->getOperands(), isLocalOutside) &&
        llvm::none_of(op->getResultTypes(), isWorkgroupMemory))
      return false;
    op->emitError("a parallel loop has no workgroup, so it can use neither gpu "
                  "ops nor workgroup memory, nor private memory from outside; "
                  "write it as a gpu.launch");
    return true;
  }));
}

static LogicalResult launchLoopsIn(Region &region,
                                   const TargetDescription &target) {
  // A vector that no memory goes into is computed again where it is used.
  if (region.hasOneBlock() && !isa<scf::ExecuteRegionOp>(region.getParentOp()))
    for (Operation *op = &region.front().front(); op; op = op->getNextNode())
      if (llvm::any_of(op->getResults(), isLongVector) &&
          (op->getNumRegions() > 0 || !isMemoryEffectFree(op)))
        op = groupLongVectors(op);

  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    if (auto parallel = dyn_cast<scf::ParallelOp>(op)) {
      if (!contains(op, needsHost) &&
          llvm::all_of(op->getResultTypes(), isStorable)) {
        if (failed(checkIgnoresWorkgroups(parallel)))
          return failure();
        launchParallel(parallel, target.limits);
        continue;
      }
      op = serialize(parallel);
    }
    if (isSerialDeviceCode(op, target))
      launchSerial(op, target);
    else if (!hasDeviceRegions(op))
      for (Region &inner : op->getRegions())
        if (failed(launchLoopsIn(inner, target)))
          return failure();
  }
  return success();
}

namespace {
struct LaunchLoopsPass : tospirv::impl::LaunchLoopsPassBase<LaunchLoopsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    lowerHostLoops(function);
    resolveDims(function);

    if (failed(launchLoopsIn(function.getBody(), getTarget(function))))
      return signalPassFailure();
    for (Operation *op : getHostOps(function)) {
      if (auto launch = dyn_cast<gpu::LaunchOp>(op))
        lowerInsideLaunch(launch);
      if (hasDeviceRegions(op))
        serializeNestedLoops(op);
      if (auto generic = dyn_cast<linalg::GenericOp>(op);
          generic && generic.getNumResults() == 0) {
        IRRewriter rewriter(generic);
        restateOnTensors(rewriter, generic);
      }
    }
  }
};
} // namespace
