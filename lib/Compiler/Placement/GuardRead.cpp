//===- GuardRead.cpp - Guard one read of the host -------------------------===//

#include "Compiler/Placement/GuardRead.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Faults.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tospirv;

Operation *tospirv::guardRead(Operation *read, Operation *cause, Value array,
                              ValueRange indices) {
  ImplicitLocOpBuilder builder(read->getLoc(), read);
  ShapeResolver shapes;
  SmallVector<std::pair<size_t, Value>> tests;
  Value isInside;
  for (auto [dim, index, size] :
       llvm::enumerate(indices, shapes.getSizes(array))) {
    Value test = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                                     index, size);
    if (matchPattern(test, m_One()))
      continue;
    tests.emplace_back(dim, test);
    isInside =
        isInside ? builder.createOrFold<arith::AndIOp>(isInside, test) : test;
  }
  if (!isInside)
    return read;
  scf::IfOp branch = runOnlyIf(read, isInside);
  for (auto [dim, test] : tests)
    markResults(branch, cause, test, getOutOfBoundsProblem(dim));
  return branch;
}
