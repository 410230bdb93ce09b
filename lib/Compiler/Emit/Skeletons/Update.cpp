//===- Update.cpp - The kernel of a scatter -------------------------------===//
//
// The invocations form a grid of *owners* by parts of a slice. What an owner
// applies depends on the mode of the `tospirv.update`:
//
//   by default     apply(owner)
//   lanes          for (n = owner; n < count; n += lanes) apply(n)
//   runs           if (owner is the first n of its key) apply all n of that key
//
// An update reads the elements that it writes. So unlike in other kernels, an
// invocation beyond the grid must not repeat the work of another.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Update.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
class UpdateEmitter {
public:
  UpdateEmitter(UpdateOp op, FlatAttr strategy, KernelBuilder &kernel)
      : op(op), strategy(strategy), kernel(kernel),
        math(kernel.getIndexBuilder()), builder(kernel.getBuilder()),
        loc(kernel.getLoc()), sizes(kernel.getSizes(op.getTarget())),
        count(kernel.getSizes(op.getKeys()).front()) {}

  void run();

private:
  /// The flat memref, and the position of each element of the part.
  struct Place {
    Value memref;
    Indices positions;
  };

  void emitOnlyIf(Value condition, function_ref<void()> body);
  Value emitKey(const Index &number) {
    return kernel.emit(op.getKeys(), number);
  }
  Value toIndex(Value integer) {
    return buildIndexCast(builder, builder.getIndexType(), integer);
  }
  void withPlace(Value key, function_ref<void(const Place &)> body);
  Values load(const Place &place);
  void store(ValueRange elements, const Place &place);
  Values combine(ValueRange old, const Index &number);

  void applyOne(const Index &number);
  void applyLane(const Index &lane);
  void applyRun(const Index &first);
  Values combineRun(ValueRange old, const Index &first);

  UpdateOp op;
  FlatAttr strategy;
  KernelBuilder &kernel;
  IndexBuilder &math;
  OpBuilder &builder;
  Location loc;
  Indices sizes;
  Index count;
  /// The indices within a slice of each element that the invocation has.
  SmallVector<Indices, 0> part;
};
} // namespace

void UpdateEmitter::emitOnlyIf(Value condition, function_ref<void()> body) {
  emitIf(math, condition, /*types=*/{}, [&] {
    body();
    return Values();
  });
}

/// Runs `body` with the invocation's part of slice `key`, unless that is
/// skipped.
void UpdateEmitter::withPlace(Value key,
                              function_ref<void(const Place &)> body) {
  Value isValid =
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge, key,
                            buildZero(builder, loc, key.getType()));
  emitOnlyIf(isValid, [&] {
    Indices limits = getIndexedPart<Index>(sizes, op.getDims());
    Indices indexed = math.delinearize(
        math.addVariable(toIndex(key), math.product(limits)), limits);
    Place place;
    for (Indices indices : part) {
      for (auto [dim, index] : llvm::zip_equal(op.getDims(), indexed))
        indices.insert(indices.begin() + dim, index);
      std::tie(place.memref, place.positions.emplace_back()) =
          kernel.locate(op.getTarget(), indices);
    }
    body(place);
  });
}

Values UpdateEmitter::load(const Place &place) {
  return llvm::map_to_vector(place.positions, [&](const Index &position) {
    return op.getBody()->getArgument(0).use_empty()
               ? buildZero(builder, loc, getElementTypeOrSelf(place.memref))
               : kernel.emitLoad(place.memref, position);
  });
}

void UpdateEmitter::store(ValueRange elements, const Place &place) {
  for (auto [element, position] : llvm::zip_equal(elements, place.positions)) {
    if (op.getAtomic())
      memref::AtomicRMWOp::create(builder, loc, *op.getAtomic(), element,
                                  place.memref, math.materialize(position));
    else
      kernel.emitStore(element, place.memref, position);
  }
}

