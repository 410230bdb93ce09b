//===- Products.cpp - Recognize sums of products --------------------------===//

#include "Compiler/Analysis/Products.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

template <typename AddOp, typename MulOp, typename ExtendOp>
static bool isWideningProduct(linalg::GenericOp op, Type from, Type to) {
  Block *body = op.getBody();
  // The four ops are two extensions, the product and the sum.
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

std::optional<FactorType> tospirv::matchMatrixProduct(linalg::GenericOp op) {
  Block *body = op.getBody();
  Type half = Builder(op).getF16Type();
  if (op.getNumDpsInputs() != 2 ||
      !llvm::equal(body->getArgumentTypes(), ArrayRef{half, half, half}))
    return matchWideningProduct(op);

  auto product =
      matchAddedProduct<arith::AddFOp, arith::MulFOp>(body->getArgument(2));
  auto sum =
      body->getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  using enum arith::FastMathFlags;
  if (!product || !sum || !llvm::hasNItems(body->without_terminator(), 2) ||
      product->getNextNode() != sum ||
      !llvm::all_of(op.getRegionInputArgs(),
                    [&](Value input) {
                      return llvm::is_contained(product->getOperands(), input);
                    }) ||
      !bitEnumContainsAll(sum.getFastmath(), reassoc | contract) ||
      !bitEnumContainsAll(product.getFastmath(), contract))
    return std::nullopt;
  return FactorType::F16;
}

SmallVector<MatrixShape>
tospirv::getMatrixShapes(linalg::GenericOp op,
                         const TargetDescription &target) {
  std::optional<FactorType> type = matchMatrixProduct(op);
  return llvm::filter_to_vector(target.matrices, [&](const MatrixShape &shape) {
    return shape.type == type;
  });
}
