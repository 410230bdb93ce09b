//===- InsertInPlace.cpp - Insertions that write only their slice ---------===//
//
// An insertion is usually fused like any op with independent elements: a kernel
// chooses each element from the slice or from the destination. If the result is
// stored, that costs the whole tensor, and a loop that inserts one row in each
// step takes quadratic time. So such an insertion is restated as a copy and a
// store:
//
//   %r = insert_slice %s into %d[%i]   =>   %m = memref.alloc()
//                                           store %d to %m
//                                           store %s to %m[%i]
//                                           %r = tospirv.as_tensor %m
//
// That is always right, and is fast where the copy can then be elided
// (ElideCopies.h). This pass prepares for that, but does not rely on it.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/Fusion.h"
#include "Compiler/Kernels/InPlace.h"
#include "Compiler/Rewrites/Arrays.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_INSERTINPLACEPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// One kernel makes a few insertions in a row sooner than a launch for each.
/// From this many on, choosing among them for each element costs more.
static constexpr size_t kLongChain = 8;

/// Returns the insertions into the result of one another that end with `last`,
/// in program order. It stops before one that is in `seen`, and adds the
/// others.
static SmallVector<tensor::InsertSliceOp> takeChain(tensor::InsertSliceOp last,
                                                    DenseSet<Value> &seen) {
  SmallVector<tensor::InsertSliceOp> chain;
  for (; last && seen.insert(last).second;
       last = last.getDest().getDefiningOp<tensor::InsertSliceOp>())
    chain.push_back(last);
  std::ranges::reverse(chain);
  return chain;
}

/// Whether all of `tensor` must be in memory, whatever is fused.
static bool isStoredWhole(Value tensor) {
  return llvm::any_of(tensor.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           isa<LoopLikeOpInterface, bufferization::MaterializeInDestinationOp>(
               user);
  });
}

/// Builds a store of `tensor` to the slice of `memref` that starts at
/// `offsets`. `steps` has the slice's stride along each dimension of `memref`,
/// or null for one that `tensor` lacks.
static void storeSlice(OpBuilder &builder, Location loc, Value tensor,
                       Value memref, ArrayRef<Value> offsets,
                       ArrayRef<Value> steps) {
  IndexArithmetic math(builder, loc);
  ShapeResolver shapes;
  SmallVector<Value> strides = math.getRowMajorStrides(shapes.getSizes(memref));
  Layout layout{llvm::to_vector(shapes.getSizes(tensor)), memref,
                math.linearize(math.constant(0), offsets, strides),
                /*strides=*/{}};
  for (auto [stride, step] : llvm::zip_equal(strides, steps))
    if (step)
      layout.strides.push_back(math.mul(stride, step));

  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> unknown(type.getRank(), ShapedType::kDynamic);
  auto view = MemRefType::get(
      type.getShape(), type.getElementType(),
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, unknown));
  buildStore(builder, loc, tensor, buildView(builder, loc, view, layout));
}

/// Builds a store of `tensor` to the part of `memref` that `insert` covers.
static void storeSlice(OpBuilder &builder, Value tensor, Value memref,
                       tensor::InsertSliceOp insert) {
  IndexArithmetic math(builder, insert.getLoc());
  SmallVector<Value> steps = math.get(insert.getMixedStrides());
  llvm::SmallBitVector dropped = insert.getDroppedDims();
  for (unsigned dim : dropped.set_bits())
    steps[dim] = nullptr;
  storeSlice(builder, insert.getLoc(), tensor, memref,
             math.get(insert.getMixedOffsets()), steps);
}

static void restate(tensor::InsertSliceOp insert) {
  IRRewriter rewriter(insert);
  Location loc = insert.getLoc();
  Value source = insert.getSource();
  if (hasOtherReaders(insert.getDest()))
    source = buildStoredCopy(rewriter, loc, source);
  Value memref = buildWritableCopy(rewriter, loc, insert.getDest());
  storeSlice(rewriter, source, memref, insert);
  rewriter.replaceOp(insert, buildTensorView(rewriter, loc, memref));
}

/// To store a *fault* (Faults.h) is an error, but one that a later insertion
/// overwrites is none. So this stores not the slices of `chain`, but what its
/// result has in their places. The insertions stay, and are fused into the
/// kernels that compute that:
///
///   %1 = insert_slice %a into %0[%i]      %x = extract_slice %2[%i]
///   %2 = insert_slice %b into %1[%j]      %y = extract_slice %2[%j]
///                                         store %0 to %m
///                                         store %x to %m[%i]
///                                         store %y to %m[%j]
static void restateTogether(ArrayRef<tensor::InsertSliceOp> chain) {
  tensor::InsertSliceOp first = chain.front(), last = chain.back();
  OpBuilder builder(last->getNextNode());
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(last->getUses()));
  SmallVector<Value> slices =
      llvm::map_to_vector(chain, [&](tensor::InsertSliceOp insert) {
        return buildStoredCopy(
            builder, insert.getLoc(),
            tensor::ExtractSliceOp::create(
                builder, insert.getLoc(), insert.getSourceType(), last,
                insert.getMixedOffsets(), insert.getMixedSizes(),
                insert.getMixedStrides()));
      });
  Value memref = buildWritableCopy(builder, first.getLoc(), first.getDest());
  for (auto [slice, insert] : llvm::zip_equal(slices, chain))
    storeSlice(builder, slice, memref, insert);
  Value result = buildTensorView(builder, last.getLoc(), memref);
  for (OpOperand *use : uses)
    use->set(result);
}

