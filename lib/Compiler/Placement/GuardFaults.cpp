//===- GuardFaults.cpp - Guard accesses and divisions ---------------------===//
//
// An access out of bounds or a division by zero must fail the call, but a
// device reports neither. This pass lists the *bounds* that each op requires,
// all of the form `0 <= index < size`, and deals with each in the cheapest way
// that is exact:
//
//   1. It is proved (Prover.h), and costs nothing.
//   2. The host checks it once, before the launch (HostChecks.h).
//   3. The kernel tests it, and skips the op if it fails.
//
// In the third case a write fails the call at once. A read is only marked as a
// *fault*, because the program may discard its value (Faults.h):
//
//   %ok = arith.cmpi ult, %i, %size
//   %x = scf.if %ok { memref.load %m[%i] } else { 0 }
//   %y = tospirv.checked %x, %ok, "..."
//
// A *run*, which accesses consecutive scalars as one vector (Common/Runs.h), is
// guarded as a whole, by the bounds of its first and last elements.
//
// Ops on whole tensors need none of this: CheckShapes has checked their sizes.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Common/Runs.h"
#include "Compiler/Analysis/Prover.h"
#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/ExposeAccesses.h"
#include "Compiler/Placement/GenericsToLoops.h"
#include "Compiler/Placement/HostChecks.h"
#include "Compiler/Quirks/EmptyLoops.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "Compiler/Rewrites/SplitRuns.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_GUARDFAULTSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

namespace {
/// What an op requires: that `index` is from 0 to below `size`.
struct Bound {
  Value index, size;
  /// What the error says.
  std::string problem;
  /// The op that the error names.
  Operation *cause;
};

/// Guards one op. It builds indices and sizes before it knows whether a test
/// will need them; the pass erases those that stay unused.
class Guard {
public:
  /// `owner` is the launch or tensor op whose region holds `op`, or null if
  /// `op` itself runs on the host.
  Guard(Operation *op, Operation *owner, Ranges &ranges, ShapeResolver &shapes)
      : op(op), owner(owner), ranges(ranges), shapes(shapes),
        builder(op->getLoc(), op), math(builder, op->getLoc()) {}

  LogicalResult run();

private:
  bool isInKernel(Value value) const {
    return owner->getRegion(0).isAncestor(value.getParentRegion());
  }
  void addElementBounds(Value array, ValueRange indices);
  void addAccessBounds(ElementAccess access);
  SmallVector<Value> getSourceIndices(Operation *view, ArrayRef<Value> indices);
  void addViewBounds(Value memref, SmallVector<Value> indices);
  void addByteViewBounds(memref::ViewOp view, Value position);
  void addMatrixBounds(Value memref, ValueRange indices, Type matrix,
                       const APInt &leadDimension, bool isTransposed);
  /// Removes from `bounds` those that are proved or that the host can check.
  /// Returns a test for the kernel to make for each that remains.
  SmallVector<Value> buildTests();

  void guardAccess();
  void guardExtract(tensor::ExtractOp extract);
  void guardVectorPositions(VectorType type, ArrayRef<OpFoldResult> positions);
  void guardChosenViews();
  LogicalResult guardDivision();

  Operation *op, *owner;
  Ranges &ranges;
  ShapeResolver &shapes;
  ImplicitLocOpBuilder builder;
  IndexArithmetic math;
  SmallVector<Bound> bounds;
};
} // namespace

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

void Guard::addElementBounds(Value array, ValueRange indices) {
  for (auto [dim, index, size] :
       llvm::enumerate(indices, shapes.getSizes(array)))
    bounds.push_back({index, size, getOutOfBoundsProblem(dim), op});
  if (isa<MemRefType>(array.getType()))
    addViewBounds(array, indices);
}

/// Whether `op` is a run that a kernel can hold. The conversion to SPIR-V
/// refuses a longer one with a clear error.
static bool isShortRun(Operation *op) {
  return isRun(op) && getRunLength(op) <= kMaxVectorElements;
}

/// Adds the bounds for the elements of `access`. Along a vector, the indices in
/// the source of a view change at a steady rate, so its two ends are the
/// extremes. The exception is a `memref.collapse_shape`, where they wrap
/// around.
void Guard::addAccessBounds(ElementAccess access) {
  bool mayWrap = false;
  for (Value view = access.memref.get();
       isInKernel(view) && isMemRefView(view.getDefiningOp());
       view = view.getDefiningOp()->getOperand(0))
    mayWrap |= isa<memref::CollapseShapeOp>(view.getDefiningOp());
  int64_t last = isShortRun(op) ? getRunLength(op) - 1 : 0;
  for (int64_t lane : llvm::seq_inclusive<int64_t>(0, last)) {
    if (lane > 0 && lane < last && !mayWrap)
      continue;
    SmallVector<Value> indices = access.indices.getAsOperandRange();
    if (lane > 0)
      indices.back() = math.add(indices.back(), math.constant(lane));
    addElementBounds(access.memref.get(), indices);
  }
}

