//===- Contiguity.cpp - Which way an operand lies in memory ---------------===//

#include "Compiler/Emit/Skeletons/Contiguity.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/Emit/Skeletons/Epilogue.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/Workload.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// The iterations whose cache lines are counted, and the size of such a line.
static constexpr int64_t kSamples = 16, kLineBytes = 64;
/// Stands in for a dynamic size, where the samples need a number.
static constexpr int64_t kSampleSize = 64;

namespace {
/// An access at `offset` after a base, which `alignment` divides.
struct Access {
  Value memref, base;
  int64_t offset, alignment;
};

/// Emits elements in a region that is erased with it. It has emitters of its
/// own, so that the kernel's do not remember any of those values.
class Trial {
public:
  Trial(OpBuilder &at, linalg::GenericOp root, OpOperand *input,
        ArrayRef<unsigned> loops)
      : root(root), input(input), loops(loops),
        scratch(scf::ExecuteRegionOp::create(at, root.getLoc(), TypeRange())),
        builder(OpBuilder::atBlockEnd(&scratch->getRegion().emplaceBlock())),
        math(builder, root.getLoc()), elements(math, shapes),
        sizes(elements.getLoopSizes(root)) {}

  double countLines();
  bool isRun(int64_t length);

private:
  SmallVector<Access> emitAt(Indices point, const Index &flat,
                             ArrayRef<Index> flatSizes);

  linalg::GenericOp root;
  OpOperand *input;
  ArrayRef<unsigned> loops;
  OwningOpRef<scf::ExecuteRegionOp> scratch;
  OpBuilder builder;
  IndexBuilder math;
  ShapeResolver shapes;
  ElementEmitter elements;
  Indices sizes;
};
} // namespace

int64_t tospirv::getKnownFactor(const Index &index, int64_t max) {
  int64_t common = std::gcd(max, index.constant);
  for (int64_t factor : llvm::make_second_range(index.terms))
    common = std::gcd(common, factor);
  return common & -common;
}

/// Emits the iteration that is at `flat` along the flattened loops, and at
/// `point` along the others. Returns the accesses that are new.
SmallVector<Access> Trial::emitAt(Indices point, const Index &flat,
                                  ArrayRef<Index> flatSizes) {
  for (auto [loop, index] :
       llvm::zip_equal(loops, math.delinearize(flat, flatSizes)))
    point[loop] = index;
  Block *block = builder.getBlock();
  Operation *before = block->empty() ? nullptr : &block->back();
  if (input) {
    elements.emit(input->get(),
                  math.apply(root.getMatchingIndexingMap(input), point));
  } else {
    SmallVector<unsigned> parallel;
    root.getParallelDims(parallel);
    ResultPlace place;
    for (unsigned loop : parallel)
      place.indices.push_back(point[loop]);
    Values results = llvm::map_to_vector(root->getResults(), [&](Value result) {
      return buildZero(builder, root.getLoc(), getElementTypeOrSelf(result));
    });
    Epilogue(root, elements).emitCopies(place, results);
  }

  SmallVector<Access> accesses;
  auto add = [&](auto access) {
    accesses.push_back({access.getMemref(), access.getBase(),
                        access.getOffsetAttr().getInt(),
                        access.getAlignmentAttr().getInt()});
  };
  for (Operation &op : llvm::make_range(
           before ? std::next(before->getIterator()) : block->begin(),
           block->end())) {
    if (input)
      op.walk([&](LoadElementOp load) { add(load); });
    else
      op.walk([&](StoreElementOp store) { add(store); });
  }
  return accesses;
}

/// The samples are at constant indices, so that even padding leaves their
/// addresses comparable. They are in the middle, away from that padding.
double Trial::countLines() {
  Indices middle, flatSizes, start;
  for (const Index &size : sizes)
    middle.push_back(size.getConstant().value_or(kSampleSize) / 2);
  for (unsigned loop : loops) {
    flatSizes.push_back(sizes[loop].getConstant().value_or(kSampleSize));
    start.push_back(loop == loops.back() ? 0 : middle[loop]);
  }
  Index first = math.linearize(start, flatSizes);
  Index total = math.product(flatSizes);
  int64_t count = std::clamp<int64_t>(total.constant, 1, kSamples);
  std::set<std::tuple<const void *, Index, int64_t>> lines;
  for (int64_t sample : llvm::seq(count))
    for (const Access &access :
         emitAt(middle, math.rem(first + sample, total), flatSizes))
      lines.emplace(access.memref.getAsOpaquePointer(),
                    access.base ? math.get(access.base) : Index(),
                    access.offset *
                        getStorageSize(getElementTypeOrSelf(access.memref)) /
                        kLineBytes);
  return double(lines.size()) / double(count);
}

/// Emits both ends of a run at unknown indices. Each access for its last
/// element must be in one aligned chunk with an access for its first.
bool Trial::isRun(int64_t length) {
  auto makeUnknown = [&](const Index &limit) {
    return math.addVariable(
        gpu::ThreadIdOp::create(builder, root.getLoc(), gpu::Dimension::x),
        limit);
  };
  Indices point = llvm::map_to_vector<4>(sizes, makeUnknown);
  Indices flatSizes =
      llvm::map_to_vector<4>(loops, [&](unsigned loop) { return sizes[loop]; });
  Index total = math.product(flatSizes);
  if (getKnownFactor(total, length) < length)
    return false;
  Index start = makeUnknown(math.div(total, length)) * length;
  SmallVector<Access> first = emitAt(point, start, flatSizes);
  return llvm::all_of(
      emitAt(point, start + (length - 1), flatSizes), [&](const Access &last) {
        return llvm::any_of(first, [&](const Access &other) {
          int64_t distance = last.offset - other.offset;
          return last.memref == other.memref &&
                 (distance == 0 ||
                  mayMergeAccesses(getElementTypeOrSelf(last.memref))) &&
                 last.base == other.base && distance >= 0 &&
                 distance < length &&
                 distance < std::gcd(other.alignment, other.offset);
        });
      });
}

Contiguity tospirv::findContiguity(OpBuilder &builder, linalg::GenericOp root,
                                   OpOperand *input, ArrayRef<unsigned> loops,
                                   int64_t maxRun) {
  // A trial that had emitted an element before would not access it again.
  auto makeTrial = [&] { return Trial(builder, root, input, loops); };
  int64_t run = maxRun;
  while (run > 1 && !makeTrial().isRun(run))
    run /= 2;
  return {makeTrial().countLines(), run};
}
