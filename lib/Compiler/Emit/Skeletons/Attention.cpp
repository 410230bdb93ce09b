//===- Attention.cpp - The kernel of attention ----------------------------===//
//
// A softmax subtracts the greatest score of a row before it exponentiates, and
// so seems to need all scores first. An *online* softmax subtracts the greatest
// so far, and corrects its sums whenever that grows:
//
//   max = lowest, total = 0, sums[:] = 0
//   for each key:
//     score  = region(dot(query, key))
//     decay  = exp(max - new max),  where new max = maximum(max, score)
//     weight = exp(score - new max) / K
//     total   = total   * decay + weight
//     sums[:] = sums[:] * decay + weight * value[:]
//   result[:] = sums[:] / total
//
// The maximum starts at the lowest finite float, since minus infinity would
// give NaN for a masked first key. The division by K, the number of keys, drops
// out at the end, and keeps the sums from overflowing where the result does
// not.
//
// A *row* is one query. A *team* of lanes computes a few rows that have the
// same keys, and so loads each key and value once for all of them. Each lane
// keeps a share of the elements of the queries and the sums, its *columns*, in
// registers. Only the dot products pass between lanes, by shuffles.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Attention.h"

#include "Compiler/Emit/KnownSizes.h"
#include "Compiler/Emit/Merger.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Strategy/AttentionStrategies.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "ConvertToSPIRV/Expr.h"

#include <cfloat>

using namespace mlir;
using namespace mlir::tospirv;

/// A score this far below another has a weight of exactly 0. In f32 that holds
/// from 104 on; the rest is room for rounding the difference.
static constexpr double kNegligibleDistance = 256;

namespace {
using Exprs = SmallVector<Expr, 0>;

/// One of the rows of this invocation.
struct Row {
  /// The indices in the batch dimensions, and then that of the query.
  Indices indices;
  /// Whether this team stores the row, or null if it always does. A team that
  /// lies past the last row repeats that one.
  Value isOwn;
  /// This lane's columns of the query.
  Exprs query;
};

/// What a row carries from one key to the next.
struct State {
  Expr max, total;
  Exprs sums;
};

class AttentionEmitter {
public:
  AttentionEmitter(AttentionOp op, AttentionStrategyAttr strategy,
                   KernelBuilder &kernel)
      : op(op), strategy(strategy), kernel(kernel),
        math(kernel.getIndexBuilder()), builder(kernel.getBuilder()),
        loc(kernel.getLoc()),
        numKeys(kernel.getSizes(op.getKey())[op.getBatchRank()]) {}

  void run();

private:
  Expr wrap(Value value) const { return {builder, loc, value}; }
  Expr constant(double number) const;
  Expr toI32(const Index &index) const;
  Expr toFloat(const Index &index) const;

  void launch();
  Indices getColumns(Value tensor, const Index &member, int64_t members) const;
  Value emitBroadcast(Value tensor, Indices indices);
  Exprs emitColumns(Value tensor, Indices indices, ArrayRef<Index> columns);
  Exprs emitKeyOrValue(Value tensor, const Index &key);
  void sumOverTeam(Exprs &terms);
  Expr emitScore(Expr product, const Row &row, const Index &key);

  Values scanMasks(Expr bound);
  std::pair<Index, Index> findUnmaskedKeys();

  Exprs emitProducts(ArrayRef<Index> keys);
  void emitStep(ArrayRef<Index> keys, ArrayRef<Expr> shares,
                MutableArrayRef<State> states);
  SmallVector<State> unflatten(ArrayRef<Value> values) const;
  SmallVector<State> emitLoop();
  void store(const Row &row, const State &state);

  AttentionOp op;
  AttentionStrategyAttr strategy;
  KernelBuilder &kernel;
  IndexBuilder &math;
  OpBuilder &builder;
  Location loc;
  Index numKeys;

  /// This invocation's place in its team, and the team's part of the keys.
  Index lane, part;
  SmallVector<Row, 0> rows;
};
} // namespace

Expr AttentionEmitter::constant(double number) const {
  return wrap(arith::ConstantOp::create(
      builder, loc, builder.getFloatAttr(builder.getF32Type(), number)));
}

Expr AttentionEmitter::toI32(const Index &index) const {
  return wrap(
      buildIndexCast(builder, builder.getI32Type(), math.materialize(index)));
}

