//===- Flat.cpp - An elementwise op as one long loop ----------------------===//
//
// Tiles of a loop nest end where its rows do. If a row's length is odd or
// dynamic, their addresses are then not aligned, so that accesses cannot be
// merged and a subgroup straddles cache lines. But an elementwise op need not
// care for rows. This skeleton numbers its iterations as the result lies in
// memory, and cuts those *positions* into runs. With runs of 4:
//
//   run = the number of this invocation in the whole launch
//   if run < count / 4:
//     out[4 * run .. + 3] = f(in[4 * run .. + 3])
//   if this is invocation i of the last workgroup, and i < count % 4:
//     out[count / 4 * 4 + i] = f(in[count / 4 * 4 + i])
//
// An array that is *in step* with the result is addressed by the position
// itself. Only any other, such as a broadcast one, needs the indices of the
// loops, and so divisions.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Elementwise.h"
#include "Compiler/Strategy/Elementwise.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
class FlatEmitter {
public:
  FlatEmitter(linalg::GenericOp root, FlatAttr strategy, KernelBuilder &kernel)
      : root(root), strategy(strategy), kernel(kernel),
        math(kernel.getIndexBuilder()), resultMap(getResultMap(root)),
        sizes(math.apply(resultMap, kernel.getLoopSizes(root))),
        sources(findSources(root)) {}

  void run();

private:
  void compute(const Index &position, Value condition, PendingStores &pending);
  void emitRounds(const Index &firstRun, const Index &numRuns);

  linalg::GenericOp root;
  FlatAttr strategy;
  KernelBuilder &kernel;
  IndexBuilder &math;
  AffineMap resultMap;
  /// The sizes of the first result.
  Indices sizes;
  SmallVector<Source> sources;
};
} // namespace

void FlatEmitter::compute(const Index &position, Value condition,
                          PendingStores &pending) {
  // An index costs nothing unless an instruction needs its value.
  Indices indices = math.delinearize(position, sizes);
  for (const Source &source : sources)
    if (Value array = getArrayInStep(source, root))
      kernel.bind(source.tensor, indices, kernel.emitLoad(array, position));
  computeResults(root, kernel,
                 math.apply(inversePermutation(resultMap), indices), pending,
                 condition, position);
}

/// Emits the runs of an invocation whose first is in bounds. A later one that
/// is not repeats the last run, so that no load is in a branch of its own.
void FlatEmitter::emitRounds(const Index &firstRun, const Index &numRuns) {
  PendingStores pending(kernel);
  for (int64_t round : llvm::seq(strategy.getRounds())) {
    Index run = firstRun + round * strategy.getInvocations();
    Value isOwned;
    if (round > 0) {
      isOwned = math.isBelow(run, numRuns);
      run = math.min(run, numRuns - 1);
    }
    for (int64_t offset : llvm::seq(strategy.getLength()))
      compute(run * strategy.getLength() + offset, isOwned, pending);
  }
  pending.flush();
}

void FlatEmitter::run() {
  int64_t length = strategy.getLength(), size = strategy.getInvocations();
  int64_t runsPerWorkgroup = strategy.getRounds() * size;
  Index count = math.product(sizes);
  Workgroup &workgroup =
      kernel.launch(math.ceilDiv(count, runsPerWorkgroup * length), size);
  const Index &invocation = workgroup.getInvocation();
  Index start = workgroup.getId() * runsPerWorkgroup;
  Index numRuns = math.div(count, length), rest = math.rem(count, length);
  if (numRuns != 0) {
    emitIf(math, math.isBelow(start + invocation, numRuns), {}, [&] {
      emitRounds(start + invocation, numRuns);
      return Values();
    });
  }
  if (rest == 0)
    return;

  // The minimum changes nothing in the last workgroup. It shows that no other
  // accesses the end of an array, so that a large one can be bound in parts.
  Index end = start + runsPerWorkgroup;
  Value isLast = math.isBelow(numRuns, end);
  emitIf(math, math.both(isLast, math.isBelow(invocation, rest)), {}, [&] {
    PendingStores pending(kernel);
    compute(math.min(numRuns, end) * length + invocation, /*condition=*/nullptr,
            pending);
    pending.flush();
    return Values();
  });
}

void tospirv::emitFlatKernel(linalg::GenericOp root, FlatAttr strategy,
                             KernelBuilder &kernel) {
  FlatEmitter(root, strategy, kernel).run();
}
