//===- AssertLoopsRan.cpp - Fail if a driver cut a loop short -------------===//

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

/// Once the driver's budget is spent, every loop ends after one iteration. So a
/// last loop that gets to its second proves that none before was cut short.
static void assertLoopsRanWhole(gpu::ReturnOp exit, int64_t limit) {
  OpBuilder builder(exit);
  Location loc = exit.getLoc();
  IndexArithmetic math(builder, loc);
  // This is 2, in a way that the driver cannot see through and unroll.
  Value zero = math.constant(0), one = math.constant(1);
  Value trips =
      math.add(math.div(gpu::GridDimOp::create(builder, loc, gpu::Dimension::z),
                        math.constant(1 << 30)),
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
    // A kernel that nothing launches has its author's ABI, with no status word.
    if (limit == 0 || !kernel.lookupSymbol(KernelOp::kWorkgroupsName))
      return markAllAnalysesPreserved();
    gpu::GPUFuncOp function = kernel.getEntryPoint();
    if (mayLoopPast(function, limit))
      function.walk(
          [&](gpu::ReturnOp exit) { assertLoopsRanWhole(exit, limit); });
  }
};
} // namespace