Expr AttentionEmitter::toFloat(const Index &index) const {
  return toI32(index).to<arith::UIToFPOp>(builder.getF32Type());
}

/// These two ignore NaN, which reaches the result by the weights.
static Expr larger(const Expr &known, const Expr &other) {
  return (other > known).select(other, known);
}
static Expr smaller(const Expr &known, const Expr &other) {
  return (other < known).select(other, known);
}

//===----------------------------------------------------------------------===//
// Who computes what
//===----------------------------------------------------------------------===//

/// Launches the kernel, and finds the rows and the part of this invocation. A
/// workgroup stays within one batch of keys, so that the driver can tell when
/// all lanes load from the same address.
void AttentionEmitter::launch() {
  // The queries of a group of heads are neighbouring rows, since they have the
  // same position and so the same mask.
  unsigned batchRank = op.getBatchRank();
  SmallVector<unsigned> keyDims, rowDims = {batchRank};
  for (unsigned dim : llvm::seq(batchRank))
    (op.isRowDim(dim) ? rowDims : keyDims).push_back(dim);
  Indices sizes = kernel.getSizes(op.getQuery());
  auto getSizes = [&](ArrayRef<unsigned> dims) {
    return llvm::map_to_vector<4>(dims, [&](unsigned d) { return sizes[d]; });
  };
  int64_t tileSize = strategy.getRows(), numParts = op.getParts().value_or(1);
  Index numRows = math.product(getSizes(rowDims));
  Index numTiles = math.ceilDiv(numRows, tileSize);

  Indices grid = getSizes(keyDims);
  grid.push_back(math.ceilDiv(numParts, strategy.getPartTeams()));
  grid.push_back(math.ceilDiv(numTiles, strategy.getRowTeams()));
  Workgroup &workgroup = kernel.launch(
      math.product(grid), strategy.getWorkgroupSize(),
      strategy.getLanes() > 1 || strategy.getSharesLoads() || op.getBound());
  Indices block = math.delinearize(workgroup.getId(), grid);
  Indices member = math.delinearize(
      workgroup.getInvocation(),
      {strategy.getPartTeams(), strategy.getRowTeams(), strategy.getLanes()});
  lane = member[2];
  Index tile = block.pop_back_val() * strategy.getRowTeams() + member[1];
  part = block.pop_back_val() * strategy.getPartTeams() + member[0];
  Value hasPart = math.isBelow(part, numParts);
  part = math.min(part, numParts - 1);

  bool hasWholeTiles = getCommonDivisor(numRows, tileSize) == tileSize;
  for (int64_t number : llvm::seq(tileSize)) {
    Index position = tile * tileSize + number;
    Row &row = rows.emplace_back();
    row.isOwn =
        math.both(hasPart, hasWholeTiles ? math.isBelow(tile, numTiles)
                                         : math.isBelow(position, numRows));
    position = hasWholeTiles ? math.min(tile, numTiles - 1) * tileSize + number
                             : math.min(position, numRows - 1);
    row.indices.resize(batchRank + 1);
    for (auto [dim, index] : llvm::zip_equal(keyDims, block))
      row.indices[dim] = index;
    for (auto [dim, index] : llvm::zip_equal(
             rowDims, math.delinearize(position, getSizes(rowDims))))
      row.indices[dim] = index;
  }
}

