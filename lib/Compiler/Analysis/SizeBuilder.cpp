//===- SizeBuilder.cpp - Sizes of arrays, and checks of them --------------===//

#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Checks.h"

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

ArrayRef<Value> SizeBuilder::getSizes(Value array) {
  return resolver.getSizes(array);
}

Value SizeBuilder::compare(Predicate predicate, Value lhs, Value rhs) {
  return getBuilder().createOrFold<arith::CmpIOp>(getLoc(), predicate, lhs,
                                                  rhs);
}

Value SizeBuilder::both(Value lhs, Value rhs) {
  return getBuilder().createOrFold<arith::AndIOp>(getLoc(), lhs, rhs);
}

Value SizeBuilder::either(Value lhs, Value rhs) {
  return getBuilder().createOrFold<arith::OrIOp>(getLoc(), lhs, rhs);
}

Value SizeBuilder::isEmpty(ValueRange sizes) {
  return compare(Predicate::eq, product(sizes), constant(0));
}

void SizeBuilder::require(Value condition, const Twine &problem) {
  buildCheck(getBuilder(), op, condition, problem);
}

void SizeBuilder::requireSameSizes(ValueRange lhs, ValueRange rhs,
                                   const Twine &what,
                                   std::optional<size_t> exceptDim) {
  for (auto [dim, left, right] : llvm::enumerate(lhs, rhs))
    if (dim != exceptDim)
      require(compare(Predicate::eq, left, right),
              what + " differ in dimension " + Twine(dim));
}

void SizeBuilder::requireNonNegative(ValueRange values, const Twine &what) {
  for (Value value : values)
    require(compare(Predicate::sge, value, constant(0)), what + " is negative");
}
