//===- Interpreter.cpp - The oracle for the analyses ----------------------===//
//
// An analysis is wrong if it contradicts one state that a program can reach. So
// the interpreter may leave states out, but must never invent one. It abandons
// a run that divides by zero, or whose loop goes on for too long.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using namespace mlir::tospirv::test;

/// The most iterations that are run of one loop.
static constexpr uint64_t kMaxIterations = 5;

using Numbers = SmallVector<APInt, 4>;

static APInt makeIndex(int64_t number) {
  return APInt(64, number, /*isSigned=*/true);
}

/// Returns nothing if the quotient is undefined.
static std::optional<APInt> divide(Operation *op, const APInt &lhs,
                                   const APInt &rhs) {
  using namespace arith;
  using llvm::APIntOps::RoundingSDiv, llvm::APIntOps::RoundingUDiv;
  using enum APInt::Rounding;
  bool overflows = isa<DivSIOp, CeilDivSIOp, FloorDivSIOp>(op) &&
                   lhs.isMinSignedValue() && rhs.isAllOnes();
  if (rhs.isZero() || overflows)
    return std::nullopt;
  return TypeSwitch<Operation *, APInt>(op)
      .Case([&](DivSIOp) { return lhs.sdiv(rhs); })
      .Case([&](DivUIOp) { return lhs.udiv(rhs); })
      .Case([&](RemSIOp) { return lhs.srem(rhs); })
      .Case([&](RemUIOp) { return lhs.urem(rhs); })
      .Case([&](CeilDivSIOp) { return RoundingSDiv(lhs, rhs, UP); })
      .Case([&](FloorDivSIOp) { return RoundingSDiv(lhs, rhs, DOWN); })
      .Case([&](CeilDivUIOp) { return RoundingUDiv(lhs, rhs, UP); });
}

static std::optional<APInt> computeBinary(Operation *op, const APInt &lhs,
                                          const APInt &rhs) {
  using namespace arith;
  using namespace llvm::APIntOps;
  return TypeSwitch<Operation *, std::optional<APInt>>(op)
      .Case([&](AddIOp) { return lhs + rhs; })
      .Case([&](SubIOp) { return lhs - rhs; })
      .Case([&](MulIOp) { return lhs * rhs; })
      .Case([&](AndIOp) { return lhs & rhs; })
      .Case([&](OrIOp) { return lhs | rhs; })
      .Case([&](XOrIOp) { return lhs ^ rhs; })
      .Case([&](MinSIOp) { return smin(lhs, rhs); })
      .Case([&](MaxSIOp) { return smax(lhs, rhs); })
      .Case([&](MinUIOp) { return umin(lhs, rhs); })
      .Case([&](MaxUIOp) { return umax(lhs, rhs); })
      .Case([&](CmpIOp compare) {
        return APInt(1, applyCmpPredicate(compare.getPredicate(), lhs, rhs));
      })
      .Case<ShLIOp, ShRSIOp, ShRUIOp>([&](auto) {
        // A device may give anything for a shift past the width.
        if (rhs.uge(lhs.getBitWidth()))
          return ~lhs ^ rhs;
        return isa<ShLIOp>(op)    ? lhs.shl(rhs)
               : isa<ShRSIOp>(op) ? lhs.ashr(rhs)
                                  : lhs.lshr(rhs);
      })
      .Default([&](Operation *) { return divide(op, lhs, rhs); });
}

namespace {
/// Each `run` returns the results of its op or block, or nothing to abandon.
class Interpreter {
public:
  using Observer = function_ref<void(Operation *, const State &)>;
  explicit Interpreter(Observer observe) : observe(observe) {}

  std::optional<Numbers> run(Block *block, ArrayRef<APInt> arguments);

  /// Returns the identity of a new array.
  APInt allocate() { return makeIndex(arrayCount++); }

private:
  Numbers get(ValueRange values) {
    return llvm::map_to_vector<4>(values,
                                  [&](Value value) { return state.at(value); });
  }
  void set(ValueRange values, ArrayRef<APInt> numbers) {
    for (auto [value, number] : llvm::zip_equal(values, numbers))
      state[value] = number;
  }

  std::optional<APInt> compute(Operation *op, ArrayRef<APInt> in);
  std::optional<Numbers> run(Operation *op);
  std::optional<Numbers> run(scf::ForOp loop);
  std::optional<Numbers> run(scf::WhileOp loop);

