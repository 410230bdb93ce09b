//===- Searches.cpp - Argmax and its kin as combiners ---------------------===//

#include "Compiler/Kernels/Searches.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;
using NaN = Search::NaN;

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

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

/// Matches `(key ugt bound) and (bound ord bound)`, or the same with `ult`,
/// where `test` is the first comparison. Returns the conjunction, or null.
static Operation *matchTestThatNaNWins(Operation *test, Value bound) {
  using namespace arith;
  auto compare = dyn_cast<CmpFOp>(test);
  if (!compare || compare.getRhs() != bound || !test->hasOneUse() ||
      (compare.getPredicate() != CmpFPredicate::UGT &&
       compare.getPredicate() != CmpFPredicate::ULT))
    return nullptr;
  auto both = dyn_cast<AndIOp>(*test->user_begin());
  if (!both)
    return nullptr;
  auto isNumber = (both.getLhs() == compare ? both.getRhs() : both.getLhs())
                      .getDefiningOp<CmpFOp>();
  bool matches = isNumber && isNumber->hasOneUse() &&
                 isNumber.getPredicate() == CmpFPredicate::ORD &&
                 isNumber.getLhs() == bound && isNumber.getRhs() == bound;
  return matches ? both : nullptr;
}

/// Describes `op` if it is a search in which `test` compares `key` with result
/// `bound`. Only the test and the updates may use an accumulator, or one
/// another.
static std::optional<Search> matchWithTest(linalg::GenericOp op,
                                           Operation *test, Value key,
                                           unsigned bound) {
  using namespace arith;
  Search search{getWinnerOpName(test, key == test->getOperand(0)), bound,
                NaN::Loses, key};
  unsigned usesOfBound = 2;
  if (Operation *both =
          matchTestThatNaNWins(test, op.getRegionOutputArgs()[bound])) {
    search.better = cast<CmpFOp>(test).getPredicate() == CmpFPredicate::UGT
                        ? MaximumFOp::getOperationName()
                        : MinimumFOp::getOperationName();
    search.nan = NaN::Wins;
    usesOfBound += 2;
    test = both;
  }
  if (search.better.empty())
    return std::nullopt;
  unsigned selections = 0;
  for (auto [number, accumulator, yielded] :
       llvm::enumerate(op.getRegionOutputArgs(),
                       op.getBody()->getTerminator()->getOperands())) {
    Operation *update = yielded.getDefiningOp();
    if (!update || !yielded.hasOneUse() ||
        !accumulator.hasNUses(number == bound ? usesOfBound : 1))
      return std::nullopt;
    if (auto select = dyn_cast<SelectOp>(update)) {
      if (select.getCondition() != test->getResult(0) ||
          select.getFalseValue() != accumulator ||
          (number == bound && select.getTrueValue() != key))
        return std::nullopt;
      ++selections;
    } else if (number != bound || search.nan == NaN::Wins ||
               update->getName().getStringRef() != search.better ||
               !llvm::is_contained(update->getOperands(), key) ||
               !llvm::is_contained(update->getOperands(), accumulator)) {
      return std::nullopt;
    } else if (isa<FloatType>(key.getType())) {
      search.nan = NaN::Ends;
    }
  }
  if (!test->getResult(0).hasNUses(selections))
    return std::nullopt;
  return search;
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
      if (std::optional<Search> search = matchWithTest(op, test, key, bound))
        return search;
    }
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Parts that are merged in order
//===----------------------------------------------------------------------===//

/// Returns the key of `type` that beats no other.
static TypedAttr getWorstKey(const Search &search, Type type) {
  using namespace arith;
  StringRef winner = search.better;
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

static Value buildIsNaN(OpBuilder &builder, Location loc, Value key) {
  return arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::UNO, key,
                               key);
}

/// Builds whether `key` wins against an earlier `bound`.
static Value buildBeats(OpBuilder &builder, Location loc, const Search &search,
                        Value key, Value bound) {
  using namespace arith;
  if (!isa<FloatType>(key.getType()))
    return CmpIOp::create(
        builder, loc,
        llvm::StringSwitch<CmpIPredicate>(search.better)
            .Case(MaxSIOp::getOperationName(), CmpIPredicate::sgt)
            .Case(MinSIOp::getOperationName(), CmpIPredicate::slt)
            .Case(MaxUIOp::getOperationName(), CmpIPredicate::ugt)
            .Default(CmpIPredicate::ult),
        key, bound);
  bool isMax = search.better == MaximumFOp::getOperationName();
  if (search.nan != NaN::Wins)
    return CmpFOp::create(builder, loc,
                          isMax ? CmpFPredicate::OGT : CmpFPredicate::OLT, key,
                          bound);
  Value beats = CmpFOp::create(builder, loc,
                               isMax ? CmpFPredicate::UGT : CmpFPredicate::ULT,
                               key, bound);
  return AndIOp::create(
      builder, loc, beats,
      CmpFOp::create(builder, loc, CmpFPredicate::ORD, bound, bound));
}

