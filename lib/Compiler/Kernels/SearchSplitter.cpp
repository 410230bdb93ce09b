//===- SearchSplitter.cpp - Argmax and its kin as two stages --------------===//
//
// A search keeps a bound, and whenever a key strictly beats it, takes that
// iteration's payloads. Stretches of it may be searched apart, each from the
// same start, if their winners then meet in order. So ties and NaN come out as
// in one pass.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Splitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the name of the op that gives the winner of a strict comparison,
/// where the first operand wins if `ofFirst`. Empty for any other op.
static StringRef getWinnerOpName(Operation *test, bool ofFirst) {
  using namespace arith;
  auto choose = [&](auto predicate, auto greater, auto less, StringRef max,
                    StringRef min) -> StringRef {
    if (predicate != greater && predicate != less)
      return {};
    return (predicate == greater) == ofFirst ? max : min;
  };
  if (auto compare = dyn_cast<CmpFOp>(test))
    return choose(compare.getPredicate(), CmpFPredicate::OGT,
                  CmpFPredicate::OLT, MaximumFOp::getOperationName(),
                  MinimumFOp::getOperationName());
  auto compare = dyn_cast<CmpIOp>(test);
  if (!compare)
    return {};
  StringRef name =
      choose(compare.getPredicate(), CmpIPredicate::sgt, CmpIPredicate::slt,
             MaxSIOp::getOperationName(), MinSIOp::getOperationName());
  return !name.empty() ? name
                       : choose(compare.getPredicate(), CmpIPredicate::ugt,
                                CmpIPredicate::ult, MaxUIOp::getOperationName(),
                                MinUIOp::getOperationName());
}

namespace {
/// A NaN may take over the bound without winning. So each part has one more
/// result: the key of its winner.
class SearchSplitter final : public Splitter {
public:
  SearchSplitter(linalg::GenericOp op, Operation *test, Value key,
                 unsigned bound)
      : Splitter(op), test(test), key(key), bound(bound) {}

private:
  SmallVector<unsigned> getPartialResults() const override {
    auto results = llvm::to_vector(llvm::seq(op->getNumResults()));
    results.push_back(bound);
    return results;
  }

  Value buildStart(OpBuilder &, unsigned, Value init) override { return init; }

  SmallVector<Value> buildStep(OpBuilder &body, IRMapping &mapping,
                               ValueRange accumulators, Value inside) override {
    mapping.map(op.getRegionOutputArgs(), accumulators);
    return buildGuarded(body, inside, accumulators, [&](OpBuilder &branch) {
      SmallVector<Value> next = cloneBody(branch, mapping);
      next.push_back(arith::SelectOp::create(
          branch, loc, mapping.lookup(test->getResult(0)),
          mapping.lookupOrDefault(key), accumulators.back()));
      return next;
    });
  }

  SmallVector<Value> buildMerge(OpBuilder &body, ValueRange partials,
                                ValueRange accumulators) override {
    IRMapping mapping;
    mapping.map(op.getRegionOutputArgs(), accumulators);
    mapping.map(key, partials.back());
    Value wins = body.clone(*test, mapping)->getResult(0);
    mapping.map(key, partials[bound]);
    Value update = op.getBody()->getTerminator()->getOperand(bound);
    SmallVector<Value> merged;
    for (auto [number, accumulator] : llvm::enumerate(accumulators))
      merged.push_back(
          number == bound
              ? Value(
                    body.clone(*update.getDefiningOp(), mapping)->getResult(0))
              : arith::SelectOp::create(body, loc, wins, partials[number],
                                        accumulator));
    return merged;
  }

  Operation *test;
  Value key;
  /// The number of the result that holds the bound.
  unsigned bound;
};
} // namespace

/// Whether `op` is a search that compares `key` with its result `bound`. Only
/// `test` and the updates may use an accumulator, or one another.
static bool isSearch(linalg::GenericOp op, Operation *test, Value key,
                     unsigned bound) {
  StringRef winner = getWinnerOpName(test, key == test->getOperand(0));
  if (winner.empty())
    return false;
  unsigned selections = 0;
  for (auto [number, accumulator, yielded] :
       llvm::enumerate(op.getRegionOutputArgs(),
                       op.getBody()->getTerminator()->getOperands())) {
    Operation *update = yielded.getDefiningOp();
    if (!update || !yielded.hasOneUse() ||
        !accumulator.hasNUses(number == bound ? 2 : 1))
      return false;
    if (auto select = dyn_cast<arith::SelectOp>(update)) {
      if (select.getCondition() != test->getResult(0) ||
          select.getFalseValue() != accumulator ||
          (number == bound && select.getTrueValue() != key))
        return false;
      ++selections;
    } else if (number != bound || update->getName().getStringRef() != winner ||
               !llvm::is_contained(update->getOperands(), key) ||
               !llvm::is_contained(update->getOperands(), accumulator)) {
      return false;
    }
  }
  return test->getResult(0).hasNUses(selections);
}

std::unique_ptr<Splitter> tospirv::createSearchSplitter(linalg::GenericOp op) {
  if (op.getNumReductionLoops() != 1)
    return nullptr;
  for (auto [bound, accumulator] : llvm::enumerate(op.getRegionOutputArgs())) {
    for (OpOperand &use : accumulator.getUses()) {
      Operation *test = use.getOwner();
      if (!isa<arith::CmpFOp, arith::CmpIOp>(test))
        continue;
      Value key = test->getOperand(1 - use.getOperandNumber());
      if (isSearch(op, test, key, bound))
        return std::make_unique<SearchSplitter>(op, test, key, bound);
    }
  }
  return nullptr;
}
