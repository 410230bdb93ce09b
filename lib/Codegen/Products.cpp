//===- Products.cpp - Sums of products ------------------------------------===//

#include "Codegen/Products.h"

#include "Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the product whose only use is to be added to `accumulator`.
template <typename AddOp, typename MulOp>
static MulOp matchAddedProduct(Value accumulator) {
  auto sum = accumulator.hasOneUse()
                 ? dyn_cast<AddOp>(*accumulator.user_begin())
                 : nullptr;
  if (!sum)
    return nullptr;
  Value term = sum.getLhs() == accumulator ? sum.getRhs() : sum.getLhs();
  return term.hasOneUse() ? term.getDefiningOp<MulOp>() : nullptr;
}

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

template <typename AddOp, typename MulOp, typename ExtendOp>
static bool isWideningProduct(linalg::GenericOp op, Type from, Type to) {
  Block *body = op.getBody();
  if (op.getNumDpsInputs() != 2 ||
      !llvm::equal(body->getArgumentTypes(), ArrayRef{from, from, to}) ||
      !llvm::hasNItems(body->without_terminator(), 4))
    return false;
  Value accumulator = body->getArgument(2);
  auto product = matchAddedProduct<AddOp, MulOp>(accumulator);
  auto isFactor = [&](Value input) {
    return llvm::any_of(product->getOperands(), [&](Value factor) {
      auto extension = factor.getDefiningOp<ExtendOp>();
      return extension && extension.getIn() == input;
    });
  };
  return product && llvm::all_of(op.getRegionInputArgs(), isFactor) &&
         body->getTerminator()->getOperand(0).getDefiningOp() ==
             *accumulator.user_begin();
}

std::optional<FactorType> tospirv::matchWideningProduct(linalg::GenericOp op) {
  Builder types(op);
  if (isWideningProduct<arith::AddFOp, arith::MulFOp, arith::ExtFOp>(
          op, types.getF16Type(), types.getF32Type()))
    return FactorType::F16;
  if (isWideningProduct<arith::AddIOp, arith::MulIOp, arith::ExtSIOp>(
          op, types.getI8Type(), types.getI32Type()))
    return FactorType::I8;
  return std::nullopt;
}

bool tospirv::usesDotProducts(linalg::GenericOp op,
                              const TargetDescription &target) {
  // Lavapipe takes the bytes apart again, for each product.
  return target.deviceKind == DeviceKind::GPU && target.hasCapability("Int8") &&
         target.hasCapability("DotProductInput4x8Bit") &&
         matchWideningProduct(op) == FactorType::I8;
}

Value tospirv::buildDotProduct(OpBuilder &builder, Location loc, ValueRange lhs,
                               ValueRange rhs, Value sum) {
  auto widen = [&](ValueRange bytes) -> Value {
    auto type = VectorType::get(dotProductLength, bytes.front().getType());
    Value packed = vector::FromElementsOp::create(builder, loc, type, bytes);
    return arith::ExtSIOp::create(builder, loc, type.clone(sum.getType()),
                                  packed);
  };
  Value left = widen(lhs), right = widen(rhs);
  return vector::ReductionOp::create(
      builder, loc, vector::CombiningKind::ADD,
      arith::MulIOp::create(builder, loc, left, right), sum);
}