/// Returns the indices in the source of `view` of the element at `indices`.
/// `view` is any view but a `memref.reinterpret_cast`.
SmallVector<Value> Guard::getSourceIndices(Operation *view,
                                           ArrayRef<Value> indices) {
  using Indices = SmallVector<Value>;
  return TypeSwitch<Operation *, Indices>(view)
      .Case([&](memref::SubViewOp slice) {
        llvm::SmallBitVector dropped = slice.getDroppedDims();
        Indices result = math.get(slice.getMixedOffsets());
        for (auto [dim, index, stride] :
             llvm::enumerate(result, slice.getMixedStrides()))
          if (!dropped[dim])
            index = math.linearize(index, indices.consume_front(),
                                   math.get(stride));
        return result;
      })
      .Case([&](memref::TransposeOp transpose) {
        return applyPermutationMap(
            inversePermutation(transpose.getPermutation()), indices);
      })
      .Case([&](memref::ExpandShapeOp expand) {
        ArrayRef<Value> sizes = shapes.getSizes(expand);
        return llvm::map_to_vector(
            expand.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
              return math.linearize(math.constant(0),
                                    indices.slice(group.front(), group.size()),
                                    math.getRowMajorStrides(sizes.slice(
                                        group.front(), group.size())));
            });
      })
      .Case([&](memref::CollapseShapeOp collapse) {
        ArrayRef<Value> sizes = shapes.getSizes(collapse.getSrc());
        Indices result(sizes.size(), math.constant(0));
        for (auto [index, group] :
             llvm::zip_equal(indices, collapse.getReassociationIndices())) {
          Value rest = index;
          for (int64_t dim : llvm::reverse(group)) {
            Value size = math.max(sizes[dim], math.constant(1));
            result[dim] = math.rem(rest, size);
            rest = math.div(rest, size);
          }
        }
        return result;
      })
      .Default(Indices(indices));
}

/// Adds the bounds for the element at `indices` in the views that lead to
/// `memref`. The host has checked its own views as a whole. But one made in a
/// kernel may reach beyond its source, as the tile at an edge does, and is
/// wrong only if such an element is accessed. So the element is followed from
/// view to source, with bounds at each step.
void Guard::addViewBounds(Value memref, SmallVector<Value> indices) {
  while (isInKernel(memref)) {
    Operation *view = memref.getDefiningOp();
    if (auto bytes = dyn_cast_if_present<memref::ViewOp>(view))
      return addByteViewBounds(
          bytes, math.linearize(math.constant(0), indices,
                                shapes.getLayout(memref).strides));
    if (!isMemRefView(view))
      return;
    if (isa<memref::ReinterpretCastOp>(view)) {
      const Layout &layout = shapes.getLayout(memref);
      Value position = math.linearize(layout.offset, indices, layout.strides);
      bounds.push_back({position, math.product(shapes.getSizes(layout.base)),
                        "the view reaches outside its memref", view});
      if (auto bytes = layout.base.getDefiningOp<memref::ViewOp>())
        addByteViewBounds(bytes, position);
      return;
    }
    indices = getSourceIndices(view, indices);
    memref = view->getOperand(0);
    // These state sizes of their own, which may be more than the source has.
    if (isa<memref::SubViewOp, memref::CastOp, memref::ExpandShapeOp>(view))
      for (auto [dim, index, size] :
           llvm::enumerate(indices, shapes.getSizes(memref)))
        if (!llvm::any_of(bounds, [&](const Bound &bound) {
              return bound.index == index && bound.size == size;
            }))
          bounds.push_back({index, size, getOutOfBoundsProblem(dim), view});
  }
}

