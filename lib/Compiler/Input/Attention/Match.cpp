//===- Match.cpp - Find attention in generics -----------------------------===//
//
// Followed back from the last product, an element must be computed as
//
//   result = sum over k of  weight(k) * value(k)
//   weight(k) = exp(score(k) - max) / (sum over k of exp(score(k) - max))
//   max = maximum over k of score(k)
//   score(k) = any formula of  (sum over d of query(d) * key(k, d))
//
// PyTorch's *safe* softmax has a weight of 0 where all scores are minus
// infinity. From the weights on, all must be in f32: the kernel divides only at
// the end, and so cannot round a weight to a narrower type.
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/Views.h"
#include "Compiler/Input/Attention/Attention.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::tospirv;

using linalg::GenericOp;

/// The most ops on tensors between the two products.
static constexpr size_t kMaxOpsBetween = 64;
/// The most generics of masks that move into the region. That is twice what
/// Hugging Face's models take to combine a causal mask with padding.
static constexpr size_t kMaxMaskOps = 24;

namespace {
using OpSet = SmallPtrSet<Operation *, 16>;
using TermPair = std::array<Term, 2>;

class Matcher {
public:
  explicit Matcher(Tracer &tracer) : tracer(tracer) {}

  std::optional<Attention> match(GenericOp op);
  std::optional<Attention> match(AttentionOp op);

private:
  template <typename Op>
  std::optional<TermPair> matchBinary(Term term);
  bool isNumber(Term term, double number);
  std::optional<Term> matchSum(Term term, Axes &axes);
  std::optional<TermPair> matchDotProduct(Term term, Axes &axes);

  bool isMaximumOf(Term term, Term score);
  std::optional<Term> matchExponential(Term term);
  std::optional<Term> matchSoftmax(Term term);
  bool testsAllMasked(Term term, Term score);
  std::optional<Term> matchWeight(Term term);

  std::optional<Formula> traceOperand(Term term);
  std::optional<Formula> traceScore(Term term, const OpSet &between);
  bool matchProduct(Term input);
  bool matchScore(Term score, GenericOp last);

  Tracer &tracer;
  Attention attention;
};
} // namespace

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

template <typename Op>
std::optional<TermPair> Matcher::matchBinary(Term term) {
  term = tracer.follow(term);
  if (!term.getOp<Op>())
    return std::nullopt;
  return TermPair{Tracer::getOperand(term, 0), Tracer::getOperand(term, 1)};
}

static bool isFloat(Attribute constant, double number) {
  auto value = dyn_cast_if_present<FloatAttr>(constant);
  return value && value.getValue().isExactlyValue(number) &&
         (value.getType().isF32() || value.getType().isF64());
}

bool Matcher::isNumber(Term term, double number) {
  return isFloat(tracer.getConstant(term), number);
}

/// Matches a sum in f32 along `axes`, and returns what it adds up.
std::optional<Term> Matcher::matchSum(Term term, Axes &axes) {
  std::optional<Accumulation> sum =
      tracer.matchAccumulation(tracer.follow(term), axes);
  if (!sum || !isa<arith::AddFOp>(sum->op) || !isFloat(sum->initial, 0) ||
      !sum->term.value.getType().isF32())
    return std::nullopt;
  return sum->term;
}

