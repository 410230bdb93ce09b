//===- Reads.cpp - Reads of tensors without tensors -----------------------===//
//
// SPIR-V has no tensors, but a kernel that only reads one does not need it. A
// read is restated in terms of the operands of the op that made the tensor,
// again and again, until it reaches a scalar or a *table*: a constant or a
// `tensor.from_elements`. A table is put in a memref, so that the memref
// extension gives it any rank and element type. So
//
//   %t = arith.constant dense<[1.0, 2.0, 4.0, 8.0]> : tensor<4xf32>
//   %s = tensor.extract_slice %t[1] [3] [1]
//   %x = tensor.extract %s[%i]
//
// becomes
//
//   memref.global constant @table : memref<4xf32> = dense<[1.0, ...]>
//   ...
//   %t = memref.get_global @table
//   %j = arith.addi %i, %c1 : index
//   %x = memref.load %t[%j]
//
//===----------------------------------------------------------------------===//

#include "Reads.h"

#include "ConvertToSPIRV/IndexArithmetic.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Tables.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most reads that resolving others may add. A read of a `select` or of a
/// `tensor.generate` can become several, so a chain of them can double the code
/// at each step.
constexpr size_t kMaxAddedReads = 1 << 18;

namespace {

/// Each `build` method returns the value that replaces a read, or null, having
/// built nothing, if it cannot tell.
class ReadResolver {
public:
  explicit ReadResolver(Operation *root)
      : root(root), b(root->getLoc(), root->getContext()), constants(root) {}

  LogicalResult run();

private:
  void collectReads(Operation *scope);

  Value buildElement(Value tensor, ValueRange indices);
  Value buildElement(arith::ConstantOp op, ValueRange indices);
  Value buildElement(arith::SelectOp op, ValueRange indices);
  Value buildElement(tensor::CollapseShapeOp op, ValueRange indices);
  Value buildElement(tensor::ExpandShapeOp op, ValueRange indices);
  Value buildElement(tensor::ExtractSliceOp op, ValueRange indices);
  Value buildElement(tensor::FromElementsOp op, ValueRange indices);
  Value buildElement(tensor::GenerateOp op, ValueRange indices);
  Value buildElement(tensor::InsertOp op, ValueRange indices);
  Value buildSize(Value tensor, unsigned dim);
  Value buildAnswer(Operation *read);

  /// These build a read of another tensor, which is resolved in its turn.
  Value readElement(Value tensor, ValueRange indices);
  Value readSize(Value tensor, Value dim);
  Value readSize(Value tensor, int64_t dim);

  IndexArithmetic math() { return {b, b.getLoc()}; }

  Operation *root;
  ImplicitLocOpBuilder b;
  SmallVector<Operation *> reads;
  ConstantTables constants;
  /// The memref that holds the result of each `tensor.from_elements`.
  DenseMap<Operation *, Value> tables;
};

} // namespace

void ReadResolver::collectReads(Operation *scope) {
  scope->walk([&](Operation *op) {
    if (isa<tensor::DimOp, tensor::ExtractOp, tensor::RankOp>(op))
      reads.push_back(op);
  });
}

Value ReadResolver::readElement(Value tensor, ValueRange indices) {
  reads.push_back(tensor::ExtractOp::create(b, tensor, indices));
  return reads.back()->getResult(0);
}

Value ReadResolver::readSize(Value tensor, Value dim) {
  reads.push_back(tensor::DimOp::create(b, tensor, dim));
  return reads.back()->getResult(0);
}

Value ReadResolver::readSize(Value tensor, int64_t dim) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (type && !type.isDynamicDim(dim))
    return math().constant(type.getDimSize(dim));
  return readSize(tensor, math().constant(dim));
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

/// Returns the row-major position of an element, if `indices` are constants
/// that are in bounds.
static std::optional<int64_t> getPosition(ShapedType type, ValueRange indices) {
  int64_t position = 0;
  for (auto [index, size] : llvm::zip_equal(indices, type.getShape())) {
    int64_t at = getConstantIntValue(index).value_or(-1);
    if (at < 0 || at >= size)
      return std::nullopt;
    position = position * size + at;
  }
  return position;
}

