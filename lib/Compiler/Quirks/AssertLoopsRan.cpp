//===- AssertLoopsRan.cpp - Fail if a driver cut a loop short -------------===//
//
// Some loops may pass the driver's limit (LoopLimit.h) and cannot be cut into
// pieces. The driver would then store wrong results without a word, so such a
// kernel ends with a test that turns this into an error:
//
//   %count = scf.for %i = 0 to 2 iter_args(%n = 0) { yield %n + 1 }
//   cf.assert %count == 2, "a sequential loop is too long for this driver"
//
//===----------------------------------------------------------------------===//

#include "Compiler/Quirks/Passes.h"

#include "Compiler/Quirks/LoopLimit.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ASSERTLOOPSRANPASS
#include "Compiler/Quirks/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// More workgroups than a launch has along z, so that dividing an id by
/// this gives a zero that the driver cannot fold.
static constexpr int64_t kBeyondAnyGrid = 1 << 30;

/// Once the driver's budget is spent, every loop ends after one iteration. So a
/// last loop that gets to its second proves that none before was cut short.
static void assertLoopsRanWhole(gpu::ReturnOp exit, int64_t limit) {
  OpBuilder builder(exit);
  Location loc = exit.getLoc();
  IndexArithmetic math(builder, loc);
  // The trip count is 2. As a constant, it would let the driver unroll the
  // loop.
  Value zero = math.constant(0), one = math.constant(1);
  Value trips =
      math.add(math.div(gpu::BlockIdOp::create(builder, loc, gpu::Dimension::z),
                        math.constant(kBeyondAnyGrid)),
               math.constant(2));
  auto loop = scf::ForOp::create(
      builder, loc, zero, trips, one, zero,
      [&](OpBuilder &body, Location, Value, ValueRange count) {
        scf::YieldOp::create(body, loc,
                             IndexArithmetic(body, loc).add(count[0], one));
      });
  cf::AssertOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                            loop.getResult(0), trips),
      llvm::formatv(
          "a sequential loop is too long for this driver, which stops "
          "an invocation after {0} iterations; use a newer driver",
          limit)
          .str());
}

/// Whether the loops of `function` may pass `limit`, counting those that the
/// conversion to SPIR-V makes of single ops.
static bool mayLoopPast(gpu::GPUFuncOp function, int64_t limit) {
  std::optional<int64_t> iterations = countLoopIterations(function.getBody());
  WalkResult search = function.walk([](Operation *op) {
    return isa<arith::RemFOp, math::FPowIOp, math::IPowIOp, complex::PowiOp,
               memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !iterations || *iterations >= limit || search.wasInterrupted();
}

namespace {
struct AssertLoopsRanPass
    : tospirv::impl::AssertLoopsRanPassBase<AssertLoopsRanPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    int64_t limit = getTarget(kernel).quirks.maxLoopIterations;
    // A kernel without `@workgroups` is launched by its author, who would not
    // supply the status word that an assertion needs.
    if (limit == 0 || !kernel.lookupSymbol(KernelOp::kWorkgroupsName))
      return markAllAnalysesPreserved();
    gpu::GPUFuncOp function = kernel.getEntryPoint();
    if (mayLoopPast(function, limit))
      function.walk(
          [&](gpu::ReturnOp exit) { assertLoopsRanWhole(exit, limit); });
  }
};
} // namespace