/// Adds the bounds for the element at `position` in a view of a buffer of
/// bytes: it must be aligned, and its first and last bytes must be in the
/// buffer.
void Guard::addByteViewBounds(memref::ViewOp view, Value position) {
  Type element = view.getType().getElementType();
  Type scalar = getElementTypeOrSelf(element);
  if (auto complex = dyn_cast<ComplexType>(scalar))
    scalar = complex.getElementType();
  Value shift = view.getByteShift(),
        size = math.constant(getStorageSize(element));
  bounds.push_back({builder.createOrFold<arith::AndIOp>(
                        shift, math.constant(getStorageSize(scalar) - 1)),
                    math.constant(1),
                    "the shift is no multiple of the size of an element",
                    view});
  Value first = math.linearize(shift, position, size);
  for (Value byte :
       {first, math.add(first, math.sub(size, math.constant(1)))}) {
    bounds.push_back({byte, shapes.getSizes(view.getSource()).front(),
                      "the view reaches outside its memref", view});
    addViewBounds(view.getSource(), {byte});
  }
}

/// Adds the bounds for the first and the last element of a cooperative matrix.
/// Its rows start `leadDimension` elements apart, whatever the shape of the
/// memref, so the last is checked against the storage as a whole.
void Guard::addMatrixBounds(Value memref, ValueRange indices, Type matrix,
                            const APInt &leadDimension, bool isTransposed) {
  addElementBounds(memref, indices);
  if (isa<VectorType>(getElementTypeOrSelf(memref)))
    return;
  ArrayRef<int64_t> shape = cast<gpu::MMAMatrixType>(matrix).getShape();
  int64_t span = (shape[isTransposed] - 1) * leadDimension.getSExtValue() +
                 shape[!isTransposed] - 1;
  const Layout &layout = shapes.getLayout(memref);
  bounds.push_back({math.linearize(math.add(layout.offset, math.constant(span)),
                                   indices, layout.strides),
                    math.product(shapes.getSizes(layout.base)),
                    "the matrix reaches outside its memref", op});
}

SmallVector<Value> Guard::buildTests() {
  SmallVector<Value> tests;
  llvm::erase_if(bounds, [&](Bound &bound) {
    if (prove(ranges, {Predicate::ult, bound.index, bound.size}, op))
      return true;
    Value check = buildHostCheck(op, bound.index, bound.size);
    if (!check)
      check = buildBroadcastCheck(op, bound.index, bound.size);
    if (check) {
      OpBuilder host(owner);
      buildCheck(host, bound.cause, check, bound.problem);
      return true;
    }
    // Every size fits in 32 bits, but the range of one that is a product may
    // not show it. A minimum on the host does, and spares the kernel a 64-bit
    // test.
    if (!fitsInt32(ranges.get(bound.size)) && !isInKernel(bound.size)) {
      OpBuilder host(owner);
      IndexArithmetic onHost(host, op->getLoc());
      bound.size = onHost.min(bound.size, onHost.constant(INT32_MAX));
    }
    tests.push_back(prove(ranges, {Predicate::uge, bound.index, bound.size}, op)
                        ? arith::ConstantIntOp::create(builder, 0, /*width=*/1)
                        : builder.createOrFold<arith::CmpIOp>(
                              Predicate::ult, bound.index, bound.size));
    return false;
  });
  return tests;
}

//===----------------------------------------------------------------------===//
// Guards
//===----------------------------------------------------------------------===//

/// Runs `op` only within its bounds. A read outside them marks its result as a
/// fault. A write cannot be discarded, so one outside them fails at once.
void Guard::guardAccess() {
  SmallVector<Value> tests = buildTests();
  if (tests.empty())
    return;
  bool isRead = isa<tensor::ExtractOp, gpu::SubgroupMmaLoadMatrixOp>(op) ||
                hasSingleEffect<MemoryEffects::Read>(op);
  Value isInside;
  for (auto [test, bound] : llvm::zip_equal(tests, bounds)) {
    isInside =
        isInside ? builder.createOrFold<arith::AndIOp>(isInside, test) : test;
    if (!isRead)
      buildCheck(builder, bound.cause, test, bound.problem);
  }
  // The program may discard just those elements of a vector that are outside,
  // so then each needs a mark of its own.
  if (isRead && isShortRun(op)) {
    for (Operation *load : splitRunUnless(op, isInside))
      (void)Guard(load, owner, ranges, shapes).run();
    return;
  }
  scf::IfOp branch = runOnlyIf(op, isInside);
  if (isRead)
    for (auto [test, bound] : llvm::zip_equal(tests, bounds))
      markResults(branch, bound.cause, test, bound.problem);
}

