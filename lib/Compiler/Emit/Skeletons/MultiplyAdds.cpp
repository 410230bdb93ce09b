//===- MultiplyAdds.cpp - Sums of products --------------------------------===//

#include "Compiler/Emit/Skeletons/MultiplyAdds.h"

#include "Compiler/Analysis/Products.h"
#include "Compiler/IR/PassBase.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::fuseMultiplyAdds(linalg::GenericOp op) {
  for (BlockArgument accumulator : op.getRegionOutputArgs()) {
    auto product = matchAddedProduct<arith::AddFOp, arith::MulFOp>(accumulator);
    if (!product || !isa<Float32Type, Float64Type>(accumulator.getType()))
      continue;
    Operation *sum = *accumulator.user_begin();
    IRRewriter rewriter(sum);
    rewriter.replaceOpWithNewOp<math::FmaOp>(sum, product.getLhs(),
                                             product.getRhs(), accumulator);
    rewriter.eraseOp(product);
  }
}

bool tospirv::usesDotProducts(linalg::GenericOp op,
                              const TargetDescription &target) {
  // Dot-product instructions gain nothing on lavapipe, which unpacks the bytes
  // again to multiply them.
  return target.deviceKind == DeviceKind::GPU && target.hasCapability("Int8") &&
         target.hasCapability("DotProductInput4x8Bit") &&
         matchWideningProduct(op) == FactorType::I8;
}

Value tospirv::buildDotProduct(OpBuilder &builder, Location loc, ValueRange lhs,
                               ValueRange rhs, Value sum) {
  // No upstream op is a dot product of bytes. This builds the form that the
  // conversion to SPIR-V recognizes as one.
  auto widen = [&](ValueRange bytes) -> Value {
    auto type = VectorType::get(kDotProductLength, bytes.front().getType());
    Value packed = vector::FromElementsOp::create(builder, loc, type, bytes);
    return arith::ExtSIOp::create(builder, loc, type.clone(sum.getType()),
                                  packed);
  };
  Value left = widen(lhs), right = widen(rhs);
  return vector::ReductionOp::create(
      builder, loc, vector::CombiningKind::ADD,
      arith::MulIOp::create(builder, loc, left, right), sum);
}

Value tospirv::buildPackedDotProduct(OpBuilder &builder, Location loc,
                                     Value lhs, Value rhs, Value sum) {
  auto format = builder.getAttr<spirv::PackedVectorFormatAttr>(
      spirv::PackedVectorFormat::PackedVectorFormat4x8Bit);
  Value dot =
      spirv::SDotOp::create(builder, loc, sum.getType(), lhs, rhs, format);
  return arith::AddIOp::create(builder, loc, sum, dot);
}
