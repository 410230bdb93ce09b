//===- Searches.cpp - Argmax and its kin as combiners ---------------------===//

#include "Compiler/Kernels/Searches.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

/// If `test` is a strict comparison, returns the name of the maximum or minimum
/// op that picks the same winner. The operand that wins when the test holds is
/// the first if `ofFirst`, and else the second. Empty for any other op.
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

std::optional<Search> tospirv::matchSearch(linalg::GenericOp op) {
  // A part stores the payloads of its winner, which another part may beat. A
  // fault in them would then be an error, where the program discards it.
  if (contains(op, llvm::IsaPred<CheckedOp>) ||
      !llvm::all_of(op.getRegionOutputArgs(), [](Value accumulator) {
        return accumulator.getType().isIntOrIndexOrFloat();
      }))
    return std::nullopt;
  for (auto [bound, accumulator] : llvm::enumerate(op.getRegionOutputArgs())) {
    for (OpOperand &use : accumulator.getUses()) {
      Operation *test = use.getOwner();
      if (!isa<arith::CmpFOp, arith::CmpIOp>(test))
        continue;
      Value key = test->getOperand(1 - use.getOperandNumber());
      if (isSearch(op, test, key, bound))
        return Search{test, key, static_cast<unsigned>(bound)};
    }
  }
  return std::nullopt;
}

/// Returns the key that beats no other.
static TypedAttr getWorstKey(const Search &search) {
  using namespace arith;
  Type type = search.key.getType();
  StringRef winner =
      getWinnerOpName(search.test, search.key == search.test->getOperand(0));
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &semantics = real.getFloatSemantics();
    bool isNegative = winner == MaximumFOp::getOperationName();
    return FloatAttr::get(type,
                          APFloat::semanticsHasInf(semantics)
                              ? APFloat::getInf(semantics, isNegative)
                              : APFloat::getLargest(semantics, isNegative));
  }
  // WidenIndices has run, so every index fits in a kernel's 32 bits.
  unsigned width =
      type.isIndex() ? kKernelIndexBitwidth : type.getIntOrFloatBitWidth();
  APInt worst =
      llvm::StringSwitch<APInt>(winner)
          .Case(MaxSIOp::getOperationName(), APInt::getSignedMinValue(width))
          .Case(MinSIOp::getOperationName(), APInt::getSignedMaxValue(width))
          .Case(MaxUIOp::getOperationName(), APInt::getMinValue(width))
          .Default(APInt::getMaxValue(width));
  return IntegerAttr::get(
      type,
      type.isIndex() ? worst.sext(IndexType::kInternalStorageBitWidth) : worst);
}

linalg::GenericOp tospirv::restateSearch(linalg::GenericOp op,
                                         const Search &search) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  OpOperand *boundInit = op.getDpsInitOperand(search.bound);
  SmallVector<Value> inits = op.getDpsInits();
  inits.push_back(boundInit->get());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.push_back(op.getMatchingIndexingMap(boundInit));
  auto restated = linalg::GenericOp::create(
      rewriter, loc, ValueRange(inits).getTypes(), op.getInputs(), inits, maps,
      op.getIteratorTypesArray());
  restated.getRegion().takeBody(op.getRegion());
  restated.getBody()->addArgument(search.key.getType(), loc);
  rewriter.replaceOp(op, restated.getResults().drop_back());

  Operation *yield = restated.getBody()->getTerminator();
  SmallVector<Value> terms;
  SmallVector<Attribute> identity;
  for (auto [number, update] : llvm::enumerate(yield->getOperands())) {
    bool isBound = number == search.bound;
    terms.push_back(
        isBound ? search.key
                : update.getDefiningOp<arith::SelectOp>().getTrueValue());
    identity.push_back(isBound ? getWorstKey(search)
                               : rewriter.getZeroAttr(update.getType()));
  }
  terms.push_back(search.key);
  identity.push_back(getWorstKey(search));

  // The second part wins if its winner's key, the last of its state, beats the
  // bound of the first. The two bounds merge by the op's own update.
  auto merge = [&](OpBuilder &builder, ValueRange first, ValueRange second) {
    IRMapping mapping;
    mapping.map(restated.getRegionOutputArgs(), first);
    mapping.map(search.key, second.back());
    Value wins = builder.clone(*search.test, mapping)->getResult(0);
    mapping.map(search.key, second[search.bound]);
    Operation *update = yield->getOperand(search.bound).getDefiningOp();
    SmallVector<Value> merged;
    for (auto [number, kept, offered] : llvm::enumerate(first, second))
      merged.push_back(
          number == search.bound
              ? Value(builder.clone(*update, mapping)->getResult(0))
              : arith::SelectOp::create(builder, loc, wins, offered, kept));
    return merged;
  };
  rewriter.setInsertionPoint(yield);
  yield->setOperands(buildCombination(rewriter, loc,
                                      restated.getRegionOutputArgs(), terms,
                                      identity, merge, /*isOrdered=*/true));
  eraseDeadOps(restated);
  return restated;
}
