//===- PlanAttention.cpp - The launches of attention ----------------------===//
//
// The kernel of attention spreads its *rows*, the queries that have the same
// keys, over the device, and each goes through all keys in turn. This pass
// changes that for two cases.
//
// With few rows, as for one query against a long cache, most of the device
// would be idle. So the keys are cut into parts, and a second kernel merges the
// results of those. If the sizes are dynamic, the host chooses:
//
//   scf.if %has_few_rows {
//     %parts = tospirv.attention %q, %k, %v {few_rows, parts = 16}
//     linalg.generic ins(%parts) ...
//   } else {
//     tospirv.attention %q, %k, %v
//   }
//
// With many queries and a mask that differs between them, such as a causal one,
// the kernel should skip the keys that are masked. For that it needs a *bound*
// on their elements and those of the values, which a reduction supplies.
//
// On a GPU, the kernel is fast only if lanes can share a query. For a target
// without shuffles, the op is therefore decomposed, unless its scores are
// large.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/AttentionOps.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/Kernels/CopyProducers.h"
#include "Compiler/Kernels/MergeAttention.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "Compiler/Rewrites/DecomposeAttention.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Expr.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PLANATTENTIONPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;
using utils::IteratorType;

/// With fewer queries, a causal mask hides too few whole tiles of the scores to
/// pay for the launches that find the bound.
static constexpr int64_t kMinQueriesToSkip = 128;
/// Where a driver limits loops, a dynamic number of keys beyond that limit gets
/// at least this many parts. That serves a million keys on lavapipe 22.
static constexpr int64_t kPartsForLoopLimit = 16;
/// From this many rows and keys on, scores are large: with heads of 64, they
/// take more memory than all operands together.
static constexpr int64_t kManyScores = 256;

namespace {
/// When to cut the keys into parts, on one kind of device.
struct Thresholds {
  /// The most rows that count as few.
  int64_t fewRows;
  /// The fewest keys that are worth a second launch, and the fewest in a part.
  int64_t keysToCut, partKeys;
};

/// Lavapipe computes 8 rows in the lanes of a subgroup, and a launch costs it
/// as much as some hundred keys.
constexpr Thresholds kCPUThresholds = {8, 1024, 256};
/// Estimates. A part should read several times the bytes of its results.
constexpr Thresholds kGPUThresholds = {32, 64, 16};

/// Builds what replaces one op.
class Planner {
public:
  explicit Planner(AttentionOp op)
      : op(op), target(getTarget(op)), machine(Machine::get(target)),
        thresholds(target.deviceKind == DeviceKind::CPU ? kCPUThresholds
                                                        : kGPUThresholds),
        builder(op), loc(op.getLoc()), math(builder, op, shapes),
        sizes(shapes.getSizes(op.getQuery())),
        numKeys(shapes.getSizes(op.getKey())[op.getBatchRank()]),
        numRows(math.constant(1)) {
    for (unsigned dim : llvm::seq(op.getBatchRank() + 1))
      if (op.isRowDim(dim))
        numRows = math.mul(numRows, sizes[dim]);
  }

  Value run();

private:
  Value isAtLeast(Value size, int64_t bound);
  Value choose(Value condition, Type type, function_ref<Value()> ifTrue,
               function_ref<Value()> ifFalse);
  AttentionOp copyOp(bool hasFewRows);
  Value buildMaximum(ValueRange tensors, Value bound);
  Value buildBound(AttentionOp reader);
  Value buildWhole(bool hasFewRows);
  Value buildInParts(bool hasFewRows, int64_t numParts);
  int64_t countParts(bool hasFewRows);
  Value buildForm(bool hasFewRows);

  AttentionOp op;
  const TargetDescription &target;
  Machine machine;
  Thresholds thresholds;
  OpBuilder builder;
  Location loc;
  ShapeResolver shapes;
  SizeBuilder math;
  /// Those of the query.
  SmallVector<Value> sizes;
  Value numKeys, numRows;
};
} // namespace

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

Value Planner::isAtLeast(Value size, int64_t bound) {
  return math.compare(Predicate::uge, size, math.constant(bound));
}

/// Builds a branch of the host, or one side if `condition` is a constant.
Value Planner::choose(Value condition, Type type, function_ref<Value()> ifTrue,
                      function_ref<Value()> ifFalse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? ifTrue() : ifFalse();
  auto branch = scf::IfOp::create(builder, loc, type, condition,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, loc, ifTrue());
  builder.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(builder, loc, ifFalse());
  return branch.getResult(0);
}

