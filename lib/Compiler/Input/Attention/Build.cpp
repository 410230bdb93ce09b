//===- Build.cpp - Make the op for attention that has been matched --------===//
//
// Each axis of the result becomes a batch dimension, except those of Q and E.
// Each operand is then a generic that computes its formula with those
// dimensions. Most such generics only transpose, and vanish in fusion. An
// operand has the size 1 wherever its formula does not vary. So where a program
// repeats each of 3 keys for 2 heads, the op has
//
//   query: tensor<3x2xQxD>    key: tensor<3x1xKxD>
//
//===----------------------------------------------------------------------===//

#include "Compiler/IR/Builders.h"
#include "Compiler/Input/Attention/Attention.h"
#include "IRUtils/Blocks.h"

using namespace mlir;
using namespace mlir::tospirv;

static bool overlap(ArrayRef<Axis> lhs, ArrayRef<Axis> rhs) {
  return llvm::any_of(lhs,
                      [&](Axis axis) { return llvm::is_contained(rhs, axis); });
}

/// Returns a dimension for each axis of `view`, and for each that has none.
static View separate(const View &view) {
  View separated;
  for (const Axes &axes : view) {
    if (axes.empty())
      separated.emplace_back();
    for (Axis axis : axes)
      separated.push_back({axis});
  }
  return separated;
}

namespace {
/// All axes in this class are refined, and none is split any more.
class AttentionBuilder {
public:
  AttentionBuilder(OpBuilder &builder, Tracer &tracer,
                   const Attention &attention)
      : builder(builder), loc(attention.result.value.getLoc()),
        math(builder, loc), tracer(tracer), attention(attention),
        keys(tracer.refine(attention.keys)),
        keyColumns(tracer.refine(attention.keyColumns)) {}

  Value run();

private:
  Axes chooseQueries(ArrayRef<Axis> rows) const;
  void chooseDimensions();
  bool isPosition(Term input, const Axes &axes) const;
  void findMasks();
  bool hasKernel() const;

  View refine(const View &view) const;
  Value reshape(Term element, const View &view);
  Value buildIndex(OpBuilder &body, const Axes &axes, const View &loops) const;
  Value buildTensor(const Formula &formula, const View &view);
  Value buildOperand(const Formula &formula, const Axes &lines,
                     const Axes &columns, size_t numBroadcast);
  Value buildScore(OpBuilder &body, ValueRange arguments) const;

  OpBuilder &builder;
  Location loc;
  IndexArithmetic math;
  Tracer &tracer;
  const Attention &attention;
  Axes keys, keyColumns, queries, valueColumns, batch;
  /// The inputs of the score that become operands.
  SmallVector<Term> masks;
};
} // namespace

//===----------------------------------------------------------------------===//
// The op's dimensions and masks
//===----------------------------------------------------------------------===//

/// Returns the axes of Q among `rows`, along which keys and values are the
/// same. Any choice is right. The best is the one whose position a mask takes,
/// and after that the longest.
Axes AttentionBuilder::chooseQueries(ArrayRef<Axis> rows) const {
  for (Term input : attention.scores.front().getInputs()) {
    Axes axes = tracer.getAxes(input);
    if (!input.isElement() && !axes.empty() &&
        llvm::all_of(axes,
                     [&](Axis axis) { return llvm::is_contained(rows, axis); }))
      return axes;
  }
  if (rows.empty())
    return {};
  auto getLength = [&](Axis axis) {
    return tracer.getConstantSize(axis).value_or(INT64_MAX);
  };
  return {*llvm::max_element(llvm::reverse(rows), [&](Axis lhs, Axis rhs) {
    return getLength(lhs) < getLength(rhs);
  })};
}

void AttentionBuilder::chooseDimensions() {
  batch = tracer.getAxes(attention.result);
  if (attention.region) {
    queries = tracer.refine(*attention.queries);
    valueColumns = tracer.refine(*attention.valueColumns);
  } else {
    Axes ofScore = tracer.getAxes(attention.scores.front());
    Axes ofKeys = tracer.getAxes(attention.key), rows;
    ofKeys.append(tracer.getAxes(attention.value));
    for (Axis axis : batch) {
      if (!llvm::is_contained(ofScore, axis))
        valueColumns.push_back(axis);
      else if (!llvm::is_contained(ofKeys, axis))
        rows.push_back(axis);
    }
    queries = chooseQueries(rows);
  }
  llvm::erase_if(batch, [&](Axis axis) {
    return overlap(axis, queries) || overlap(axis, valueColumns);
  });
}

