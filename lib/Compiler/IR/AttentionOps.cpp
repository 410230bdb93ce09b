//===- AttentionOps.cpp - Attention ---------------------------------------===//

#include "Compiler/IR/AttentionOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

#define GET_OP_CLASSES
#include "Compiler/IR/AttentionOps.cpp.inc"

void ToSPIRVDialect::registerAttentionOps() {
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/AttentionOps.cpp.inc"
      >();
}

static SmallVector<Type> getScoreArguments(Builder builder, ValueRange masks) {
  SmallVector<Type> types = {builder.getF32Type(), builder.getI32Type(),
                             builder.getI32Type()};
  for (Value mask : masks)
    types.push_back(getElementTypeOrSelf(mask));
  return types;
}

void AttentionOp::build(
    OpBuilder &builder, OperationState &state, Type resultType, Value query,
    Value key, Value value, ValueRange masks, bool safe,
    function_ref<Value(OpBuilder &, ValueRange)> buildScore) {
  build(builder, state, resultType, query, key, value, masks, /*bound=*/Value(),
        safe, /*few_rows=*/false, /*parts=*/IntegerAttr());
  OpBuilder::InsertionGuard guard(builder);
  SmallVector<Type> types = getScoreArguments(builder, masks);
  Block *body =
      builder.createBlock(state.regions.front().get(), {}, types,
                          SmallVector<Location>(types.size(), state.location));
  YieldOp::create(builder, state.location,
                  buildScore(builder, body->getArguments()));
}

bool AttentionOp::isRowDim(unsigned dim) {
  return dim == getBatchRank() || (getKey().getType().getDimSize(dim) == 1 &&
                                   getValue().getType().getDimSize(dim) == 1);
}

AttentionSizes AttentionOp::getLikelySizes(bool hasFewRows) {
  // A prompt, and a cache. A dynamic batch may well be 1.
  constexpr int64_t kLikelyQueries = 512, kLikelyKeys = 2048;
  AttentionSizes sizes;
  bool hasDynamicRows = false;
  for (auto [dim, size] :
       llvm::enumerate(getQuery().getType().getShape().drop_back())) {
    if (ShapedType::isStatic(size))
      (isRowDim(dim) ? sizes.rows : sizes.batches) *= size;
    else
      hasDynamicRows |= isRowDim(dim);
  }
  if (hasDynamicRows && !hasFewRows)
    sizes.rows *= kLikelyQueries;
  sizes.keys = ShapedType::isStatic(getNumKeys()) ? getNumKeys() : kLikelyKeys;
  return sizes;
}

Value AttentionOp::buildNormalizer(OpBuilder &builder, Value total) {
  Location loc = getLoc();
  auto constant = [&](float number) -> Value {
    return arith::ConstantOp::create(builder, loc,
                                     builder.getF32FloatAttr(number));
  };
  Value one = constant(1);
  // The sum is 0 only if all weights are. Times 1 / 0, they become NaN.
  if (getSafe())
    total = arith::SelectOp::create(
        builder, loc,
        arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::OEQ, total,
                              constant(0)),
        one, total);
  return arith::DivFOp::create(builder, loc, one, total);
}

/// Checks that `tensor` has the shape `expected`, except that it may have a 1
/// in each of the first `numBroadcast` dimensions.
static LogicalResult verifyShape(AttentionOp op, StringRef name, Value tensor,
                                 ArrayRef<int64_t> expected,
                                 size_t numBroadcast) {
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  if (shape.size() != expected.size())
    return op.emitOpError() << "needs a " << name << " of rank "
                            << expected.size() << ", not " << shape.size();
  for (auto [dim, size, wanted] : llvm::enumerate(shape, expected))
    if (failed(verifyCompatibleDims({size, wanted})) &&
        (size != 1 || dim >= numBroadcast))
      return op.emitOpError() << "needs a " << name << " of size " << wanted
                              << " in dimension " << dim << ", not " << size;
  return success();
}

LogicalResult AttentionOp::verify() {
  ArrayRef<int64_t> query = getQuery().getType().getShape();
  if (query.size() < 2)
    return emitOpError("needs a query of rank 2 or more");
  unsigned batchRank = getBatchRank();
  auto withBatch = [&](ArrayRef<int64_t> last) {
    SmallVector<int64_t> shape(query.take_front(batchRank));
    llvm::append_range(shape, last);
    return shape;
  };
  constexpr int64_t kAny = ShapedType::kDynamic;
  if (failed(verifyShape(*this, "key", getKey(),
                         withBatch({kAny, getKeySize()}), batchRank)) ||
      failed(verifyShape(*this, "value", getValue(),
                         withBatch({getNumKeys(), kAny}), batchRank)))
    return failure();
  int64_t numQueries = query[batchRank], valueSize = getValueSize();
  for (Value mask : getMasks())
    if (failed(verifyShape(*this, "mask", mask,
                           withBatch({numQueries, getNumKeys()}),
                           query.size())))
      return failure();
  if (!getParts())
    return verifyShape(*this, "result", getResult(),
                       withBatch({numQueries, valueSize}), 0);
  return verifyShape(
      *this, "result", getResult(),
      withBatch({numQueries, *getParts(),
                 valueSize == kAny ? kAny : valueSize + kPartColumns}),
      0);
}

LogicalResult AttentionOp::verifyRegions() {
  SmallVector<Type> arguments = getScoreArguments(Builder(*this), getMasks());
  if (!llvm::equal(getBody()->getArgumentTypes(), arguments))
    return emitOpError("needs a region with the arguments ")
           << arguments << ": the product, the positions of the query and the "
           << "key, and an element of each mask";
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || yield.getNumOperands() != 1 ||
      !yield.getOperand(0).getType().isF32())
    return emitOpError("needs a region that ends in a tospirv.yield of an f32");
  for (Operation &op : *getBody())
    if (!isMemoryEffectFree(&op))
      return op.emitOpError("has an effect, which a score must not have");
  return success();
}
