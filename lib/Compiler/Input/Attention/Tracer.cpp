//===- Tracer.cpp - Follow an element back through tensor ops -------------===//

#include "Compiler/Input/Attention/Tracer.h"

#include "Compiler/Analysis/Broadcasts.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Views.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tospirv;

using linalg::GenericOp;

/// The most nodes of a formula, and the most moves in a row that are followed.
/// These keep the time for one match constant.
static constexpr size_t kMaxNodes = 192, kMaxMoves = 64;

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

/// Returns a new axis for a dimension of `size`, or none if that is 1.
Axes Tracer::addAxes(Value size) {
  Monomial symbolic = sizes.get(size);
  if (symbolic.getConstant() == 1)
    return {};
  infos.push_back({symbolic, symbolic.getConstant() ? Value() : size});
  return {Axis(infos.size() - 1)};
}

Axes Tracer::refine(ArrayRef<Axis> axes) const {
  Axes refined;
  for (Axis axis : axes)
    refined.append(infos[axis].parts.empty() ? Axes{axis}
                                             : refine(infos[axis].parts));
  return refined;
}

Axes Tracer::flatten(ArrayRef<Axes> view) const {
  Axes all;
  for (const Axes &axes : view)
    all.append(refine(axes));
  return all;
}

std::optional<Monomial> Tracer::getSize(ArrayRef<Axis> axes) const {
  std::optional<Monomial> size = Monomial();
  for (Axis axis : axes)
    if (size)
      size = size->times(infos[axis].size);
  return size;
}

std::optional<int64_t> Tracer::getConstantSize(ArrayRef<Axis> axes) const {
  std::optional<Monomial> size = getSize(axes);
  return size ? size->getConstant() : std::nullopt;
}

Value Tracer::buildSize(IndexArithmetic &math, ArrayRef<Axis> axes) const {
  return math.product(llvm::map_to_vector(axes, [&](Axis axis) {
    const AxisInfo &info = infos[axis];
    return info.value ? info.value : sizes.build(math, info.size);
  }));
}

/// Returns the view of `source` that has the same row-major position as `view`.
std::optional<View> Tracer::reshape(const View &view, Value source) {
  Axes rest = flatten(view);
  View result;
  for (Value size : llvm::to_vector(shapes.getSizes(source))) {
    Axes &axes = result.emplace_back();
    for (Monomial missing = sizes.get(size); missing.getConstant() != 1;) {
      if (rest.empty())
        return std::nullopt;
      Axis next = rest.front();
      if (std::optional<Monomial> left = missing.over(infos[next].size)) {
        axes.push_back(next);
        rest.erase(rest.begin());
        missing = *left;
        continue;
      }
      std::optional<Monomial> inner = infos[next].size.over(missing);
      if (!inner)
        return std::nullopt;
      Axis first = infos.size();
      infos.append({{missing, Value()}, {*inner, Value()}});
      infos[next].parts = {first, first + 1};
      rest = refine(rest);
    }
  }
  return rest.empty() ? std::optional(result) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// Terms
//===----------------------------------------------------------------------===//

Term Tracer::getElement(Value tensor, View view) {
  return {tensor, &views.emplace_back(std::move(view))};
}

Term Tracer::getWhole(Value tensor) {
  return getElement(
      tensor, llvm::map_to_vector<4>(shapes.getSizes(tensor), [&](Value size) {
        return addAxes(size);
      }));
}

Axes Tracer::getAxes(Term input) const {
  if (auto index = input.getOp<linalg::IndexOp>())
    return refine((*input.view)[index.getDim()]);
  return flatten(*input.view);
}

Axes Tracer::getAxes(const Formula &formula) const {
  Axes all;
  for (Term input : formula.getInputs())
    all.append(getAxes(input));
  return all;
}

bool Tracer::isSame(Term lhs, Term rhs) const {
  if (lhs.value != rhs.value || !lhs.view || !rhs.view)
    return lhs.value == rhs.value && lhs.view == rhs.view;
  return llvm::equal(*lhs.view, *rhs.view, [&](const Axes &a, const Axes &b) {
    return refine(a) == refine(b);
  });
}

/// Returns the term for `value`, as used in `body` at the iteration `loops`.
static Term getTermIn(Block *body, Value value, const View *loops) {
  return {value, value.getParentBlock() == body ? loops : nullptr};
}

Term Tracer::getOperand(Term term, unsigned number) {
  Operation *op = term.value.getDefiningOp();
  return getTermIn(op->getBlock(), op->getOperand(number), term.view);
}

/// Returns the iteration at which `op` computes `element`, with no axes for the
/// loops that it reduces. Returns nothing if views cannot describe the op, or
/// if it must be kept as it is.
std::optional<View> Tracer::getLoops(GenericOp op, Term element) {
  if (!op.hasPureTensorSemantics() || op->hasAttr(StrategyAttr::kAttrName) ||
      llvm::any_of(*op.getBody(), [](Operation &inner) {
        return inner.getNumRegions() > 0 || !isMemoryEffectFree(&inner) ||
               llvm::any_of(inner.getResultTypes(), llvm::IsaPred<TensorType>);
      }))
    return std::nullopt;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!llvm::all_of(llvm::enumerate(map.getResults()), [&](auto entry) {
          return isa<AffineDimExpr>(entry.value()) ||
                 (entry.value() == 0 &&
                  op.getShape(&operand)[entry.index()] == 1);
        }))
      return std::nullopt;
  }
  View loops(op.getNumLoops());
  llvm::SmallBitVector isSeen(loops.size());
  AffineMap map =
      op.getIndexingMapMatchingResult(cast<OpResult>(element.value));
  for (auto [expr, axes] : llvm::zip_equal(map.getResults(), *element.view)) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (!loop)
      continue;
    if (isSeen[loop.getPosition()])
      return std::nullopt;
    isSeen.set(loop.getPosition());
    loops[loop.getPosition()] = axes;
  }
  return loops;
}