std::optional<TermPair> Matcher::matchDotProduct(Term term, Axes &axes) {
  std::optional<Term> product = matchSum(term, axes);
  return product ? matchBinary<arith::MulFOp>(*product) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// The softmax. Its matchers return the score.
//===----------------------------------------------------------------------===//

/// A maximum may ignore NaN or not, and start at the lowest float or below. The
/// weights come out the same.
bool Matcher::isMaximumOf(Term term, Term score) {
  std::optional<Accumulation> max =
      tracer.matchAccumulation(tracer.follow(term), attention.keys);
  return max && isa<arith::MaximumFOp, arith::MaxNumFOp>(max->op) &&
         (isFloat(max->initial, -HUGE_VAL) || isFloat(max->initial, -FLT_MAX) ||
          (isa<arith::MaxNumFOp>(max->op) &&
           cast<FloatAttr>(max->initial).getValue().isNaN())) &&
         tracer.isSame(tracer.follow(max->term), score);
}

std::optional<Term> Matcher::matchExponential(Term term) {
  term = tracer.follow(term);
  if (!term.getOp<math::ExpOp>())
    return std::nullopt;
  auto difference = matchBinary<arith::SubFOp>(Tracer::getOperand(term, 0));
  if (!difference)
    return std::nullopt;
  Term score = tracer.follow((*difference)[0]);
  return isMaximumOf((*difference)[1], score) ? std::optional(score)
                                              : std::nullopt;
}

std::optional<Term> Matcher::matchSoftmax(Term term) {
  std::optional<TermPair> quotient = matchBinary<arith::DivFOp>(term);
  // TOSA has no division, and multiplies by the reciprocal.
  if (std::optional<TermPair> factors = matchBinary<arith::MulFOp>(term))
    for (int side : {0, 1})
      if (auto inverse = matchBinary<arith::DivFOp>((*factors)[side]);
          inverse && isNumber((*inverse)[0], 1))
        quotient = {(*factors)[1 - side], (*inverse)[1]};
  if (!quotient)
    return std::nullopt;
  std::optional<Term> score = matchExponential((*quotient)[0]);
  std::optional<Term> summand = matchSum((*quotient)[1], attention.keys);
  std::optional<Term> again = summand ? matchExponential(*summand) : summand;
  return score && again && tracer.isSame(*score, *again) ? score : std::nullopt;
}

/// Whether `term` says that `score` is minus infinity for all keys.
bool Matcher::testsAllMasked(Term term, Term score) {
  std::optional<Accumulation> all =
      tracer.matchAccumulation(tracer.follow(term), attention.keys);
  if (!all || !isa<arith::AndIOp>(all->op) ||
      cast<IntegerAttr>(all->initial).getValue().isZero())
    return false;
  Term test = tracer.follow(all->term);
  auto compare = test.getOp<arith::CmpFOp>();
  if (!compare || compare.getPredicate() != arith::CmpFPredicate::OEQ ||
      !isNumber(Tracer::getOperand(test, 1), -HUGE_VAL))
    return false;
  // torch-mlir compares in f64.
  Term tested = tracer.follow(Tracer::getOperand(test, 0));
  if (tested.getOp<arith::ExtFOp>() && tested.value.getType().isF64())
    tested = tracer.follow(Tracer::getOperand(tested, 0));
  return tracer.isSame(tested, score);
}

std::optional<Term> Matcher::matchWeight(Term term) {
  term = tracer.follow(term);
  attention.isSafe = term.getOp<arith::SelectOp>() != nullptr;
  if (!attention.isSafe)
    return matchSoftmax(term);
  std::optional<Term> score = matchSoftmax(Tracer::getOperand(term, 2));
  return score && isNumber(Tracer::getOperand(term, 1), 0) &&
                 testsAllMasked(Tracer::getOperand(term, 0), *score)
             ? score
             : std::nullopt;
}

//===----------------------------------------------------------------------===//
// The operands
//===----------------------------------------------------------------------===//

static bool onlyMoves(GenericOp op) {
  return op.getBody()->without_terminator().empty();
}

/// Whether `op` may be rebuilt with other dimensions at no cost. A scale or a
/// cast may, unless it is needed elsewhere, or would be fused with the
/// computation of its input.
static bool isLayoutOrUnary(GenericOp op, unsigned depth = 4) {
  if (op.getNumReductionLoops() > 0 || depth == 0)
    return false;
  if (onlyMoves(op))
    return true;
  SmallVector<Value> inputs = op.getInputs();
  llvm::erase_if(inputs, [](Value v) { return matchPattern(v, m_Constant()); });
  if (!op->hasOneUse() || inputs.size() > 1)
    return false;
  auto source = inputs.empty() ? nullptr : inputs[0].getDefiningOp<GenericOp>();
  return !source || isLayoutOrUnary(source, depth - 1);
}

/// Traces a query, a key or a value, to find the axes along which it repeats.
std::optional<Formula> Matcher::traceOperand(Term term) {
  std::optional<Formula> formula =
      tracer.trace(term, [](GenericOp op) { return isLayoutOrUnary(op); });
  // The op widens these types itself.
  if (formula && formula->nodes.back().term.getOp<arith::ExtFOp>() &&
      isa<BFloat16Type, Float16Type>(
          getElementTypeOrSelf(formula->nodes.end()[-2].term.value)))
    formula->nodes.pop_back();
  return formula;
}

/// Traces a score or a mask. The ops `between` the products must move into the
/// region. Cheap ops of masks do too, so that a causal mask is never stored.
std::optional<Formula> Matcher::traceScore(Term term, const OpSet &between) {
  auto isCheap = [](Operation &op) {
    return isa_and_present<arith::ArithDialect, linalg::LinalgDialect>(
               op.getDialect()) ||
           isa<tensor::ExtractOp>(op);
  };
  OpSet ofMasks;
  return tracer.trace(term, [&](GenericOp op) {
    if (between.contains(op) || onlyMoves(op))
      return true;
    if (ofMasks.size() < kMaxMaskOps && llvm::all_of(*op.getBody(), isCheap))
      ofMasks.insert(op);
    return ofMasks.contains(op);
  });
}

/// Whether `input` of the score is the product of a query and a key.
bool Matcher::matchProduct(Term input) {
  attention.keyColumns.clear();
  std::optional<TermPair> factors =
      matchDotProduct(input, attention.keyColumns);
  if (!factors)
    return false;
  std::optional<Formula> query = traceOperand((*factors)[0]);
  std::optional<Formula> key = traceOperand((*factors)[1]);
  auto variesWithKey = [&](const Formula &formula) {
    return llvm::any_of(tracer.refine(attention.keys), [&](Axis axis) {
      return llvm::is_contained(tracer.getAxes(formula), axis);
    });
  };
  if (!query || !key || variesWithKey(*query) == variesWithKey(*key))
    return false;
  if (variesWithKey(*query))
    std::swap(query, key);
  attention.query = *query;
  attention.key = *key;
  attention.product = input;
  return true;
}

/// Returns `first` and the ops that depend on it, up to `last`. Returns nothing
/// if one of them has any other use.
static std::optional<OpSet> findOpsBetween(Operation *first, Operation *last) {
  SetVector<Operation *> ops;
  ops.insert(first);
  for (size_t next = 0; next < ops.size(); ++next) {
    Operation *op = ops[next];
    if (op->getBlock() != last->getBlock() || !isMemoryEffectFree(op) ||
        !(isa<GenericOp>(op) || isTensorReshape(op)) || next == kMaxOpsBetween)
      return std::nullopt;
    for (Operation *user : op->getUsers()) {
      Operation *host = last->getBlock()->findAncestorOpInBlock(*user);
      if (!host)
        return std::nullopt;
      if (host != last)
        ops.insert(host);
    }
  }
  return OpSet(llvm::from_range, ops);
}

bool Matcher::matchScore(Term score, GenericOp last) {
  // What computes the masks is of no interest yet, and may be long.
  size_t numOps = 0;
  std::optional<Formula> rough =
      tracer.trace(score, [&](GenericOp) { return ++numOps < kMaxOpsBetween; });
  if (!rough || llvm::none_of(rough->getInputs(),
                              [&](Term input) { return matchProduct(input); }))
    return false;
  std::optional<OpSet> between =
      findOpsBetween(attention.product.value.getDefiningOp(), last);
  std::optional<Formula> formula =
      between ? traceScore(score, *between) : std::nullopt;
  if (!formula)
    return false;
  attention.scores = {*formula};

  // Whatever the new op takes must not need the scores.
  auto needsScores = [&](const Formula::Node &node) {
    return between->contains(node.term.value.getDefiningOp());
  };
  return llvm::none_of(attention.value.nodes, needsScores) &&
         llvm::none_of(formula->nodes, [&](const Formula::Node &node) {
           return needsScores(node) &&
                  !tracer.isSame(node.term, attention.product);
         });
}

//===----------------------------------------------------------------------===//
// The whole
//===----------------------------------------------------------------------===//

std::optional<Attention> Matcher::match(GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() == 0)
    return std::nullopt;
  attention.result = tracer.getWhole(op.getResult(0));
  std::optional<TermPair> factors =
      matchDotProduct(attention.result, attention.keys);
  if (!factors || attention.keys.empty())
    return std::nullopt;
  for (int side : {0, 1}) {
    std::optional<Term> score = matchWeight((*factors)[side]);
    if (!score)
      continue;
    std::optional<Formula> value = traceOperand((*factors)[1 - side]);
    if (!value)
      continue;
    attention.value = *value;
    if (matchScore(*score, op))
      return attention;
  }
  return std::nullopt;
}

