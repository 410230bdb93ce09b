//===- Runs.cpp - Accesses to consecutive scalars -------------------------===//

#include "Common/Runs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// No access needs more zero bits than this, even after a few divisions.
constexpr int kMaxZeros = 24;
/// How many ops back the search goes, which bounds its use of the stack.
constexpr int kMaxDepth = 128;

bool tospirv::canHaveRuns(MemRefType type) {
  return type.getRank() > 0 && type.getElementType().isIntOrIndexOrFloat() &&
         type.isLastDimUnitStride();
}

bool tospirv::isRun(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<vector::LoadOp, vector::StoreOp>([](auto access) {
        VectorType type = access.getVectorType();
        return type.getRank() == 1 && !type.isScalable() &&
               type.getNumElements() > 1 && canHaveRuns(access.getMemRefType());
      })
      .Default(false);
}

int Divisibility::countZerosOfResult(Operation *op, int depth) {
  auto count = [&](unsigned operand) {
    return countZeros(op->getOperand(operand), depth + 1);
  };
  APInt rhs;
  bool isByConstant = op->getNumOperands() == 2 &&
                      matchPattern(op->getOperand(1), m_ConstantInt(&rhs));
  auto getShift = [&] {
    return static_cast<int>(rhs.getLimitedValue(kMaxZeros));
  };
  return TypeSwitch<Operation *, int>(op)
      .Case<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::XOrIOp,
            arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp,
            arith::RemSIOp, arith::RemUIOp, index::AddOp, index::SubOp,
            index::MinSOp, index::MinUOp, index::MaxSOp, index::MaxUOp,
            index::RemSOp, index::RemUOp>(
          [&](auto) { return std::min(count(0), count(1)); })
      .Case([&](arith::SelectOp) { return std::min(count(1), count(2)); })
      .Case<arith::MulIOp, index::MulOp>(
          [&](auto) { return count(0) + count(1); })
      .Case<arith::AndIOp, index::AndOp>(
          [&](auto) { return std::max(count(0), count(1)); })
      .Case<arith::ShLIOp, index::ShlOp>(
          [&](auto) { return count(0) + (isByConstant ? getShift() : 0); })
      .Case<arith::ShRSIOp, arith::ShRUIOp, index::ShrSOp, index::ShrUOp>(
          [&](auto) { return isByConstant ? count(0) - getShift() : 0; })
      .Case<arith::DivSIOp, arith::DivUIOp, index::DivSOp, index::DivUOp>(
          [&](auto) {
            return isByConstant && rhs.isPowerOf2()
                       ? count(0) - static_cast<int>(rhs.logBase2())
                       : 0;
          })
      .Case<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::IndexCastUIOp, index::CastSOp, index::CastUOp>(
          [&](auto) { return count(0); })
      .Default(0);
}

int Divisibility::countZeros(Value value, int depth) {
  if (auto known = zeros.find(value); known != zeros.end())
    return known->second;
  if (depth == kMaxDepth)
    return 0;
  int count = 0;
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    count = static_cast<int>(constant.countr_zero());
  else if (Operation *op = value.getDefiningOp())
    count = countZerosOfResult(op, depth);
  // Despite its name, upstream's function also accepts an iteration argument.
  else if (scf::ForOp loop = scf::getForInductionVarOwner(value);
           loop && value == loop.getInductionVar())
    count = std::min(countZeros(loop.getLowerBound(), depth + 1),
                     countZeros(loop.getStep(), depth + 1));
  return zeros[value] = std::clamp(count, 0, kMaxZeros);
}
