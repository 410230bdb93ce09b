//===- LaunchLoops.cpp - Move loops over memrefs to the device ------------===//
//
// The host cannot access the elements of a memref, so all code that does must
// go into a `gpu.launch`. This pass goes through the function from the outside
// in, and makes one of three choices for each op.
//
// A parallel loop gets an invocation for each iteration:
//
//   scf.parallel (%i) = (%lb) to (%ub) step (%s) { body(%i) }
//
// becomes
//
//   gpu.launch ...
//     scf.if %id < %iterations
//       body(tospirv.induction %id of %lb to %ub step %s)
//
// An `scf.forall` over tiles may get a workgroup for each (LaunchTiles.cpp).
//
// Other code that accesses memrefs or prints runs whole in a launch of one
// invocation.
//
// Control flow around anything that only the host can do, such as a launch or a
// large allocation, stays on the host, and its body is treated in turn.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Common/Printing.h"
#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/GenericsToLoops.h"
#include "Compiler/Placement/GuardRead.h"
#include "Compiler/Placement/IterationSpace.h"
#include "Compiler/Placement/LaunchTiles.h"
#include "Compiler/Placement/LoopsToSCF.h"
#include "Compiler/Placement/LowerPrints.h"
#include "Compiler/Placement/Temporaries.h"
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

/// Whether `op` cannot be part of a kernel, because only the host can run it or
/// because it needs kernels of its own.
static bool needsHost(Operation *op) {
  if (isAllocation(op)) {
    auto type = cast<MemRefType>(op->getResultTypes().front());
    return !type.hasStaticShape() || getStorageBytes(type) > kMaxPrivateBytes;
  }
  // A choice between memrefs is left to the host: a kernel has no pointers.
  if ((op->getNumRegions() > 0 || isa<arith::SelectOp>(op)) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>))
    return true;
  return isa<gpu::LaunchOp, bufferization::MaterializeInDestinationOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Gives a fixed size to each allocation in `launch` whose dynamic sizes have
/// constant bounds. Any other is left for the conversion to SPIR-V to refuse.
static void fixAllocationSizes(gpu::LaunchOp launch) {
  ShapeResolver shapes;
  Ranges ranges(shapes);
  SmallVector<std::pair<Operation *, int64_t>> capacities;
  launch.walk([&](Operation *op) {
    if (!isAllocation(op) || op->getNumOperands() == 0)
      return;
    if (Value capacity = buildCapacity(op, launch, ranges))
      if (std::optional<int64_t> constant = getConstantIntValue(capacity))
        capacities.emplace_back(op, *constant);
  });
  for (auto [op, capacity] : capacities) {
    OpBuilder builder(op);
    MemRefType type =
        MemRefType::Builder(cast<MemRefType>(op->getResult(0).getType()))
            .setShape(capacity);
    placeIn(op,
            isPrivateMemory(type)
                ? Value(memref::AllocaOp::create(builder, op->getLoc(), type))
                : memref::AllocOp::create(builder, op->getLoc(), type));
  }
}

/// Restates the contents of a launch with ops that an invocation can run.
static void lowerInsideLaunch(gpu::LaunchOp launch) {
  launch.walk([](linalg::GenericOp op) { lowerToLoops(op); });
  fixAllocationSizes(launch);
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

/// Makes each parallel loop in the device code of `owner` sequential, since one
/// invocation runs it all. A loop with a `mapping` asks for something else, and
/// is left for the conversion to SPIR-V to refuse.
static void serializeNestedLoops(Operation *owner) {
  owner->walk([](scf::ParallelOp loop) {
    if (!loop->hasAttr("mapping"))
      serialize(loop);
  });
}

/// Returns the element type for an array that takes `value` from one kernel to
/// the next. An index in an array has 32 bits, but the program did not ask to
/// store this one, so it gets i64 if it may need more.
static Type getTransferType(Value value) {
  ShapeResolver shapes;
  return value.getType().isIndex() && !fitsInt32(Ranges(shapes).get(value))
             ? IntegerType::get(value.getContext(), 64)
             : value.getType();
}

/// Builds a generic that folds the memref `values` into `init` with `combiner`,
/// the region of an `scf.reduce`. Returns the result as a scalar.
static Value buildReduction(OpBuilder &builder, Value values, Value init,
                            Region &combiner) {
  Location loc = combiner.getLoc();
  Type own = init.getType(), element = getElementTypeOrSelf(values);
  auto type = RankedTensorType::get({}, element);
  MLIRContext *context = builder.getContext();
  Value start = tensor::FromElementsOp::create(
      builder, loc, type, buildIndexCast(builder, element, init));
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
        linalg::YieldOp::create(body, loc, buildIndexCast(body, element, next));
      });
  return buildIndexCast(
      builder, own,
      tensor::ExtractOp::create(builder, loc, generic.getResult(0)));
}

