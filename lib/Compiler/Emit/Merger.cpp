//===- Merger.cpp - Merge the partial results of invocations --------------===//

#include "Compiler/Emit/Merger.h"

#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/RowLayout.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Kind = gpu::AllReduceOperation;

/// A step of a scan through memory costs a barrier, and each member a load for
/// each group that it joins. With this many, one step joins the subgroups of a
/// usual workgroup, and two do for 64 members without subgroups.
static constexpr int64_t kMaxScanGroups = 8;

/// Returns the type in which `type` is kept in a table. All that fit in a word
/// have the same, so that any merge can reuse the memory of an earlier one.
static Type getStoredType(Type type) {
  bool fits = type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 32;
  return fits ? IntegerType::get(type.getContext(), 32) : type;
}

static Value toStored(OpBuilder &builder, Location loc, Value value) {
  Type stored = getStoredType(value.getType());
  if (stored == value.getType())
    return value;
  return builder.createOrFold<arith::BitcastOp>(loc, stored,
                                                buildWord(builder, loc, value));
}

static Value fromStored(OpBuilder &builder, Location loc, Value stored,
                        Type type) {
  if (type.isF32())
    return arith::BitcastOp::create(builder, loc, type, stored);
  return buildFromWord(builder, loc, stored, type);
}

Values tospirv::emitSelect(IndexBuilder &math, Value condition,
                           ValueRange ifTrue, ValueRange ifFalse) {
  Values chosen = ifTrue;
  if (condition)
    for (auto [value, other] : llvm::zip_equal(chosen, ifFalse))
      value = arith::SelectOp::create(math.getBuilder(), math.getLoc(),
                                      condition, value, other);
  return chosen;
}

Merger::Merger(Workgroup &workgroup, int64_t count, int64_t stride)
    : workgroup(workgroup), builder(workgroup.builder), loc(workgroup.loc),
      math(workgroup.math),
      target(getTarget(builder.getBlock()->getParentOp())), count(count),
      stride(stride),
      inSubgroup(countInSubgroup(count, stride, workgroup.getSubgroupSize())) {}

Index Merger::getMember() const {
  return math.rem(math.div(workgroup.getInvocation(), stride), count);
}

Index Merger::getTeam() const {
  const Index &invocation = workgroup.getInvocation();
  return math.div(invocation, count * stride) * stride +
         math.rem(invocation, stride);
}

int64_t Merger::getBatchSize(TypeRange types) const {
  if (!usesMemory())
    return 1;
  int64_t bytes = 0;
  for (Type type : types)
    bytes +=
        getStorageSize(getStoredType(type)) * workgroup.getSize() / inSubgroup;
  return std::max<int64_t>(1, getMergeMemory(target) / bytes);
}

//===----------------------------------------------------------------------===//
// Within a subgroup
//===----------------------------------------------------------------------===//

/// Returns the subgroup reduction that gives what `combiner` would, once the
/// result has been merged into `init`.
static std::optional<Kind> getReduction(const Combiner &combiner, Value init) {
  using namespace arith;
  // A driver may start a sum from +0, and then a sum of -0 loses its sign. That
  // shows only if the initial value is -0 too.
  APFloat start(0.0);
  bool mayAddZero =
      bitEnumContainsAll(combiner.getFlags(), FastMathFlags::nsz) ||
      (matchPattern(init, m_ConstantFloat(&start)) && !start.isNegZero());
  return llvm::StringSwitch<std::optional<Kind>>(
             combiner.getName().getStringRef())
      .Case(AddFOp::getOperationName(),
            mayAddZero ? std::optional(Kind::ADD) : std::nullopt)
      .Case(AddIOp::getOperationName(), Kind::ADD)
      .Case(MulFOp::getOperationName(), Kind::MUL)
      .Case(MulIOp::getOperationName(), Kind::MUL)
      .Case(AndIOp::getOperationName(), Kind::AND)
      .Case(OrIOp::getOperationName(), Kind::OR)
      .Case(XOrIOp::getOperationName(), Kind::XOR)
      .Case(MaxSIOp::getOperationName(), Kind::MAXSI)
      .Case(MinSIOp::getOperationName(), Kind::MINSI)
      .Case(MaxUIOp::getOperationName(), Kind::MAXUI)
      .Case(MinUIOp::getOperationName(), Kind::MINUI)
      .Case(MaximumFOp::getOperationName(), Kind::MAXIMUMF)
      .Case(MinimumFOp::getOperationName(), Kind::MINIMUMF)
      .Case(MaxNumFOp::getOperationName(), Kind::MAXNUMF)
      .Case(MinNumFOp::getOperationName(), Kind::MINNUMF)
      .Default(std::nullopt);
}

Merger::State Merger::getState(const Combiner &combiner, ValueRange partial,
                               ValueRange init) const {
  auto merge = [&combiner, loc = loc](OpBuilder &at, ValueRange lhs,
                                      ValueRange rhs) {
    return combiner.buildMerge(at, loc, lhs, rhs);
  };
  return {partial, merge, getReduction(combiner, init.front())};
}