/// Guards a `tensor.extract`. Outside a launch it avoids a branch, which would
/// keep the loads of neighbouring elements from being merged:
///
///   %x = tensor.extract %t[select(%i < %size, %i, 0)]
///
/// That needs an element 0, so a tensor that may be empty still gets a branch.
void Guard::guardExtract(tensor::ExtractOp extract) {
  addElementBounds(extract.getTensor(), extract.getIndices());
  if (isa<gpu::LaunchOp>(owner))
    return guardAccess();
  SmallVector<Bound> all = bounds;
  llvm::erase_if(bounds, [&](const Bound &bound) {
    return prove(ranges, {Predicate::ult, bound.index, bound.size}, op);
  });
  if (llvm::any_of(bounds, [&](const Bound &bound) {
        return ranges.get(bound.size).contains(APInt(64, 0));
      }))
    return guardAccess();
  for (auto [index, bound] :
       llvm::zip_equal(extract.getIndicesMutable(), all)) {
    bounds = {bound};
    for (Value test : buildTests()) {
      index.set(builder.createOrFold<arith::SelectOp>(test, index.get(),
                                                      math.constant(0)));
      markResults(op, op, test, bound.problem);
    }
  }
}

/// Replaces each dynamic position that is outside the vector with 0, and marks
/// the result as a fault then.
void Guard::guardVectorPositions(VectorType type,
                                 ArrayRef<OpFoldResult> positions) {
  for (auto [dim, position] : llvm::enumerate(positions)) {
    auto index = dyn_cast<Value>(position);
    Value size = math.constant(type.getDimSize(dim));
    if (!index || prove(ranges, {Predicate::ult, index, size}, op))
      continue;
    Value test = arith::CmpIOp::create(builder, Predicate::ult, index, size);
    Value safe =
        arith::SelectOp::create(builder, test, index, math.constant(0));
    for (OpOperand &operand : op->getOpOperands())
      if (isVectorPosition(operand) && operand.get() == index) {
        operand.set(safe);
        break;
      }
    markResults(op, op, test, getOutOfBoundsProblem(dim));
  }
}

/// Checks the views that `op` passes through control flow or a select.
/// `addViewBounds` cannot follow an access back through such an op, so the view
/// must be wholly in bounds here: either it is empty, or its first and last
/// elements are in bounds.
void Guard::guardChosenViews() {
  for (Value view : op->getOperands()) {
    if (!isa<MemRefType>(view.getType()))
      continue;
    ArrayRef<Value> sizes = shapes.getSizes(view);
    SmallVector<Value> last = llvm::map_to_vector(
        sizes, [&](Value size) { return math.sub(size, math.constant(1)); });
    bounds.clear();
    addViewBounds(view, SmallVector<Value>(sizes.size(), math.constant(0)));
    addViewBounds(view, last);
    Value isEmpty = builder.createOrFold<arith::CmpIOp>(
        Predicate::eq, math.product(sizes), math.constant(0));
    for (const Bound &bound : bounds)
      if (!prove(ranges, {Predicate::ult, bound.index, bound.size}, op))
        buildCheck(builder, bound.cause,
                   arith::OrIOp::create(
                       builder, isEmpty,
                       arith::CmpIOp::create(builder, Predicate::ult,
                                             bound.index, bound.size)),
                   bound.problem);
  }
}

/// Replaces a divisor that is zero with a harmless one, marked as a fault.
LogicalResult Guard::guardDivision() {
  Value divisor = op->getOperand(1);
  llvm::ConstantRange range = ranges.get(divisor, op);
  if (!range.contains(APInt::getZero(range.getBitWidth())))
    return success();
  // A *sealed* region, such as an atomic op's, can hold no assertion. So the
  // divisor is tested before the op that has the region.
  Operation *place = op;
  while (isSealed(place->getParentOp()))
    place = place->getParentOp();
  if (place != op && place->isAncestor(divisor.getParentBlock()->getParentOp()))
    return op->emitError() << "a divisor that may be zero must be computed "
                              "before the '"
                           << place->getName() << "' that uses it";

  builder.setInsertionPoint(place);
  auto getConstant = [&](int64_t value) {
    return buildInteger(builder, op->getLoc(), divisor.getType(), value);
  };
  // Other proofs use the range of the quotient, which was found from that of
  // the divisor. So the replacement for 0 is taken from within that range.
  int64_t other = range.contains(APInt(range.getBitWidth(), 1)) ? 1 : -1;
  Value test =
      arith::CmpIOp::create(builder, Predicate::ne, divisor, getConstant(0));
  Value safe =
      arith::SelectOp::create(builder, test, divisor, getConstant(other));
  op->setOperand(1, buildChecked(builder, op, safe, test, "division by zero"));
  return success();
}