/// Gives each iteration of `loop` an invocation. If the loop has results, each
/// invocation stores its contributions in arrays, which generics then reduce.
static void launchParallel(scf::ParallelOp loop, const TargetLimits &limits) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  IterationSpace space(loop);
  SmallVector<Value> contributions =
      llvm::map_to_vector(loop.getResults(), [&](Value result) {
        return buildAlloc(
            rewriter, loc,
            MemRefType::get(ShapedType::kDynamic, getTransferType(result)),
            space.getCount());
      });

  Value id = space.buildLaunch(rewriter, limits);
  SmallVector<Value> counters = space.buildCounters(rewriter, id);
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), &*rewriter.getInsertionPoint(),
                             counters);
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

/// Runs `op` in one invocation. Its results come back in 0-d arrays.
static void launchWhole(Operation *op, const TargetLimits &limits) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  // An unused result is not stored, since storing a faulty value fails the
  // call.
  auto results = llvm::filter_to_vector(
      op->getResults(), [](Value result) { return !result.use_empty(); });
  SmallVector<Value> boxes = llvm::map_to_vector(results, [&](Value result) {
    return buildAlloc(builder, loc,
                      MemRefType::get({}, getTransferType(result)), {});
  });
  OpBuilder inside = builder;
  buildLinearLaunch(inside, loc, IndexArithmetic(builder, loc).constant(1),
                    /*workgroupSize=*/1, limits);
  for (auto [result, box] : llvm::zip(results, boxes))
    result.replaceAllUsesWith(
        buildIndexCast(builder, result.getType(),
                       tensor::ExtractOp::create(
                           builder, loc, buildTensorView(builder, loc, box))));
  op->moveBefore(&*inside.getInsertionPoint());
  for (auto [result, box] : llvm::zip(results, boxes))
    memref::StoreOp::create(
        inside, loc, buildIndexCast(inside, getElementTypeOrSelf(box), result),
        box);
}

/// Runs `op` in one invocation. A loop that may be too long for the driver is
/// launched piece by piece (see LongLoops.h).
static void launchSerial(Operation *op, const TargetDescription &target) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (scf::ForOp last = cutIntoPieces(loop, target))
      launchWhole(last, target.limits);
  // A load out of bounds is an error only if its value is used. The kernel of a
  // lone load always stores the value, so the guard has to be outside it.
  if (auto load = dyn_cast<memref::LoadOp>(op))
    op = guardRead(load, load, load.getMemref(), load.getIndices());
  launchWhole(op, target.limits);
}

/// Whether the control flow `op`, which the host could run but for its prints,
/// should be one launch, and not have one for each print. That must not change
/// how it ends: a kernel runs on after an error, and a driver may cut a loop
/// short, which is mended only for an `scf.for`.
static bool canPrintInOneLaunch(Operation *op) {
  return isa<scf::ForOp>(op) && contains(op, isPrint) &&
         !contains(op, [](Operation *inner) {
           return isa<cf::AssertOp, scf::WhileOp>(inner) ||
                  (isDivision(inner) && !isPure(inner));
         });
}

/// Whether `op` should run whole in one invocation.
static bool isSerialDeviceCode(Operation *op, const TargetDescription &target) {
  auto launchesKernels = [](Operation *inner) {
    return needsHost(inner) ||
           isa<linalg::GenericOp, scf::ForallOp, scf::ParallelOp>(inner);
  };
  auto isHostWork = [](Operation *inner) {
    return isHostArithmetic(inner) || isMemRefView(inner) || isPrint(inner) ||
           isa_and_present<scf::SCFDialect>(inner->getDialect()) ||
           isa<cf::AssertOp, ShapedDimOpInterface>(inner);
  };
  if (!llvm::all_of(op->getResultTypes(), isStorable) ||
      contains(op, launchesKernels) || enclosesLongLoop(op, target))
    return false;
  if (op->getNumRegions() > 0)
    return contains(op, std::not_fn(isHostWork)) || canPrintInOneLaunch(op);
  return isPrint(op) ||
         (!isMemoryEffectFree(op) &&
          llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>));
}

