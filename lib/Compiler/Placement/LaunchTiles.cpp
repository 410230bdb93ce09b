//===- LaunchTiles.cpp - One launch for a loop over tiles -----------------===//
//
// An iteration of a tiled `scf.forall` computes a whole *tile* of its result,
// with Linalg ops, further loops and memory of its own. A small tile gets one
// invocation, as the iteration of any parallel loop does. A large one would
// leave the device idle, so it gets a workgroup, whose invocations share it
// (ShareTile.h).
//
// Each allocation in a tile (Temporaries.h) goes to the fastest memory that
// holds it: that of the workgroup if its invocations use it together, and else
// that of the invocation. One that is too large for these, or whose size only
// the host knows, is a part of a *scratch* array that the host allocates for
// all the tiles.
//
// One kernel will not do if its loops are too long for the driver, or if a
// scratch array exceeds a binding. Where that depends on dynamic sizes, the
// loop stays beside its launch, and the host chooses in each call:
//
//   scf.if %fits { gpu.launch ... } else { scf.parallel ... }
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/LaunchTiles.h"

#include "Bundle/Manifest.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Placement/GenericsToLoops.h"
#include "Compiler/Placement/IterationSpace.h"
#include "Compiler/Placement/ShareTile.h"
#include "Compiler/Placement/Temporaries.h"
#include "Compiler/Rewrites/ResolveDims.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most invocations that share a tile, unless it is too long for them.
/// Every Vulkan device allows this many.
static constexpr int64_t kTileWorkgroupSize = 128;
/// With fewer tiles than this, an invocation for each makes under 16
/// workgroups, which leave most of a GPU idle. So even a narrow tile is then
/// shared.
static constexpr int64_t kFewTiles = 1024;

namespace {
/// Where an allocation goes.
struct Temporary {
  enum class Place : uint8_t { Invocation, Workgroup, Scratch };
  Operation *allocation;
  /// The most elements that it has, as a value of the host.
  Value capacity;
  /// Whether each invocation has one, and not each tile.
  bool isPerInvocation;
  Place place = Place::Scratch;
  /// The scratch array, if that is its place, and the elements that it needs.
  Value scratch = {}, length = {};
};
} // namespace

/// Builds, before `loop`, the host's test that `value` is below `limit`.
static Value buildIsBelow(scf::ParallelOp loop, Value value, int64_t limit) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  return builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ult, value,
      arith::ConstantIndexOp::create(builder, limit));
}

/// Returns how many invocations should share each of the `count` tiles of
/// `loop`, or nothing if a tile is too long for the driver in any case. Adds to
/// `conditions` what only the host can tell of that.
static std::optional<int64_t>
chooseWorkgroupSize(scf::ParallelOp loop, const SharedTile &tile, Value count,
                    const TargetDescription &target,
                    SmallVectorImpl<Value> &conditions) {
  const TargetLimits &limits = target.limits;
  int64_t largest = std::min<uint64_t>(
      llvm::PowerOf2Ceil(tile.getWidth()),
      llvm::bit_floor<uint64_t>(
          std::min(limits.workgroupInvocations, limits.workgroupSize[0])));
  bool isWorthSharing =
      tile.getWidth() >= kWideLoop ||
      getConstantIntValue(count).value_or(kFewTiles) < kFewTiles;
  int64_t preferred =
      isWorthSharing ? std::min(largest, kTileWorkgroupSize) : 1;
  auto limit = static_cast<int32_t>(
      std::min<uint32_t>(target.quirks.maxLoopIterations, INT32_MAX));
  if (limit == 0)
    return preferred;
  for (int64_t size : {preferred, largest}) {
    Value fits = buildIsBelow(loop, tile.buildLoopCount(size, limit), limit);
    if (isZeroInteger(fits))
      continue;
    conditions.push_back(fits);
    return size;
  }
  return std::nullopt;
}

/// Chooses a place for each allocation in `loop`, for `count` tiles that `size`
/// invocations share. Returns nothing if one has no place. Adds to `conditions`
/// the host's tests that the scratch arrays are small enough.
static std::optional<SmallVector<Temporary>>
planTemporaries(scf::ParallelOp loop, const SharedTile &tile, Value count,
                int64_t size, Ranges &ranges, const TargetLimits &limits,
                SmallVectorImpl<Value> &conditions) {
  SmallVector<Temporary> temporaries;
  int64_t freeShared = limits.workgroupMemory, freePrivate = kMaxPrivateBytes;
  WalkResult walk = loop.walk([&](Operation *op) {
    if (!isAllocation(op))
      return WalkResult::advance();
    Temporary temporary{op, buildCapacity(op, loop, ranges),
                        size == 1 || !tile.isInStep(op)};
    if (!temporary.capacity)
      return WalkResult::interrupt();
    std::optional<int64_t> bytes = getConstantIntValue(temporary.capacity);
    int64_t elementBytes =
        getStorageSize(getElementTypeOrSelf(op->getResult(0)));
    if (bytes)
      *bytes = llvm::alignTo(*bytes * elementBytes, bundle::kArrayPadding);
    int64_t &free = temporary.isPerInvocation ? freePrivate : freeShared;
    if (bytes && *bytes <= free) {
      free -= *bytes;
      temporary.place = temporary.isPerInvocation ? Temporary::Place::Invocation
                                                  : Temporary::Place::Workgroup;
    } else {
      OpBuilder builder(loop);
      IndexArithmetic math(builder, op->getLoc());
      // The minimum keeps the second product from wrapping around.
      temporary.length =
          math.mul(math.min(math.mul(count, temporary.capacity),
                            math.constant(bundle::kMaxElements + 1)),
                   math.constant(temporary.isPerInvocation ? size : 1));
      // A scratch array that exceeds a binding is hardly worth one launch.
      Value fits =
          buildIsBelow(loop, temporary.length,
                       std::min(limits.storageBufferRange / elementBytes,
                                bundle::kMaxElements) +
                           1);
      if (!canTakeOffset(op) || isZeroInteger(fits))
        return WalkResult::interrupt();
      conditions.push_back(fits);
    }
    temporaries.push_back(temporary);
    return WalkResult::advance();
  });
  return walk.wasInterrupted() ? std::nullopt : std::optional(temporaries);
}