LogicalResult Guard::run() {
  if (isDivision(op))
    return guardDivision();
  if (!owner || isSealed(op->getParentOp()))
    return success();
  if (std::optional<ElementAccess> access = getElementAccess(op)) {
    addAccessBounds(*access);
    guardAccess();
    return success();
  }
  TypeSwitch<Operation *>(op)
      .Case([&](tensor::ExtractOp extract) { guardExtract(extract); })
      .Case([&](gpu::SubgroupMmaLoadMatrixOp load) {
        addMatrixBounds(load.getSrcMemref(), load.getIndices(), load.getType(),
                        load.getLeadDimension(),
                        load.getTransposeAttr() != nullptr);
        guardAccess();
      })
      .Case([&](gpu::SubgroupMmaStoreMatrixOp store) {
        addMatrixBounds(store.getDstMemref(), store.getIndices(),
                        store.getSrc().getType(), store.getLeadDimension(),
                        store.getTransposeAttr() != nullptr);
        guardAccess();
      })
      .Case([&](vector::ExtractOp extract) {
        guardVectorPositions(extract.getSourceVectorType(),
                             extract.getMixedPosition());
      })
      .Case([&](vector::InsertOp insert) {
        guardVectorPositions(insert.getType(), insert.getMixedPosition());
      })
      .Case<arith::SelectOp, scf::ConditionOp, scf::WhileOp, scf::YieldOp>(
          [&](auto) { guardChosenViews(); })
      .Case([&](scf::ForOp loop) {
        guardChosenViews();
        skipIfEmpty(loop, ranges);
      });
  return success();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

/// CheckShapes checks the indexing maps of a generic at the first and last
/// iteration of each loop. That is not enough for a map that divides, such as
/// `i mod 64`, whose extremes are elsewhere. And the Emit stage evaluates a map
/// in 32 bits, which is right for sums and products even if they wrap, but not
/// for a division. So unless such a map is proved to stay in bounds and in 32
/// bits, this has the body read the input with a `tensor.extract`. That is then
/// guarded and widened like any other.
static void gatherUnprovedInputs(linalg::GenericOp op, Ranges &ranges,
                                 ShapeResolver &shapes) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (!divides(map))
      continue;
    auto builder = OpBuilder::atBlockBegin(op.getBody());
    std::optional<SmallVector<Value, 8>> indices = affine::expandAffineMap(
        builder, op.getLoc(), map,
        buildLoopIndices(builder, op.getLoc(), op.getNumLoops()));
    if (!indices)
      continue;
    auto read =
        tensor::ExtractOp::create(builder, op.getLoc(), input->get(), *indices);
    bool isNarrow = std::all_of(
        op.getBody()->begin(), read->getIterator(), [&](Operation &step) {
          Value value = step.getResult(0);
          return !value.getType().isIndex() || fitsInt32(ranges.get(value));
        });
    auto isInBounds = [&](Value index, Value size) {
      return prove(ranges, {Predicate::ult, index, size}, read);
    };
    if (!isNarrow ||
        !llvm::all_of_zip(*indices, shapes.getSizes(input->get()), isInBounds))
      op.getMatchingBlockArgument(input).replaceAllUsesWith(read);
  }
}

namespace {
struct GuardFaultsPass : tospirv::impl::GuardFaultsPassBase<GuardFaultsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    for (Operation *op : getHostOps(function))
      if (hasDeviceRegions(op))
        exposeAccesses(op);
    resolveDims(function);

    ShapeResolver shapes;
    Ranges ranges(shapes);
    // Each op with its owner. Guarding a loop may put it in a branch, and the
    // host checks no access under a branch, so an op comes after those inside
    // it.
    SmallVector<std::pair<Operation *, Operation *>> ops;
    SmallVector<Operation *> provedAssertions;
    for (Operation *op : getHostOps(function)) {
      if (auto generic = dyn_cast<linalg::GenericOp>(op))
        gatherUnprovedInputs(generic, ranges, shapes);
      if (!hasDeviceRegions(op)) {
        ops.emplace_back(op, nullptr);
        continue;
      }
      op->getRegion(0).walk([&](Operation *inner) {
        auto assertion = dyn_cast<cf::AssertOp>(inner);
        if (assertion && prove(ranges, assertion.getArg(), inner))
          provedAssertions.push_back(inner);
        ops.emplace_back(inner, op);
      });
    }
    for (auto [op, owner] : ops)
      if (failed(Guard(op, owner, ranges, shapes).run()))
        return signalPassFailure();
    // Only now, since the analyses allow no op to be erased while in use.
    for (Operation *assertion : provedAssertions)
      assertion->erase();
    eraseDeadOps(function);

    for (Operation *op : getHostOps(function))
      if (auto mark = dyn_cast<CheckedOp>(op))
        mark.setOnHost(true);
  }
};
} // namespace
