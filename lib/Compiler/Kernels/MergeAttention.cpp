//===- MergeAttention.cpp - Merge the parts of attention ------------------===//
//
// For each row and each part of the keys, attention in parts gives the state of
// its online softmax (Emit/Skeletons/Attention.cpp), in these columns:
//
//   sums[0], ..., sums[E - 1], max, total
//
// One generic reduces those states over the parts. Another divides the sums by
// the total.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/MergeAttention.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"
#include "ConvertToSPIRV/Expr.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::tospirv;

using utils::IteratorType;

/// Merges two states of an online softmax: a sum of weighted values, the
/// greatest score, and the sum of the weights.
static SmallVector<Value> mergeStates(OpBuilder &builder, Location loc,
                                      ValueRange lhs, ValueRange rhs) {
  auto get = [&](Value value) { return Expr(builder, loc, value); };
  Expr max = (get(lhs[1]) < get(rhs[1])).select(get(rhs[1]), get(lhs[1]));
  Expr left = (get(lhs[1]) - max).apply<math::ExpOp>();
  Expr right = (get(rhs[1]) - max).apply<math::ExpOp>();
  auto add = [&](size_t n) { return get(lhs[n]) * left + get(rhs[n]) * right; };
  return {add(0), max, add(2)};
}

/// Returns the strategy for the generic that merges the parts, whose last of
/// `rank` parallel loops is along the columns. Lanes follow those, and on a GPU
/// several subgroups share the parts. The search would take that generic for a
/// matmul, and find neither.
static StrategyAttr getMergeStrategy(MLIRContext *context, unsigned rank,
                                     const TargetDescription &target) {
  constexpr int64_t kPartsInFlight = 4, kMaxReducers = 4;
  int64_t limit = std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  int64_t lanes = std::min(Machine::get(target).lanes, limit);
  bool isGPU = target.deviceKind == DeviceKind::GPU;
  int64_t reducers = isGPU && lanes * kMaxReducers <= limit ? kMaxReducers : 1;
  SmallVector<int64_t> tile(rank, 1);
  tile.push_back(isGPU ? kPartsInFlight : 1);
  auto axis =
      AxisAttr::get(context, llvm::to_vector(llvm::seq<int64_t>(rank)), lanes);
  return StrategyAttr::get(context, tile, axis, reducers,
                           /*sharedLoop=*/std::nullopt, /*staging=*/0,
                           /*matrix=*/{}, /*run=*/0,
                           /*reducersLast=*/reducers > 1, /*subgroupSize=*/0);
}

Value tospirv::mergeAttentionParts(OpBuilder &builder, AttentionOp op,
                                   Value partial, ShapeResolver &shapes) {
  Location loc = op.getLoc();
  int64_t valueSize = op.getValueSize();
  SmallVector<Value> shape(shapes.getSizes(op.getResult()));
  unsigned rank = shape.size();
  SmallVector<OpFoldResult> offsets(rank + 1, builder.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(rank + 1, builder.getIndexAttr(1));
  SmallVector<OpFoldResult> extent =
      getAsOpFoldResult(ValueRange(shapes.getSizes(partial)));
  extent.back() = builder.getIndexAttr(valueSize);
  Value sums = buildSlice(builder, loc, /*type=*/nullptr, partial, offsets,
                          extent, strides);

  // The loops are those of the result, and then the parts.
  AffineMap loops = builder.getMultiDimIdentityMap(rank + 1);
  auto readAt = [&](AffineExpr column) {
    return loops.dropResult(rank - 1).insertResult(column, rank);
  };
  SmallVector<AffineMap> maps = {
      readAt(loops.getResult(rank - 1)),
      readAt(builder.getAffineConstantExpr(valueSize)),
      readAt(builder.getAffineConstantExpr(valueSize + 1))};
  maps.append(3, loops.dropResult(rank));
  SmallVector iterators(rank, IteratorType::parallel);
  iterators.push_back(IteratorType::reduction);
  SmallVector<Value> inits;
  SmallVector<Attribute> identity;
  for (float number : {0.0F, -FLT_MAX, 0.0F}) {
    FloatAttr initial = builder.getF32FloatAttr(number);
    inits.push_back(buildFill(builder, loc, shape, initial));
    identity.push_back(initial);
  }
  auto merged = linalg::GenericOp::create(
      builder, loc, ValueRange(inits).getTypes(),
      ValueRange{sums, partial, partial}, inits, maps, iterators,
      [&](OpBuilder &body, Location, ValueRange elements) {
        auto merge = [&](OpBuilder &at, ValueRange lhs, ValueRange rhs) {
          return mergeStates(at, loc, lhs, rhs);
        };
        linalg::YieldOp::create(
            body, loc,
            buildCombination(body, loc, elements.take_back(3),
                             elements.take_front(3), identity, merge));
      });
  merged->setAttr(StrategyAttr::kAttrName,
                  getMergeStrategy(op.getContext(), rank, getTarget(op)));

  auto normalize = [&](OpBuilder &body, ValueRange elements) -> Value {
    Expr factor(body, loc, op.buildNormalizer(body, elements[1]));
    return (factor * factor.wrap(elements[0]))
        .convert(op.getType().getElementType());
  };
  return buildMap(builder, loc, {merged.getResult(0), merged.getResult(2)},
                  buildEmpty(builder, loc, op.getType(), shape), normalize)
      .getResult(0);
}
