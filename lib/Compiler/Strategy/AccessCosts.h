//===- AccessCosts.h - What loads and stores cost ---------------*- C++ -*-===//
//
// A GPU serves a load or a store one cache line at a time. So what one costs
// depends on how far apart its lanes are in that one instruction. With 32 lanes
// and lines of 128 bytes, both of these read the same 16 lines of f32:
//
//   lane l reads x[4 * l + 128 * i .. + 3]    4 instructions of 4 lines each
//   lane l reads x[16 * l + 4 * i .. + 3]     4 instructions of 16 lines each
//
// An access is therefore charged both for the lines that each instruction
// *requests*, and for the different lines that its whole tile *fetches*.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSCOSTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSCOSTS_H

#include "Compiler/Strategy/CostModel.h"
#include "Compiler/Strategy/Workload.h"

#include <cmath>

namespace mlir::tospirv {

/// The iterations that a subgroup covers in one stretch of straight-line code.
/// Each lane has a tile of them, and neighbouring lanes neighbouring tiles.
class SubgroupTile {
public:
  /// At first all lanes have the same `tile`, which has an entry for each loop.
  SubgroupTile(const Workload &kernel, ArrayRef<int64_t> tile,
               const Machine &machine)
      : SubgroupTile(kernel, tile, machine, machine.lanes) {}
  SubgroupTile(const Workload &kernel, ArrayRef<int64_t> tile,
               const Machine &machine, int64_t lanes);

  /// Puts `count` invocations side by side along `loop`, or along `loops` as
  /// one flattened loop. Call these for the fastest-varying invocations first.
  /// Those beyond one subgroup have no effect.
  void spread(unsigned loop, int64_t count);
  void spread(ArrayRef<unsigned> loops, int64_t count);

  int64_t countTiles(unsigned loop) const {
    return llvm::divideCeilSigned(kernel.sizes[loop], tile[loop]);
  }
  /// Returns how many different elements of `access` one lane needs.
  double countElements(const ArrayAccess &access) const;
  /// Returns how many of those GroupAccesses is expected to merge into one
  /// instruction. They must be consecutive, and known to be aligned.
  int64_t getWidth(const ArrayAccess &access) const;
  /// Returns the cache lines that one instruction of that `width` requests.
  double countRequests(const ArrayAccess &access, int64_t width) const;
  /// Returns the different cache lines that all its instructions touch.
  double countFetches(const ArrayAccess &access) const;

  /// Adds the instructions for `access` to `work`. `isRootInput` says that it
  /// is one of `Workload::inputs`; only to those does `sharedLoop` apply.
  void addAccess(const ArrayAccess &access, Work &work,
                 bool isRootInput = false,
                 std::optional<int64_t> sharedLoop = std::nullopt) const;
  /// Adds what the subgroup does outside the reduction loops: it starts, finds
  /// its rows, and computes and stores what follows from their results.
  void addWorkPerRow(Work &work) const;

private:
  double getRunTime(const ArrayAccess &access) const;
  bool isBlock(const ArrayAccess &access) const;

  const Workload &kernel;
  const Machine &machine;
  SmallVector<int64_t, 8> tile;
  /// How many iterations of each loop the whole subgroup covers.
  SmallVector<int64_t, 8> block;
  /// The loops along which the lanes are spread.
  SmallVector<unsigned, 4> laneLoops;
  /// How many lanes still have the same tile.
  int64_t lanesLeft;
  /// How many invocations have been spread.
  int64_t invocations = 1;
};

/// Whether a workgroup of `invocations` may load blocks (Emit/BlockLoads.h).
/// Lavapipe does not see that the lanes of a subgroup agree on its number, so
/// there must be only one.
inline bool mayLoadBlocks(int64_t invocations, const Machine &machine) {
  return machine.blockWord > 0 && invocations == machine.lanes;
}

/// Returns the bytes from which a contiguous piece of `access` loses little of
/// the cache lines that it touches, wherever it starts. If its accesses cannot
/// be wide, the same loss falls on instructions that move less.
inline int64_t getLongPieceBytes(const ArrayAccess &access,
                                 const Machine &machine) {
  constexpr int64_t kLinesIfWide = 3, kLinesIfNarrow = 4;
  bool isWide = access.alignment * access.elementBytes >= machine.accessBytes;
  return (isWide ? kLinesIfWide : kLinesIfNarrow) * machine.lineBytes;
}

/// Whether lanes that go through `access` in pieces of `bytes`, with gaps in
/// between, use most of each cache line. A short piece that is no multiple of a
/// line leaves too much unused at its two ends.
inline bool fillsLines(double bytes, const ArrayAccess &access,
                       const Machine &machine) {
  return bytes >= double(getLongPieceBytes(access, machine)) ||
         std::fmod(bytes, double(machine.lineBytes)) == 0;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ACCESSCOSTS_H
