//===- MergeOffsets.cpp - One kernel for several offsets ------------------===//
//
// Identical kernels are compiled once. But the layers of a model that take
// their slices of one weight, the steps of an unrolled loop, and the parts of a
// concatenation each have another constant offset. This pass makes such an
// offset an argument:
//
//   @a(%w): extract_slice %w[64]       @a(%w, %n): extract_slice %w[%n * 8]
//   @b(%w): extract_slice %w[128]  =>
//   launch @a(%w)                      launch @a(%w, 8)
//   launch @b(%w)                      launch @a(%w, 16)
//
// Wide accesses need to know the alignment of an offset. So the argument counts
// *units*, here of 8 elements, and only offsets with the same unit are merged.
//
// To compare two kernels, the pass makes a copy of each in which every offset
// is an argument, its *pattern*. The kernel that it keeps takes only those
// offsets that differ.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Equivalence.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Procedures.h"
#include "Compiler/Strategy/SelectStrategy.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

#include <numeric>

namespace mlir::tospirv {
#define GEN_PASS_DEF_MERGEOFFSETSPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// No access is wider than this, so a larger alignment gains nothing.
static constexpr int64_t kMaxAccessBytes = 32;

namespace {
/// A constant offset in a kernel.
struct Offset {
  Operation *op;
  /// The dimension, if `op` is a slice or a view. Otherwise the operand.
  unsigned position;
  int64_t value;
  /// A power of two that divides `value`.
  int64_t unit;
};

/// A kernel that has offsets.
struct Instance {
  KernelOp kernel;
  SmallVector<Offset> offsets;
};

/// Kernels that are the same but for their offsets.
struct Family {
  OwningOpRef<KernelOp> pattern;
  SmallVector<Instance, 1> instances;
};
} // namespace

//===----------------------------------------------------------------------===//
// Finding offsets
//===----------------------------------------------------------------------===//

/// Returns the most elements of `array` that one access may cover, if at most
/// `length` neighbours are used.
static int64_t getWidestAccess(Value array, int64_t length) {
  int64_t widest =
      kMaxAccessBytes / getStorageSize(getElementTypeOrSelf(array));
  return ShapedType::isDynamic(length) || length < 1
             ? widest
             : std::min<int64_t>(widest, llvm::bit_floor<uint64_t>(length));
}

/// Whether the elements of `tensor` are loaded, and not computed. An offset
/// into a pad or a concatenation may decide a branch, and so stays a constant.
static bool isInMemory(Value tensor) {
  while (isTensorReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor.getDefiningOp<AsTensorOp>();
}

static void addSliceOffsets(OffsetSizeAndStrideOpInterface slice, Value whole,
                            SmallVectorImpl<Offset> &offsets) {
  ArrayRef<int64_t> shape = cast<ShapedType>(whole.getType()).getShape();
  // Whole dimensions at the end are contiguous with the one before them.
  int64_t length = 1;
  for (auto [size, taken] :
       llvm::reverse(llvm::zip_equal(shape, slice.getStaticSizes()))) {
    length = ShapedType::isDynamic(taken) ? taken : length * taken;
    if (taken != size || ShapedType::isDynamic(taken))
      break;
  }
  // The stride of an outer dimension supplies some of the alignment.
  int64_t wanted = getWidestAccess(whole, length);
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(shape.size()))) {
    if (int64_t value = slice.getStaticOffsets()[dim];
        ShapedType::isStatic(value))
      offsets.push_back({slice, dim, value, std::gcd(value, wanted)});
    if (ShapedType::isStatic(shape[dim]))
      wanted /= std::gcd(wanted, shape[dim]);
  }
}

/// Adds the offset of a view that only tensor ops read or write.
static void addViewOffset(memref::ReinterpretCastOp view,
                          SmallVectorImpl<Offset> &offsets) {
  MemRefType type = view.getType();
  int64_t value = view.getStaticOffsets().front();
  if (type.getLayout().isIdentity() || ShapedType::isDynamic(value) ||
      !llvm::all_of(
          view->getUsers(),
          llvm::IsaPred<AsTensorOp, bufferization::MaterializeInDestinationOp>))
    return;
  int64_t length =
      type.hasStaticShape() ? type.getNumElements() : ShapedType::kDynamic;
  offsets.push_back(
      {view, 0, value, std::gcd(value, getWidestAccess(view, length))});
}

/// Adds the constant terms of the sum in `index`, unless they are in `seen`.
static void addTerms(OpOperand &index, int64_t widest,
                     DenseSet<OpOperand *> &seen,
                     SmallVectorImpl<Offset> &offsets) {
  SmallVector<OpOperand *> terms = {&index};
  while (!terms.empty()) {
    OpOperand *term = terms.pop_back_val();
    if (!seen.insert(term).second)
      continue;
    if (auto sum = term->get().getDefiningOp<arith::AddIOp>())
      llvm::append_range(terms, llvm::make_pointer_range(sum->getOpOperands()));
    else if (std::optional<int64_t> value = getConstantIntValue(term->get());
             value && llvm::isInt<32>(*value))
      offsets.push_back({term->getOwner(), term->getOperandNumber(), *value,
                         std::gcd(*value, widest)});
  }
}

