//===- Sorts.cpp - What the sorting ops have in common --------------------===//

#include "Compiler/Analysis/Sorts.h"

#include "Compiler/IR/Machine.h"
#include "Compiler/IR/Types.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The longest tile that the compiler gives an invocation of a staged kernel.
/// Its entries and the two heads of a merge stay well within a GPU's registers.
static constexpr int64_t kLongestStagedTile = 16;

Sorting::Sorting(Operation *op) : op(op) {
  TypeSwitch<Operation *>(op).Case<MergeRunsOp, SortOp, SortRunsOp, TopKOp>(
      [&](auto known) {
        inputs = known.getInputs();
        dimension = known.getDimension();
      });
  if (!isa<SortOp>(op))
    count = op->getOperand(0);
  Region &comparator = op->getRegion(0);
  for (unsigned input : llvm::seq<unsigned>(inputs.size())) {
    bool isPayload = comparator.getArgument(input).use_empty() &&
                     comparator.getArgument(inputs.size() + input).use_empty();
    (isPayload ? payloads : keys).push_back(input);
  }
}

Value Sorting::buildComparison(
    ValueRange lhs, ValueRange rhs,
    function_ref<Value(Block &, IRMapping &)> copy) const {
  Block &comparator = op->getRegion(0).front();
  IRMapping mapping;
  for (auto [key, left, right] : llvm::zip_first(keys, lhs, rhs)) {
    mapping.map(comparator.getArgument(key), left);
    mapping.map(comparator.getArgument(inputs.size() + key), right);
  }
  return copy(comparator, mapping);
}

int64_t tospirv::getStaticLength(ValueRange tensors, unsigned dimension) {
  for (Type type : tensors.getTypes())
    if (auto tensor = cast<ShapedType>(type); !tensor.isDynamicDim(dimension))
      return tensor.getDimSize(dimension);
  return ShapedType::kDynamic;
}

bool tospirv::isStrided(Value tensor, unsigned dimension) {
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  return llvm::any_of(shape.drop_front(dimension + 1),
                      [](int64_t size) { return size != 1; });
}

int64_t tospirv::countStagedBytes(int64_t count, ValueRange keys,
                                  bool hasPayloads) {
  int64_t words = hasPayloads ? 1 : 0;
  for (Value key : keys)
    words += countRegisters(getStorageSize(getElementTypeOrSelf(key)));
  return (count + count / kSortBanks) * words * 4;
}

int64_t tospirv::getMaxSharers(const TargetDescription &target) {
  return llvm::bit_floor(std::min<uint64_t>(
      {uint64_t(Machine::get(target).workgroupSizes.back()),
       target.limits.workgroupInvocations, target.limits.workgroupSize[0]}));
}

int64_t tospirv::getSortCapacity(ValueRange keys, bool hasPayloads,
                                 const TargetDescription &target) {
  // On a CPU, a merge in workgroup memory costs as much as one in a kernel of
  // its own. There an invocation merges more entries for each search.
  if (target.deviceKind == DeviceKind::CPU)
    return kLongestPrivateRun;
  // A unit should hold a second workgroup, to run while the first one waits.
  int64_t budget = target.limits.workgroupMemory;
  if (int64_t unitMemory = Machine::get(target).unitMemory)
    budget = std::min(budget, unitMemory / 2);
  int64_t capacity = kLongestStagedTile * getMaxSharers(target);
  while (capacity > kLongestStagedTile &&
         countStagedBytes(capacity, keys, hasPayloads) > budget)
    capacity /= 2;
  return capacity;
}
