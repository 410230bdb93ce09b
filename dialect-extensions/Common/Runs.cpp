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
/// How many values are searched for the sources of one, which keeps the whole
/// cost linear.
constexpr size_t kMaxSources = 256;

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

/// A scalar and 0, or a vector and the position of one of its elements. Vectors
/// matter because control flow carries the layouts of memrefs in them.
using Part = std::pair<Value, unsigned>;

/// If `part` is a copy of one of several others, or their sum or difference,
/// returns those. Whatever divides them all divides it.
static SmallVector<Part, 2> getSources(Part part) {
  auto [value, position] = part;
  auto both = [&](Value first, Value second) {
    return SmallVector<Part, 2>{{first, position}, {second, position}};
  };
  auto carried = [&](scf::ForOp loop, unsigned number) {
    return both(loop.getInitArgs()[number], loop.getYieldedValues()[number]);
  };
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
    if (!loop || argument == loop.getInductionVar())
      return {};
    return carried(loop, argument.getArgNumber() - 1);
  }
  unsigned number = cast<OpResult>(value).getResultNumber();
  Operation *op = value.getDefiningOp();
  if (isa<arith::AddIOp, arith::SubIOp, index::AddOp, index::SubOp>(op))
    return both(op->getOperand(0), op->getOperand(1));
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return both(select.getTrueValue(), select.getFalseValue());
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return both(branch.thenYield().getOperand(number),
                branch.elseYield().getOperand(number));
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return carried(loop, number);
  if (isa<vector::ToElementsOp>(op))
    return {{op->getOperand(0), number}};
  if (isa<vector::FromElementsOp>(op))
    return {{op->getOperand(position), 0}};
  return {};
}

/// A value that a loop carries is computed from itself, as an offset that grows
/// by 4 in each iteration is. So this collects all that flows into `value` by
/// copies and sums, however often, and examines only where that flow starts.
int Divisibility::countZerosOfSources(Value value, int depth) {
  // Such a start may depend on the value too, and must then assume nothing.
  zeros[value] = 0;
  int count = kMaxZeros;
  SetVector<Part> reached;
  reached.insert({value, 0});
  for (size_t next = 0; next != reached.size(); ++next) {
    Part part = reached[next];
    SmallVector<Part, 2> sources = getSources(part);
    if (next == kMaxSources ||
        (sources.empty() && isa<VectorType>(part.first.getType())))
      return 0;
    if (sources.empty())
      count = std::min(count, countZeros(part.first, depth + 1));
    reached.insert_range(sources);
  }
  return count;
}

int Divisibility::countZeros(Value value, int depth) {
  if (auto known = zeros.find(value); known != zeros.end())
    return known->second;
  if (depth == kMaxDepth)
    return 0;
  int count = 0;
  Operation *op = value.getDefiningOp();
  auto loop = dyn_cast_if_present<scf::ForOp>(
      op ? nullptr : value.getParentBlock()->getParentOp());
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    count = static_cast<int>(constant.countr_zero());
  else if (loop && value == loop.getInductionVar())
    count = std::min(countZeros(loop.getLowerBound(), depth + 1),
                     countZeros(loop.getStep(), depth + 1));
  else if (loop ||
           isa_and_present<scf::ForOp, scf::IfOp, vector::ToElementsOp>(op))
    count = countZerosOfSources(value, depth);
  else if (op)
    count = countZerosOfResult(op, depth);
  return zeros[value] = std::clamp(count, 0, kMaxZeros);
}