/// The first and the last index that a slice may cover in one dimension.
using Span = std::pair<int64_t, int64_t>;

static Span getSpan(const Range &range) {
  std::optional<int64_t> offset = getConstantIntValue(range.offset),
                         size = getConstantIntValue(range.size),
                         stride = getConstantIntValue(range.stride);
  auto isSmall = [](std::optional<int64_t> number) {
    return number && llvm::isUInt<31>(*number);
  };
  if (!isSmall(offset) || !isSmall(size) || !isSmall(stride))
    return {0, INT64_MAX};
  return {*offset, *offset + (*size - 1) * *stride};
}

/// Returns which slices of `chain` may have a fault that a later one
/// overwrites. To take linear time, each is compared only with the box around
/// all later ones.
static BitVector findOverwrittenFaults(ArrayRef<tensor::InsertSliceOp> chain,
                                       const DenseSet<Operation *> &faulty) {
  BitVector found(chain.size());
  SmallVector<Span> box;
  for (size_t number : llvm::reverse(llvm::seq(chain.size()))) {
    tensor::InsertSliceOp insert = chain[number];
    bool overlaps = number + 1 < chain.size();
    box.resize(insert.getType().getRank(), {INT64_MAX, 0});
    for (auto [later, offset, size, stride] :
         llvm::zip_equal(box, insert.getMixedOffsets(), insert.getMixedSizes(),
                         insert.getMixedStrides())) {
      auto [low, high] = getSpan({offset, size, stride});
      overlaps &= low <= later.second && later.first <= high;
      later = {std::min(low, later.first), std::max(high, later.second)};
    }
    found[number] =
        overlaps && faulty.contains(insert.getSource().getDefiningOp());
  }
  return found;
}

namespace {
/// Insertions into the result of one another.
struct Chain {
  SmallVector<tensor::InsertSliceOp> insertions;
  /// See `findOverwrittenFaults`.
  BitVector hasOverwrittenFault;
};
} // namespace

static void restateChain(const Chain &chain, InitialCopies &initialCopies) {
  ArrayRef<tensor::InsertSliceOp> rest = chain.insertions;
  Value start = tensor::InsertSliceOp(rest.front()).getDest();
  if (!isInMemory(start) &&
      (rest.size() < kLongChain || chain.hasOverwrittenFault.any()))
    return;
  initialCopies.add(start);
  while (!rest.empty()) {
    if (!chain.hasOverwrittenFault[chain.insertions.size() - rest.size()]) {
      restate(rest.consume_front());
      continue;
    }
    ArrayRef<tensor::InsertSliceOp> together = rest.take_front(kLongChain);
    restateTogether(together);
    rest = rest.drop_front(together.size());
  }
}

/// With static sizes a fused concatenation is one launch, and so is worth its
/// branches for longer. Its compile time grows faster than its inputs, though.
static bool isWide(tensor::ConcatOp concat) {
  constexpr size_t kWideIfStatic = 128;
  return concat.getInputs().size() >=
         (concat.getType().hasStaticShape() ? kWideIfStatic : kLongChain);
}

/// Restates `concat` as a store of each input. Those launches can share one
/// kernel, whereas a fused one would need all sizes, and a branch for each.
static void storeInputs(tensor::ConcatOp concat) {
  IRRewriter rewriter(concat);
  Location loc = concat.getLoc();
  IndexArithmetic math(rewriter, loc);
  ShapeResolver shapes;
  Value memref =
      buildAlloc(rewriter, loc, concat.getType(), shapes.getSizes(concat));
  SmallVector<Value> offsets(concat.getRank(), math.constant(0));
  SmallVector<Value> steps(concat.getRank(), math.constant(1));
  Value &offset = offsets[concat.getDim()];
  for (Value input : concat.getInputs()) {
    storeSlice(rewriter, loc, input, memref, offsets, steps);
    offset = math.add(offset, shapes.getSizes(input)[concat.getDim()]);
  }
  rewriter.replaceOp(concat, buildTensorView(rewriter, loc, memref));
}

namespace {
struct InsertInPlacePass
    : tospirv::impl::InsertInPlacePassBase<InsertInPlacePass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops = getHostOps(getOperation());
    // To store the result of one of these would make its fault an error.
    DenseSet<Operation *> defersFaults = findDiscardedFaults(ops);
    SmallVector<Chain, 0> chains;
    SmallVector<tensor::ConcatOp> concats;
    DenseSet<Value> inChains;
    for (Operation *op : llvm::reverse(ops)) {
      if (auto concat = dyn_cast<tensor::ConcatOp>(op);
          concat && isWide(concat) && !defersFaults.contains(op))
        concats.push_back(concat);
      auto last = dyn_cast<tensor::InsertSliceOp>(op);
      if (!last || inChains.contains(last) || !isStoredWhole(last))
        continue;
      SmallVector<tensor::InsertSliceOp> chain = takeChain(last, inChains);
      if (!defersFaults.contains(chain.front().getDest().getDefiningOp()))
        chains.push_back({chain, findOverwrittenFaults(chain, defersFaults)});
    }

    InitialCopies initialCopies;
    for (const Chain &chain : llvm::reverse(chains))
      restateChain(chain, initialCopies);
    llvm::for_each(llvm::reverse(concats), storeInputs);
  }
};
} // namespace