Value ReadResolver::buildElement(arith::ConstantOp op, ValueRange indices) {
  auto type = cast<ShapedType>(op.getType());
  auto contents = cast<ElementsAttr>(op.getValue());
  if (type.getNumElements() == 0)
    return ub::PoisonOp::create(b, type.getElementType());
  if (auto dense = dyn_cast<DenseElementsAttr>(contents)) {
    std::optional<int64_t> position =
        dense.isSplat() ? 0 : getPosition(type, indices);
    if (position && type.getElementType().isSignlessIntOrIndexOrFloat())
      return arith::ConstantOp::create(
          b, cast<TypedAttr>(dense.getValues<Attribute>()[*position]));
  }

  Value table = constants.get(op);
  return table ? memref::LoadOp::create(b, table, indices) : Value();
}

Value ReadResolver::buildElement(tensor::FromElementsOp op,
                                 ValueRange indices) {
  if (std::optional<int64_t> position = getPosition(op.getType(), indices))
    return op.getElements()[*position];
  Value &table = tables[op];
  if (!table) {
    MemRefType type = getTableType(op.getType());
    if (!type)
      return {};
    ImplicitLocOpBuilder atOp(op.getLoc(), op);
    table = memref::AllocaOp::create(atOp, type);
    SmallVector<int64_t> strides = computeStrides(type.getShape());
    for (auto [position, element] : llvm::enumerate(op.getElements())) {
      SmallVector<Value> place;
      for (auto [stride, size] : llvm::zip_equal(strides, type.getShape()))
        place.push_back(arith::ConstantIndexOp::create(
            atOp, static_cast<int64_t>(position) / stride % size));
      memref::StoreOp::create(atOp, element, table, place);
    }
  }
  return memref::LoadOp::create(b, table, indices);
}

//===----------------------------------------------------------------------===//
// Tensors that are made of others
//===----------------------------------------------------------------------===//

/// Only the chosen tensor is read, since the other may be smaller.
Value ReadResolver::buildElement(arith::SelectOp op, ValueRange indices) {
  if (!op.getCondition().getType().isInteger(1))
    return {};
  auto branch =
      scf::IfOp::create(b, cast<ShapedType>(op.getType()).getElementType(),
                        op.getCondition(), /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, readElement(op.getTrueValue(), indices));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, readElement(op.getFalseValue(), indices));
  return branch.getResult(0);
}

Value ReadResolver::buildElement(tensor::CollapseShapeOp op,
                                 ValueRange indices) {
  // A collapse to rank 0 has no groups, and a source whose sizes are all 1.
  SmallVector<Value> source(op.getSrcType().getRank(), math().constant(0));
  for (auto [group, index] :
       llvm::zip_equal(op.getReassociationIndices(), indices)) {
    Value rest = index;
    for (int64_t dim : llvm::reverse(ArrayRef(group).drop_front())) {
      Value size = readSize(op.getSrc(), dim);
      source[dim] = math().rem(rest, size);
      rest = math().div(rest, size);
    }
    source[group.front()] = rest;
  }
  return readElement(op.getSrc(), source);
}

Value ReadResolver::buildElement(tensor::ExpandShapeOp op, ValueRange indices) {
  SmallVector<Value> sizes = math().get(op.getMixedOutputShape()), source;
  for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
    Value index = indices[group.front()];
    for (int64_t dim : group.drop_front())
      index = math().add(math().mul(index, sizes[dim]), indices[dim]);
    source.push_back(index);
  }
  return readElement(op.getSrc(), source);
}

Value ReadResolver::buildElement(tensor::ExtractSliceOp op,
                                 ValueRange indices) {
  SmallVector<Value> source = math().get(op.getMixedOffsets());
  llvm::SmallBitVector dropped = op.getDroppedDims();
  auto index = indices.begin();
  for (auto [dim, stride] : llvm::enumerate(op.getMixedStrides()))
    if (!dropped.test(dim))
      source[dim] =
          math().add(source[dim], math().mul(*index++, math().get(stride)));
  return readElement(op.getSource(), source);
}

Value ReadResolver::buildElement(tensor::GenerateOp op, ValueRange indices) {
  // Memory could change between the op and the read.
  if (!isMemoryEffectFree(op))
    return {};
  IRMapping copies;
  Value element = cloneBlock(b, op.getBody().front(), indices, &copies).front();
  for (Operation &original : op.getBody().front().without_terminator())
    collectReads(copies.lookup(&original));
  return element;
}

Value ReadResolver::buildElement(tensor::InsertOp op, ValueRange indices) {
  Value isInserted = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  for (auto [read, written] : llvm::zip_equal(indices, op.getIndices()))
    isInserted = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, read, written),
        isInserted);
  return arith::SelectOp::create(b, isInserted, op.getScalar(),
                                 readElement(op.getDest(), indices));
}

