//===- Workload.cpp - What a kernel reads and computes --------------------===//

#include "Compiler/Strategy/Workload.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/AccessTracer.h"

using namespace mlir;
using namespace mlir::tospirv;
using Dims = AccessTracer::Dims;
using RowMap = RowTracker::RowMap;
using StoreOp = bufferization::MaterializeInDestinationOp;

/// About the instructions that an exponential or a logarithm expands to. A
/// gather is charged the same.
static constexpr int64_t kOpsPerMathFunction = 16;
/// About the instructions of an addition, and of a math function, in emulated
/// f64.
static constexpr int64_t kOpsPerF64Op = 150, kOpsPerF64Function = 5000;

bool ArrayAccess::dependsOn(unsigned loop) const {
  return llvm::any_of(dims, [&](const Dim &dim) { return dim[loop] != 0; });
}

int64_t ArrayAccess::countIndices(size_t dim, ArrayRef<int64_t> block) const {
  // In an index such as a convolution's `i + k`, different iterations meet the
  // same element, so there may be fewer indices than combinations.
  int64_t combinations = 1, span = 1;
  for (auto [loop, factor] : llvm::enumerate(dims[dim])) {
    int64_t extent = countSteps(loop, block[loop]);
    combinations *= factor ? extent : 1;
    span += std::abs(factor) * (extent - 1);
  }
  return std::min(combinations, span);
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

/// Counts the dequantizing ops among `visited` with the largest of `accesses`,
/// which are those of one operand. `charged` has the ops counted so far.
static void chargeDequantization(const Dequantizations &dequantizations,
                                 const DenseSet<Operation *> &visited,
                                 MutableArrayRef<ArrayAccess> accesses,
                                 DenseSet<Operation *> &charged) {
  if (accesses.empty())
    return;
  ArrayAccess &largest = *llvm::max_element(
      accesses, [](const ArrayAccess &lhs, const ArrayAccess &rhs) {
        return lhs.arrayBytes < rhs.arrayBytes;
      });
  for (Operation *op : visited) {
    if (!dequantizations.contains(op) || !charged.insert(op).second)
      continue;
    // An op on the scales or zero points of groups costs next to nothing.
    auto type = cast<ShapedType>(op->getResultTypes().front());
    if (!type.hasStaticShape() ||
        double(type.getNumElements() * largest.elementBytes) >=
            largest.arrayBytes)
      largest.opsPerElement += countOps(op) * llvm::product_of(largest.repeats);
  }
}

namespace {
/// Records the accesses of the *members*, the ops that have joined the kernel
/// of a reduction.
class MemberTracer {
public:
  MemberTracer(Workload &kernel, linalg::GenericOp root, const RowTracker &rows,
               AccessTracer &ofRows, const AccessTracer &ofInputs)
      : kernel(kernel), root(root), rows(rows), ofRows(ofRows),
        ofPasses(ofInputs, kernel.laterPasses), rootLoops(ofRows.getLoops()) {
    for (unsigned loop : kernel.parallelLoops)
      coordinates[root].push_back(rootLoops[loop]);
  }

  /// Members must come in order, after `rows` has tracked them.
  void addMember(Operation *op, const RowMap &rowMap);
  /// Records the stores of tensors that have one element for each row.
  void addStoresPerRow();

private:
  Dims getIndices(const RowMap &rowMap, size_t count);
  Dims getIndicesPerRow(Value tensor);
  void addLoads(linalg::GenericOp op, const Dims &loops, AccessTracer &tracer);
  void addPass(linalg::GenericOp op, const Dims &loops);

  Workload &kernel;
  linalg::GenericOp root;
  const RowTracker &rows;
  AccessTracer &ofRows;
  AccessTracer ofPasses;
  Dims rootLoops;
  /// The coordinates of a row, for each op that numbers the rows.
  DenseMap<Operation *, Dims> coordinates;
};
} // namespace

/// Returns the indices of `count` loops or dimensions. Those that do not select
/// the row stand for the root's reduction loops, in order.
Dims MemberTracer::getIndices(const RowMap &rowMap, size_t count) {
  ArrayRef<unsigned> within = kernel.reductionLoops;
  Dims indices;
  for (unsigned number : llvm::seq<unsigned>(count)) {
    size_t position =
        llvm::find(rowMap.positions, number) - rowMap.positions.begin();
    indices.push_back(position < rowMap.positions.size()
                          ? coordinates[rowMap.numbering][position]
                          : rootLoops[within.consume_front()]);
  }
  return indices;
}

Dims MemberTracer::getIndicesPerRow(Value tensor) {
  const RowMap &rowMap = *rows.lookup(tensor);
  return getIndices(rowMap, rowMap.positions.size());
}

void MemberTracer::addLoads(linalg::GenericOp op, const Dims &loops,
                            AccessTracer &tracer) {
  for (OpOperand *input : op.getDpsInputOperands())
    if (!rows.lookup(input->get()) && op.payloadUsesValueFromOperand(input))
      tracer.trace(input->get(),
                   tracer.apply(op.getMatchingIndexingMap(input), loops));
}

/// Adds `op`, which has many iterations in each row. Unless it reduces or is
/// stored, it is computed within the passes of its users.
void MemberTracer::addPass(linalg::GenericOp op, const Dims &loops) {
  addLoads(op, loops, ofPasses);
  bool isPass = isReduction(op);
  for (OpResult result : op->getResults()) {
    if (isReduction(op) ||
        llvm::none_of(result.getUsers(), llvm::IsaPred<StoreOp>))
      continue;
    ofPasses.addStore(
        result, ofPasses.apply(op.getIndexingMapMatchingResult(result), loops));
    isPass = true;
  }
  if (!isPass)
    return;
  ++kernel.numPasses;
  for (const ArrayAccess &access : kernel.inputs)
    kernel.laterPasses.emplace_back(access).isReload = true;
}

void MemberTracer::addMember(Operation *op, const RowMap &rowMap) {
  if (isTensorReshape(op)) {
    Dims renumbered = ofRows.renumber(op, getIndicesPerRow(op->getOperand(0)));
    coordinates[op] = std::move(renumbered);
    return;
  }
  auto generic = cast<linalg::GenericOp>(op);
  size_t numLoops = generic.getNumLoops();
  size_t numWithin = numLoops - rowMap.positions.size();
  if (numWithin == 0)
    addLoads(generic, getIndices(rowMap, numLoops), ofRows);
  else if (numWithin == kernel.reductionLoops.size())
    addPass(generic, getIndices(rowMap, numLoops));
}

void MemberTracer::addStoresPerRow() {
  for (StoreOp store : root->getBlock()->getOps<StoreOp>())
    if (Value tensor = store.getSource(); rows.isPerRow(tensor))
      ofRows.addStore(tensor, getIndicesPerRow(tensor));
}

Workload::Workload(linalg::GenericOp root, const TargetDescription &target)
    : isCoarse(target.deviceKind == DeviceKind::CPU),
      dequantizations(root->getParentOp()), sizes(root.getStaticLoopRanges()),
      isDynamic(sizes.size()), reusesInputs(tospirv::reusesInputs(root)) {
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
  auto getIndices = [&](OpOperand &operand) {
    return ofInputs.apply(root.getMatchingIndexingMap(&operand), loops);
  };
  DenseSet<Operation *> charged;
  for (OpOperand &operand : root->getOpOperands()) {
    if (!root.payloadUsesValueFromOperand(&operand))
      continue;
    size_t first = inputs.size();
    (root.isDpsInit(&operand) ? ofRows : ofInputs)
        .trace(operand.get(), getIndices(operand));
    if (reusesInputs)
      chargeDequantization(dequantizations, ofInputs.visited,
                           MutableArrayRef(inputs).drop_front(first), charged);
  }

  // An op runs in each iteration if it feeds the root, is another reduction, or
  // has many elements for each row.
  RowTracker rows(root);
  MemberTracer members(*this, root, rows, ofRows, ofInputs);
  bool tracesMembers = !isCoarse && isReduction(root);
  for (Operation &op : *root->getBlock()) {
    bool isRepeated = &op == root || ofInputs.visited.contains(&op);
    if (auto placement = isRepeated ? std::nullopt : rows.place(&op)) {
      rows.track(&op, *placement);
      isRepeated = isReduction(&op) || !rows.isPerRow(op.getResult(0));
      if (tracesMembers)
        members.addMember(&op, *placement);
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
    (isRepeated ? opsPerIteration : opsPerRow) +=
        (charged.contains(&op) ? 0 : countOps(&op)) + emulated;
  }

  if (tracesMembers)
    members.addStoresPerRow();
  if (perRow.empty() || !perRow.back().isStore)
    for (OpOperand &init : root.getDpsInitsMutable())
      ofRows.addStore(init.get(), getIndices(init));
}

SmallVector<ArrayAccess, 1> Workload::trace(Value tensor, AffineMap map) const {
  SmallVector<ArrayAccess, 1> accesses;
  AccessTracer tracer(*this, accesses);
  tracer.trace(tensor, tracer.apply(map, tracer.getLoops()));
  return accesses;
}

int64_t tospirv::getDivisorOfLoop(linalg::GenericOp op, unsigned loop) {
  SmallVector<std::pair<Value, unsigned>> dims;
  op.mapIterationSpaceDimToAllOperandDims(loop, dims);
  int64_t divisor = std::max<int64_t>(op.getStaticLoopRanges()[loop], 1);
  for (auto [tensor, dim] : dims)
    divisor = std::max(divisor, getDivisorOfSize(tensor, dim));
  return divisor;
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
