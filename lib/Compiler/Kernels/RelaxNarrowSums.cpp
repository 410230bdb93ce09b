//===- RelaxNarrowSums.cpp - Let 16-bit sums be reordered -----------------===//
//
// The order of its terms decides most digits of a long sum in f16 or bf16. So
// one invocation adds them all, in the program's order, unless the addition has
// the flag `reassoc`. This pass is the half of `--fast-math` that sets it:
//
//   %product = arith.mulf %a, %b fastmath<reassoc,contract> : f16
//   %sum = arith.addf %acc, %product fastmath<reassoc,contract> : f16
//
// Other arithmetic gets no flag. If a driver could fuse or regroup it, the
// `x * scale - max` of a softmax would no longer be 0 for the largest element,
// and with a large mask its exponential would overflow.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Products.h"
#include "Compiler/Analysis/Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_RELAXNARROWSUMSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

template <typename Op>
static void relax(Op op) {
  op.setFastmath(op.getFastmath() | arith::FastMathFlags::reassoc |
                 arith::FastMathFlags::contract);
}

static void relaxSums(linalg::GenericOp op) {
  for (auto [accumulator, yielded] : llvm::zip_equal(
           op.getRegionOutputArgs(), op.getBody()->back().getOperands())) {
    auto sum = yielded.getDefiningOp<arith::AddFOp>();
    if (!isa<Float16Type, BFloat16Type>(accumulator.getType()) || !sum ||
        !accumulator.hasOneUse() || *accumulator.user_begin() != sum)
      continue;
    relax(sum);
    if (auto product =
            matchAddedProduct<arith::AddFOp, arith::MulFOp>(accumulator))
      relax(product);
  }
}

namespace {
struct RelaxNarrowSumsPass
    : tospirv::impl::RelaxNarrowSumsPassBase<RelaxNarrowSumsPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp op) {
      if (isReduction(op))
        relaxSums(op);
    });
  }
};
} // namespace