/// Returns the tensor that `tensor` is a cast of, or else `tensor` itself.
static Value skipCasts(Value tensor) {
  while (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    tensor = cast.getSource();
  return tensor;
}

Value ReadResolver::buildElement(Value tensor, ValueRange indices) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || type.getRank() != std::ssize(indices) || !tensor.getDefiningOp())
    return {};
  return TypeSwitch<Operation *, Value>(tensor.getDefiningOp())
      .Case<arith::ConstantOp, arith::SelectOp, tensor::CollapseShapeOp,
            tensor::ExpandShapeOp, tensor::ExtractSliceOp,
            tensor::FromElementsOp, tensor::GenerateOp, tensor::InsertOp>(
          [&](auto op) { return buildElement(op, indices); })
      .Case([&](tensor::SplatOp op) { return op.getInput(); })
      .Case<tensor::EmptyOp, ub::PoisonOp>(
          [&](auto) { return ub::PoisonOp::create(b, type.getElementType()); })
      .Default(Value());
}

Value ReadResolver::buildSize(Value tensor, unsigned dim) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return math().constant(type.getDimSize(dim));
  if (!tensor.getDefiningOp())
    return {};
  unsigned position = type.getDynamicDimIndex(dim);
  return TypeSwitch<Operation *, Value>(tensor.getDefiningOp())
      .Case<tensor::EmptyOp, tensor::SplatOp>(
          [&](auto op) { return op.getDynamicSizes()[position]; })
      .Case([&](tensor::GenerateOp op) {
        return op.getDynamicExtents()[position];
      })
      .Case([&](tensor::ExtractSliceOp op) { return op.getSizes()[position]; })
      .Case([&](tensor::ExpandShapeOp op) {
        return math().get(op.getMixedOutputShape()[dim]);
      })
      .Case([&](tensor::CollapseShapeOp op) {
        SmallVector<Value> sizes;
        ReassociationIndices group = op.getReassociationIndices()[dim];
        for (int64_t source : group)
          sizes.push_back(readSize(op.getSrc(), source));
        return math().product(sizes);
      })
      .Case([&](tensor::InsertOp op) { return readSize(op.getDest(), dim); })
      .Case([&](arith::SelectOp op) -> Value {
        Value chosen = readSize(op.getTrueValue(), dim);
        if (!op.getCondition().getType().isInteger(1))
          return chosen;
        return arith::SelectOp::create(b, op.getCondition(), chosen,
                                       readSize(op.getFalseValue(), dim));
      })
      .Default(Value());
}

Value ReadResolver::buildAnswer(Operation *read) {
  Value tensor = skipCasts(read->getOperand(0));
  if (auto extract = dyn_cast<tensor::ExtractOp>(read))
    return buildElement(tensor, extract.getIndices());
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return {};
  auto query = dyn_cast<tensor::DimOp>(read);
  if (!query)
    return math().constant(type.getRank());
  std::optional<int64_t> dim = query.getConstantIndex();
  if (dim && *dim >= 0 && *dim < type.getRank())
    return buildSize(tensor, *dim);
  // The dimension is chosen at run time, so select among the sizes.
  Value size = math().constant(0);
  for (int64_t each : llvm::seq(type.getRank())) {
    Value isEach = arith::CmpIOp::create(
        b, arith::CmpIPredicate::eq, query.getIndex(), math().constant(each));
    size = arith::SelectOp::create(b, isEach, readSize(tensor, each), size);
  }
  return size;
}

LogicalResult ReadResolver::run() {
  collectReads(root);
  for (size_t budget = reads.size() + kMaxAddedReads; !reads.empty();
       --budget) {
    Operation *read = reads.pop_back_val();
    if (budget == 0)
      return emitConversionError(read)
             << "following the reads of tensors to their sources takes over "
             << kMaxAddedReads << " more reads; bufferize first";
    b.setInsertionPoint(read);
    b.setLoc(read->getLoc());
    if (Value answer = buildAnswer(read)) {
      read->getResult(0).replaceAllUsesWith(answer);
      read->erase();
    }
  }
  // Going backward, a tensor is met after those that are made of it.
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
        isOpTriviallyDead(op))
      op->erase();
  });
  return success();
}

LogicalResult tospirv::resolveTensorReads(Operation *root) {
  return ReadResolver(root).run();
}