bool AttentionBuilder::isPosition(Term input, const Axes &axes) const {
  return !input.isElement() && tracer.getAxes(input) == axes;
}

void AttentionBuilder::findMasks() {
  for (const Formula &formula : attention.scores)
    for (Term input : formula.getInputs())
      if (!tracer.isSame(input, attention.product) &&
          !isPosition(input, queries) && !isPosition(input, keys) &&
          llvm::none_of(masks,
                        [&](Term mask) { return tracer.isSame(mask, input); }))
        masks.push_back(input);
}

bool AttentionBuilder::hasKernel() const {
  auto fits = [&](const Axes &columns) {
    return AttentionOp::isHeadSize(
        tracer.getConstantSize(columns).value_or(ShapedType::kDynamic));
  };
  return fits(keyColumns) && fits(valueColumns) &&
         llvm::all_of(masks, [](Term mask) {
           return !mask.isElement() ||
                  getElementTypeOrSelf(mask.value).isSignlessIntOrFloat();
         });
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

View AttentionBuilder::refine(const View &view) const {
  return llvm::map_to_vector<4>(
      view, [&](const Axes &axes) { return tracer.refine(axes); });
}

/// Returns the tensor of `element` with the dimensions of `view`, which has the
/// same axes in the same order.
Value AttentionBuilder::reshape(Term element, const View &view) {
  View from = refine(*element.view);
  if (from == view)
    return element.value;
  // A kernel needs no division for a dimension that keeps the value of its
  // size.
  SmallVector<Value> sizes = llvm::map_to_vector(view, [&](const Axes &axes) {
    const Axes *same = llvm::find(from, axes);
    return same == from.end() || tracer.getConstantSize(axes)
               ? tracer.buildSize(math, axes)
               : tracer.getShapes().getSizes(
                     element.value)[same - from.begin()];
  });
  return ReshapeOp::create(builder, loc, getTensorType(sizes, element.value),
                           element.value, sizes);
}

/// Builds the position along `axes`, in a generic with `loops`.
Value AttentionBuilder::buildIndex(OpBuilder &body, const Axes &axes,
                                   const View &loops) const {
  IndexArithmetic inside(body, loc);
  Value position = inside.constant(0);
  for (Axis axis : axes)
    position = inside.add(
        inside.mul(position, tracer.buildSize(inside, axis)),
        linalg::IndexOp::create(body, loc,
                                llvm::find(loops, Axes{axis}) - loops.begin()));
  return position;
}

/// Builds a tensor with the dimensions of `view`, and the elements of
/// `formula`. A formula that is only an index gives i32.
Value AttentionBuilder::buildTensor(const Formula &formula, const View &view) {
  Term root = formula.nodes.back().term;
  if (formula.nodes.back().isInput && root.isElement() &&
      tracer.getAxes(root) == tracer.flatten(view))
    return reshape(root, view);

  View loops = separate(view);
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (Term input : formula.getInputs()) {
    if (!input.isElement())
      continue;
    View dims = separate(refine(*input.view));
    inputs.push_back(reshape(input, dims));
    auto exprs = llvm::map_to_vector(dims, [&](const Axes &axes) {
      return axes.empty() ? builder.getAffineConstantExpr(0)
                          : builder.getAffineDimExpr(llvm::find(loops, axes) -
                                                     loops.begin());
    });
    maps.push_back(AffineMap::get(loops.size(), 0, exprs, loc.getContext()));
  }
  maps.push_back(builder.getMultiDimIdentityMap(loops.size()));
  SmallVector<Value> sizes = llvm::map_to_vector(
      loops, [&](const Axes &axes) { return tracer.buildSize(math, axes); });
  RankedTensorType type = getTensorType(sizes, root.value);
  if (type.getElementType().isIndex())
    type = type.clone(builder.getI32Type());

  auto buildBody = [&](OpBuilder &body, Location, ValueRange elements) {
    Value element = formula.build(body, [&](Term input) {
      if (!input.isElement())
        return buildIndex(body, tracer.getAxes(input), loops);
      Value next = elements.front();
      elements = elements.drop_front();
      return next;
    });
    linalg::YieldOp::create(
        body, loc, buildIndexCast(body, type.getElementType(), element));
  };
  auto generic = linalg::GenericOp::create(
      builder, loc, type, inputs, buildEmpty(builder, loc, type, sizes), maps,
      SmallVector(loops.size(), utils::IteratorType::parallel), buildBody);
  return reshape(tracer.getElement(generic.getResult(0), loops), view);
}

/// Builds an operand whose last two dimensions are `lines` and `columns`, and
/// whose first `numBroadcast` may be broadcast.
Value AttentionBuilder::buildOperand(const Formula &formula, const Axes &lines,
                                     const Axes &columns, size_t numBroadcast) {
  View view =
      llvm::map_to_vector<4>(batch, [](Axis axis) { return Axes{axis}; });
  view.append({lines, columns});
  Axes varying = tracer.getAxes(formula);
  for (Axes &axes : MutableArrayRef(view).take_front(numBroadcast))
    if (!overlap(axes, varying))
      axes.clear();
  // The sizes of the op's columns must be static in its types too.
  Value tensor = buildTensor(formula, view);
  auto shape = llvm::map_to_vector(view, [&](const Axes &axes) {
    return tracer.getConstantSize(axes).value_or(ShapedType::kDynamic);
  });
  auto type = cast<ShapedType>(tensor.getType());
  for (auto [size, known] : llvm::zip_equal(shape, type.getShape()))
    size = std::max(size, known);
  return builder.createOrFold<tensor::CastOp>(loc, type.clone(shape), tensor);
}

//===----------------------------------------------------------------------===//
// The op
//===----------------------------------------------------------------------===//

Value AttentionBuilder::buildScore(OpBuilder &body,
                                   ValueRange arguments) const {
  auto findArgument = [&](Term input) -> size_t {
    if (tracer.isSame(input, attention.product))
      return AttentionOp::kProduct;
    if (isPosition(input, queries))
      return AttentionOp::kQuery;
    if (isPosition(input, keys))
      return AttentionOp::kKey;
    auto isInput = [&](Term mask) { return tracer.isSame(mask, input); };
    return AttentionOp::kFirstMask +
           (llvm::find_if(masks, isInput) - masks.begin());
  };
  SmallVector<Value> values(arguments.take_front(AttentionOp::kFirstMask));
  for (const Formula &formula : attention.scores)
    values.push_back(formula.build(body, [&](Term input) {
      return buildIndexCast(body, getElementTypeOrSelf(input.value),
                            arguments[findArgument(input)]);
    }));
  return attention.region ? cloneBlock(body, *attention.region, values).front()
                          : values.back();
}

/// Returns the formula that is `input` alone.
static Formula getFormula(Term input) { return {{{input, /*isInput=*/true}}}; }

Value AttentionBuilder::run() {
  chooseDimensions();
  findMasks();
  if (!hasKernel())
    return nullptr;

  Value query = buildOperand(attention.query, queries, keyColumns, 0);
  Value key = buildOperand(attention.key, keys, keyColumns, batch.size());
  Value value = buildOperand(attention.value, keys, valueColumns, batch.size());
  SmallVector<Value> maskTensors = llvm::map_to_vector(masks, [&](Term mask) {
    return buildOperand(getFormula(mask), queries, keys, batch.size() + 2);
  });
  View view =
      llvm::map_to_vector<4>(batch, [](Axis axis) { return Axes{axis}; });
  view.append({queries, valueColumns});
  Value original = attention.result.value;
  SmallVector<int64_t> shape(cast<ShapedType>(query.getType()).getShape());
  shape.back() = cast<ShapedType>(value.getType()).getShape().back();
  Value result = AttentionOp::create(
      builder, loc, cast<ShapedType>(original.getType()).clone(shape), query,
      key, value, maskTensors, attention.isSafe,
      [&](OpBuilder &body, ValueRange arguments) {
        return buildScore(body, arguments);
      });
  result = buildTensor(getFormula(tracer.getElement(result, view)),
                       refine(*attention.result.view));
  return builder.createOrFold<tensor::CastOp>(loc, original.getType(), result);
}

Value tospirv::buildAttention(OpBuilder &builder, Tracer &tracer,
                              const Attention &attention) {
  return AttentionBuilder(builder, tracer, attention).run();
}