static Value buildBetter(OpBuilder &builder, Location loc, const Search &search,
                         Value lhs, Value rhs) {
  return builder
      .create(OperationState(loc, search.better, {lhs, rhs}, lhs.getType()))
      ->getResult(0);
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
  TypedAttr worst = getWorstKey(search, search.key.getType());
  for (auto [number, update] : llvm::enumerate(yield->getOperands())) {
    bool isBound = number == search.bound;
    terms.push_back(
        isBound ? search.key
                : update.getDefiningOp<arith::SelectOp>().getTrueValue());
    identity.push_back(isBound ? worst
                               : rewriter.getZeroAttr(update.getType()));
  }
  terms.push_back(search.key);
  identity.push_back(worst);

  // The second part wins if its winner's key, the last of its state, beats the
  // bound of the first. Unless a NaN can end the search, the bound is that key.
  auto merge = [&](OpBuilder &builder, ValueRange first, ValueRange second) {
    Value wins =
        buildBeats(builder, loc, search, second.back(), first[search.bound]);
    SmallVector<Value> merged;
    for (auto [number, kept, offered] : llvm::enumerate(first, second))
      merged.push_back(
          number == search.bound && search.nan == NaN::Ends
              ? buildBetter(builder, loc, search, offered, kept)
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

//===----------------------------------------------------------------------===//
// Iterations in any order
//===----------------------------------------------------------------------===//

/// The position that comes after those of all iterations.
static constexpr int64_t kNowhere = INT32_MAX;

namespace {
/// Builds generics that have the loops and inputs of an ordered search.
class PassBuilder {
public:
  explicit PassBuilder(linalg::GenericOp op)
      : op(op), loc(op.getLoc()), builder(op) {}

  /// Builds a tensor with `position` for each row.
  Value buildPositions(int64_t position);

  /// Gets the terms of the search's combiner, the position of the iteration,
  /// and the elements of the further operands. Returns what to yield.
  using Body = function_ref<SmallVector<Value>(OpBuilder &, ValueRange terms,
                                               Value position, ValueRange)>;
  /// The further operands are `perRow`, which are inputs, and then `inits`.
  ValueRange buildPass(ValueRange perRow, ValueRange inits,
                       ArrayRef<AffineMap> initMaps, Body body);

  /// Returns the map by which the op's last result is indexed.
  AffineMap getRowMap() { return op.getIndexingMapsArray().back(); }

private:
  linalg::GenericOp op;
  Location loc;
  OpBuilder builder;
  ShapeResolver shapes;
};
} // namespace

Value PassBuilder::buildPositions(int64_t position) {
  Value like = op.getDpsInits().back();
  Type word = builder.getI32Type();
  Value empty = buildEmpty(builder, loc,
                           cast<RankedTensorType>(like.getType()).clone(word),
                           shapes.getSizes(like));
  return buildMap(builder, loc, {}, empty,
                  [&](OpBuilder &body, ValueRange) {
                    return buildInteger(body, loc, word, position);
                  })
      .getResult(0);
}

ValueRange PassBuilder::buildPass(ValueRange perRow, ValueRange inits,
                                  ArrayRef<AffineMap> initMaps, Body body) {
  SmallVector<Value> inputs = op.getDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.truncate(inputs.size());
  llvm::append_range(inputs, perRow);
  maps.append(perRow.size(), getRowMap());
  llvm::append_range(maps, initMaps);
  SmallVector<Value> sizes = shapes.getLoopSizes(op);
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);

  auto buildBody = [&](OpBuilder &inside, Location, ValueRange arguments) {
    auto combine =
        op.getBody()->getTerminator()->getOperand(0).getDefiningOp<CombineOp>();
    IRMapping mapping;
    mapping.map(op.getRegionInputArgs(), arguments);
    for (Operation &source : op.getBody()->without_terminator())
      if (&source != combine)
        inside.clone(source, mapping);
    SmallVector<Value> terms =
        llvm::map_to_vector(combine.getRhs(), [&](Value term) {
          return mapping.lookupOrDefault(term);
        });
    IndexArithmetic math(inside, loc);
    Value position = math.constant(0);
    for (unsigned loop : loops)
      position = math.linearize(linalg::IndexOp::create(inside, loc, loop),
                                position, sizes[loop]);
    linalg::YieldOp::create(
        inside, loc,
        body(inside, terms,
             buildIndexCast(inside, inside.getI32Type(), position),
             arguments.drop_front(op.getNumDpsInputs())));
  };
  return linalg::GenericOp::create(builder, loc, inits.getTypes(), inputs,
                                   inits, maps, op.getIteratorTypesArray(),
                                   buildBody)
      .getResults();
}

/// Builds the pass that precedes a search which a NaN ends. Returns the
/// position of each row's first NaN, and replaces the bound of `op`.
static Value buildFirstPass(PassBuilder &passes, linalg::GenericOp op,
                            const Search &search) {
  Location loc = op.getLoc();
  OpResult bound = op->getResult(search.bound);
  SmallVector<Value> inits = {passes.buildPositions(kNowhere)};
  SmallVector<AffineMap> maps = {passes.getRowMap()};
  if (!bound.use_empty()) {
    inits.push_back(op.getTiedOpOperand(bound)->get());
    maps.push_back(op.getIndexingMapMatchingResult(bound));
  }
  ValueRange results = passes.buildPass(
      {}, inits, maps,
      [&](OpBuilder &body, ValueRange terms, Value position, ValueRange state) {
        Value term = terms[search.bound];
        Value end = arith::SelectOp::create(
            body, loc, buildIsNaN(body, loc, term), position,
            buildInteger(body, loc, position.getType(), kNowhere));
        SmallVector<Value> next = {
            arith::MinSIOp::create(body, loc, state[0], end)};
        if (state.size() > 1)
          next.push_back(buildBetter(body, loc, search, state[1], term));
        return next;
      });
  if (results.size() > 1)
    bound.replaceAllUsesWith(results[1]);
  return results[0];
}

/// Merges two states that end with the winner's key and its position.
static SmallVector<Value> mergeByPosition(OpBuilder &builder, Location loc,
                                          const Search &search, ValueRange lhs,
                                          ValueRange rhs) {
  Value left = lhs.drop_back().back(), right = rhs.drop_back().back();
  Value isEarlier = arith::CmpIOp::create(
      builder, loc, arith::CmpIPredicate::slt, rhs.back(), lhs.back());
  // The earlier key wins unless it is beaten.
  Value loses = buildBeats(builder, loc, search, left, right);
  Value holds = arith::XOrIOp::create(
      builder, loc, loses, buildInteger(builder, loc, loses.getType(), 1));
  Value beats = buildBeats(builder, loc, search, right, left);
  Value wins = arith::SelectOp::create(builder, loc, isEarlier, holds, beats);
  SmallVector<Value> merged;
  for (auto [kept, offered] : llvm::zip_equal(lhs, rhs))
    merged.push_back(
        arith::SelectOp::create(builder, loc, wins, offered, kept));
  return merged;
}

void tospirv::unorderSearch(linalg::GenericOp op, const Search &search) {
  Location loc = op.getLoc();
  PassBuilder passes(op);
  SmallVector<Value, 1> ends;
  if (search.nan == NaN::Ends)
    ends.push_back(buildFirstPass(passes, op, search));

  // The state is the payloads, the winner's key, which starts as the bound, and
  // its position. The initial values come before all iterations.
  SmallVector<unsigned> kept = llvm::to_vector(llvm::seq(op->getNumResults()));
  kept.erase(kept.begin() + search.bound);
  SmallVector<Value> inits;
  SmallVector<AffineMap> maps;
  SmallVector<Attribute> identity;
  Builder attributes(op);
  for (unsigned number : kept) {
    bool isKey = number == kept.back();
    OpOperand *init = op.getDpsInitOperand(isKey ? search.bound : number);
    Type type = getElementTypeOrSelf(init->get());
    inits.push_back(init->get());
    maps.push_back(op.getMatchingIndexingMap(init));
    identity.push_back(isKey ? getWorstKey(search, type)
                             : attributes.getZeroAttr(type));
  }
  inits.push_back(passes.buildPositions(-1));
  maps.push_back(passes.getRowMap());
  identity.push_back(attributes.getI32IntegerAttr(kNowhere));

  auto buildBody = [&](OpBuilder &body, ValueRange all, Value position,
                       ValueRange operands) -> SmallVector<Value> {
    SmallVector<Value> terms =
        llvm::map_to_vector(kept, [&](unsigned number) { return all[number]; });
    // A key that cannot win is replaced with the worst, which never beats the
    // initial bound.
    Value &key = terms.back();
    auto dropIf = [&](Value condition) {
      Value worst = arith::ConstantOp::create(
          body, loc, getWorstKey(search, key.getType()));
      key = arith::SelectOp::create(body, loc, condition, worst, key);
    };
    if (isa<FloatType>(key.getType()) && search.nan != NaN::Wins)
      dropIf(buildIsNaN(body, loc, key));
    if (search.nan == NaN::Ends)
      dropIf(arith::CmpIOp::create(body, loc, arith::CmpIPredicate::sgt,
                                   position, operands.front()));
    terms.push_back(position);
    return buildCombination(
        body, loc, operands.drop_front(ends.size()), terms, identity,
        [&](OpBuilder &builder, ValueRange lhs, ValueRange rhs) {
          return mergeByPosition(builder, loc, search, lhs, rhs);
        });
  };
  ValueRange results = passes.buildPass(ends, inits, maps, buildBody);
  for (auto [number, result] : llvm::zip(kept, results))
    op->getResult(number).replaceAllUsesWith(result);
  op->getResult(search.bound).replaceAllUsesWith(results[kept.size() - 1]);
  op.erase();
}
