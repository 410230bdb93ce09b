//===- ScatterMethods.cpp - Updates whose keys may repeat -----------------===//

#include "Compiler/Kernels/ScatterMethods.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/SortOps.h"
#include "Compiler/Quirks/LoopLimit.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "IRUtils/Blocks.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

/// How many updates one invocation of a GPU should apply, one after another.
/// Each waits for memory, so this many take about as long as the few launches
/// that it would take to share them among more invocations.
static constexpr int64_t kShortLoop = 64;
/// The most slices of a destination that gets bins. An invocation then has as
/// many updates as bins, and a longer loop would take longer than a sort.
static constexpr int64_t kMaxBins = 1024;
/// A CPU needs few invocations, so each takes this many times as many updates.
/// Filling and reducing their bins then costs next to nothing.
static constexpr int64_t kLongerLoopsOnCPU = 16;
/// How often `cutRuns` is applied. Each time divides the longest loop by
/// `kShortLoop`, so a million updates of one element end as a loop of 256.
static constexpr int64_t kMaxCuts = 2;

namespace {
/// Builds what the region of a `tospirv.update` yields.
using CombineFn =
    std::function<Value(OpBuilder &builder, Value old, Value update)>;

/// What a `tospirv.update` takes.
struct Step {
  Value updates, keys, target;
  SmallVector<int64_t> dims;
  CombineFn combine;
  Value order = {};
};

class Scatterer {
public:
  Scatterer(OpBuilder &builder, ScatterOp op, Value updates, Value keys,
            Value target);

  LogicalResult applyNamed(Attribute strategy);
  void applyFastest();

private:
  // Tensors and kernels.
  Value getCount(Value keys) { return shapes.getSizes(keys).front(); }
  Value toInteger(OpBuilder &body, Value index);
  Value buildKeys(Value count, ValueRange inputs,
                  function_ref<Value(OpBuilder &, Value, ValueRange)> key);
  Value buildKeysIf(Value keys,
                    function_ref<Value(OpBuilder &, Value, Value)> isKept);
  Value buildNumbers();
  Value buildIdentities(ArrayRef<Value> sizes, int64_t dim, Value count);
  Value merge(OpBuilder &body, Value lhs, Value rhs);
  UpdateOp launch(const Step &step);
  void launchInPieces(const Step &step, function_ref<void(UpdateOp)> setMode);

  // The methods.
  void applyDirectly() { launch(whole); }
  void applySerially();
  void applyThroughBins();
  void applyLast();
  void applyAtomically();
  void applySorted();
  SortOp sortKeys();
  Step cutRuns(const Step &step);

  // The choice.
  bool overwrites() { return op.getBody()->getArgument(0).use_empty(); }
  std::optional<arith::AtomicRMWKind> getAtomicKind();
  Value getUpdatesPerLane();
  Value buildSuitsBins();
  void applyWithoutBins();

  OpBuilder &builder;
  ScatterOp op;
  Location loc;
  ShapeResolver shapes;
  SizeBuilder math;
  bool isOnCPU;
  /// The scatter as one launch, which would be right if its keys were unique.
  Step whole;
  /// The number of slices in the destination.
  Value numSlices;
  /// The region's combiner, if the updates may be applied in any order.
  std::optional<Combiner> combiner;
};
} // namespace

/// The flags of an op promise something of the values that the program gives
/// it, such as that none is infinite, or that no sum overflows. But a method
/// may also give a combiner partial results, and the elements that get no
/// update. So this drops those promises from `op`.
static void dropPromises(Operation *op) {
  using namespace arith;
  if (auto flagged = dyn_cast<ArithFastMathInterface>(op))
    op->setAttr(flagged.getFastMathAttrName(),
                FastMathFlagsAttr::get(
                    op->getContext(),
                    bitEnumClear(flagged.getFastMathFlagsAttr().getValue(),
                                 FastMathFlags::nnan | FastMathFlags::ninf |
                                     FastMathFlags::nsz)));
  if (auto flagged = dyn_cast<ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                IntegerOverflowFlagsAttr::get(op->getContext(),
                                              IntegerOverflowFlags::none));
}