/// Returns the axes of `index`, in a generic with `loops`, if it runs through a
/// whole dimension of `size`.
std::optional<Axes> Tracer::matchIndex(Value index, const View &loops,
                                       Value size) {
  std::optional<BroadcastIndex> parts = matchBroadcastIndex(index);
  if (!parts || (parts->size && !parts->size.getType().isIndex()))
    return std::nullopt;
  Axes axes = parts->loop ? loops[*parts->loop] : Axes();
  // If a loop of size 1 is broadcast, that changes nothing.
  Monomial wanted = sizes.get(size);
  if (getSize(axes) != wanted ||
      (parts->size && sizes.get(parts->size) != wanted))
    return std::nullopt;
  return axes;
}

/// Returns the term that `term` is a copy of, if there is one.
std::optional<Term> Tracer::step(Term term, Policy policy) {
  if (!term.view)
    return std::nullopt;
  if (Operation *op = term.value.getDefiningOp(); isTensorReshape(op)) {
    std::optional<View> view = reshape(*term.view, op->getOperand(0));
    if (!view)
      return std::nullopt;
    return getElement(op->getOperand(0), *view);
  }
  if (auto op = term.getOp<GenericOp>()) {
    std::optional<View> loops = getLoops(op, term);
    if (!loops || op.getNumReductionLoops() > 0 || (policy && !policy(op)))
      return std::nullopt;
    Value yielded = op.getBody()->getTerminator()->getOperand(
        cast<OpResult>(term.value).getResultNumber());
    return getTermIn(op.getBody(), yielded, &views.emplace_back(*loops));
  }
  View view;
  if (auto gather = term.getOp<tensor::ExtractOp>()) {
    for (auto [dim, size] : llvm::enumerate(
             llvm::to_vector(shapes.getSizes(gather.getTensor())))) {
      std::optional<Axes> axes =
          matchIndex(gather.getIndices()[dim], *term.view, size);
      if (!axes)
        return std::nullopt;
      view.push_back(*axes);
    }
    return getElement(gather.getTensor(), view);
  }
  auto argument = dyn_cast<BlockArgument>(term.value);
  if (!argument || term.isElement())
    return std::nullopt;
  auto op = cast<GenericOp>(argument.getOwner()->getParentOp());
  OpOperand *operand = op.getMatchingOpOperand(argument);
  if (op.isDpsInit(operand) && op.getNumReductionLoops() > 0)
    return std::nullopt;
  if (op.isScalar(operand))
    return Term{operand->get()};
  for (AffineExpr expr : op.getMatchingIndexingMap(operand).getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    view.push_back(loop ? (*term.view)[loop.getPosition()] : Axes());
  }
  return getElement(operand->get(), view);
}

Term Tracer::follow(Term term, Policy policy) {
  // The count ends only at an element, which a formula can take as an input.
  for (size_t moves = 0; moves < kMaxMoves || !term.isElement(); ++moves) {
    std::optional<Term> source = step(term, policy);
    if (!source)
      break;
    term = *source;
  }
  return term;
}

