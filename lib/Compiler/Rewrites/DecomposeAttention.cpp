//===- DecomposeAttention.cpp - Attention as generics ---------------------===//
//
// Each generic has the batch dimensions as its first loops. Then come Q and K,
// and in a product the columns, D or E.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Rewrites/DecomposeAttention.h"

#include "Compiler/IR/Builders.h"
#include "ConvertToSPIRV/Expr.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// The loops after those of the batch.
enum Loop : uint8_t { kQueries, kKeys, kColumns };

/// A tensor, and the loops that index its dimensions after those of the batch.
struct Operand {
  Value tensor;
  SmallVector<Loop, 2> loops;
};

using Body = function_ref<Value(OpBuilder &, ValueRange elements)>;

class Decomposer {
public:
  Decomposer(OpBuilder &builder, AttentionOp op, ShapeResolver &shapes)
      : builder(builder), loc(op.getLoc()), op(op), shapes(shapes),
        batchRank(op.getBatchRank()) {}

  Value run();

private:
  Operand buildFill(ArrayRef<Loop> loops, float number);
  AffineMap getMap(const Operand &operand, unsigned numLoops, bool isInput);
  Operand buildGeneric(ArrayRef<Operand> inputs, Operand init, Body body);
  Operand buildProduct(Operand lhs, Operand rhs, ArrayRef<Loop> loops);
  Operand buildScores(const Operand &products);
  Operand buildSoftmax(const Operand &scores);

  OpBuilder &builder;
  Location loc;
  AttentionOp op;
  ShapeResolver &shapes;
  unsigned batchRank;
};
} // namespace

Operand Decomposer::buildFill(ArrayRef<Loop> loops, float number) {
  SmallVector<Value> sizes(shapes.getSizes(op.getQuery()).drop_back(2));
  std::array<Value, 3> all = {shapes.getSizes(op.getQuery())[batchRank],
                              shapes.getSizes(op.getKey())[batchRank],
                              shapes.getSizes(op.getValue()).back()};
  for (Loop loop : loops)
    sizes.push_back(all[loop]);
  return {
      tospirv::buildFill(builder, loc, sizes, builder.getF32FloatAttr(number)),
      llvm::to_vector<2>(loops)};
}

AffineMap Decomposer::getMap(const Operand &operand, unsigned numLoops,
                             bool isInput) {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(operand.tensor.getType()).getShape();
  // Unless the operand is a mask, its last two dimensions are not broadcast.
  size_t numBroadcast = !isInput ? 0
                        : llvm::is_contained(op.getMasks(), operand.tensor) &&
                                operand.loops.back() == kKeys
                            ? shape.size()
                            : batchRank;
  SmallVector<AffineExpr> exprs;
  for (auto [dim, size] : llvm::enumerate(shape))
    exprs.push_back(
        size == 1 && dim < numBroadcast
            ? builder.getAffineConstantExpr(0)
            : builder.getAffineDimExpr(
                  dim < batchRank
                      ? dim
                      : batchRank + operand.loops[dim - batchRank]));
  return AffineMap::get(numLoops, 0, exprs, builder.getContext());
}

/// Builds a generic that reduces along the loops which `init` lacks.
Operand Decomposer::buildGeneric(ArrayRef<Operand> inputs, Operand init,
                                 Body body) {
  bool hasColumns = inputs.back().loops.back() == kColumns;
  unsigned numLoops = batchRank + (hasColumns ? 3 : 2);
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Operand &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(getMap(input, numLoops, /*isInput=*/true));
  }
  maps.push_back(getMap(init, numLoops, /*isInput=*/false));
  auto iterators = llvm::map_to_vector(llvm::seq(numLoops), [&](unsigned loop) {
    return maps.back().isFunctionOfDim(loop) ? utils::IteratorType::parallel
                                             : utils::IteratorType::reduction;
  });
  init.tensor =
      linalg::GenericOp::create(
          builder, loc, init.tensor.getType(), tensors, init.tensor, maps,
          iterators,
          [&](OpBuilder &inside, Location, ValueRange elements) {
            linalg::YieldOp::create(inside, loc, body(inside, elements));
          })
          .getResult(0);
  return init;
}

Operand Decomposer::buildProduct(Operand lhs, Operand rhs,
                                 ArrayRef<Loop> loops) {
  return buildGeneric({std::move(lhs), std::move(rhs)}, buildFill(loops, 0),
                      [&](OpBuilder &body, ValueRange elements) {
                        auto x = getExprs(body, op, elements);
                        Expr left = x[0].convert(body.getF32Type());
                        return x[2] + left * x[1].convert(body.getF32Type());
                      });
}

Operand Decomposer::buildScores(const Operand &products) {
  SmallVector<Operand> inputs = {products};
  for (Value mask : op.getMasks())
    inputs.push_back({mask, {kQueries, kKeys}});
  return buildGeneric(
      inputs, products, [&](OpBuilder &body, ValueRange elements) {
        SmallVector<Value> arguments = {elements.front()};
        for (Loop loop : {kQueries, kKeys})
          arguments.push_back(buildIndexCast(
              body, body.getI32Type(),
              linalg::IndexOp::create(body, loc, batchRank + loop)));
        llvm::append_range(arguments, elements.drop_front().drop_back());
        return cloneBlock(body, *op.getBody(), arguments).front();
      });
}

Operand Decomposer::buildSoftmax(const Operand &scores) {
  Operand max = buildGeneric(scores, buildFill(kQueries, -FLT_MAX),
                             [&](OpBuilder &body, ValueRange elements) {
                               auto x = getExprs(body, op, elements);
                               return x[1].apply<arith::MaximumFOp>(x[0]);
                             });
  Operand weights = buildGeneric({scores, max}, scores,
                                 [&](OpBuilder &body, ValueRange elements) {
                                   auto x = getExprs(body, op, elements);
                                   return (x[0] - x[1]).apply<math::ExpOp>();
                                 });
  Operand total = buildGeneric(weights, buildFill(kQueries, 0),
                               [&](OpBuilder &body, ValueRange elements) {
                                 auto x = getExprs(body, op, elements);
                                 return x[1] + x[0];
                               });
  return buildGeneric({weights, total}, weights,
                      [&](OpBuilder &body, ValueRange elements) {
                        auto x = getExprs(body, op, elements);
                        return x[0] * x[1].wrap(op.buildNormalizer(body, x[1]));
                      });
}

Value Decomposer::run() {
  Operand products =
      buildProduct({op.getQuery(), {kQueries, kColumns}},
                   {op.getKey(), {kKeys, kColumns}}, {kQueries, kKeys});
  Value sums =
      buildProduct(buildSoftmax(buildScores(products)),
                   {op.getValue(), {kKeys, kColumns}}, {kQueries, kColumns})
          .tensor;
  Value init = buildEmpty(builder, loc, op.getType(), shapes.getSizes(sums));
  return buildMap(builder, loc, sums, init,
                  [&](OpBuilder &body, ValueRange elements) {
                    return Expr(body, loc, elements.front())
                        .convert(op.getType().getElementType());
                  })
      .getResult(0);
}

Value tospirv::decomposeAttention(OpBuilder &builder, AttentionOp op,
                                  ShapeResolver &shapes) {
  return Decomposer(builder, op, shapes).run();
}
