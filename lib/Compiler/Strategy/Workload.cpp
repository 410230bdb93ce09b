//===- Workload.cpp - What a kernel reads and computes --------------------===//

#include "Compiler/Strategy/Workload.h"

#include "Common/Runs.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"

using namespace mlir;
using namespace mlir::tospirv;
using Dim = ArrayAccess::Dim;
using Dims = SmallVector<Dim, 4>;

/// The cost model needs a number for each dynamic size. A power of two would
/// make every tile divide it, and so hide what a large tile wastes at the edge
/// of a real array. 504 is 8 * 63: small tiles divide it, and those from 16 on
/// do not.
static constexpr int64_t kTypicalDynamicSize = 504;
/// About the instructions that an exponential or a logarithm expands to. A
/// gather is charged the same.
static constexpr int64_t kOpsPerMathFunction = 16;
/// About the instructions of an addition, and of a math function, in emulated
/// f64.
static constexpr int64_t kOpsPerF64Op = 150, kOpsPerF64Function = 5000;
/// A cache line has at most about this many elements, so a greater alignment
/// gains nothing.
static constexpr int64_t kMaxAlignment = 128;
/// Strides are cut off here, beyond any array's size, so that their multiples
/// do not overflow.
static constexpr double kFarApart = 0x1p32;

bool ArrayAccess::dependsOn(unsigned loop) const {
  return llvm::any_of(dims, [&](const Dim &dim) { return dim[loop] != 0; });
}

int64_t ArrayAccess::countIndices(size_t dim, ArrayRef<int64_t> block) const {
  // In an index such as a convolution's `i + k`, different iterations meet the
  // same element, so there may be fewer indices than combinations.
  int64_t combinations = 1, span = 1;
  for (auto [factor, extent] : llvm::zip(dims[dim], block)) {
    combinations *= factor ? extent : 1;
    span += std::abs(factor) * (extent - 1);
  }
  return std::min(combinations, span);
}

namespace {
/// An operand of the root may be computed by fused ops. This follows it back to
/// the arrays that its elements are loaded from, and expresses their indices in
/// the root's loops.
class AccessTracer {
public:
  AccessTracer(const Workload &kernel, SmallVectorImpl<ArrayAccess> &accesses)
      : kernel(kernel), numLoops(kernel.sizes.size()), accesses(accesses) {}
  /// Records in `accesses` only what `earlier` has not recorded.
  AccessTracer(const AccessTracer &earlier,
               SmallVectorImpl<ArrayAccess> &accesses)
      : kernel(earlier.kernel), numLoops(earlier.numLoops), accesses(accesses),
        traced(earlier.traced) {}

  /// Returns the index that is each loop's own counter.
  Dims getLoops() const;
  Dims apply(AffineMap map, const Dims &loops) const;
  /// Records the accesses that computing `tensor` at the indices `dims` takes.
  void trace(Value tensor, const Dims &dims, int64_t alignment = kMaxAlignment);
  /// Records an access to `tensor` itself, as if it were in memory.
  void addArray(Value tensor, const Dims &dims, int64_t alignment);

  /// The ops that are evaluated on the way.
  DenseSet<Operation *> visited;

private:
  Dim apply(AffineExpr expr, const Dims &loops) const;
  void traceReshape(Operation *reshape, const Dims &dims, int64_t alignment);
  std::optional<Dims> regroup(Operation *reshape, const Dims &dims) const;

  const Workload &kernel;
  unsigned numLoops;
  SmallVectorImpl<ArrayAccess> &accesses;
  DenseMap<Value, SmallVector<Dims, 1>> traced;
};
} // namespace

Dims AccessTracer::getLoops() const {
  Dims loops(numLoops, Dim(numLoops));
  for (auto [loop, dim] : llvm::enumerate(loops))
    dim[loop] = 1;
  return loops;
}

/// A quotient or remainder is not linear. Its dividend stands in for it.
Dim AccessTracer::apply(AffineExpr expr, const Dims &loops) const {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return loops[loop.getPosition()];
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return Dim(numLoops);
  Dim result = apply(binary.getLHS(), loops);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  for (auto [factor, other] : llvm::zip(result, apply(binary.getRHS(), loops)))
    factor = constant && expr.getKind() == AffineExprKind::Mul
                 ? factor * constant.getValue()
                 : factor + other;
  return result;
}

Dims AccessTracer::apply(AffineMap map, const Dims &loops) const {
  return llvm::map_to_vector<4>(
      map.getResults(), [&](AffineExpr expr) { return apply(expr, loops); });
}