Scatterer::Scatterer(OpBuilder &builder, ScatterOp op, Value updates,
                     Value keys, Value target)
    : builder(builder), op(op), loc(op.getLoc()), math(builder, op, shapes),
      isOnCPU(getTarget(op).deviceKind == DeviceKind::CPU),
      whole{updates, keys, target, llvm::to_vector(op.getDims()),
            [region = op.getBody()](OpBuilder &body, Value old, Value update) {
              return cloneBlock(body, *region, {old, update}).front();
            }},
      numSlices(
          math.product(getIndexedPart(shapes.getSizes(target), op.getDims()))) {
  Block &body = *op.getBody();
  auto found = Combiner::match(body, body.getArgument(0));
  if (!found || found->front().isOrdered())
    return;
  // The identity depends on the flags, so it is looked up again.
  dropPromises(*body.getArgument(0).user_begin());
  combiner = Combiner::match(body, body.getArgument(0))->front();
}

//===----------------------------------------------------------------------===//
// Tensors and kernels
//===----------------------------------------------------------------------===//

Value Scatterer::toInteger(OpBuilder &body, Value index) {
  return buildIndexCast(body, body.getI32Type(), index);
}

/// Builds `count` values of i32. `key` gets the index of one, and the elements
/// of `inputs` there.
Value Scatterer::buildKeys(
    Value count, ValueRange inputs,
    function_ref<Value(OpBuilder &, Value, ValueRange)> key) {
  Value init =
      buildEmpty(builder, loc, getTensorType(count, whole.keys), count);
  return buildMap(builder, loc, inputs, init,
                  [&](OpBuilder &body, ValueRange elements) {
                    return key(body, linalg::IndexOp::create(body, loc, 0),
                               elements);
                  })
      .getResult(0);
}

/// Returns `key` if `condition` holds, and otherwise one that is skipped.
static Value keepIf(OpBuilder &body, Value condition, Value key) {
  return arith::SelectOp::create(
      body, key.getLoc(), condition, key,
      buildInteger(body, key.getLoc(), key.getType(), -1));
}

/// Returns `keys`, of which only those are applied that `isKept` accepts. It
/// gets the index and the key.
Value Scatterer::buildKeysIf(
    Value keys, function_ref<Value(OpBuilder &, Value, Value)> isKept) {
  return buildKeys(
      getCount(keys), keys, [&](OpBuilder &body, Value at, ValueRange key) {
        return keepIf(body, isKept(body, at, key.front()), key.front());
      });
}

/// Builds the number of each update.
Value Scatterer::buildNumbers() {
  return buildKeys(getCount(whole.keys), {},
                   [&](OpBuilder &body, Value at, ValueRange) {
                     return toInteger(body, at);
                   });
}

/// Builds a memref that is filled with the combiner's identity. Its shape is
/// `sizes`, with `count` inserted at position `dim`.
Value Scatterer::buildIdentities(ArrayRef<Value> sizes, int64_t dim,
                                 Value count) {
  SmallVector<Value> all(sizes);
  all.insert(all.begin() + dim, count);
  RankedTensorType type = getTensorType(all, whole.target);
  Value memref = buildAlloc(builder, loc, type, all);
  auto fill = buildMap(builder, loc, {}, buildEmpty(builder, loc, type, all),
                       [&](OpBuilder &body, ValueRange) {
                         return combiner->buildIdentity(body, loc).front();
                       });
  buildStore(builder, loc, fill.getResult(0), memref);
  return memref;
}

/// Merges two elements that have each been combined with updates.
Value Scatterer::merge(OpBuilder &body, Value lhs, Value rhs) {
  return combiner->buildMerge(body, loc, lhs, rhs).front();
}

UpdateOp Scatterer::launch(const Step &step) {
  auto update = UpdateOp::create(builder, loc, step.updates, step.target,
                                 step.keys, step.order, step.dims,
                                 /*lanes=*/nullptr, /*runs=*/false,
                                 /*atomic=*/nullptr);
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(
      &update.getRegion(), {},
      {getElementTypeOrSelf(step.target), getElementTypeOrSelf(step.updates)},
      {loc, loc});
  YieldOp::create(
      builder, loc,
      step.combine(builder, body->getArgument(0), body->getArgument(1)));
  return update;
}

/// Launches `step` in a mode where one invocation may apply all updates. If
/// that may be too many for the driver (LoopLimit.h), the host launches it for
/// one piece of them after another.
void Scatterer::launchInPieces(const Step &step,
                               function_ref<void(UpdateOp)> setMode) {
  int64_t longest = std::max<int64_t>(
      getLongestReduction(getTarget(op)) /
          (1 + countLoopIterations(op.getRegion()).value_or(kShortLoop)),
      1);
  Value count = getCount(step.keys);
  if (getConstantIntValue(count).value_or(INT32_MAX) <= longest)
    return setMode(launch(step));

  Value length = math.constant(longest);
  auto loop = scf::ForOp::create(builder, loc, math.constant(0), count, length);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Value start = loop.getInductionVar();
  length = math.min(length, math.sub(count, start));
  Step piece = step;
  for (Value *tensor :
       {&piece.keys, step.order ? &piece.order : &piece.updates})
    *tensor = buildSliceAlong(builder, loc, *tensor, /*dim=*/0, start, length);
  setMode(launch(piece));
}

