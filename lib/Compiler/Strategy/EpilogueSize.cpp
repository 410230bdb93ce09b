//===- EpilogueSize.cpp - How much code follows a reduction ---------------===//

#include "Compiler/Strategy/EpilogueSize.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/RowTracker.h"
#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// About the instructions of a function such as `math.exp`, and how many times
/// longer an op is if its f64 is emulated.
static constexpr int64_t kOpsPerFunction = 32, kEmulationFactor = 128;
/// The same for a trigonometric function, which first reduces its argument
/// exactly. This is counted in the SPIR-V of `math.sin`.
static constexpr int64_t kOpsPerPeriodicFunction = 150;
/// The copies of an epilogue may have this many instructions together, which is
/// about the body of a product's main loop.
static constexpr int64_t kMaxCopiedOps = 1024;
/// A loop spends some instructions on picking its results from the tile, which
/// is not worth it for an epilogue that is shorter than this.
static constexpr int64_t kMinLoopOps = 16;
/// An iteration takes this many results, so that it can store them at once.
static constexpr int64_t kRowsPerIteration = 4;

/// Calls `visit` on each op that uses the results of `root`, directly or not,
/// once `tracker` has placed it.
static void followRoot(linalg::GenericOp root, RowTracker &tracker,
                       function_ref<void(Operation *)> visit) {
  for (Operation *op = root->getNextNode(); op; op = op->getNextNode()) {
    if (std::optional<RowTracker::RowMap> rowMap = tracker.place(op)) {
      tracker.track(op, *rowMap);
      visit(op);
    }
  }
}

bool tospirv::hasOnlyEpilogue(linalg::GenericOp root) {
  RowTracker tracker(root);
  bool isPerRow = isReduction(root);
  followRoot(root, tracker, [&](Operation *op) {
    isPerRow &=
        !isReduction(op) && llvm::all_of(op->getResults(), [&](Value result) {
          return tracker.isPerRow(result);
        });
  });
  return isPerRow;
}

static int64_t countOps(Operation *op, const TargetDescription &target) {
  bool isFunction =
      isa<arith::RemFOp>(op) ||
      (isa_and_present<math::MathDialect, complex::ComplexDialect>(
           op->getDialect()) &&
       !isa<math::AbsFOp, math::AbsIOp, math::FmaOp, complex::CreateOp,
            complex::ImOp, complex::ReOp>(op));
  bool isEmulated =
      !target.hasCapability("Float64") &&
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<Float64Type>);
  int64_t count = isFunction ? kOpsPerFunction : 1;
  if (isa<math::CosOp, math::SinOp, math::SincosOp, math::TanOp>(op))
    count = kOpsPerPeriodicFunction;
  return count * (isEmulated ? kEmulationFactor : 1);
}

int64_t tospirv::countEpilogueOps(linalg::GenericOp root,
                                  const TargetDescription &target) {
  RowTracker tracker(root);
  int64_t count = 0;
  followRoot(root, tracker, [&](Operation *op) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (!generic)
      return;
    // What depends only on an operand of lower rank, such as the scale of a
    // channel, is shared by many results of a tile, and is not counted.
    DenseSet<Value> shared;
    for (OpOperand &operand : op->getOpOperands())
      if (!tracker.lookup(operand.get()) &&
          generic.getRank(&operand) < generic.getNumLoops())
        shared.insert(generic.getMatchingBlockArgument(&operand));
    auto isShared = [&](Value value) {
      return shared.contains(value) ||
             !generic.getRegion().isAncestor(value.getParentRegion());
    };
    generic.getBody()->walk([&](Operation *inner) {
      if (!isa<linalg::IndexOp>(inner) && inner->getNumRegions() == 0 &&
          llvm::all_of(inner->getOperands(), isShared))
        shared.insert_range(inner->getResults());
      else if (!inner->hasTrait<OpTrait::IsTerminator>())
        count += countOps(inner, target);
    });
  });
  return count;
}

int64_t tospirv::countEpilogueCopies(int64_t ops, int64_t rows) {
  if (ops < kMinLoopOps || ops * rows <= kMaxCopiedOps)
    return rows;
  return ops * kRowsPerIteration > kMaxCopiedOps
             ? 1
             : std::gcd(rows, kRowsPerIteration);
}
