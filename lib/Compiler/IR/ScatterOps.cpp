//===- ScatterOps.cpp - Updates at computed places ------------------------===//

#include "Compiler/IR/ScatterOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

#define GET_OP_CLASSES
#include "Compiler/IR/ScatterOps.cpp.inc"

void ToSPIRVDialect::registerScatterOps() {
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/ScatterOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static ArrayRef<int64_t> getShape(Value array) {
  return cast<ShapedType>(array.getType()).getShape();
}

/// Verifies `dims`, and that `updates` has a slice of `dest` for each element
/// of a `batch`.
static LogicalResult verifyShapes(Operation *op, Value updates, Value dest,
                                  ArrayRef<int64_t> batch,
                                  ArrayRef<int64_t> dims) {
  if (dims.empty() || dims.front() < 0 ||
      dims.back() >= std::ssize(getShape(dest)) ||
      std::ranges::adjacent_find(dims, std::greater_equal()) != dims.end())
    return op->emitOpError("needs 'dims' to be one or more dimensions of the "
                           "destination, in ascending order");
  SmallVector<int64_t> expected(batch);
  llvm::append_range(expected, getSlicePart(getShape(dest), dims));
  if (failed(verifyCompatibleShape(expected, getShape(updates))))
    return op->emitOpError("needs updates with the sizes of the indices and "
                           "then those of a slice, such as ")
           << cast<ShapedType>(updates.getType()).clone(expected);
  return success();
}

static LogicalResult verifyRegion(Operation *op, Value updates, Value dest) {
  Block &body = op->getRegion(0).front();
  Type element = getElementTypeOrSelf(dest),
       update = getElementTypeOrSelf(updates);
  if (!llvm::equal(body.getArgumentTypes(), std::array{element, update}))
    return op->emitOpError("needs a region that takes the old ")
           << element << " and an update of type " << update;
  if (body.empty() || !isa<YieldOp>(body.back()) ||
      !llvm::equal(body.back().getOperandTypes(), ArrayRef(element)))
    return op->emitOpError("needs a region that ends with a tospirv.yield of ")
           << element;
  if (!llvm::all_of(llvm::make_pointer_range(body), isMemoryEffectFree))
    return op->emitOpError("needs a region without side effects");
  return success();
}

LogicalResult ScatterOp::verify() {
  if (getIndices().empty() || getIndices().size() != getDims().size())
    return emitOpError("needs one tensor of indices for each of 'dims'");
  if (failed(verifyCompatibleShapes(getIndices().getTypes())))
    return emitOpError("needs all tensors of indices to have the same sizes");
  return success(llvm::all_of(getIndices(), [&](Value indices) {
    return succeeded(verifyShapes(*this, getUpdates(), getDest(),
                                  getShape(indices), getDims()));
  }));
}

LogicalResult ScatterOp::verifyRegions() {
  return verifyRegion(*this, getUpdates(), getDest());
}

LogicalResult UpdateOp::verify() {
  if (llvm::count(std::array{!!getLanes(), getRuns(), !!getAtomic()}, true) > 1)
    return emitOpError("can have only one of 'lanes', 'runs' and 'atomic'");
  return verifyShapes(*this, getUpdates(), getTarget(),
                      getOrder() ? ShapedType::kDynamic
                                 : getShape(getKeys()).front(),
                      getDims());
}

LogicalResult UpdateOp::verifyRegions() {
  return verifyRegion(*this, getUpdates(), getTarget());
}

//===----------------------------------------------------------------------===//
// Builders
//===----------------------------------------------------------------------===//

ScatterOp tospirv::buildOverwrite(OpBuilder &builder, Location loc,
                                  Value updates, Value dest, ValueRange indices,
                                  ArrayRef<int64_t> dims, bool unique) {
  auto op = ScatterOp::create(builder, loc, dest.getType(), updates, dest,
                              indices, dims, unique);
  OpBuilder::InsertionGuard guard(builder);
  Type element = getElementTypeOrSelf(dest);
  Block *body =
      builder.createBlock(&op.getRegion(), {}, {element, element}, {loc, loc});
  YieldOp::create(builder, loc, body->getArgument(1));
  return op;
}