//===----------------------------------------------------------------------===//
// The methods
//===----------------------------------------------------------------------===//

void Scatterer::applySerially() {
  Value one = math.constant(1);
  launchInPieces(
      whole, [&](UpdateOp update) { update.getLanesMutable().assign(one); });
}

/// Each invocation, or *lane*, updates a copy of the destination that starts
/// with identities: its *bins*. A reduction then merges all into the target.
void Scatterer::applyThroughBins() {
  Value count = getCount(whole.keys);
  Value lanes = math.ceilDiv(count, getUpdatesPerLane());
  // The lanes of a GPU should access neighbouring addresses where their keys
  // are equal. Those of a CPU, which may be on other cores, should not.
  int64_t laneDim = isOnCPU ? 0 : whole.dims.back() + 1;
  Step step = whole;
  step.target = buildIdentities(shapes.getSizes(whole.target), laneDim, lanes);
  for (int64_t &dim : step.dims)
    dim += dim >= laneDim ? 1 : 0;
  step.dims.insert(llvm::lower_bound(step.dims, laneDim), laneDim);
  step.keys = buildKeys(
      count, whole.keys, [&](OpBuilder &body, Value at, ValueRange keys) {
        IndexArithmetic inside(body, loc);
        Value lane = inside.rem(at, lanes),
              key = buildIndexCast(body, body.getIndexType(), keys.front());
        Value bin = isOnCPU ? inside.linearize(key, lane, numSlices)
                            : inside.linearize(lane, key, lanes);
        return keepIf(body,
                      arith::CmpIOp::create(body, loc, Predicate::sge, key,
                                            inside.constant(0)),
                      toInteger(body, bin));
      });
  launch(step).getLanesMutable().assign(lanes);

  Value old = buildTensorView(builder, loc, whole.target);
  int64_t rank = op.getType().getRank();
  // The last loop goes over the lanes.
  AffineMap loops = builder.getMultiDimIdentityMap(rank + 1);
  AffineMap element = loops.dropResult(rank);
  SmallVector iterators(rank, utils::IteratorType::parallel);
  iterators.push_back(utils::IteratorType::reduction);
  auto total = linalg::GenericOp::create(
      builder, loc, old.getType(), buildTensorView(builder, loc, step.target),
      old, {element.insertResult(loops.getResult(rank), laneDim), element},
      iterators, [&](OpBuilder &body, Location, ValueRange values) {
        linalg::YieldOp::create(body, loc, merge(body, values[1], values[0]));
      });
  buildStore(builder, loc, total.getResult(0), whole.target);
}

/// Finds the number of each key's last update in a table. Only the entries that
/// some key names are read, so only those are initialized, and the time does
/// not depend on the size of the destination.
void Scatterer::applyLast() {
  Value table =
      buildAlloc(builder, loc, getTensorType(numSlices, whole.keys), numSlices);
  Step step{buildNumbers(), whole.keys, table, /*dims=*/{0},
            [](OpBuilder &, Value, Value number) { return number; }};
  launch(step).setAtomic(arith::AtomicRMWKind::assign);
  launch(step).setAtomic(arith::AtomicRMWKind::maxs);

  Value last = buildTensorView(builder, loc, table);
  step = whole;
  step.keys = buildKeysIf(whole.keys, [&](OpBuilder &body, Value at,
                                          Value key) {
    // A key that is skipped stays so, whichever entry it reads.
    Value entry = arith::MaxSIOp::create(body, loc, key,
                                         buildZero(body, loc, key.getType()));
    return arith::CmpIOp::create(
        body, loc, Predicate::eq, toInteger(body, at),
        tensor::ExtractOp::create(
            body, loc, last, buildIndexCast(body, body.getIndexType(), entry)));
  });
  launch(step);
}

void Scatterer::applyAtomically() {
  Step step = whole;
  step.combine = [&](OpBuilder &body, Value, Value update) {
    return whole.combine(body, combiner->buildIdentity(body, loc).front(),
                         update);
  };
  launch(step).setAtomic(getAtomicKind());
}

