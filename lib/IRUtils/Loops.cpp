//===- Loops.cpp - The forms of loops -------------------------------------===//

#include "IRUtils/Loops.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tospirv;

std::optional<uint64_t> tospirv::countTrips(scf::ForOp loop) {
  APInt lower, upper, step;
  if (!matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)) ||
      !matchPattern(loop.getStep(), m_ConstantInt(&step)) ||
      !step.isStrictlyPositive() || step.getBitWidth() > 64)
    return std::nullopt;
  if (loop.getUnsignedCmp() ? upper.ule(lower) : upper.sle(lower))
    return 0;
  return llvm::divideCeil((upper - lower).getZExtValue(), step.getZExtValue());
}
