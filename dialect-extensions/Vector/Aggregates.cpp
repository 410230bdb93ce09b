//===- Aggregates.cpp - Vectors in aggregates -----------------------------===//
//
// A dialect's type may be, or hold, a vector that the target lacks. The Split
// phase runs the Convert patterns of its ops early, and those get at the
// elements with SPIR-V ops, which no phase could cut. So
//
//   %x = spirv.CompositeExtract %v[1 : i32] : vector<3xf16>
//
// becomes
//
//   %x = vector.extract %v[1] : f16 from vector<3xf16>
//
//===----------------------------------------------------------------------===//

#include "Vector/Aggregates.h"

#include "ConvertToSPIRV/ElementBuilder.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

static SmallVector<int64_t> getPosition(ArrayAttr indices) {
  return llvm::map_to_vector(indices.getAsRange<IntegerAttr>(),
                             [](IntegerAttr index) { return index.getInt(); });
}

static LogicalResult restateConstruct(Operation *op,
                                      ArrayRef<ValueRange> operands,
                                      ConversionPatternRewriter &rewriter) {
  Type type = op->getResult(0).getType();
  if (!isa<VectorType>(type))
    return failure();
  // SPIR-V builds a vector from scalars and from shorter vectors.
  ElementBuilder b(op->getLoc(), rewriter);
  SmallVector<Value> elements;
  for (ValueRange operand : operands)
    for (const Expr &element :
         splitIntoScalars({b, op->getLoc(), operand.front()}))
      elements.push_back(element);
  rewriter.replaceOp(op, b.join(type, elements));
  return success();
}

static LogicalResult restateExtract(Operation *op,
                                    ArrayRef<ValueRange> operands,
                                    ConversionPatternRewriter &rewriter) {
  if (!isa<VectorType>(op->getOperand(0).getType()))
    return failure();
  rewriter.replaceOpWithNewOp<vector::ExtractOp>(
      op, operands[0].front(),
      getPosition(cast<spirv::CompositeExtractOp>(op).getIndices()));
  return success();
}

static LogicalResult restateInsert(Operation *op, ArrayRef<ValueRange> operands,
                                   ConversionPatternRewriter &rewriter) {
  if (!isa<VectorType>(op->getResult(0).getType()))
    return failure();
  rewriter.replaceOpWithNewOp<vector::InsertOp>(
      op, operands[0].front(), operands[1].front(),
      getPosition(cast<spirv::CompositeInsertOp>(op).getIndices()));
  return success();
}

void tospirv::populateMemberVectorPatterns(const TypeEmulator &emulator,
                                           RewritePatternSet &patterns) {
  addConversions<spirv::CompositeConstructOp>(emulator, patterns,
                                              restateConstruct);
  addConversions<spirv::CompositeExtractOp>(emulator, patterns, restateExtract);
  addConversions<spirv::CompositeInsertOp>(emulator, patterns, restateInsert);
}