/// Returns what update `number` makes of the `old` elements of the part.
Values UpdateEmitter::combine(ValueRange old, const Index &number) {
  Index row = number;
  if (op.getOrder())
    row = math.addVariable(toIndex(kernel.emit(op.getOrder(), number)),
                           kernel.getSizes(op.getUpdates()).front());
  Values elements;
  for (auto [element, inSlice] : llvm::zip_equal(old, part)) {
    Indices indices = {row};
    llvm::append_range(indices, inSlice);
    IRMapping mapping;
    mapping.map(op.getBody()->getArgument(0), element);
    if (Value update = op.getBody()->getArgument(1); !update.use_empty())
      mapping.map(update, kernel.emit(op.getUpdates(), indices));
    elements.push_back(kernel.emitBlock(*op.getBody(), mapping).front());
  }
  return elements;
}

void UpdateEmitter::applyOne(const Index &number) {
  withPlace(emitKey(number), [&](const Place &place) {
    store(combine(load(place), number), place);
  });
}

void UpdateEmitter::applyLane(const Index &lane) {
  Index lanes = math.getSizes(op.getLanes()).front();
  Values none;
  emitFor(math, 0, math.div(count + lanes - 1 - lane, lanes), 1, none,
          [&](const Index &round, Values &) {
            applyOne(math.mul(round, lanes) + lane);
          });
}

/// Combines `old` with the updates from `first` on that have the same key. The
/// loop tests at its end, so that it never reads past the last update.
Values UpdateEmitter::combineRun(ValueRange old, const Index &first) {
  Value key = emitKey(first);
  Values carried = {math.materialize(first)};
  llvm::append_range(carried, old);
  auto types = llvm::to_vector(ValueRange(carried).getTypes());
  SmallVector<Location> locs(types.size(), loc);
  auto loop = scf::WhileOp::create(builder, loc, types, carried);
  OpBuilder::InsertionGuard guard(builder);
  Block *after = builder.createBlock(&loop.getAfter(), {}, types, locs);
  scf::YieldOp::create(builder, loc, after->getArguments());

  Block *before = builder.createBlock(&loop.getBefore(), {}, types, locs);
  Index number = math.addVariable(before->getArgument(0), count);
  Index next = math.min(number + 1, count - 1);
  carried = {math.materialize(next)};
  llvm::append_range(carried,
                     combine(before->getArguments().drop_front(), number));
  Value goesOn =
      math.both(math.isBelow(number + 1, count),
                arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                      emitKey(next), key));
  scf::ConditionOp::create(builder, loc, goesOn, carried);
  return loop.getResults().drop_front();
}

void UpdateEmitter::applyRun(const Index &first) {
  Value key = emitKey(first);
  Value previous = kernel.emitOr(op.getKeys(), {first - 1},
                                 buildInteger(builder, loc, key.getType(), -1),
                                 llvm::SmallBitVector(1, true));
  emitOnlyIf(arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne,
                                   previous, key),
             [&] {
               withPlace(key, [&](const Place &place) {
                 store(combineRun(load(place), first), place);
               });
             });
}

void UpdateEmitter::run() {
  Indices slice = getSlicePart<Index>(sizes, op.getDims());
  int64_t length = strategy.getLength(), size = strategy.getInvocations();
  if (length > 1)
    slice.back() = math.div(slice.back(), length);
  Index numParts = math.product(slice);
  Index total = math.mul(
      op.getLanes() ? math.getSizes(op.getLanes()).front() : count, numParts);
  Workgroup &workgroup = kernel.launch(math.ceilDiv(total, size), size);
  Index id = workgroup.getId() * size + workgroup.getInvocation();
  emitOnlyIf(math.isBelow(id, total), [&] {
    part.assign(length, math.delinearize(math.rem(id, numParts), slice));
    if (length > 1)
      for (auto [offset, indices] : llvm::enumerate(part))
        indices.back() = indices.back() * length + int64_t(offset);
    Index owner = math.div(id, numParts);
    if (op.getLanes())
      applyLane(owner);
    else if (op.getRuns())
      applyRun(owner);
    else
      applyOne(owner);
  });
}

void tospirv::emitUpdateKernel(UpdateOp op, FlatAttr strategy,
                               KernelBuilder &kernel) {
  UpdateEmitter(op, strategy, kernel).run();
}