/// Returns the one value of a constant scalar or tensor, or null.
static TypedAttr getUniformValue(Value value) {
  Attribute constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return nullptr;
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  return isa<FloatAttr, IntegerAttr>(constant) ? cast<TypedAttr>(constant)
                                               : nullptr;
}

Attribute Tracer::getConstant(Term term) {
  return getUniformValue(follow(term).value);
}

std::optional<Accumulation> Tracer::matchAccumulation(Term element,
                                                      Axes &axes) {
  auto op = element.getOp<GenericOp>();
  std::optional<View> loops = op ? getLoops(op, element) : std::nullopt;
  if (!loops || llvm::any_of(refine(axes), [&](Axis axis) {
        return llvm::is_contained(flatten(*loops), axis);
      }))
    return std::nullopt;
  auto result = cast<OpResult>(element.value);
  AffineMap map = op.getIndexingMapMatchingResult(result);
  SmallVector<Value> loopSizes = shapes.getLoopSizes(op);
  SmallVector<unsigned> reduced;
  for (auto [loop, size] : llvm::enumerate(loopSizes))
    if (!map.isFunctionOfDim(loop) && !isOneInteger(size))
      reduced.push_back(loop);
  if (reduced.size() != 1)
    return std::nullopt;
  Value size = loopSizes[reduced.front()];
  if (axes.empty())
    axes = addAxes(size);
  if (getSize(axes) != sizes.get(size))
    return std::nullopt;
  (*loops)[reduced.front()] = axes;

  unsigned number = result.getResultNumber();
  Value accumulator = op.getRegionOutputArgs()[number];
  Operation *update =
      op.getBody()->getTerminator()->getOperand(number).getDefiningOp();
  Attribute initial = getConstant({op.getOutputs()[number], element.view});
  if (!initial || !update || update->getNumOperands() != 2 ||
      llvm::count(update->getOperands(), accumulator) != 1)
    return std::nullopt;
  Value term = update->getOperand(update->getOperand(0) == accumulator ? 1 : 0);
  return Accumulation{
      update, getTermIn(op.getBody(), term, &views.emplace_back(*loops)),
      initial};
}

//===----------------------------------------------------------------------===//
// Formulas
//===----------------------------------------------------------------------===//

std::optional<unsigned> Tracer::addNode(Formula &formula, Term term,
                                        Policy policy, unsigned depth) {
  term = follow(term, policy);
  for (auto [number, node] : llvm::enumerate(formula.nodes))
    if (isSame(node.term, term))
      return number;
  if (depth + formula.nodes.size() >= kMaxNodes)
    return std::nullopt;

  Formula::Node node{term};
  if (term.isElement() || term.getOp<linalg::IndexOp>()) {
    node.isInput = !getUniformValue(term.value);
  } else if (term.view) {
    // An argument that could not be followed is an accumulator.
    Operation *op = term.value.getDefiningOp();
    if (!op)
      return std::nullopt;
    for (unsigned number : llvm::seq(op->getNumOperands())) {
      std::optional<unsigned> operand =
          addNode(formula, getOperand(term, number), policy, depth + 1);
      if (!operand)
        return std::nullopt;
      node.operands.push_back(*operand);
    }
  }
  formula.nodes.push_back(node);
  return formula.nodes.size() - 1;
}

std::optional<Formula> Tracer::trace(Term term, Policy policy) {
  Formula formula;
  if (!addNode(formula, term, policy, /*depth=*/0))
    return std::nullopt;
  return formula;
}

SmallVector<Term> Formula::getInputs() const {
  SmallVector<Term> inputs;
  for (const Node &node : nodes)
    if (node.isInput)
      inputs.push_back(node.term);
  return inputs;
}

Value Formula::build(OpBuilder &builder,
                     function_ref<Value(Term)> getInput) const {
  SmallVector<Value> values;
  for (const auto &[term, isInput, operands] : nodes) {
    if (isInput) {
      values.push_back(getInput(term));
    } else if (term.isElement()) {
      values.push_back(arith::ConstantOp::create(builder, term.value.getLoc(),
                                                 getUniformValue(term.value)));
    } else if (!term.view) {
      values.push_back(term.value);
    } else {
      auto result = cast<OpResult>(term.value);
      Operation *copy = builder.clone(*result.getOwner());
      for (auto [use, node] : llvm::zip_equal(copy->getOpOperands(), operands))
        use.set(values[node]);
      values.push_back(copy->getResult(result.getResultNumber()));
    }
  }
  return values.back();
}
