//===- Aggregates.cpp - Selects and constants of aggregates ---------------===//

#include "Arith/Aggregates.h"

#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Chooses between two composites by one scalar `condition`. Before SPIR-V 1.4
/// OpSelect takes no struct, array or matrix, and MLIR's op never does, so each
/// member is chosen on its own. For a vector it needs a condition for each
/// element, so `condition` is broadcast.
static Value buildSelect(ImplicitLocOpBuilder &b, Value condition, Value ifTrue,
                         Value ifFalse) {
  Type type = ifTrue.getType();
  if (isa<spirv::StructType, spirv::ArrayType, spirv::MatrixType>(type)) {
    auto count =
        static_cast<int32_t>(cast<spirv::CompositeType>(type).getNumElements());
    SmallVector<Value> members;
    for (int32_t index : llvm::seq(count)) {
      Value first = spirv::CompositeExtractOp::create(b, ifTrue, index);
      Value second = spirv::CompositeExtractOp::create(b, ifFalse, index);
      members.push_back(buildSelect(b, condition, first, second));
    }
    return spirv::CompositeConstructOp::create(b, type, members);
  }
  if (auto vector = dyn_cast<VectorType>(type))
    condition = spirv::CompositeConstructOp::create(
        b, vector.clone(condition.getType()),
        SmallVector<Value>(vector.getNumElements(), condition));
  return spirv::SelectOp::create(b, condition, ifTrue, ifFalse);
}

static LogicalResult convertSelect(Operation *op, ArrayRef<ValueRange> operands,
                                   ConversionPatternRewriter &rewriter) {
  Value condition = operands[0].front();
  if (isa<VectorType>(condition.getType()) || operands[1].size() != 1 ||
      !isa<VectorType, spirv::StructType, spirv::ArrayType, spirv::MatrixType>(
          operands[1].front().getType()))
    return failure();
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  rewriter.replaceOp(
      op, buildSelect(b, condition, operands[1].front(), operands[2].front()));
  return success();
}

void tospirv::populateCompositeSelectPattern(const TypeConverter &converter,
                                             RewritePatternSet &patterns) {
  addConversions<arith::SelectOp>(converter, patterns, convertSelect);
}

static LogicalResult restateConstant(Operation *op, ArrayRef<ValueRange>,
                                     ConversionPatternRewriter &rewriter) {
  Attribute value = cast<spirv::ConstantOp>(op).getValue();
  if (!arith::ConstantOp::isBuildableWith(value, op->getResult(0).getType()))
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, cast<TypedAttr>(value));
  return success();
}

void tospirv::populateMemberConstantPattern(const TypeEmulator &emulator,
                                            RewritePatternSet &patterns) {
  addConversions<spirv::ConstantOp>(emulator, patterns, restateConstant);
}