/// Copies the op. Fusion does not move work into a branch, so there the copy
/// gets producers of its own.
AttentionOp Planner::copyOp(bool hasFewRows) {
  IRMapping mapping;
  if (builder.getBlock() != op->getBlock())
    for (Value operand : op->getOperands())
      mapping.map(operand, copyProducers(builder, op, operand).front());
  auto copy = cast<AttentionOp>(builder.clone(*op, mapping));
  copy.setFewRows(hasFewRows);
  return copy;
}

//===----------------------------------------------------------------------===//
// All keys in one part
//===----------------------------------------------------------------------===//

/// Whether the score only rises or only falls with the product, whatever the
/// masks and the positions are.
static bool isMonotonic(AttentionOp op) {
  using namespace arith;
  Value value = op.getBody()->getArgument(AttentionOp::kProduct);
  while (value.hasOneUse()) {
    OpOperand &use = *value.use_begin();
    Operation *user = use.getOwner();
    if (isa<YieldOp>(user))
      return user->getBlock() == op.getBody();
    if (!isa<AddFOp, ExtFOp, MulFOp, NegFOp, SelectOp, SubFOp, TruncFOp>(
            user) &&
        !(isa<DivFOp>(user) && use.getOperandNumber() == 0))
      return false;
    value = user->getResult(0);
  }
  return false;
}

/// Whether different queries may have different keys masked.
static bool masksByQuery(AttentionOp op) {
  return !op.getBody()->getArgument(AttentionOp::kQuery).use_empty() ||
         llvm::any_of(op.getMasks().getTypes(), [&](Type type) {
           return cast<ShapedType>(type).getDimSize(op.getBatchRank()) != 1;
         });
}

/// Builds the greatest of `bound` and the magnitudes in `tensors`, which have
/// the same sizes.
Value Planner::buildMaximum(ValueRange tensors, Value bound) {
  unsigned rank = sizes.size();
  SmallVector<AffineMap> maps(tensors.size(),
                              builder.getMultiDimIdentityMap(rank));
  maps.push_back(AffineMap::get(rank, 0, builder.getContext()));
  auto buildBody = [&](OpBuilder &body, Location, ValueRange elements) {
    Value max;
    for (Value element : elements) {
      Expr size = Expr(body, loc, element).convert(body.getF32Type());
      if (element != elements.back())
        size = size.apply<math::AbsFOp>();
      max = max ? size.apply<arith::MaximumFOp>(size.wrap(max)) : size;
    }
    linalg::YieldOp::create(body, loc, max);
  };
  return linalg::GenericOp::create(
             builder, loc, bound.getType(), tensors, bound, maps,
             SmallVector(rank, IteratorType::reduction), buildBody)
      .getResult(0);
}

/// Builds the greatest magnitude in the keys and values of `reader`.
Value Planner::buildBound(AttentionOp reader) {
  Value zero = buildFill(builder, loc, {}, builder.getF32FloatAttr(0));
  TypedValue<RankedTensorType> key = reader.getKey(), value = reader.getValue();
  if (key.getType().getShape() == value.getType().getShape())
    return buildMaximum({key, value}, zero);
  return buildMaximum(value, buildMaximum(key, zero));
}

Value Planner::buildWhole(bool hasFewRows) {
  AttentionOp whole = copyOp(hasFewRows);
  if (hasFewRows || !masksByQuery(op) || !isMonotonic(op))
    return whole;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(whole);
  Value isWorthIt = isAtLeast(sizes[op.getBatchRank()], kMinQueriesToSkip);
  if (isZeroInteger(isWorthIt))
    return whole;
  auto type = RankedTensorType::get({}, builder.getF32Type());
  whole.getBoundMutable().assign(choose(
      isWorthIt, type, [&] { return buildBound(whole); },
      [&] {
        return arith::ConstantOp::create(
            builder, loc, DenseElementsAttr::get(type, HUGE_VALF));
      }));
  return whole;
}

//===----------------------------------------------------------------------===//
// Keys in parts
//===----------------------------------------------------------------------===//