Value Merger::broadcast(Value word, int64_t member) {
  const Index &lane = workgroup.getLane();
  Index source = math.div(lane, count * stride) * (count * stride) +
                 math.rem(lane, stride) + member * stride;
  Type type = builder.getI32Type();
  Value width = buildInteger(builder, loc, type, workgroup.getSubgroupSize());
  return gpu::ShuffleOp::create(
             builder, loc, word,
             buildIndexCast(builder, type, math.materialize(source)), width,
             gpu::ShuffleMode::IDX)
      .getShuffleResult();
}

/// Reduces `value` over each run of `members` lanes.
Value Merger::buildReduction(Value value, Kind kind, int64_t members) {
  std::optional<uint32_t> cluster;
  if (members < workgroup.getSubgroupSize())
    cluster = members;
  auto reduce = [&](Value part, Kind how) -> Value {
    return gpu::SubgroupReduceOp::create(builder, loc, part, how,
                                         /*uniform=*/true, cluster);
  };
  if (kind != Kind::MAXNUMF && kind != Kind::MINNUMF)
    return reduce(value, kind);

  // These must give NaN if all lanes have one, where SPIR-V leaves the result
  // undefined. So a NaN takes part as the value that loses to all others, and a
  // second reduction tells whether there was anything else.
  auto type = cast<FloatType>(value.getType());
  Value isNaN = arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::UNO,
                                      value, value);
  Value loser = arith::ConstantFloatOp::create(
      builder, loc, type,
      APFloat::getInf(type.getFloatSemantics(), kind == Kind::MAXNUMF));
  Value extreme =
      reduce(arith::SelectOp::create(builder, loc, isNaN, loser, value), kind);
  return arith::SelectOp::create(builder, loc, reduce(isNaN, Kind::AND), value,
                                 extreme);
}

/// Merges `state` over each run of `members` members, which share a subgroup.
void Merger::mergeInSubgroup(State &state, int64_t members) {
  // A driver for the CPU reduces one lane at a time, but shuffles all at once.
  // Wider types need a feature that targets do not describe. Of the back ends,
  // only Vulkan's is sure to have clusters.
  bool hasClusters = target.hasCapability("GroupNonUniformClustered") &&
                     target.backend == "vulkan";
  if (state.reduction && members > 1 && stride == 1 &&
      target.deviceKind == DeviceKind::GPU &&
      target.hasCapability("GroupNonUniformArithmetic") &&
      workgroup.canShuffle(state.values.front().getType()) &&
      (members == workgroup.getSubgroupSize() || hasClusters)) {
    state.values = {
        buildReduction(state.values.front(), *state.reduction, members)};
    return;
  }
  // After each step, twice as many members have merged their states.
  for (int64_t done = 1; done < members; done *= 2)
    state.values = state.merge(
        builder, state.values,
        llvm::map_to_vector(state.values, [&](Value value) {
          return workgroup.shuffle(value, done * stride, gpu::ShuffleMode::XOR);
        }));
}

//===----------------------------------------------------------------------===//
// Through workgroup memory
//===----------------------------------------------------------------------===//

/// Slots are in the order of the invocations, so that neighbouring lanes access
/// different banks.
Value Merger::getSlot(const Table &table, const Index &member) {
  const Index &invocation = workgroup.getInvocation();
  return math.materialize(
      (math.div(invocation, count * stride) * table.members + member) * stride +
      math.rem(invocation, stride));
}

/// Each table is written, and then read after a barrier. So when an invocation
/// writes one, others may still read the one before, but have finished with all
/// earlier ones. Two sets of memrefs, taken in turns, therefore need no further
/// barrier.
Merger::Table Merger::takeTable(ArrayRef<State> states, int64_t members) {
  Table table{members, {}};
  int64_t slots = workgroup.getSize() / count * members;
  size_t turn = numTables++ % 2;
  for (const State &state : states) {
    for (Value value : state.values) {
      Type type = getStoredType(value.getType());
      Value &memory = workgroup.scratch[{MemRefType::get(slots, type),
                                         2 * table.memories.size() + turn}];
      if (!memory)
        memory = workgroup.allocate(type, slots);
      table.memories.push_back(memory);
    }
  }
  return table;
}

void Merger::write(const Table &table, const Index &member,
                   ArrayRef<State> states) {
  ArrayRef<Value> memories = table.memories;
  Value slot = getSlot(table, member);
  for (const State &state : states)
    for (Value value : state.values)
      memref::StoreOp::create(builder, loc, toStored(builder, loc, value),
                              memories.consume_front(), slot);
}