/// Whether `value` is a vector that cannot be the element of an array.
static bool isUnstorableVector(Value value) {
  return isa<VectorType>(value.getType()) && !isStorable(value.getType());
}

/// A vector that no array can hold cannot pass from one kernel to the next, so
/// its producer and users must share a kernel. This moves the ops from `first`
/// to the last use of any such vector among them into one `scf.execute_region`,
/// and returns that. If they cannot share a kernel, it changes nothing and
/// returns `first`.
static Operation *groupVectorUsers(Operation *first) {
  Block *block = first->getBlock();
  Operation *last = first;
  SmallVector<Operation *> ops;
  for (Operation *op = first; op != last->getNextNode();
       op = op->getNextNode()) {
    if (!op->getNextNode() || contains(op, needsHost))
      return first;
    ops.push_back(op);
    for (Value vector :
         llvm::make_filter_range(op->getResults(), isUnstorableVector))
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

/// Refuses a parallel loop that depends on workgroups. How its iterations are
/// grouped is this pass's choice, so the program cannot rely on it.
static LogicalResult checkIgnoresWorkgroups(scf::ParallelOp loop) {
  // To the program, workgroup or private memory from outside the loop is one
  // array for all iterations. On the device, it would be many.
  auto isLocalOutside = [&](Value value) {
    return (isWorkgroupMemory(value.getType()) ||
            isPrivateMemory(value.getType())) &&
           loop.isDefinedOutsideOfLoop(value);
  };
  return failure(contains(loop, [&](Operation *op) {
    if ((!isa_and_present<gpu::GPUDialect>(op->getDialect()) || isPrint(op)) &&
        llvm::none_of(op->getOperands(), isLocalOutside) &&
        llvm::none_of(op->getResultTypes(), isWorkgroupMemory))
      return false;
    op->emitError("a parallel loop has no workgroup, so it can use neither gpu "
                  "ops nor workgroup memory, nor private memory from outside; "
                  "write it as a gpu.launch");
    return true;
  }));
}

/// Makes one launch of `tiles` if it can. Returns the sequential loop that the
/// host runs where it cannot, or null if it always can.
static FailureOr<Operation *> placeTiles(scf::ForallOp tiles,
                                         const TargetDescription &target) {
  scf::ParallelOp loop = restateAsParallel(tiles);
  // What a tile allocates is its own in any memory space, and the best space
  // depends on how the tile is launched.
  bool fitsKernel = !contains(
      loop, [](Operation *op) { return needsHost(op) && !isAllocation(op); });
  loop.walk([&](Operation *op) {
    if (isAllocation(op) && (fitsKernel || canTakeOffset(op)))
      setMemorySpace(op, /*space=*/nullptr);
  });
  if (fitsKernel) {
    if (failed(checkIgnoresWorkgroups(loop)))
      return failure();
    if (launchTiles(loop, target) == TileLaunch::Always)
      return static_cast<Operation *>(nullptr);
  }
  return serialize(loop).getOperation();
}

/// Places the ops of `region`, which runs on the host.
static LogicalResult launchLoopsIn(Region &region,
                                   const TargetDescription &target) {
  // A vector that a pure op computes needs no group: PlaceScalars computes it
  // again in each kernel that uses it.
  if (region.hasOneBlock() && !isa<scf::ExecuteRegionOp>(region.getParentOp()))
    for (Operation *op = &region.front().front(); op; op = op->getNextNode())
      if (llvm::any_of(op->getResults(), isUnstorableVector) &&
          (op->getNumRegions() > 0 || !isMemoryEffectFree(op)))
        op = groupVectorUsers(op);

  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    if (auto tiles = dyn_cast<scf::ForallOp>(op)) {
      FailureOr<Operation *> rest = placeTiles(tiles, target);
      if (failed(rest))
        return failure();
      if (!(op = *rest))
        continue;
    } else if (auto parallel = dyn_cast<scf::ParallelOp>(op)) {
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
    if (failed(lowerPrints(function)))
      signalPassFailure();
  }
};
} // namespace