/// Returns the columns of `member`, if `members` lanes share the last dimension
/// of `tensor`. They take turns, each with as many columns as one load gets.
Indices AttentionEmitter::getColumns(Value tensor, const Index &member,
                                     int64_t members) const {
  auto type = cast<ShapedType>(tensor.getType());
  int64_t run = getColumnRun(type, members, Machine::get(kernel.getTarget()));
  Indices columns;
  for (int64_t number : llvm::seq(type.getShape().back() / members))
    columns.push_back((member + number / run * members) * run + number % run);
  return columns;
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

/// Returns an element of an operand whose dimensions of size 1 are broadcast.
Value AttentionEmitter::emitBroadcast(Value tensor, Indices indices) {
  for (auto [index, size] :
       llvm::zip_equal(indices, cast<ShapedType>(tensor.getType()).getShape()))
    if (size == 1)
      index = 0;
  return kernel.emit(tensor, indices);
}

/// Returns this lane's `columns` of one query, key or value, in f32.
Exprs AttentionEmitter::emitColumns(Value tensor, Indices indices,
                                    ArrayRef<Index> columns) {
  indices.emplace_back();
  return llvm::map_to_vector<0>(columns, [&](const Index &column) {
    indices.back() = column;
    return wrap(emitBroadcast(tensor, indices)).convert(builder.getF32Type());
  });
}

Exprs AttentionEmitter::emitKeyOrValue(Value tensor, const Index &key) {
  Indices indices = rows.front().indices;
  indices.back() = key;
  if (!strategy.getSharesLoads())
    return emitColumns(tensor, indices,
                       getColumns(tensor, lane, strategy.getLanes()));

  // Each lane of the subgroup loads a share, and passes it to all others.
  Workgroup &workgroup = *kernel.getWorkgroup();
  int64_t members = workgroup.getSubgroupSize();
  Exprs own = emitColumns(tensor, indices,
                          getColumns(tensor, workgroup.getLane(), members));
  Exprs all(own.size() * members, own.front());
  for (int64_t source : llvm::seq(members))
    for (auto [column, element] :
         llvm::zip_equal(getColumns(tensor, source, members), own))
      all[column.constant] = wrap(workgroup.broadcast(element, source));
  return all;
}

/// Replaces each of `terms` with its sum over the lanes of the team.
void AttentionEmitter::sumOverTeam(Exprs &terms) {
  if (strategy.getLanes() == 1)
    return;
  Merger merger(*kernel.getWorkgroup(), strategy.getLanes(), /*stride=*/1);
  auto add = [&](OpBuilder &, ValueRange lhs, ValueRange rhs) -> Values {
    return {wrap(lhs.front()) + wrap(rhs.front())};
  };
  for (Expr &term : terms) {
    Merger::State state{{term}, add, gpu::AllReduceOperation::ADD};
    merger.merge(state);
    term = wrap(state.values.front());
  }
}

Expr AttentionEmitter::emitScore(Expr product, const Row &row,
                                 const Index &key) {
  Block &body = *op.getBody();
  Indices indices = row.indices;
  indices.push_back(key);
  IRMapping mapping;
  mapping.map(body.getArgument(AttentionOp::kProduct), Value(product));
  mapping.map(body.getArgument(AttentionOp::kQuery),
              Value(toI32(row.indices.back())));
  mapping.map(body.getArgument(AttentionOp::kKey), Value(toI32(key)));
  for (auto [argument, mask] :
       llvm::zip_equal(body.getArguments().drop_front(AttentionOp::kFirstMask),
                       op.getMasks()))
    mapping.map(argument, emitBroadcast(mask, indices));
  return wrap(kernel.emitBlock(body, mapping).front());
}

//===----------------------------------------------------------------------===//
// Skipping masked keys
//
// A key with a weight of 0 may be left out, unless its value has an infinity or
// a NaN, which would make the result NaN. The op's `bound` tells whether any
// has. It also limits the products of each query, to some range [-b, b]. An op
// has a bound only if its region is monotonic in the product, so the region at
// -b and b limits each score, with no need to load the key.
//===----------------------------------------------------------------------===//

/// Returns the first key that may have a weight in one of this invocation's
/// rows, and the one after the last.
Values AttentionEmitter::scanMasks(Expr bound) {
  Exprs limits;
  for (const Row &row : rows) {
    Expr length = constant(0);
    for (const Expr &element : row.query)
      length = length + element.apply<math::AbsFOp>();
    limits.push_back(length);
  }
  sumOverTeam(limits);
  // The factor is room for rounding.
  for (Expr &limit : limits)
    limit = limit * bound * 2;

  // For each row, the loop carries a score that one of its keys has reached.
  Values carried(rows.size(), constant(-FLT_MAX));
  carried.append({toI32(numKeys), toI32(0)});
  emitFor(math, 0, numKeys, 1, carried, [&](const Index &key, Values &now) {
    Value areMasked;
    for (auto [row, limit, reached] : llvm::zip(rows, limits, now)) {
      Expr low = emitScore(-limit, row, key), high = emitScore(limit, row, key);
      Expr negligible = wrap(reached) - kNegligibleDistance;
      areMasked = math.both(areMasked, (limit < HUGE_VAL) & (low < negligible) &
                                           (high < negligible));
      reached = larger(wrap(reached), smaller(low, high));
    }
    Value &first = now[rows.size()], &end = now.back();
    first =
        wrap(areMasked).select(wrap(first), smaller(wrap(first), toI32(key)));
    end = wrap(areMasked).select(wrap(end), toI32(key + 1));
  });
  return Values(ArrayRef(carried).take_back(2));
}

/// Returns the range of keys that this invocation's subgroup goes through, or
/// its workgroup if there are no subgroups.
std::pair<Index, Index> AttentionEmitter::findUnmaskedKeys() {
  Expr bound = wrap(kernel.emit(op.getBound(), {}));
  Type i32 = builder.getI32Type();
  Values range = emitIf(
      math, bound < HUGE_VAL, {i32, i32}, [&] { return scanMasks(bound); },
      [&]() -> Values { return {toI32(0), toI32(numKeys)}; });

  Workgroup &workgroup = *kernel.getWorkgroup();
  int64_t lanes = workgroup.getSubgroupSize();
  auto unite = [&](OpBuilder &, ValueRange lhs, ValueRange rhs) -> Values {
    return {smaller(wrap(lhs[0]), wrap(rhs[0])),
            larger(wrap(lhs[1]), wrap(rhs[1]))};
  };
  range = workgroup.reduce(range, unite, lanes ? lanes : workgroup.getSize());
  auto toIndex = [&](Value end) {
    // On lavapipe, the loop is fast only if all lanes are known to have the
    // same range (Quirks/MaskedIterations.h). A broadcast shows that.
    if (lanes)
      end = gpu::SubgroupBroadcastOp::create(builder, loc, end, toI32(0),
                                             gpu::BroadcastType::specific_lane);
    return math.addVariable(
        buildIndexCast(builder, builder.getIndexType(), end), numKeys + 1);
  };
  return {toIndex(range[0]), toIndex(range[1])};
}

//===----------------------------------------------------------------------===//
// The loop over the keys
//===----------------------------------------------------------------------===//

/// Returns the product of each row with each of `keys`, row by row.
Exprs AttentionEmitter::emitProducts(ArrayRef<Index> keys) {
  auto elements = llvm::map_to_vector(
      keys, [&](const Index &key) { return emitKeyOrValue(op.getKey(), key); });
  Exprs products(rows.size() * keys.size(), constant(0));
  for (size_t column : llvm::seq(elements.front().size())) {
    Expr *product = products.begin();
    for (const Row &row : rows) {
      for (const Exprs &key : elements) {
        *product = row.query[column].apply<math::FmaOp>(key[column], *product);
        ++product;
      }
    }
  }
  sumOverTeam(products);
  return products;
}

/// Adds `keys` to the `states` of the rows. `shares` has a factor for the
/// weight of each key.
void AttentionEmitter::emitStep(ArrayRef<Index> keys, ArrayRef<Expr> shares,
                                MutableArrayRef<State> states) {
  Exprs products = emitProducts(keys), decays;
  ArrayRef<Expr> remaining = products;
  SmallVector<Exprs> weights;
  for (auto [row, state] : llvm::zip_equal(rows, states)) {
    Exprs &own = weights.emplace_back();
    Expr before = state.max;
    for (const Index &key : keys) {
      own.push_back(emitScore(remaining.consume_front(), row, key));
      state.max = larger(state.max, own.back());
    }
    decays.push_back((before - state.max).apply<math::ExpOp>());
    state.total = state.total * decays.back();
    for (auto [weight, share] : llvm::zip_equal(own, shares)) {
      weight = (weight - state.max).apply<math::ExpOp>() * share;
      state.total = state.total + weight;
    }
  }

  auto values = llvm::map_to_vector(keys, [&](const Index &key) {
    return emitKeyOrValue(op.getValue(), key);
  });
  for (size_t column : llvm::seq(values.front().size())) {
    for (auto [state, decay, own] : llvm::zip_equal(states, decays, weights)) {
      Expr &sum = state.sums[column];
      sum = sum * decay;
      for (auto [weight, value] : llvm::zip_equal(own, values))
        sum = weight.apply<math::FmaOp>(value[column], sum);
    }
  }
}

static Values flatten(ArrayRef<State> states) {
  Values values;
  for (const State &state : states) {
    values.append({state.max, state.total});
    llvm::append_range(values, state.sums);
  }
  return values;
}

SmallVector<State> AttentionEmitter::unflatten(ArrayRef<Value> values) const {
  size_t length = values.size() / rows.size();
  SmallVector<State> states;
  for (; !values.empty(); values = values.drop_front(length))
    states.push_back(
        {wrap(values[0]), wrap(values[1]),
         llvm::map_to_vector<0>(values.slice(2, length - 2),
                                [&](Value v) { return wrap(v); })});
  return states;
}

/// Returns the states of the rows after this team's part of the keys.
SmallVector<State> AttentionEmitter::emitLoop() {
  // All parts take the same number of whole steps, and so may pass the end.
  // Those steps repeat the last key, and its copies share its weight. To give
  // them none would make NaN of an infinite value.
  int64_t step = strategy.getKeys(), numParts = op.getParts().value_or(1);
  Index length = math.ceilDiv(numKeys, numParts * step) * step;
  Index excess = length * numParts - numKeys, last = numKeys - 1;
  // Rounded to a power of two, 1 / K changes no digit of a weight.
  constexpr uint32_t kExponentBits = 0x7F800000;
  Expr share = ((constant(1) / toFloat(numKeys)).getBits() & kExponentBits)
                   .to<arith::BitcastOp>(builder.getF32Type());
  Expr lastShare = share / toFloat(excess + 1);

  Index start = 0, end = length;
  if (op.getBound()) {
    std::tie(start, end) = findUnmaskedKeys();
    start = math.div(start, step) * step;
    end = math.ceilDiv(end, step) * step;
  }
  // Without keys, the result is an empty sum and not 0 / 0.
  Expr zero = constant(0);
  State initial{constant(-FLT_MAX), toI32(numKeys).eq(0).select(1, zero),
                Exprs(op.getValueSize() / strategy.getLanes(), zero)};
  Values carried = flatten(SmallVector<State>(rows.size(), initial));
  emitFor(math, start, end, step, carried, [&](const Index &at, Values &now) {
    Indices keys;
    Exprs shares;
    for (int64_t number : llvm::seq(step)) {
      Index key = math.mul(part, length) + at + number;
      Value isEarlier = excess == 0 ? Value() : math.isBelow(key, last);
      keys.push_back(isEarlier ? math.min(key, last) : key);
      shares.push_back(isEarlier ? wrap(isEarlier).select(share, lastShare)
                                 : share);
    }
    SmallVector<State> states = unflatten(now);
    emitStep(keys, shares, states);
    now = flatten(states);
  });
  return unflatten(carried);
}

void AttentionEmitter::store(const Row &row, const State &state) {
  auto storeAt = [&](const Index &column, const Expr &element) {
    Indices indices = row.indices;
    if (op.getParts())
      indices.push_back(part);
    indices.push_back(column);
    kernel.storeResult(op->getOpResult(0), indices,
                       element.convert(op.getType().getElementType()));
  };
  Indices columns = getColumns(op.getValue(), lane, strategy.getLanes());
  if (!op.getParts()) {
    Expr factor = wrap(op.buildNormalizer(builder, state.total));
    for (auto [column, sum] : llvm::zip_equal(columns, state.sums))
      storeAt(column, sum * factor);
    return;
  }
  for (auto [column, sum] : llvm::zip_equal(columns, state.sums))
    storeAt(column, sum);
  emitIf(math, math.isBelow(lane, 1), {}, [&] {
    // The padding is stored too, so that all stores can be wide.
    for (int64_t number : llvm::seq(AttentionOp::kPartColumns))
      storeAt(op.getValueSize() + number,
              number == 0 ? state.max : state.total);
    return Values();
  });
}

void AttentionEmitter::run() {
  launch();
  Indices columns = getColumns(op.getKey(), lane, strategy.getLanes());
  for (Row &row : rows)
    row.query = emitColumns(op.getQuery(), row.indices, columns);
  SmallVector<State> states = emitLoop();
  for (size_t number : llvm::seq(rows.size()))
    emitIf(math, rows[number].isOwn, {}, [&] {
      store(rows[number], states[number]);
      return Values();
    });
}

void tospirv::emitAttentionKernel(AttentionOp op,
                                  AttentionStrategyAttr strategy,
                                  KernelBuilder &kernel) {
  AttentionEmitter(op, strategy, kernel).run();
}