static SmallVector<Offset> findOffsets(func::FuncOp body) {
  SmallVector<Offset> offsets;
  DenseSet<OpOperand *> seen;
  body.walk([&](Operation *op) {
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
      if (isInMemory(slice.getSource()))
        addSliceOffsets(slice, slice.getSource(), offsets);
    } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
      addSliceOffsets(insert, insert.getDest(), offsets);
    } else if (auto view = dyn_cast<memref::ReinterpretCastOp>(op)) {
      addViewOffset(view, offsets);
    } else if (auto gather = dyn_cast<tensor::ExtractOp>(op)) {
      // The scalars at the top of a body are loaded by the root's code.
      if (op->getParentOp() != body && isInMemory(gather.getTensor()))
        for (OpOperand &index : gather.getIndicesMutable())
          addTerms(
              index,
              isa<BlockArgument>(index.get()) ||
                      getConstantIntValue(index.get())
                  ? 1
                  : getWidestAccess(gather.getTensor(), ShapedType::kDynamic),
              seen, offsets);
    } else if (std::optional<ElementAccess> access = getElementAccess(op)) {
      // A vector access to an argument has its alignment as an attribute.
      if (llvm::is_contained(body.getArguments(), access->memref.get()))
        for (OpOperand &index : access->indices)
          addTerms(index, /*widest=*/1, seen, offsets);
    }
  });
  return offsets;
}

//===----------------------------------------------------------------------===//
// Making them arguments
//===----------------------------------------------------------------------===//

template <typename Op>
static void setOffset(Op op, unsigned dim, Value offset) {
  SmallVector<OpFoldResult> mixed = op.getMixedOffsets();
  mixed[dim] = offset;
  auto [constants, values] = decomposeMixedValues(mixed);
  op.setStaticOffsets(constants);
  op.getOffsetsMutable().assign(values);
}

/// Has `body` take each of `offsets`, in its units, as one more argument.
static void makeArguments(func::FuncOp body, ArrayRef<Offset> offsets) {
  auto builder = OpBuilder::atBlockBegin(&body.front());
  for (const auto &[op, position, value, unit] : offsets) {
    IndexArithmetic math(builder, op->getLoc());
    (void)body.insertArgument(body.getNumArguments(), builder.getIndexType(),
                              /*argAttrs=*/{}, op->getLoc());
    Value offset = math.mul(body.getArguments().back(), math.constant(unit));
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
      setOffset(slice, position, offset);
    } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
      setOffset(insert, position, offset);
    } else if (auto view = dyn_cast<memref::ReinterpretCastOp>(op)) {
      setOffset(view, position, offset);
      MemRefType type = view.getType();
      view.getResult().setType(MemRefType::Builder(type).setLayout(
          StridedLayoutAttr::get(op->getContext(), ShapedType::kDynamic,
                                 type.getStridesAndOffset().first)));
    } else {
      op->setOperand(position, offset);
    }
  }
  eraseDeadOps(body);
}

/// Gives each use of a constant, or of an empty tensor, a copy of its own. The
/// order of such ops, and which are shared, depends on the rest of the program.
static void sinkConstants(func::FuncOp body) {
  body.walk([](Operation *user) {
    for (OpOperand &operand : user->getOpOperands())
      if (Operation *op = operand.get().getDefiningOp();
          isa_and_present<arith::ConstantOp, tensor::EmptyOp>(op) &&
          op->getNumOperands() == 0)
        operand.set(OpBuilder(user).clone(*op)->getResult(0));
  });
  eraseDeadOps(body);
}

/// Keeps the first of `instances`, and has it take the launches of all.
static void merge(ArrayRef<Instance> instances,
                  llvm::StringMap<SmallVector<LaunchOp>> &launches) {
  const Instance &first = instances.front();
  SmallVector<size_t> differing;
  for (size_t number : llvm::seq(first.offsets.size()))
    if (llvm::any_of(instances, [&](const Instance &other) {
          return other.offsets[number].value != first.offsets[number].value;
        }))
      differing.push_back(number);

  KernelOp kept = first.kernel;
  for (const Instance &instance : instances) {
    KernelOp kernel = instance.kernel;
    for (LaunchOp launch : launches[kernel.getSymName()]) {
      OpBuilder builder(launch);
      launch.setKernel(kept.getSymName());
      for (size_t number : differing)
        launch.getArgumentsMutable().append(
            IndexArithmetic(builder, launch.getLoc())
                .constant(instance.offsets[number].value /
                          instance.offsets[number].unit));
    }
    if (kernel != kept)
      kernel.erase();
  }
  makeArguments(kept.getBodyFunction(),
                llvm::map_to_vector(differing, [&](size_t number) {
                  return first.offsets[number];
                }));
}

namespace {
struct MergeOffsetsPass
    : tospirv::impl::MergeOffsetsPassBase<MergeOffsetsPass> {
  void runOnOperation() override {
    llvm::MapVector<llvm::hash_code, SmallVector<Family, 1>> families;
    for (auto kernel : getOperation().getOps<KernelOp>()) {
      func::FuncOp body = kernel.getBodyFunction();
      if (!body)
        continue;
      // A merged kernel has another key, and so would lose a tuned strategy.
      SmallVector<Offset> offsets = findOffsets(body);
      if (offsets.empty() || isTuned(kernel))
        continue;
      OwningOpRef<KernelOp> pattern = kernel.clone();
      makeArguments(pattern->getBodyFunction(),
                    findOffsets(pattern->getBodyFunction()));
      sinkConstants(pattern->getBodyFunction());
      SmallVector<Family, 1> &similar = families[hashContents(*pattern)];
      // In a pattern, an offset looks the same as an index that the kernel took
      // as its last argument already. Their numbers tell the two apart.
      Family *family = llvm::find_if(similar, [&](Family &known) {
        return known.instances.front().offsets.size() == offsets.size() &&
               haveSameContents(*known.pattern, *pattern);
      });
      if (family == similar.end())
        family = &similar.emplace_back(Family{std::move(pattern), {}});
      family->instances.push_back({kernel, std::move(offsets)});
    }

    auto launches = findLaunches(getOperation());
    for (auto &[hash, similar] : families)
      for (Family &family : similar)
        if (family.instances.size() > 1)
          merge(family.instances, launches);
  }
};
} // namespace