/// One invocation would take long over a long run. With a combiner, the sorted
/// updates can be cut into *tiles* of `kShortLoop`. The part of a run in its
/// first tile is applied to the target. A part in a later tile goes to that
/// tile's *carry*, a slice that starts with identities:
///
///   keys      1 1 4 4 | 4 4 4 4 | 4 7 7 9
///   goes to   target  | carry 1 | carry 2, target
///
/// Returns the step that applies the carries, which are sorted too.
Step Scatterer::cutRuns(const Step &step) {
  Value count = getCount(step.keys), length = math.constant(kShortLoop);
  Value numTiles = math.ceilDiv(count, length);
  // Returns the key whose run may go on in `tile`, or -1 for the first tile.
  auto getCarriedKey = [&](OpBuilder &body, Value tile) {
    IndexArithmetic inside(body, loc);
    Value one = inside.constant(1), start = inside.mul(tile, length);
    return keepIf(
        body, arith::CmpIOp::create(body, loc, Predicate::uge, tile, one),
        tensor::ExtractOp::create(body, loc, step.keys,
                                  inside.sub(inside.max(start, one), one)));
  };
  Value carriedKeys =
      buildKeys(numTiles, {}, [&](OpBuilder &body, Value tile, ValueRange) {
        return getCarriedKey(body, tile);
      });
  auto compareWithCarried = [&](OpBuilder &body, Predicate predicate, Value at,
                                Value key) -> Value {
    Value tile = IndexArithmetic(body, loc).div(at, length);
    return arith::CmpIOp::create(body, loc, predicate, key,
                                 getCarriedKey(body, tile));
  };

  Step first = step, later = step;
  first.keys =
      buildKeysIf(step.keys, [&](OpBuilder &body, Value at, Value key) {
        return compareWithCarried(body, Predicate::ne, at, key);
      });
  launch(first).setRuns(true);
  later.target =
      buildIdentities(getSlicePart(shapes.getSizes(step.target), step.dims),
                      /*dim=*/0, numTiles);
  later.dims = {0};
  later.keys = buildKeys(
      count, step.keys, [&](OpBuilder &body, Value at, ValueRange key) {
        return keepIf(
            body, compareWithCarried(body, Predicate::eq, at, key.front()),
            toInteger(body, IndexArithmetic(body, loc).div(at, length)));
      });
  launch(later).setRuns(true);
  return {buildTensorView(builder, loc, later.target), carriedKeys, step.target,
          step.dims, [this](OpBuilder &body, Value old, Value carry) {
            return merge(body, old, carry);
          }};
}

/// Sorts the keys together with the numbers of their updates.
SortOp Scatterer::sortKeys() {
  Value numbers = buildNumbers();
  auto sort = SortOp::create(
      builder, loc, TypeRange{whole.keys.getType(), numbers.getType()},
      ValueRange{whole.keys, numbers}, builder.getI64IntegerAttr(0));
  OpBuilder::InsertionGuard guard(builder);
  // The arguments are the key and the number of one entry, then of another.
  Block *body = builder.createBlock(&sort.getComparator(), {},
                                    SmallVector<Type>(4, builder.getI32Type()),
                                    SmallVector<Location>(4, loc));
  YieldOp::create(
      builder, loc,
      math.compare(Predicate::slt, body->getArgument(0), body->getArgument(2)));
  // A sort has a limit on its size. The pass that checks such limits has run.
  builder.setInsertionPoint(sort);
  cast<ArrayOpInterface>(*sort).buildSizeChecks(math);
  return sort;
}

/// The sort is stable, so the updates of a key stay in their order.
void Scatterer::applySorted() {
  SortOp sort = sortKeys();
  Step step = whole;
  step.keys = sort.getResult(0);
  step.order = sort.getResult(1);
  auto mayBeLong = [&] {
    return getConstantIntValue(getCount(step.keys)).value_or(INT32_MAX) >
           kShortLoop;
  };
  for (int64_t cuts = 0; combiner && cuts < kMaxCuts && mayBeLong(); ++cuts)
    step = cutRuns(step);
  launchInPieces(step, [](UpdateOp update) { update.setRuns(true); });
}

//===----------------------------------------------------------------------===//
// The choice
//===----------------------------------------------------------------------===//

