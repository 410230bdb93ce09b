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

/// Returns the loop or branch that gives `value`, or null.
static RegionBranchOpInterface getCarrier(Value value) {
  Operation *op = value.getDefiningOp();
  return dyn_cast<RegionBranchOpInterface>(
      op ? op : value.getParentBlock()->getParentOp());
}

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

/// A loop can update a tensor in place only if nothing else refers to its
/// storage. So this gives each loop that carries `tensor` a copy to start with.
static void copyInitialValues(Value tensor, DenseSet<Value> &seen) {
  for (SmallVector<Value> pending = {tensor}; !pending.empty();) {
    Value value = pending.pop_back_val();
    RegionBranchOpInterface carrier = getCarrier(value);
    if (!carrier || !seen.insert(value).second)
      continue;
    RegionBranchInverseSuccessorMapping sources;
    carrier.getSuccessorInputOperandMapping(sources);
    for (OpOperand *source : sources[value]) {
      pending.push_back(source->get());
      if (source->getOwner() != carrier || seen.contains(source->get()))
        continue;
      OpBuilder builder(carrier);
      Location loc = carrier.getLoc();
      source->set(buildTensorView(
          builder, loc, buildWritableCopy(builder, loc, source->get())));
      seen.insert(source->get());
    }
  }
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

static void restate(tensor::InsertSliceOp insert) {
  IRRewriter rewriter(insert);
  Location loc = insert.getLoc();
  Value source = insert.getSource();
  // The slice may be computed from the destination. Fused into the store, that
  // would read the destination after the copy, which would then have to stay.
  if (llvm::count_if(insert.getDest().getUsers(), [](Operation *user) {
        return !isa<tensor::DimOp>(user);
      }) > 1)
    source = buildTensorView(rewriter, loc,
                             buildWritableCopy(rewriter, loc, source));
  Value memref = buildWritableCopy(rewriter, loc, insert.getDest());
  IndexArithmetic math(rewriter, loc);
  SmallVector<Value> steps = math.get(insert.getMixedStrides());
  llvm::SmallBitVector dropped = insert.getDroppedDims();
  for (unsigned dim : dropped.set_bits())
    steps[dim] = nullptr;
  storeSlice(rewriter, loc, source, memref, math.get(insert.getMixedOffsets()),
             steps);
  rewriter.replaceOp(insert, buildTensorView(rewriter, loc, memref));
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
    SmallVector<SmallVector<tensor::InsertSliceOp>> chains;
    SmallVector<tensor::ConcatOp> concats;
    DenseSet<Value> inChains, carried;
    for (Operation *op : llvm::reverse(ops)) {
      if (auto concat = dyn_cast<tensor::ConcatOp>(op);
          concat && concat.getInputs().size() >= kLongChain &&
          !concat.getType().hasStaticShape() && !defersFaults.contains(op))
        concats.push_back(concat);
      auto last = dyn_cast<tensor::InsertSliceOp>(op);
      if (!last || inChains.contains(last) || !isStoredWhole(last))
        continue;
      SmallVector<tensor::InsertSliceOp> chain = takeChain(last, inChains);
      if (!defersFaults.contains(chain.front().getDest().getDefiningOp()))
        chains.push_back(std::move(chain));
    }

    for (ArrayRef<tensor::InsertSliceOp> chain : llvm::reverse(chains)) {
      tensor::InsertSliceOp first = chain.front();
      Value start = first.getDest();
      bool isInMemory = getCarrier(start) || start.getDefiningOp<AsTensorOp>();
      if (!isInMemory && chain.size() < kLongChain)
        continue;
      copyInitialValues(start, carried);
      llvm::for_each(chain, restate);
    }
    llvm::for_each(llvm::reverse(concats), storeInputs);
  }
};
} // namespace