  Observer observe;
  State state;
  DenseMap<Attribute, APInt> globals;
  int64_t arrayCount = 0;
};
} // namespace

std::optional<APInt> Interpreter::compute(Operation *op, ArrayRef<APInt> in) {
  using namespace arith;
  auto getWidth = [&] {
    Type type = op->getResult(0).getType();
    return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  };
  return TypeSwitch<Operation *, std::optional<APInt>>(op)
      .Case([](ConstantOp constant) {
        return cast<IntegerAttr>(constant.getValue()).getValue();
      })
      .Case([&](SelectOp) { return in[in[0].isOne() ? 1 : 2]; })
      .Case<ExtSIOp, IndexCastOp, TruncIOp>(
          [&](auto) { return in[0].sextOrTrunc(getWidth()); })
      .Case<ExtUIOp, IndexCastUIOp>(
          [&](auto) { return in[0].zextOrTrunc(getWidth()); })
      .Case<CheckedOp, ReshapeOp, memref::CastOp, memref::SubViewOp,
            tensor::DimOp>([&](auto) { return in[0]; })
      .Case([&](memref::AllocOp) { return allocate(); })
      .Case([&](memref::GetGlobalOp global) {
        return globals.try_emplace(global.getNameAttr(), allocate())
            .first->second;
      })
      .Default([&](Operation *) { return computeBinary(op, in[0], in[1]); });
}

std::optional<Numbers> Interpreter::run(scf::ForOp loop) {
  Numbers in = get(loop->getOperands());
  const APInt &lower = in[0], &upper = in[1], &step = in[2];
  Numbers carried = get(loop.getInitArgs());
  if (loop.getUnsignedCmp() ? lower.uge(upper) : lower.sge(upper))
    return carried;
  uint64_t last = (upper - lower - 1).udiv(step).getZExtValue();
  for (uint64_t iteration = 0;; ++iteration) {
    // The last iteration of a long loop is the one that tests its bound. It can
    // be run out of turn if it depends on no other.
    if (iteration == kMaxIterations - 1 && carried.empty())
      iteration = last;
    else if (iteration == kMaxIterations)
      return std::nullopt;
    carried.insert(carried.begin(), lower + step * iteration);
    std::optional<Numbers> next = run(loop.getBody(), carried);
    if (!next || iteration == last)
      return next;
    carried = *next;
  }
}

std::optional<Numbers> Interpreter::run(scf::WhileOp loop) {
  std::optional<Numbers> carried = get(loop.getInits());
  for (uint64_t count = 0; carried && count < kMaxIterations; ++count) {
    carried = run(loop.getBeforeBody(), *carried);
    if (!carried)
      break;
    bool goesOn = carried->front().isOne();
    carried->erase(carried->begin());
    if (!goesOn)
      return carried;
    carried = run(loop.getAfterBody(), *carried);
  }
  return std::nullopt;
}

std::optional<Numbers> Interpreter::run(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return run(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return run(loop);
  Numbers in = get(op->getOperands());
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return run(in[0].isOne() ? branch.thenBlock() : branch.elseBlock(), {});
  if (std::optional<APInt> result = compute(op, in))
    return Numbers{*result};
  return std::nullopt;
}

std::optional<Numbers> Interpreter::run(Block *block,
                                        ArrayRef<APInt> arguments) {
  set(block->getArguments(), arguments);
  for (Operation &op : llvm::drop_end(*block)) {
    std::optional<Numbers> results = run(&op);
    if (!results)
      return std::nullopt;
    set(op.getResults(), *results);
  }
  observe(&block->back(), state);
  return get(block->back().getOperands());
}

void test::interpret(RandomFunction &function,
                     function_ref<void(Operation *, const State &)> observe) {
  Interpreter interpreter(observe);
  // An `index` argument comes from four bytes, and so does a size.
  for (int64_t index : {INT32_MIN, -2, -1, 0, 1, 2, 4, INT32_MAX})
    for (uint64_t narrow = 0; narrow < 8; ++narrow)
      for (int64_t size : {0, 1, 3, INT32_MAX})
        interpreter.run(&function.function.front(),
                        {makeIndex(index), APInt(3, narrow), makeIndex(size),
                         interpreter.allocate(), interpreter.allocate()});
}