std::optional<Attention> Matcher::match(AttentionOp op) {
  unsigned batchRank = op.getBatchRank();
  attention.result = tracer.getWhole(op.getResult());
  const View &result = *attention.result.view;
  const View &key = *tracer.getWhole(op.getKey()).view;
  attention.queries = result[batchRank];
  attention.valueColumns = result.back();
  attention.keys = key[batchRank];
  attention.keyColumns = key.back();
  attention.region = op.getBody();
  attention.isSafe = op.getSafe();

  auto getElement = [&](Value tensor, const Axes &lines, const Axes &columns) {
    View view(ArrayRef(result).drop_back(2));
    view.append({lines, columns});
    for (auto [axes, size] :
         llvm::zip_equal(view, cast<ShapedType>(tensor.getType()).getShape()))
      if (size == 1)
        axes.clear();
    return tracer.getElement(tensor, view);
  };
  bool isTraced = true;
  auto take = [&](std::optional<Formula> formula) {
    isTraced &= formula.has_value();
    return std::move(formula).value_or(Formula());
  };
  attention.query = take(traceOperand(
      getElement(op.getQuery(), *attention.queries, attention.keyColumns)));
  attention.key = take(traceOperand(
      getElement(op.getKey(), attention.keys, attention.keyColumns)));
  attention.value = take(traceOperand(
      getElement(op.getValue(), attention.keys, *attention.valueColumns)));
  for (Value mask : op.getMasks())
    attention.scores.push_back(take(
        traceScore(getElement(mask, *attention.queries, attention.keys), {})));
  return isTraced ? std::optional(attention) : std::nullopt;
}

std::optional<Attention> tospirv::matchAttention(Tracer &tracer,
                                                 Operation *op) {
  if (auto generic = dyn_cast<GenericOp>(op))
    return Matcher(tracer).match(generic);
  if (auto attention = dyn_cast<AttentionOp>(op))
    return Matcher(tracer).match(attention);
  return std::nullopt;
}