/// Returns the largest power of two that is known to divide `value`.
static int64_t getPowerOfTwoIn(int64_t value) {
  return ShapedType::isDynamic(value)
             ? 1
             : static_cast<int64_t>(llvm::MinAlign(value, kMaxAlignment));
}

/// Returns a number that is known to divide dimension `dim` of `tensor`. Only a
/// specialization knows one for a dynamic size, from the op that states it.
static int64_t getDivisorOfSize(Value tensor, unsigned dim) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  while (auto generic = tensor.getDefiningOp<linalg::GenericOp>())
    tensor = generic.getTiedOpOperand(cast<OpResult>(tensor))->get();
  if (auto array = tensor.getDefiningOp<AsTensorOp>())
    tensor = array.getSource();
  OpFoldResult size;
  if (auto view = tensor.getDefiningOp<memref::ReinterpretCastOp>())
    size = view.getMixedSizes()[dim];
  else if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    size = empty.getMixedSizes()[dim];
  else if (auto reshape = tensor.getDefiningOp<ReshapeOp>())
    size = reshape.getSizes()[dim];
  auto value = dyn_cast_if_present<Value>(size);
  return value ? Divisibility().getDivisor(value) : 1;
}

int64_t tospirv::getDivisorOfLoop(linalg::GenericOp op, unsigned loop) {
  SmallVector<std::pair<Value, unsigned>> dims;
  op.mapIterationSpaceDimToAllOperandDims(loop, dims);
  int64_t divisor = std::max<int64_t>(op.getStaticLoopRanges()[loop], 1);
  for (auto [tensor, dim] : dims)
    divisor = std::max(divisor, getDivisorOfSize(tensor, dim));
  return divisor;
}

void AccessTracer::addArray(Value tensor, const Dims &dims, int64_t alignment) {
  auto type = cast<ShapedType>(tensor.getType());
  ArrayAccess &access = accesses.emplace_back();
  for (auto [size, dim] : llvm::zip(type.getShape(), dims))
    if (size != 1)
      access.dims.push_back(dim);
  if (access.dims.empty())
    access.dims.emplace_back(numLoops);
  access.elementBytes = getStorageSize(type.getElementType());
  access.mayMerge = kernel.isCoarse || mayMergeAccesses(type.getElementType());
  access.strides.assign(numLoops, 0);
  double elements = 1;
  for (auto [size, dim] : llvm::reverse(llvm::zip(type.getShape(), dims))) {
    for (auto [stride, factor] : llvm::zip(access.strides, dim))
      stride += size == 1
                    ? 0
                    : static_cast<int64_t>(std::min(
                          elements * double(std::abs(factor)), kFarApart));
    elements *=
        double(ShapedType::isDynamic(size) ? kTypicalDynamicSize : size);
  }
  access.arrayBytes = elements * double(access.elementBytes);
  access.alignment = alignment;
  auto longDims =
      llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
        return type.getDimSize(dim) != 1;
      });
  if (longDims.size() > 1)
    access.alignment = std::min(
        alignment, getPowerOfTwoIn(getDivisorOfSize(tensor, longDims.back())));
}

/// Returns indices in the source of `reshape` that stand in for `dims`. The two
/// shapes are cut into groups of dimensions with equal products. The position
/// within each group is taken for the index of its last dimension in the
/// source, which is where neighbouring elements differ:
///
///   from 6x7x8 to 42x2x4:   [i, j, k]   is about   [0, i, 4 * j + k]
std::optional<Dims> AccessTracer::regroup(Operation *reshape,
                                          const Dims &dims) const {
  auto getShape = [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).getShape();
  };
  ArrayRef<int64_t> from = getShape(reshape->getOperand(0));
  ArrayRef<int64_t> to = getShape(reshape->getResult(0));
  Dims inSource(from.size(), Dim(numLoops));
  // The product of a group's sizes so far. A dynamic size matches any other.
  auto grow = [](double &product, ArrayRef<int64_t> &shape) {
    product *=
        ShapedType::isDynamic(shape.back()) ? kFarApart : double(shape.back());
    shape = shape.drop_back();
  };
  while (!from.empty()) {
    size_t last = from.size() - 1;
    double taken = 1, given = 1;
    grow(taken, from);
    while (taken != given && std::min(taken, given) < kFarApart) {
      if (taken == 0 || (given < taken ? to : from).empty())
        return std::nullopt;
      if (taken < given) {
        grow(taken, from);
        continue;
      }
      for (auto [sum, factor] : llvm::zip(inSource[last], dims[to.size() - 1]))
        sum += factor * static_cast<int64_t>(given);
      grow(given, to);
    }
  }
  // A dynamic size may have been cut into several dimensions. The outer ones
  // are far apart.
  for (const Dim &dim :
       ArrayRef(dims).take_front(inSource.empty() ? 0 : to.size()))
    for (auto [sum, factor] : llvm::zip(inSource.front(), dim))
      sum += factor * kTypicalDynamicSize;
  return inSource;
}

