//===- Softmax.cpp - linalg.softmax on buffers ----------------------------===//
//
// Upstream decomposes a softmax only on tensors, and into ops with temporaries
// of the input's size, which a shader cannot allocate. Here each row, the line
// of elements along the op's dimension, takes three loops and no memory:
//
//   max = the largest x[i]
//   sum = the sum of exp(x[i] - max)
//   y[i] = exp(x[i] - max) / sum
//
// Only the last loop writes, so the output may be the input. Narrow floats are
// computed in f32, since a sum of f16 would stop growing at 2048.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

static bool isMemRefOfFloats(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && isa<FloatType>(memref.getElementType());
}

/// Builds the softmax of the row of `length` elements at `indices`, of which
/// the one for the op's dimension is ignored.
static void buildRow(ImplicitLocOpBuilder &b, linalg::SoftmaxOp op,
                     SmallVector<Value> indices, Value length) {
  auto type = cast<FloatType>(op.getInputOperandType().getElementType());
  if (type.getWidth() < 32)
    type = b.getF32Type();
  auto convert = [&](Value value, Type to) {
    return convertScalarToDtype(b, b.getLoc(), value, to,
                                /*isUnsignedCast=*/false);
  };

  // Builds a loop over the row, in which `step` maps the carried values and one
  // element to the next carried values.
  using Values = SmallVector<Value>;
  auto scan = [&](ValueRange initial,
                  function_ref<Values(ValueRange, Value)> step) {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    Value one = arith::ConstantIndexOp::create(b, 1);
    auto body = [&](OpBuilder &, Location, Value i, ValueRange carried) {
      indices[op.getDimension()] = i;
      Value x = memref::LoadOp::create(b, op.getInput(), indices);
      scf::YieldOp::create(b, step(carried, convert(x, type)));
    };
    return scf::ForOp::create(b, zero, length, one, initial, body);
  };

  Value lowest = arith::ConstantFloatOp::create(
      b, type,
      APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true));
  Value max = scan(lowest, [&](ValueRange carried, Value x) {
                return Values{arith::MaxNumFOp::create(b, carried[0], x)};
              }).getResult(0);
  auto buildWeight = [&](Value x) -> Value {
    return math::ExpOp::create(b, arith::SubFOp::create(b, x, max));
  };
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type));
  Value sum =
      scan(zero, [&](ValueRange carried, Value x) {
        return Values{arith::AddFOp::create(b, carried[0], buildWeight(x))};
      }).getResult(0);
  scan({}, [&](ValueRange, Value x) {
    Value y = arith::DivFOp::create(b, buildWeight(x), sum);
    memref::StoreOp::create(
        b, convert(y, op.getOutputOperandType().getElementType()),
        op.getOutput(), indices);
    return Values();
  });
}

static LogicalResult expandSoftmax(linalg::SoftmaxOp op,
                                   PatternRewriter &rewriter) {
  if (!llvm::all_of(op->getOperandTypes(), isMemRefOfFloats))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(op.getInputOperandRank()))
    sizes.push_back(b.createOrFold<memref::DimOp>(
        op.getOutputOperandType().isDynamicDim(dim) ? op.getInput()
                                                    : op.getOutput(),
        dim));

  SmallVector<Value> indices(sizes.size());
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (dim == op.getDimension())
      continue;
    auto loop = scf::ForOp::create(b, zero, size, one);
    indices[dim] = loop.getInductionVar();
    b.setInsertionPointToStart(loop.getBody());
  }
  buildRow(b, op, indices, sizes[op.getDimension()]);
  rewriter.eraseOp(op);
  return success();
}

void tospirv::populateSoftmaxExpansion(RewritePatternSet &patterns) {
  patterns.add(expandSoftmax);
}
