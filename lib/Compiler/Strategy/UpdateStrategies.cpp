//===- UpdateStrategies.cpp - Strategies for a scatter's kernels ----------===//

#include "Compiler/Strategy/UpdateStrategies.h"

#include "Compiler/IR/Machine.h"
#include "Compiler/IR/Types.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns how many elements of a slice one access can move.
static int64_t getLongestPart(UpdateOp op, const Machine &machine) {
  auto type = cast<MemRefType>(op.getTarget().getType());
  int64_t last = type.getRank() - 1;
  if (op.getAtomic() || op.getDims().back() == last || type.isDynamicDim(last))
    return 1;
  int64_t perAccess =
      machine.accessBytes / getStorageSize(type.getElementType());
  return std::gcd(type.getDimSize(last), std::max<int64_t>(perAccess, 1));
}

SmallVector<FlatAttr>
tospirv::getUpdateStrategies(UpdateOp op, const TargetDescription &target) {
  Machine machine = Machine::get(target);
  SmallVector<int64_t, 2> lengths = {getLongestPart(op, machine)};
  if (lengths.front() > 1)
    lengths.push_back(1);
  // The invocations share nothing, so a larger workgroup only saves starting
  // others. Lanes are few and long, and must be spread over all units.
  auto sizes = machine.workgroupSizes;
  if (!op.getLanes())
    std::ranges::reverse(sizes);
  SmallVector<FlatAttr> strategies;
  for (int64_t length : lengths)
    for (int64_t size : sizes)
      strategies.push_back(
          FlatAttr::get(op.getContext(), length, /*rounds=*/1, size));
  return strategies;
}