void AccessTracer::traceReshape(Operation *reshape, const Dims &dims,
                                int64_t alignment) {
  Value source = reshape->getOperand(0), result = reshape->getResult(0);
  ArrayRef<int64_t> from = cast<ShapedType>(source.getType()).getShape();
  ArrayRef<int64_t> to = cast<ShapedType>(result.getType()).getShape();
  // The reshape of an array is an array. That of a transpose, say, is not.
  if (!kernel.isCoarse && !getDenseArray(source))
    if (std::optional<Dims> inSource = regroup(reshape, dims))
      return trace(source, *inSource, alignment);
  // Indices stay linear only through a reshape that just adds or drops unit
  // dimensions. The result of any other counts as an array in memory.
  Dims inSource(from.size(), Dim(numLoops));
  size_t next = 0;
  for (auto [size, dim] : llvm::zip(to, dims)) {
    if (size == 1)
      continue;
    while (next < from.size() && from[next] == 1)
      ++next;
    if (next == from.size() || from[next] != size)
      return addArray(result, dims, alignment);
    inSource[next++] = dim;
  }
  trace(source, inSource, alignment);
}

void AccessTracer::trace(Value tensor, const Dims &dims, int64_t alignment) {
  if (llvm::is_contained(traced[tensor], dims))
    return;
  traced[tensor].push_back(dims);
  Operation *definition = tensor.getDefiningOp();
  visited.insert(definition);
  if (isTensorReshape(definition))
    return traceReshape(definition, dims, alignment);
  if (isa<AsTensorOp>(definition))
    return addArray(tensor, dims, alignment);
  std::optional<SmallVector<ElementSource, 2>> sources;
  if (hasIndependentElements(definition))
    sources = cast<ElementOpInterface>(definition)
                  .estimateSources(cast<OpResult>(tensor));
  if (!sources)
    return addArray(tensor, dims, /*alignment=*/1);
  for (const ElementSource &source : *sources)
    trace(source.tensor, apply(source.map, dims),
          std::min(alignment, getPowerOfTwoIn(source.shift)));
}

/// Returns the instructions that `op` takes if f64 is emulated. Those that do
/// not round, and conversions, are too cheap to count.
static int64_t countF64Ops(Operation *op) {
  if (op->getNumResults() == 0 ||
      !getElementTypeOrSelf(op->getResult(0)).isF64())
    return 0;
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
    return kOpsPerF64Op;
  if (isa<arith::DivFOp, arith::RemFOp, math::FmaOp, math::SqrtOp>(op))
    return 2 * kOpsPerF64Op;
  return isa<math::MathDialect>(op->getDialect()) && !isa<math::AbsFOp>(op)
             ? kOpsPerF64Function
             : 0;
}

/// Returns about how many instructions the regions of `op` take. Float products
/// and extensions count as free, since they tend to merge with their users.
static int64_t countOps(Operation *op) {
  int64_t count = 0;
  for (Region &region : op->getRegions())
    region.walk([&](Operation *inner) {
      if (isa_and_present<math::MathDialect>(inner->getDialect()) ||
          isa<tensor::ExtractOp>(inner))
        count += kOpsPerMathFunction;
      else if (!inner->hasTrait<OpTrait::IsTerminator>() &&
               !inner->hasTrait<OpTrait::ConstantLike>() &&
               !isa<arith::MulFOp, arith::ExtFOp, arith::ExtSIOp>(inner))
        ++count;
    });
  return count;
}