Value Planner::buildInParts(bool hasFewRows, int64_t numParts) {
  AttentionOp partial = copyOp(hasFewRows);
  partial.setParts(numParts);
  SmallVector<int64_t> shape(op.getType().getShape().drop_back());
  shape.append({numParts, op.getValueSize() + AttentionOp::kPartColumns});
  partial.getResult().setType(
      RankedTensorType::get(shape, builder.getF32Type()));
  return mergeAttentionParts(builder, op, partial, shapes);
}

/// Returns how many parts it takes to keep the device busy.
int64_t Planner::countParts(bool hasFewRows) {
  // A GPU needs several times the invocations that keep it busy, to go on while
  // some wait for their loads. A team for few rows has a lane for about every
  // four elements of a key, and one for many has about as many lanes as rows.
  constexpr int64_t kWaitingFactor = 4, kColumnsOfLane = 4;
  AttentionSizes likely = op.getLikelySizes(hasFewRows);
  int64_t lanes = hasFewRows
                      ? std::clamp<int64_t>(op.getKeySize() / kColumnsOfLane, 1,
                                            machine.lanes)
                      : likely.rows;
  int64_t wanted = machine.units * machine.busyInvocations *
                   (hasFewRows && machine.latency > 0 ? kWaitingFactor : 1);
  int64_t inOnePart = std::max<int64_t>(likely.batches * lanes, 1);
  // Parts cost little with few rows, so there the count is rounded up.
  uint64_t parts = hasFewRows
                       ? llvm::bit_ceil(llvm::divideCeil(wanted, inOnePart))
                       : wanted / inOnePart;
  // The results of the parts must take no more memory than the values.
  uint64_t most = likely.keys / std::max(thresholds.partKeys, likely.rows);
  return std::max<int64_t>(1, int64_t(llvm::bit_floor(std::min(parts, most))));
}

//===----------------------------------------------------------------------===//
// The choice
//===----------------------------------------------------------------------===//

Value Planner::buildForm(bool hasFewRows) {
  int64_t numParts = countParts(hasFewRows);
  int64_t longest = getLongestReduction(target);
  if (std::optional<int64_t> known = getConstantIntValue(numKeys);
      known && *known >= longest)
    return buildInParts(hasFewRows, std::max(numParts, *known / longest + 1));

  Value shouldCut =
      longest == INT64_MAX
          ? buildInteger(builder, loc, builder.getI1Type(), /*value=*/0)
          : isAtLeast(numKeys, longest);
  bool mayPay = numParts > 1;
  if (!isZeroInteger(shouldCut))
    numParts = std::max(numParts, kPartsForLoopLimit);
  if (mayPay) {
    Value fewest = math.constant(thresholds.keysToCut);
    if (!hasFewRows)
      fewest = math.max(fewest, math.mul(numRows, math.constant(numParts)));
    shouldCut =
        math.either(shouldCut, math.compare(Predicate::uge, numKeys, fewest));
  }
  return choose(
      shouldCut, op.getType(),
      [&] { return buildInParts(hasFewRows, numParts); },
      [&] { return buildWhole(hasFewRows); });
}

Value Planner::run() {
  auto buildMany = [&] { return buildForm(/*hasFewRows=*/false); };
  if (target.deviceKind == DeviceKind::GPU &&
      (target.getDefaultSubgroupSize() == 0 ||
       !target.hasCapability("GroupNonUniformShuffle")))
    return choose(math.both(isAtLeast(numRows, kManyScores),
                            isAtLeast(numKeys, kManyScores)),
                  op.getType(), buildMany, [&] {
                    return decomposeAttention(builder, copyOp(false), shapes);
                  });
  if (op.getLikelySizes(/*hasFewRows=*/true).rows > thresholds.fewRows)
    return buildMany();
  return choose(isAtLeast(numRows, thresholds.fewRows + 1), op.getType(),
                buildMany, [&] { return buildForm(/*hasFewRows=*/true); });
}

namespace {
struct PlanAttentionPass
    : tospirv::impl::PlanAttentionPassBase<PlanAttentionPass> {
  void runOnOperation() override {
    SmallVector<AttentionOp> ops;
    getOperation().walk([&](AttentionOp op) {
      if (!op->hasAttr(StrategyAttr::kAttrName))
        ops.push_back(op);
    });
    for (AttentionOp op : ops)
      IRRewriter(op).replaceOp(op, Planner(op).run());
    if (!ops.empty())
      eraseDeadOps(getOperation());
  }
};
} // namespace
