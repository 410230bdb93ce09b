//===- LongRows.cpp - Rows of dynamic length ------------------------------===//

#include "Compiler/Quirks/LongRows.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Launches.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tospirv;

/// How far the fallback unrolls its loop. Any binding covers 2^25 words. With
/// 128 invocations and this unrolling, a pass over so long a row takes 2^14
/// iterations, so the three passes of a softmax keep within a limit of 65535.
static constexpr int64_t kLongRowUnrolling = 16;

bool tospirv::addRowsFit(KernelOp kernel) {
  int64_t loopLimit = getTarget(kernel).quirks.maxLoopIterations;
  auto root =
      dyn_cast_if_present<linalg::GenericOp>(kernel.getRoot().getOperation());
  if (loopLimit == 0 || !root || !canShareRows(root))
    return false;
  func::FuncOp body = kernel.getBodyFunction();
  auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::kAttrName);
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(root);

  // Bound the iterations of one invocation. Each reduction is a pass over the
  // row, and so may each store be. Each loop of a pass is emitted as two: one
  // over whole tiles, and one over the rest, which is at most a tile. Each of
  // the two ends with an iteration that fails its test.
  OpBuilder builder(body.front().getTerminator());
  IndexArithmetic math(builder, root.getLoc());
  Value iterations =
      math.constant(llvm::count_if(body.front(), [](Operation &op) {
        return isReduction(&op) ||
               isa<bufferization::MaterializeInDestinationOp>(op);
      }));
  Value limit = math.constant(loopLimit);
  for (unsigned loop : loops) {
    int64_t tile = strategy.getTile()[loop];
    int64_t span = tile * (loop == loops.back() ? strategy.getReducers() : 1);
    Value trips = math.add(math.div(sizes[loop], math.constant(span)),
                           math.constant(tile + 2));
    iterations = math.min(math.mul(iterations, trips), limit);
  }
  Value fits = builder.createOrFold<arith::CmpIOp>(
      root.getLoc(), arith::CmpIPredicate::ult, iterations, limit);
  bool mayNotFit = !matchPattern(fits, m_One());
  if (mayNotFit)
    buildHostFunction(body, KernelOp::kRowsFitName, fits);
  eraseDeadOps(body);
  return mayNotFit;
}

StrategyAttr tospirv::getLongRowStrategy(linalg::GenericOp root,
                                         const TargetLimits &limits) {
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  SmallVector<int64_t> tile(root.getNumLoops(), 1);
  tile[loops.back()] = kLongRowUnrolling;
  int64_t reducers = llvm::bit_floor(
      std::min(limits.workgroupInvocations, limits.workgroupSize[0]));
  return StrategyAttr::get(root.getContext(), tile, /*axes=*/{}, reducers,
                           /*sharedLoop=*/std::nullopt, /*staging=*/0,
                           /*matrix=*/{});
}