/// Adds the accesses of `op`, which makes a later pass over the rows of `root`.
static void addLaterPass(Workload &kernel, AccessTracer &tracer,
                         linalg::GenericOp root, linalg::GenericOp op,
                         const RowTracker &rows,
                         const RowTracker::RowMap &rowMap) {
  // The loops of `op` that do not select the row stand for those of the root
  // that reduce, in order.
  Dims ofRoot = tracer.getLoops(), loops;
  ArrayRef<unsigned> within = kernel.reductionLoops;
  if (rowMap.numbering != root || op.getNumLoops() != root.getNumLoops())
    return;
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    size_t position =
        llvm::find(rowMap.positions, loop) - rowMap.positions.begin();
    loops.push_back(ofRoot[position < rowMap.positions.size()
                               ? kernel.parallelLoops[position]
                               : within.consume_front()]);
  }

  bool isPass = isReduction(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Dims dims = tracer.apply(op.getMatchingIndexingMap(&operand), loops);
    if (op.isDpsInput(&operand)) {
      if (!rows.lookup(operand.get()) &&
          op.payloadUsesValueFromOperand(&operand))
        tracer.trace(operand.get(), dims);
    } else if (!isReduction(op) &&
               llvm::any_of(
                   op.getTiedOpResult(&operand).getUsers(),
                   llvm::IsaPred<bufferization::MaterializeInDestinationOp>)) {
      tracer.addArray(operand.get(), dims, kMaxAlignment);
      kernel.laterPasses.back().isStore = true;
      isPass = true;
    }
  }
  if (!isPass)
    return;
  ++kernel.numPasses;
  for (const ArrayAccess &access : kernel.inputs)
    kernel.laterPasses.emplace_back(access).isReload = true;
}

Workload::Workload(linalg::GenericOp root, const TargetDescription &target)
    : isCoarse(target.deviceKind == DeviceKind::CPU),
      sizes(root.getStaticLoopRanges()), isDynamic(sizes.size()),
      reusesInputs(tospirv::reusesInputs(root)) {
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    isDynamic[loop] = ShapedType::isDynamic(size);
    size = isDynamic[loop] ? kTypicalDynamicSize : std::max<int64_t>(size, 1);
  }
  for (unsigned loop : llvm::seq(root.getNumLoops()))
    divisors.push_back(getDivisorOfLoop(root, loop));
  root.getParallelDims(parallelLoops);
  root.getReductionDims(reductionLoops);

  AccessTracer ofInputs(*this, inputs), ofRows(*this, perRow);
  Dims loops = ofInputs.getLoops();
  for (OpOperand &operand : root->getOpOperands()) {
    Dims dims = ofInputs.apply(root.getMatchingIndexingMap(&operand), loops);
    bool isInit = root.isDpsInit(&operand);
    if (root.payloadUsesValueFromOperand(&operand))
      (isInit ? ofRows : ofInputs).trace(operand.get(), dims);
    if (isInit) {
      ofRows.addArray(operand.get(), dims, kMaxAlignment);
      perRow.back().isStore = true;
    }
  }

  // An op runs in each iteration if it feeds the root, is another reduction, or
  // has many elements for each row.
  RowTracker rows(root);
  AccessTracer ofPasses(ofInputs, laterPasses);
  for (Operation &op : *root->getBlock()) {
    bool isRepeated = &op == root || ofInputs.visited.contains(&op);
    if (auto placement = isRepeated ? std::nullopt : rows.place(&op)) {
      rows.track(&op, *placement);
      isRepeated = isReduction(&op) || !rows.isPerRow(op.getResult(0));
      if (isRepeated && !isCoarse && isReduction(root))
        addLaterPass(*this, ofPasses, root, cast<linalg::GenericOp>(op), rows,
                     *placement);
    }
    numReductions += isReduction(&op) ? 1 : 0;
    if (isReduction(&op) && !isCoarse) {
      for (Type type : op.getResultTypes())
        resultRegisters +=
            countRegisters(getStorageSize(getElementTypeOrSelf(type)));
    }
    int64_t emulated = 0;
    if (!target.hasCapability("Float64"))
      op.walk([&](Operation *inner) { emulated += countF64Ops(inner); });
    emulatesF64 |= emulated != 0;
    (isRepeated ? opsPerIteration : opsPerRow) += countOps(&op) + emulated;
  }
}

SmallVector<ArrayAccess, 1> Workload::trace(Value tensor, AffineMap map) const {
  SmallVector<ArrayAccess, 1> accesses;
  AccessTracer tracer(*this, accesses);
  tracer.trace(tensor, tracer.apply(map, tracer.getLoops()));
  return accesses;
}

Value tospirv::getDenseArray(Value tensor) {
  while (isTensorReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  auto array = tensor.getDefiningOp<AsTensorOp>();
  bool isDense =
      array &&
      cast<MemRefType>(array.getSource().getType()).getLayout().isIdentity();
  return isDense ? getBaseMemRef(array.getSource()) : Value();
}

bool tospirv::hasCheckedOp(Block &block) {
  return block.walk([](CheckedOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool tospirv::mayMergeAccesses(Type type) {
  return type.isIntOrFloat() && (type.getIntOrFloatBitWidth() <= 16 ||
                                 type.getIntOrFloatBitWidth() == 32);
}