/// Sets `states` to the merge of every `step`-th member's, from `first` on.
void Merger::read(const Table &table, const Index &first, int64_t step,
                  MutableArrayRef<State> states) {
  for (int64_t offset = 0; offset < table.members; offset += step) {
    ArrayRef<Value> memories = table.memories;
    Value slot = getSlot(table, first + offset);
    for (State &state : states) {
      Values part = llvm::map_to_vector(state.values, [&](Value like) {
        Value stored = memref::LoadOp::create(builder, loc,
                                              memories.consume_front(), slot);
        return fromStored(builder, loc, stored, like.getType());
      });
      state.values = offset ? state.merge(builder, state.values, part) : part;
    }
  }
}

void Merger::merge(MutableArrayRef<State> states) {
  for (State &state : states)
    mergeInSubgroup(state, inSubgroup);
  if (!usesMemory())
    return;

  // The first member in each subgroup stands for the others.
  int64_t left = count / inSubgroup;
  Index own = math.div(getMember(), inSubgroup);
  Value isFirst = math.isBelow(math.rem(getMember(), inSubgroup), 1);
  Table table = takeTable(states, left);
  emitIf(math, isFirst, {}, [&] {
    write(table, own, states);
    return Values();
  });
  gpu::BarrierOp::create(builder, loc);

  FinalMerge how = chooseFinalMerge(left, inSubgroup);
  if (how == FinalMerge::InSubgroup) {
    read(table, math.rem(getMember(), left), left, states);
    for (State &state : states)
      mergeInSubgroup(state, left);
    return;
  }
  if (how == FinalMerge::InTwoSteps) {
    // With about the square root, both steps take equally many loads.
    int64_t fewer = int64_t(1) << (llvm::Log2_64(left) / 2);
    Table next = takeTable(states, fewer);
    emitIf(math, math.isBelow(getMember(), fewer), {}, [&] {
      SmallVector<State, 1> parts(states);
      read(table, getMember(), fewer, parts);
      write(next, getMember(), parts);
      return Values();
    });
    gpu::BarrierOp::create(builder, loc);
    table = std::move(next);
  }
  read(table, 0, 1, states);
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

// A scan joins neighbouring *groups* of members, which start as single members
// and end as the team. Between two steps, each member has the merge over its
// group, and the merge over the members *before* it in that group.

/// Updates `before` for the joining of groups of `done` members. `earlier` is
/// the merge over the joined groups that precede this member's.
void Merger::prepend(Values &before, const State &earlier, int64_t done,
                     Value isInFirstGroup) {
  if (done == 1) {
    before = earlier.values;
    return;
  }
  Values joined = emitSelect(math, math.isBelow(math.rem(getMember(), done), 1),
                             earlier.values,
                             earlier.merge(builder, earlier.values, before));
  before = emitSelect(math, isInFirstGroup, before, joined);
}

void Merger::scanInSubgroup(State &state, Values &before) {
  for (int64_t done = 1; done < inSubgroup; done *= 2) {
    Values other = llvm::map_to_vector(state.values, [&](Value value) {
      return workgroup.shuffle(value, done * stride, gpu::ShuffleMode::XOR);
    });
    Value isLower = math.isBelow(math.rem(getMember(), 2 * done), done);
    Values upper = emitSelect(math, isLower, other, state.values);
    state.values = emitSelect(math, isLower, state.values, other);
    prepend(before, state, done, isLower);
    state.values = state.merge(builder, state.values, upper);
  }
}

/// Joins each run of `groups` groups of `done` members, through a table.
void Merger::scanGroups(MutableArrayRef<State> states,
                        MutableArrayRef<Values> before, int64_t done,
                        int64_t groups) {
  Index group = math.div(getMember(), done), place = math.rem(group, groups);
  Table table = takeTable(states, count / done);
  emitIf(math, math.isBelow(math.rem(getMember(), done), 1), {}, [&] {
    write(table, group, states);
    return Values();
  });
  gpu::BarrierOp::create(builder, loc);

  Index first = math.div(group, groups) * groups;
  read(table, first, table.members, states);
  SmallVector<State> earlier(states), next(states);
  for (int64_t other : llvm::seq<int64_t>(1, groups)) {
    read(table, first + other, table.members, next);
    for (auto [state, own, added] : llvm::zip_equal(states, earlier, next)) {
      if (other > 1)
        own.values = emitSelect(math, math.isBelow(place, other), own.values,
                                state.values);
      state.values = state.merge(builder, state.values, added.values);
    }
  }
  for (auto [values, own] : llvm::zip_equal(before, earlier))
    prepend(values, own, done, math.isBelow(place, 1));
}

SmallVector<Values> Merger::scan(MutableArrayRef<State> states) {
  SmallVector<Values> before;
  for (State &state : states)
    scanInSubgroup(state, before.emplace_back(state.values));
  for (int64_t done = inSubgroup; done < count; done *= kMaxScanGroups)
    scanGroups(states, before, done, std::min(kMaxScanGroups, count / done));
  return before;
}