static MemRefType getFlatType(const Temporary &temporary, int64_t length) {
  return MemRefType::get(
      length, getElementTypeOrSelf(temporary.allocation->getResult(0)));
}

/// Moves `temporary` to its place. `builder` is at the start of the code for
/// the tile `number`, which `size` invocations share.
static void place(const Temporary &temporary, OpBuilder &builder, Value number,
                  int64_t size) {
  Operation *op = temporary.allocation;
  Location loc = op->getLoc();
  if (temporary.place == Temporary::Place::Scratch) {
    IndexArithmetic math(builder, loc);
    if (temporary.isPerInvocation && size > 1)
      number = math.linearize(
          gpu::ThreadIdOp::create(builder, loc, gpu::Dimension::x), number,
          math.constant(size));
    return placeIn(op, temporary.scratch, math.mul(number, temporary.capacity));
  }
  Attribute space;
  if (temporary.place == Temporary::Place::Workgroup)
    space =
        builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  if (op->getNumOperands() == 0)
    return setMemorySpace(op, space);
  MemRefType type =
      getFlatType(temporary, *getConstantIntValue(temporary.capacity));
  placeIn(op, memref::AllocOp::create(
                  builder, loc,
                  MemRefType(MemRefType::Builder(type).setMemorySpace(space))));
}

/// Does the work of `launchTiles` on `loop`, a copy of `original` that has no
/// Linalg ops.
static TileLaunch launchLoweredTiles(scf::ParallelOp loop,
                                     scf::ParallelOp original,
                                     const TargetDescription &target) {
  IterationSpace space(loop);
  ShapeResolver shapes;
  Ranges ranges(shapes);
  SharedTile tile(loop, ranges);
  SmallVector<Value> conditions;
  std::optional<int64_t> size =
      chooseWorkgroupSize(loop, tile, space.getCount(), target, conditions);
  if (!size)
    return TileLaunch::Never;
  std::optional<SmallVector<Temporary>> temporaries = planTemporaries(
      loop, tile, space.getCount(), *size, ranges, target.limits, conditions);
  if (!temporaries)
    return TileLaunch::Never;

  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  Value fits = arith::ConstantIntOp::create(rewriter, loc, 1, /*width=*/1);
  for (Value condition : conditions)
    fits = rewriter.createOrFold<arith::AndIOp>(loc, fits, condition);
  bool isCertain = getConstantIntValue(fits).has_value();
  if (!isCertain) {
    auto choice =
        scf::IfOp::create(rewriter, loc, fits, /*withElseRegion=*/true);
    loop->moveBefore(choice.thenYield());
    original->moveBefore(choice.elseYield());
    rewriter.setInsertionPoint(loop);
  }

  for (Temporary &temporary : *temporaries)
    if (temporary.place == Temporary::Place::Scratch)
      temporary.scratch = buildAlloc(
          rewriter, loc, getFlatType(temporary, ShapedType::kDynamic),
          temporary.length);
  Value number = *size == 1 ? space.buildLaunch(rewriter, target.limits)
                            : buildLinearLaunch(rewriter, loc, space.getCount(),
                                                *size, target.limits);
  SmallVector<Value> counters = space.buildCounters(rewriter, number);
  if (*size > 1)
    tile.share(*size);
  for (const Temporary &temporary : *temporaries)
    place(temporary, rewriter, number, *size);
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), &*rewriter.getInsertionPoint(),
                             counters);
  rewriter.eraseOp(loop);
  return isCertain ? TileLaunch::Always : TileLaunch::IfItFits;
}

TileLaunch tospirv::launchTiles(scf::ParallelOp loop,
                                const TargetDescription &target) {
  // Whether a kernel will do shows only in its loops. If it will not, the
  // Linalg ops are still needed, so the work is done on a copy.
  auto copy = cast<scf::ParallelOp>(OpBuilder(loop).clone(*loop));
  copy.walk([](linalg::GenericOp op) { lowerToLoops(op); });
  // A kernel checks each access through a view. The check of a whole slice
  // would also refuse one that nothing reads, such as the input that tiling
  // takes for an empty tile of a convolution.
  copy.walk([](cf::AssertOp op) {
    if (op->hasAttr(kSliceCheckAttrName))
      op.erase();
  });
  resolveDims(copy);
  TileLaunch launch = launchLoweredTiles(copy, loop, target);
  if (launch == TileLaunch::Always)
    loop.erase();
  else if (launch == TileLaunch::Never)
    copy.erase();
  return launch;
}
