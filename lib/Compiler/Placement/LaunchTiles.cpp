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
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/LaunchTiles.h"

#include "Bundle/Manifest.h"
#include "Compiler/IR/Builders.h"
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
  Value scratch = {};
};
} // namespace

/// Returns how many invocations should share each of `count` tiles, or nothing
/// if a tile is too long for the driver in any case.
static std::optional<int64_t>
chooseWorkgroupSize(const SharedTile &tile, Value count,
                    const TargetDescription &target) {
  const TargetLimits &limits = target.limits;
  int64_t largest = std::min<uint64_t>(
      llvm::PowerOf2Ceil(tile.getWidth()),
      llvm::bit_floor<uint64_t>(
          std::min(limits.workgroupInvocations, limits.workgroupSize[0])));
  bool isWorthSharing =
      tile.getWidth() >= kWideLoop ||
      getConstantIntValue(count).value_or(kFewTiles) < kFewTiles;
  uint64_t limit = target.quirks.maxLoopIterations;
  for (int64_t size :
       {isWorthSharing ? std::min(largest, kTileWorkgroupSize) : 1, largest})
    if (limit == 0 || tile.countIterations(size) < limit)
      return size;
  return std::nullopt;
}

/// Chooses a place for each allocation in `loop`, for `count` tiles that `size`
/// invocations share. Returns nothing if one has no place.
static std::optional<SmallVector<Temporary>>
planTemporaries(scf::ParallelOp loop, const SharedTile &tile, Value count,
                int64_t size, Ranges &ranges, const TargetLimits &limits) {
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
    if (bytes)
      *bytes = llvm::alignTo(
          *bytes * getStorageSize(getElementTypeOrSelf(op->getResult(0))),
          bundle::kArrayPadding);
    int64_t &free = temporary.isPerInvocation ? freePrivate : freeShared;
    if (bytes && *bytes <= free) {
      free -= *bytes;
      temporary.place = temporary.isPerInvocation ? Temporary::Place::Invocation
                                                  : Temporary::Place::Workgroup;
    } else {
      // A scratch array that exceeds a binding is hardly worth one launch.
      int64_t owners = getConstantIntValue(count).value_or(1) *
                       (temporary.isPerInvocation ? size : 1);
      if (!canTakeOffset(op) ||
          llvm::SaturatingMultiply<uint64_t>(owners, bytes.value_or(0)) >
              limits.storageBufferRange)
        return WalkResult::interrupt();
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

/// Does the work of `launchTiles` on a loop that has no Linalg ops.
static LogicalResult launchLoweredTiles(scf::ParallelOp loop,
                                        const TargetDescription &target) {
  IterationSpace space(loop);
  ShapeResolver shapes;
  Ranges ranges(shapes);
  SharedTile tile(loop, ranges);
  std::optional<int64_t> size =
      chooseWorkgroupSize(tile, space.getCount(), target);
  if (!size)
    return failure();
  std::optional<SmallVector<Temporary>> temporaries = planTemporaries(
      loop, tile, space.getCount(), *size, ranges, target.limits);
  if (!temporaries)
    return failure();

  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  IndexArithmetic math(rewriter, loc);
  for (Temporary &temporary : *temporaries) {
    if (temporary.place != Temporary::Place::Scratch)
      continue;
    // The runtime refuses an array that is too large, if its size does not
    // wrap.
    Value length = math.min(math.mul(space.getCount(), temporary.capacity),
                            math.constant(bundle::kMaxElements + 1));
    temporary.scratch = buildAlloc(
        rewriter, loc, getFlatType(temporary, ShapedType::kDynamic),
        math.mul(length, math.constant(temporary.isPerInvocation ? *size : 1)));
  }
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
  return success();
}

LogicalResult tospirv::launchTiles(scf::ParallelOp loop,
                                   const TargetDescription &target) {
  // Whether a kernel will do shows only in its loops. If it will not, the
  // Linalg ops are still needed, so the work is done on a copy.
  auto copy = cast<scf::ParallelOp>(OpBuilder(loop).clone(*loop));
  copy.walk([](linalg::GenericOp op) { lowerToLoops(op); });
  resolveDims(copy);
  LogicalResult result = launchLoweredTiles(copy, target);
  (succeeded(result) ? loop : copy).erase();
  return result;
}
