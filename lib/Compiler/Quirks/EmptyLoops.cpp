//===- EmptyLoops.cpp - A driver that runs empty loops --------------------===//

#include "Compiler/Quirks/EmptyLoops.h"

#include "Compiler/Analysis/Prover.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::skipIfEmpty(scf::ForOp loop, Ranges &ranges) {
  Fact isEntered{loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                       : arith::CmpIPredicate::slt,
                 loop.getLowerBound(), loop.getUpperBound()};
  if (!contains(
          loop,
          llvm::IsaPred<memref::LoadOp, tensor::ExtractOp, vector::LoadOp>) ||
      prove(ranges, isEntered, loop))
    return;
  OpBuilder builder(loop);
  runOnlyIf(loop,
            arith::CmpIOp::create(builder, loop.getLoc(), isEntered.predicate,
                                  isEntered.lhs, isEntered.rhs),
            loop.getInitArgs());
}