/// Returns the combiner as an atomic instruction that every device has.
std::optional<arith::AtomicRMWKind> Scatterer::getAtomicKind() {
  using namespace arith;
  if (!combiner || !op.getType().getElementType().isInteger(32))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<AtomicRMWKind>>(
             combiner->getName().getStringRef())
      .Case(AddIOp::getOperationName(), AtomicRMWKind::addi)
      .Case(AndIOp::getOperationName(), AtomicRMWKind::andi)
      .Case(OrIOp::getOperationName(), AtomicRMWKind::ori)
      .Case(XOrIOp::getOperationName(), AtomicRMWKind::xori)
      .Case(MaxSIOp::getOperationName(), AtomicRMWKind::maxs)
      .Case(MaxUIOp::getOperationName(), AtomicRMWKind::maxu)
      .Case(MinSIOp::getOperationName(), AtomicRMWKind::mins)
      .Case(MinUIOp::getOperationName(), AtomicRMWKind::minu)
      .Default(std::nullopt);
}

/// A lane takes no fewer updates than it has bins, so that all bins together
/// are about as large as the updates at most.
Value Scatterer::getUpdatesPerLane() {
  Value updates = math.max(numSlices, math.constant(kShortLoop));
  if (isOnCPU)
    updates = math.mul(updates, math.constant(kLongerLoopsOnCPU));
  return math.min(updates, math.constant(std::min<int64_t>(
                               getLongestReduction(getTarget(op)), INT32_MAX)));
}

/// Builds whether the destination is small enough for bins. They must not cost
/// more than the updates do, unless they cost next to nothing.
Value Scatterer::buildSuitsBins() {
  auto isSmall = [&](Value size) {
    return math.compare(Predicate::ule, size, math.constant(kMaxBins));
  };
  Value hasManyUpdates =
      math.compare(Predicate::ult, getUpdatesPerLane(), getCount(whole.keys));
  Value suits = math.both(isSmall(numSlices), hasManyUpdates);
  if (isOnCPU && getConstantIntValue(getCount(whole.keys)))
    return suits;
  return math.either(isSmall(math.product(shapes.getSizes(whole.target))),
                     suits);
}

void Scatterer::applyWithoutBins() {
  if (getAtomicKind())
    return applyAtomically();
  // On lavapipe, one invocation applies a million updates seven times as fast
  // as `last` does on one core, and twenty times as fast as `sorted`.
  if (isOnCPU)
    return applySerially();
  if (overwrites())
    return applyLast();
  applySorted();
}

void Scatterer::applyFastest() {
  int64_t count = getConstantIntValue(getCount(whole.keys)).value_or(INT32_MAX);
  if (op.getUnique() || count == 1)
    return applyDirectly();
  if (count <= kShortLoop)
    return applySerially();
  if (!combiner)
    return applyWithoutBins();
  Value suitsBins = buildSuitsBins();
  if (std::optional<int64_t> known = getConstantIntValue(suitsBins))
    return *known ? applyThroughBins() : applyWithoutBins();

  auto branch =
      scf::IfOp::create(builder, loc, suitsBins, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(branch.thenYield());
  applyThroughBins();
  builder.setInsertionPoint(branch.elseYield());
  applyWithoutBins();
}

LogicalResult Scatterer::applyNamed(Attribute strategy) {
  struct Method {
    StringRef name;
    void (Scatterer::*apply)();
    bool suits = true;
    StringRef needs = {};
  };
  std::array methods = {
      Method{"direct", &Scatterer::applyDirectly, op.getUnique(),
             "the promise 'unique'"},
      Method{"serial", &Scatterer::applySerially},
      Method{"bins", &Scatterer::applyThroughBins, combiner.has_value(),
             "a region that may be applied in any order"},
      Method{"last", &Scatterer::applyLast, overwrites(),
             "a region that ignores the old element"},
      Method{"atomic", &Scatterer::applyAtomically, getAtomicKind().has_value(),
             "a sum, minimum, maximum or bitwise op of i32"},
      Method{"sorted", &Scatterer::applySorted}};
  auto name = dyn_cast<StringAttr>(strategy);
  for (const Method &method : methods) {
    if (!name || name != method.name)
      continue;
    if (!method.suits)
      return op.emitError("invalid strategy: ")
             << name << " needs " << method.needs;
    (this->*method.apply)();
    return success();
  }
  return op.emitError("invalid strategy: a scatter needs one of the strings ")
         << llvm::join(llvm::map_range(methods, std::mem_fn(&Method::name)),
                       ", ");
}

LogicalResult tospirv::applyUpdates(OpBuilder &builder, ScatterOp op,
                                    Value updates, Value keys, Value target) {
  Scatterer scatterer(builder, op, updates, keys, target);
  if (Attribute strategy = op->getAttr(StrategyAttr::kAttrName))
    return scatterer.applyNamed(strategy);
  scatterer.applyFastest();
  return success();
}
